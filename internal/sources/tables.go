package sources

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/trace/query"
)

// Table is a table, view, procedure or file in a source, with whom it serves.
type Table struct {
	Located
	Schema answer.Text `json:"schema" table:"Schema,omitempty"`
	Table  string      `json:"table" table:"Table"`
	// Dataflows counts those that carry it. Models and Reports include what depends on the models that load it.
	Dataflows int `json:"dataflows"`
	Models    int `json:"models" table:"Models"`
	Reports   int `json:"reports" table:"Reports"`
	Audience
	HandWrittenSQL bool `json:"hand_written_sql" table:"SQL,omitempty"`
	// Procedure marks a stored procedure, whose own tables are unknown.
	Procedure bool `json:"procedure"`
}

// loadedTable is a row with the items that load it.
type loadedTable struct {
	Table
	models, dataflows []*node
}

// tableFinder follows queries back to source tables.
type tableFinder struct {
	*inquiry
	tables map[string]*loadedTable
	// places remembers where each origin, less its table, points. A place that was not chosen is nil.
	places map[query.Origin]*Place
	// untraced holds the items with tables that cannot be named.
	untraced map[*node]bool
}

// entity is one query of a dataflow.
type entity struct {
	dataflow *node
	name     string
}

// Tables ranks source tables by their readers, and then by their reports.
func Tables(ctx context.Context, s catalog.Scope, p Params) (a answer.Answer[Summary, Table], err error) {
	q, err := inquire(ctx, s, p)
	if err != nil {
		return a, err
	}
	m, err := q.meter(ctx)
	if err != nil {
		return a, err
	}
	f := &tableFinder{q, map[string]*loadedTable{}, map[query.Origin]*Place{}, map[*node]bool{}}
	for _, n := range q.subjects() {
		f.search(n)
	}
	f.reportUntraced()
	rows := f.rank(m)
	return reply(q, rows, answer.Count(len(rows), "source table")+", by the people they serve"), nil
}

func (f *tableFinder) search(n *node) {
	if n.queries == nil || n.queries.unresolved {
		connects := slices.ContainsFunc(n.reads, func(r read) bool { return f.isChosen[r.source] && !r.fabric })
		f.untraced[n] = connects || n.Kind == estate.Model || n.Kind == estate.Dataflow
	}
	if n.queries != nil {
		followed := map[entity]bool{}
		for _, r := range n.queries.reads {
			f.follow(n, r.Origin, followed)
		}
	}
}

// follow credits an item with the table at an origin, or with those behind a dataflow's entity.
func (f *tableFinder) follow(n *node, o query.Origin, followed map[entity]bool) {
	if o.Connector != "dataflow" {
		f.credit(n, o)
		return
	}
	for _, dataflow := range f.originTargets(o) {
		e := entity{dataflow, o.Table}
		if followed[e] || dataflow.queries == nil {
			continue
		}
		followed[e] = true
		for _, r := range dataflow.queries.reads {
			// An entity whose name is not known could be any of them.
			if e.name == "" || strings.EqualFold(r.Table, e.name) {
				f.follow(n, r.Origin, followed)
			}
		}
	}
}

func (f *tableFinder) credit(n *node, o query.Origin) {
	p := f.place(o)
	name := cmp.Or(o.Table, o.Location)
	if o.Table != "" && o.Location != "" {
		o.Schema = o.Location
	}
	if p == nil || name == "" {
		f.untraced[n] = f.untraced[n] || p != nil
		return
	}
	key := p.address() + strings.ToLower("\x00"+o.Schema+"\x00"+name)
	t := f.tables[key]
	if t == nil {
		t = &loadedTable{Table: Table{Located: p.located(), Schema: answer.Text(o.Schema), Table: name}}
		f.tables[key] = t
	}
	t.HandWrittenSQL, t.Procedure = t.HandWrittenSQL || o.Native, t.Procedure || o.Procedure
	users := &t.models
	if n.Kind == estate.Dataflow {
		users = &t.dataflows
	}
	if len(*users) == 0 || (*users)[len(*users)-1] != n {
		*users = append(*users, n)
	}
}

func (f *tableFinder) place(o query.Origin) *Place {
	o.Schema, o.Table = "", ""
	p, known := f.places[o]
	if !known {
		p = f.chosenPlace(o)
		f.places[o] = p
	}
	return p
}

func (f *tableFinder) chosenPlace(o query.Origin) *Place {
	p := f.identify(f.loader.names.OfOrigin(o))
	if inTenant(o) {
		targets := f.originTargets(o)
		if len(targets) == 0 || targets[0].Kind == estate.Model {
			return nil
		}
		p = f.fabricPlace(targets[0])
	}
	if !f.selection.matches(&source{Place: p, spellings: []string{p.Spelling}}) {
		return nil
	}
	return &p
}

func (f *tableFinder) reportUntraced() {
	for n, untraced := range f.untraced {
		if untraced {
			why := "not all of its queries could be traced to a table"
			if n.queries == nil {
				why = "its present queries are not held"
			}
			f.gap("tables_unknown", n.ID, catalog.Sentence("%s may read more tables: %s", catalog.Describe(n.Item, f.workspaces), why))
		}
	}
}

func (f *tableFinder) rank(m meter) []Table {
	// Most tables share their models with others, and so their figures.
	measured := map[string]*Table{}
	rows := make([]Table, 0, len(f.tables))
	for _, key := range slices.Sorted(maps.Keys(f.tables)) {
		t := f.tables[key]
		var ids strings.Builder
		for _, n := range t.models {
			ids.WriteString(n.ID)
		}
		same := measured[ids.String()]
		if same == nil {
			spread := spreadOf(f.downstream(t.models...))
			same = &Table{Models: spread.of(estate.Model), Reports: spread.of(estate.Report), Audience: m.audience(m.use(t.models...))}
			measured[ids.String()] = same
		}
		t.Dataflows, t.Models, t.Reports, t.Audience = len(t.dataflows), same.Models, same.Reports, same.Audience
		rows = append(rows, t.Table)
	}
	slices.SortStableFunc(rows, func(x, y Table) int { return cmp.Or(x.compare(y.Audience), y.Reports-x.Reports) })
	return rows
}
