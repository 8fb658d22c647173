package web

import (
	"cmp"

	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/web/ui"
)

func showCatalog(v *visit) error {
	v.Lead = "Everything in the tenant that you may see. Certified items come first."
	facets, err := askAside[catalog.Facets](v, "facets", "", nil)
	if err != nil {
		return err
	}
	v.Add(v.filter("Filter",
		ui.Input{Type: "search", Name: "text", Label: "Name or description"},
		facetInput(facets, "kind", "Kind"), facetInput(facets, "workspace", "Workspace"), facetInput(facets, "owner", "Owner"),
		endorsementInput(), facetInput(facets, "label", "Label"), facetInput(facets, "connector", "Connector"),
		selection("problem", "Problem", "", "Any or none", "missing_model", "Its model is missing", "no_schema", "Schema unknown", "no_source", "No source")))
	values := amended(v.picked("text", "kind", "workspace", "owner", "endorsement", "label", "connector"), "order", "endorsement")
	if problem := v.query.Get("problem"); problem == "missing_model" || problem == "no_schema" || problem == "no_source" {
		values.Set(problem, "true")
	}
	a, err := ask[catalog.Listing](v, "list", "", values)
	if err != nil {
		return err
	}
	empty := ui.Empty{Title: "Nothing matches", Advice: "Take a filter away to see more.", Next: ui.Link{Text: "Clear the filters", Href: v.href("/catalog")}}
	type row = catalog.ListRow
	v.Add(tabulate(v, a, table[row]{id: "catalog", title: "Items", empty: empty, columns: []column[row]{
		textColumn("Name", func(r *row) ui.Cell { return v.nameCell(r.Entry).Noted(string(r.Description)) }),
		textColumn("Kind", func(r *row) ui.Cell {
			return ui.Cell{Text: noun(r.Kind), Whole: true}.By(float64(estate.Kind(r.Kind).Rank()))
		}),
		textColumn("Workspace", func(r *row) ui.Cell { return v.workspaceCell(r.WorkspaceID, r.Workspace) }).ifAny(),
		textColumn("Owner", func(r *row) ui.Cell { return ui.Text(r.Owner) }).ifAny(),
		textColumn("Label", labelCell).ifAny(),
		rankedColumn("Modified", func(r *row) ui.Cell { return ui.Day(r.Modified) }).ifAny(),
	}}))
	return nil
}

// labelCell shortens the id of a label that nothing names.
func labelCell(r *catalog.ListRow) ui.Cell {
	if r.Label == "" && estate.IsGUID(string(r.LabelID)) {
		return ui.Cell{Text: "Unnamed " + string(r.LabelID[:8]), Tone: ui.Muted, Whole: true}
	}
	return ui.Text(cmp.Or(r.Label, r.LabelID))
}

// facetInput offers a filter's values. Past what a list can hold it is a box to type in, since the filters take names too.
func facetInput(facets catalog.Facets, filter, label string) ui.Input {
	const mostListed, mostSuggested = 300, 3000
	rows := where(facets, func(f *catalog.Facet) bool { return f.Filter == filter }).Rows
	if len(rows) > mostListed {
		input := ui.Input{Name: filter, Label: label, Hint: "Any"}
		for _, f := range rows[:min(len(rows), mostSuggested)] {
			input.Options = append(input.Options, ui.Option{Value: f.Label})
		}
		return input
	}
	input := selection(filter, label, "", "Any")
	if filter == "owner" || filter == "label" {
		input.Options = append(input.Options, ui.Option{Value: "none", Text: "None"})
	}
	for _, f := range rows {
		if filter == "kind" {
			f.Label = noun(f.Value)
		}
		input.Options = append(input.Options, ui.Option{Value: f.Value, Text: f.Label + " (" + ui.Number(f.Items).Text + ")"})
	}
	return input
}
