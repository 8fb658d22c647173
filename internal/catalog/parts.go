package catalog

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/read/jsondoc"
	"github.com/headwater-bi/headwater/internal/read/scan"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/tabular"
	"github.com/headwater-bi/headwater/internal/trace"
	"github.com/headwater-bi/headwater/internal/trace/query"
)

// PartRow is a table, column, measure, query, role or filter of a model,
// a dataflow's entity or attribute, or a dashboard's tile.
type PartRow struct {
	Kind  string      `json:"kind" table:"Part"`
	Table answer.Text `json:"table" table:"Table,omitempty"`
	Name  string      `json:"name" table:"Name"`
	// Detail is a data type, a storage mode, a role's members, what an entity links to, or what a tile shows.
	Detail      answer.Text `json:"detail" table:"Detail,omitempty"`
	Hidden      bool        `json:"hidden" table:"Hidden,omitempty"`
	Description answer.Text `json:"description"`
	// Expression is DAX, and Query is Power Query with a blank line between partitions. Both have their credentials masked.
	Expression answer.Text `json:"expression"`
	Query      answer.Text `json:"query"`
	// OneLine is the DAX as it fits a terminal's table.
	OneLine string `json:"-" table:"DAX,omitempty"`
}

var partOrder = []string{"table", "column", "measure", "filter", "role", "query", "entity", "attribute", "tile"}

func (s Scope) addParts(ctx context.Context, a *Profile, item *store.Item, up *Graph) (size tabular.Size, err error) {
	for _, step := range up.Steps(item.ID) {
		for _, title := range step.Tiles {
			if item.Kind == estate.Dashboard {
				a.Rows = append(a.Rows, PartRow{Kind: "tile", Name: title, Detail: answer.Text(Describe(up.Items[step.To], nil))})
			}
		}
	}
	if item.Schema != "" {
		if size, err = s.addSchema(ctx, a, item); err != nil {
			return size, err
		}
	}
	if item.Kind == estate.Dataflow {
		if err := s.addMashup(ctx, a, item); err != nil {
			return size, err
		}
	}
	switch {
	case item.Kind == estate.Model && size.Tables == 0:
		a.Gaps = append(a.Gaps, SchemaGap(item, up.Workspaces))
	case item.Kind == estate.Model && item.SchemaProblem != "":
		a.Gaps = append(a.Gaps, answer.Gap{Kind: "schema_stale", Subject: answer.Text(item.ID), Reason: Sentence("about its schema: %s", item.SchemaProblem)})
	case len(item.Unread) > 0:
		a.Gaps = append(a.Gaps, UnreadGap(item))
	}
	slices.SortFunc(a.Rows, compareParts)
	return size, nil
}

// compareParts keeps a table's parts together, ahead of those that belong to no table.
func compareParts(a, b PartRow) int {
	if (a.Table == "") != (b.Table == "") {
		return cmp.Compare(b.Table, a.Table)
	}
	return cmp.Or(CompareNames(a.Table, b.Table), slices.Index(partOrder, a.Kind)-slices.Index(partOrder, b.Kind),
		CompareNames(a.Name, b.Name), cmp.Compare(a.Detail, b.Detail), cmp.Compare(a.Expression, b.Expression))
}

func (s Scope) addSchema(ctx context.Context, a *Profile, item *store.Item) (tabular.Size, error) {
	data, err := s.View.Blob(ctx, item.Schema)
	if err != nil {
		return tabular.Size{}, err
	}
	model, skipped, err := scan.ParseSchema(jsondoc.Valid(data))
	if err != nil {
		return tabular.Size{}, err
	}
	if len(skipped) > 0 {
		a.Gaps = append(a.Gaps, answer.Gap{Kind: GapUnreadRecord, Subject: answer.Text(item.ID),
			Reason: Sentence("%s of its schema could not be read", answer.Count(len(skipped), "part"))})
	}
	queries := trace.Queries(model)
	a.Rows = append(a.Rows, modelParts(model, queries)...)
	a.Gaps = append(a.Gaps, secretGaps(item, Secrets(model, queries))...)
	return model.Size(), nil
}

func modelParts(model *tabular.Model, queries *query.Document) (rows []PartRow) {
	add := func(kind, table, name, detail, description, dax string, hidden bool) *PartRow {
		dax = MaskDAX(dax)
		rows = append(rows, PartRow{Kind: kind, Table: answer.Text(table), Name: name, Detail: answer.Text(detail), Hidden: hidden,
			Description: answer.Text(description), Expression: answer.Text(dax), OneLine: strings.Join(strings.Fields(dax), " ")})
		return &rows[len(rows)-1]
	}
	for _, t := range model.Tables {
		if trace.Loaded(&t) {
			add("table", t.Name, t.Name, t.StorageMode, t.Description, "", t.Hidden).Query = maskedQuery(queries, t.Name)
		} else {
			// A scan does not say which language this is, so it is masked as both.
			add("table", t.Name, t.Name, t.StorageMode, t.Description, query.Mask(strings.Join(t.Sources, "\n\n")), t.Hidden)
		}
		for _, c := range t.Columns {
			add("column", t.Name, c.Name, c.DataType, c.Description, c.Expression, c.Hidden)
		}
		for _, m := range t.Measures {
			add("measure", t.Name, m.Name, "", m.Description, m.Expression, m.Hidden)
		}
	}
	for _, e := range model.Expressions {
		add("query", "", e.Name, "", e.Description, "", false).Query = maskedQuery(queries, e.Name)
	}
	for _, r := range model.Roles {
		add("role", "", r.Name, strings.Join(slices.Sorted(slices.Values(r.Members)), ", "), "", "", false)
		for _, f := range r.Filters {
			add("filter", f.Table, r.Name, "", "", f.Expression, false)
		}
	}
	return rows
}

// addMashup lists a dataflow's queries. Its entities, and the gap for a missing definition, come with the admin data.
func (s Scope) addMashup(ctx context.Context, a *Profile, item *store.Item) error {
	definitions, err := s.DataflowDefinitions(ctx, []string{item.ID})
	if err != nil {
		return err
	}
	queries := query.ParseSection(definitions[item.ID].Mashup)
	for _, name := range queries.Names() {
		a.Rows = append(a.Rows, PartRow{Kind: "query", Name: name, Query: maskedQuery(queries, name)})
	}
	a.Gaps = append(a.Gaps, secretGaps(item, Secrets(&tabular.Model{}, queries))...)
	return nil
}

func maskedQuery(queries *query.Document, name string) answer.Text {
	return answer.Text(strings.Join(queries.Masked(name), "\n\n"))
}
