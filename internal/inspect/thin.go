package inspect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/lang/dax"
	"github.com/headwater-bi/headwater/internal/tabular"
)

// addThin lists the fields that a report names in a model that is not at hand.
func (in *Inspection) addThin(r *tabular.Report) {
	in.countReport(r)
	s := &subject{
		InModel:         InModel{Model: cmp.Or(r.Model.Name, r.Model.ID, "model of "+r.Name), ModelID: answer.Text(r.Model.ID), Workspace: answer.Text(r.Model.Workspace)},
		ModelDefinition: &tabular.ModelDefinition{Model: impliedModel(r)}, reports: []reader{{Report: r, name: r.Name}},
	}
	s.trace()
	s.bind()
	s.needs.spread()
	for part := range s.model().Parts() {
		if node := nodeOf(part); part.Name != "" {
			row := s.field(node)
			row.Verdict, row.Reason = s.needs.judge(node, false, "its model is not at hand")
			in.Rows = append(in.Rows, row)
		}
	}
	for _, q := range r.Queries {
		in.Gaps = append(in.Gaps, answer.Gap{Kind: gapNotUnderstood, Subject: answer.Text(r.Path),
			Reason: catalog.Sentence(`the dataset "%s" of the report "%s" reads %s and not a model, so its fields are not listed`, q.Name, r.Name, cmp.Or(q.Provider, "a source"))})
	}
	if len(s.model().Tables) > 0 || r.Format != "paginated" {
		in.Gaps = append(in.Gaps, answer.Gap{Kind: "model_not_read", Subject: answer.Text(r.Path),
			Reason: catalog.Sentence(`the model of the report "%s" is not among the files that were read, so the fields that it names are listed but not checked`, r.Name)})
	}
}

// impliedModel makes the smallest model that has what a report names.
func impliedModel(r *tabular.Report) *tabular.Model {
	var parts []tabular.Part
	for _, u := range allUses(r) {
		own := slices.ContainsFunc(r.Measures, func(m tabular.ReportMeasure) bool { return u.Kind != "column" && strings.EqualFold(m.Name, u.Name) })
		switch {
		case u.ReportLevel, u.Optional, own, u.Kind == "function":
		case u.Date != "":
			parts = append(parts, tabular.Part{Kind: "column", Table: u.Table, Name: u.Date})
		case u.Kind == "measure", u.Kind == "field" && u.Table == "":
			parts = append(parts, tabular.Part{Kind: "measure", Table: u.Table, Name: u.Name})
		case u.Kind == "column", u.Kind == "field":
			parts = append(parts, tabular.Part{Kind: "column", Table: u.Table, Name: u.Name})
		default:
			parts = append(parts, tabular.Part{Kind: "table", Table: u.Table})
		}
	}
	return modelOf(parts)
}

// modelOf sorts parts into tables, each once. A measure whose table is not known goes last, and only if it has no other.
func modelOf(parts []tabular.Part) *tabular.Model {
	key := func(p tabular.Part) string {
		return strings.ToLower(cmp.Or(p.Table, "\uffff") + "\x00" + p.Kind + "\x00" + p.Name)
	}
	slices.SortStableFunc(parts, func(a, b tabular.Part) int { return cmp.Compare(key(a), key(b)) })
	model, measures := &tabular.Model{}, map[string]bool{}
	for _, part := range slices.CompactFunc(parts, func(a, b tabular.Part) bool { return key(a) == key(b) }) {
		if n := len(model.Tables); n == 0 || !strings.EqualFold(model.Tables[n-1].Name, part.Table) {
			model.Tables = append(model.Tables, tabular.Table{Name: part.Table})
		}
		switch table := &model.Tables[len(model.Tables)-1]; {
		case part.Kind == "column":
			table.Columns = append(table.Columns, tabular.Column{Name: part.Name})
		case part.Kind == "measure" && (part.Table != "" || !measures[strings.ToLower(part.Name)]):
			table.Measures, measures[strings.ToLower(part.Name)] = append(table.Measures, tabular.Measure{Name: part.Name}), true
		}
	}
	return model
}

func allUses(r *tabular.Report) []tabular.Use {
	uses := slices.Clone(r.Uses)
	for i := range r.Pages {
		uses = append(uses, r.Pages[i].Uses...)
		for j := range r.Pages[i].Visuals {
			uses = append(uses, r.Pages[i].Visuals[j].Uses...)
		}
	}
	for _, mark := range r.Bookmarks {
		uses = append(uses, mark.Uses...)
	}
	for _, m := range r.Measures {
		tree, _ := dax.Parse(m.Expression) // what can be read of it is enough for a list
		uses = append(uses, tabular.UsesOf(tree, tabular.AsQuery)...)
	}
	return uses
}
