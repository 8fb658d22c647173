package fields

import (
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/lang/dax"
	"github.com/headwater-bi/headwater/internal/tabular"
)

func (b *builder) table(t *tabular.Table) {
	at := b.findTable(t.Name)
	b.partitions(at, t)
	for i := range t.Columns {
		b.column(at, &t.Columns[i])
	}
	for i := range t.Measures {
		b.measure(at, &t.Measures[i])
	}
	b.attach(none, DetailRows, at, t.Name, t.DetailRows)
	for _, h := range t.Hierarchies {
		n := b.addPart(Hierarchy, at, h.Name)
		for _, level := range h.Levels {
			b.refer(n, tabular.ColumnName{Table: t.Name, Column: level.Column}, Names)
		}
	}
	for _, c := range t.Calendars {
		for _, column := range c.Columns {
			b.refer(b.addPart(Calendar, at, c.Name), tabular.ColumnName{Table: t.Name, Column: column}, Names)
		}
	}
	if g := t.CalculationGroup; g != nil {
		for _, item := range slices.Concat(g.Items, g.Selections) {
			b.calculationItem(at, item)
		}
	}
}

func (b *builder) partitions(at id, t *tabular.Table) {
	for _, p := range t.Partitions {
		if p.Kind == tabular.CalculatedPartition {
			b.calculatedTable(at, t, p.Expression)
		}
		b.attach(none, Coverage, at, p.Name, p.Coverage)
	}
	if len(t.Partitions) > 0 || b.options.IsDAX == nil {
		return
	}
	for _, text := range t.Sources {
		if b.options.IsDAX(text) {
			b.calculatedTable(at, t, text)
		}
	}
}

func isCalculated(c *tabular.Column) bool { return c.Calculated || c.Expression != "" }

func (b *builder) column(at id, c *tabular.Column) {
	if !isCalculated(c) && c.SortBy == "" && c.GroupBy == nil && c.AlternateOf.Table == "" {
		return
	}
	n := b.addPart(Column, at, c.Name)
	if isCalculated(c) {
		b.formula(n, c.Expression, b.tables[at])
	}
	for _, other := range append([]string{c.SortBy}, c.GroupBy...) {
		if other != "" {
			b.refer(n, tabular.ColumnName{Table: b.nodes[at].Name, Column: other}, Arranges)
		}
	}
	if c.AlternateOf.Table != "" {
		b.refer(n, c.AlternateOf, Arranges)
	}
}

func (b *builder) measure(at id, m *tabular.Measure) {
	n := b.addPart(Measure, at, m.Name)
	b.formula(n, m.Expression, nil)
	b.attach(n, FormatString, at, m.Name, m.FormatExpression)
	b.attach(n, DetailRows, at, m.Name, m.DetailRows)
	for _, text := range [...]string{m.KPI.Target, m.KPI.Status, m.KPI.Trend} {
		b.attach(n, KPI, at, m.Name, text)
	}
}

func (b *builder) calculationItem(at id, item tabular.CalculationItem) {
	n := b.addPart(CalculationItem, at, item.Name)
	b.formula(n, item.Expression, nil)
	b.attach(n, FormatString, at, item.Name, item.FormatExpression)
	// Whatever filters the group's columns may select this item.
	for _, c := range b.tables[at].columns {
		b.link(c.own, n, MayName)
	}
}

// attach adds an optional expression as a node of its own, since its failure does not change the owner's value.
func (b *builder) attach(owner id, kind Kind, at id, name, text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	n := b.addPart(kind, at, name)
	b.formula(n, text, nil)
	if owner != none {
		b.link(owner, n, Arranges)
	}
}

// calculatedTable also traces each declared column to the result of the expression.
func (b *builder) calculatedTable(at id, t *tabular.Table, text string) {
	first := len(b.out)
	result := b.formula(at, text, nil)
	named := map[id]bool{}
	for _, e := range b.out[first:] {
		named[e.to] = named[e.to] || e.link == Names
	}
	matched := make([]bool, len(result.columns))
	var unmatched []id
	for i := range t.Columns {
		c := &t.Columns[i]
		n := b.addPart(Column, at, c.Name)
		b.link(n, at, BelongsTo)
		if isCalculated(c) {
			continue
		}
		origins := b.origins(c, result.columns)
		for _, j := range origins {
			link := Carries
			if len(origins) > 1 {
				link = MayName
			} else if named[result.columns[j].own] {
				link = Names
			}
			b.derive(n, result.columns[j], link)
			matched[j] = true
		}
		if origins == nil {
			unmatched = append(unmatched, n)
		}
	}
	for _, n := range unmatched {
		// A scan does not say what a renamed column was called.
		for j, c := range result.columns {
			if !matched[j] && b.spend(10) {
				b.derive(n, c, MayName)
			}
		}
		if result.untraced || !b.spend(0) {
			b.gap(n, dax.Position{}, "the column could not be traced through its table's expression", true)
		}
	}
}

// origins finds the result columns that a declared column may be.
func (b *builder) origins(c *tabular.Column, columns []column) (found []int) {
	source := &dax.Field{Name: c.Name}
	if c.SourceColumn != "" {
		source = parseColumnName(c.SourceColumn)
	}
	if !b.spend(len(columns)) {
		return nil
	}
	var qualified []int
	for j, candidate := range columns {
		if strings.EqualFold(candidate.name, source.Name) {
			found = append(found, j)
			if candidate.own != none && strings.EqualFold(b.nodes[candidate.own].Table, source.Table) {
				qualified = append(qualified, j)
			}
		}
	}
	if qualified != nil {
		return qualified
	}
	return found
}

// parseColumnName reads Name, [Name] or Table[Name], where the table may lack the quotes that DAX needs.
func parseColumnName(text string) *dax.Field {
	table, name, ok := strings.Cut(text, "[")
	if !ok || !strings.HasSuffix(name, "]") {
		return &dax.Field{Name: text}
	}
	tree, problems := dax.Parse(text)
	if f, ok := tree.(*dax.Field); ok && problems == nil {
		return f
	}
	return &dax.Field{Table: table, Name: strings.ReplaceAll(strings.TrimSuffix(name, "]"), "]]", "]")}
}

func (b *builder) derive(n id, c column, link Link) {
	if c.own != none {
		b.link(n, c.own, link)
	}
	for _, u := range c.from {
		if link == MayName {
			u.link = MayName
		}
		b.link(n, u.to, u.link)
	}
}
