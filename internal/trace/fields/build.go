package fields

import (
	"cmp"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/lang/dax"
	"github.com/headwater-bi/headwater/internal/tabular"
)

// Options are what the caller knows about a model.
type Options struct {
	// IsDAX says whether a table's source text is DAX. It is asked only about tables
	// without partitions, as in a scan. If it is nil, no such table is calculated.
	IsDAX func(text string) bool
}

// Build works out the graph of a model.
func Build(m *tabular.Model, options Options) *Graph {
	size := m.Size()
	nodes := size.Tables + size.Columns + size.Measures
	b := builder{
		Graph: &Graph{nodes: make([]node, 0, nodes+8), index: make(map[Node]id, nodes)},
		model: m, options: options,
		tables: make(map[id]*table, size.Tables), measures: make(map[string]id, size.Measures),
	}
	b.declare()
	for _, alias := range b.aliases {
		if _, declared := b.index[alias]; !declared {
			b.index[alias] = b.measures[alias.Name]
		}
	}
	for i := range m.Relationships {
		b.relationship(&m.Relationships[i])
	}
	for _, f := range m.Functions {
		b.formula(b.find(Node{Function, "", f.Name}), f.Expression, nil)
	}
	for i := range m.Tables {
		b.table(&m.Tables[i])
	}
	for i := range m.Roles {
		b.role(&m.Roles[i])
	}
	b.sortEdges()
	return b.Graph
}

type builder struct {
	*Graph
	model   *tabular.Model
	options Options

	tables    map[id]*table
	measures  map[string]id   // by folded name, which is unique in a model
	calendars map[string]id   // likewise
	columns   map[string][]id // by folded name; built on first use
	// aliases are the folded names of KPIs' hidden measures.
	aliases []Node
	work    int
}

// table is what resolving needs to know about one.
type table struct {
	columns []column
	// variations gives, for a date column, the table that stands behind it.
	variations map[id]string
	// lookups are the active relationships along which a row here finds one row elsewhere.
	lookups []lookup
}

type lookup struct{ relationship, table id }

// add returns the node, new or not: parts of one name share a node, so that neither is lost.
func (b *builder) add(n Node, table id) id {
	key := Node{n.Kind, fold(n.Table), fold(n.Name)}
	i, ok := b.index[key]
	if !ok {
		i = id(len(b.nodes))
		b.index[key] = i
		b.nodes = append(b.nodes, node{Node: n, table: table})
	}
	return i
}

func (b *builder) addPart(kind Kind, table id, name string) id {
	return b.add(Node{kind, b.nodes[table].Table, name}, table)
}

func (b *builder) findTable(name string) id { return b.find(Node{Table, name, name}) }

// declare adds everything that an expression can name.
func (b *builder) declare() {
	for _, f := range b.model.Functions {
		b.add(Node{Function, "", f.Name}, none)
	}
	for i := range b.model.Tables {
		t := &b.model.Tables[i]
		at := b.add(Node{Table, t.Name, t.Name}, none)
		if b.tables[at] == nil {
			b.tables[at] = &table{columns: make([]column, 0, len(t.Columns))}
		}
		members := slices.Grow(b.nodes[at].members, len(t.Columns)+len(t.Measures))
		for j := range t.Columns {
			members = append(members, b.declareColumn(at, &t.Columns[j]))
		}
		for j := range t.Measures {
			n := b.addPart(Measure, at, t.Measures[j].Name)
			b.measures[fold(t.Measures[j].Name)], members = n, append(members, n)
			b.declareKPI(at, n, &t.Measures[j])
		}
		b.nodes[at].members = members
		for _, c := range t.Calendars {
			if b.calendars == nil {
				b.calendars = map[string]id{}
			}
			b.calendars[fold(c.Name)] = b.addPart(Calendar, at, c.Name)
		}
	}
}

// declareKPI lets the hidden measures that the engine makes for a KPI, such as [_Margin Status], stand for it.
func (b *builder) declareKPI(at, measure id, m *tabular.Measure) {
	if m.KPI == (tabular.KPI{}) {
		return
	}
	kpi := b.addPart(KPI, at, m.Name)
	b.link(kpi, measure, BelongsTo)
	for _, part := range [...]string{"goal", "status", "trend"} {
		name := "_" + fold(m.Name) + " " + part
		if _, declared := b.measures[name]; !declared {
			b.measures[name], b.aliases = kpi, append(b.aliases, Node{Measure, fold(b.nodes[at].Name), name})
		}
	}
}

func (b *builder) declareColumn(at id, c *tabular.Column) id {
	t, n := b.tables[at], b.addPart(Column, at, c.Name)
	t.columns = append(t.columns, column{name: c.Name, own: n})
	for _, v := range c.Variations {
		if t.variations == nil {
			t.variations = map[id]string{}
		}
		if v.Default || t.variations[n] == "" {
			t.variations[n] = v.Table
		}
	}
	return n
}

func (b *builder) link(from, to id, link Link) {
	if from != to {
		b.out = append(b.out, edge{from, use{to, link}})
	}
}

// refer links to a column or table that a property names, and returns it.
func (b *builder) refer(from id, name tabular.ColumnName, link Link) id {
	target := Node{Column, name.Table, name.Column}
	if name.Column == "" {
		target = Node{Table, name.Table, name.Table}
	}
	to := b.find(target)
	if to == none {
		b.Broken = append(b.Broken, Broken{Node: b.nodes[from].Node, Reference: target.String()})
	} else {
		b.link(from, to, link)
	}
	return to
}

func (b *builder) gap(n id, at dax.Position, reason string, open bool) {
	b.Gaps = append(b.Gaps, Gap{b.nodes[n].Node, at, reason, open})
	b.nodes[n].open = b.nodes[n].open || open
}

// sortEdges keeps the strongest link between each two nodes.
func (b *builder) sortEdges() {
	slices.SortFunc(b.out, func(x, y edge) int { return cmp.Or(int(x.from-y.from), int(x.to-y.to), int(x.link)-int(y.link)) })
	b.out = slices.CompactFunc(b.out, func(x, y edge) bool { return x.from == y.from && x.to == y.to })
	b.in = slices.Clone(b.out)
	slices.SortFunc(b.in, func(x, y edge) int { return cmp.Or(int(x.to-y.to), int(x.from-y.from)) })
}

func (b *builder) relationship(r *tabular.Relationship) {
	name := Node{Column, r.From.Table, r.From.Column}.String() + " to " + Node{Column, r.To.Table, r.To.Column}.String()
	n := b.add(Node{Relationship, r.From.Table, name}, b.findTable(r.From.Table))
	from, to := b.refer(n, r.From, Names), b.refer(n, r.To, Names)
	if from == none || to == none || !r.Active {
		return
	}
	from, to = b.findTable(r.From.Table), b.findTable(r.To.Table)
	if !strings.EqualFold(r.ToCardinality, "many") {
		b.tables[from].lookups = append(b.tables[from].lookups, lookup{n, to})
	}
	if strings.EqualFold(r.FromCardinality, "one") {
		b.tables[to].lookups = append(b.tables[to].lookups, lookup{n, from})
	}
}

func (b *builder) role(r *tabular.Role) {
	for _, f := range r.Filters {
		at := b.findTable(f.Table)
		n := b.add(Node{SecurityFilter, f.Table, r.Name}, at)
		b.refer(n, tabular.ColumnName{Table: f.Table}, Names)
		b.formula(n, f.Expression, b.tables[at])
	}
	for _, denied := range r.Denied {
		b.refer(b.add(Node{ObjectSecurity, denied.Table, r.Name}, b.findTable(denied.Table)), denied, Arranges)
	}
}
