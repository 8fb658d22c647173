package web

import (
	"cmp"
	"strings"

	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/web/ui"
)

type part = catalog.PartRow

// asField maps the parts that have a page of their own to the kind of field that they are.
var asField = map[string]string{"table": "table", "entity": "table", "column": "column", "attribute": "column", "measure": "measure"}

func (p itemPage) schemaTitle() string {
	if p.is(estate.Dashboard) {
		return "Tiles"
	}
	return "Schema"
}

func (p itemPage) showSchema() error {
	words := strings.ToLower(strings.TrimSpace(p.query.Get("q")))
	parts := where(p.profile, func(r *part) bool {
		return strings.Contains(strings.ToLower(strings.Join([]string{string(r.Table), r.Name, string(r.Description), string(r.Expression), string(r.Query)}, "\n")), words)
	})
	counts := map[string]int{}
	for _, row := range parts.Rows {
		counts[row.Kind]++
	}
	if kind := p.query.Get("part"); kind != "" {
		parts = where(parts, func(r *part) bool { return r.Kind == kind })
	}
	empty := ui.Empty{Title: "Nothing matches", Advice: "Try fewer letters, or clear the filter."}
	if len(p.profile.Rows) == 0 {
		empty = ui.Empty{Title: "Its schema is unknown", Advice: "Switch on the tenant settings for detailed metadata, then refresh or republish the item and collect again."}
	} else {
		p.Add(p.filter("Find", ui.Input{Type: "search", Name: "q", Label: "In a name, description or expression", Wide: true}), p.chips("part", counts))
	}
	p.Add(p.partsTable(parts, p.schemaTitle(), empty))
	return nil
}

func (p itemPage) partsTable(parts catalog.Profile, title string, empty ui.Empty) ui.Table {
	return tabulate(p.visit, parts, table[part]{id: "schema", title: title, empty: empty, columns: []column[part]{
		textColumn("Name", p.partCell),
		textColumn("Table", func(r *part) ui.Cell { return ui.Text(r.Table) }).ifAny(),
		textColumn("Detail", func(r *part) ui.Cell {
			if r.Hidden {
				return ui.Text(cmp.Or(string(r.Detail), noun(r.Kind))).Noted("Hidden")
			}
			return ui.Text(cmp.Or(string(r.Detail), noun(r.Kind)))
		}),
		textColumn("Definition", func(r *part) ui.Cell { return ui.Cell{Code: definition(r)} }).ifAny(),
	}})
}

func definition(r *part) *ui.Code { return cmp.Or(ui.DAX(r.Expression), ui.M(r.Query)) }

func (p itemPage) partCell(r *part) ui.Cell {
	cell := ui.Cell{Kind: cmp.Or(asField[r.Kind], r.Kind), Text: r.Name, Note: string(r.Description)}
	if r.Kind == "filter" {
		cell.Kind = "role"
	}
	if field := fieldOf(r); field != "" {
		cell.Href = p.fieldHref(p.item.ID, field)
	}
	return cell
}
