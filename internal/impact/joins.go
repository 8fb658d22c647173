package impact

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/tabular"
	"github.com/headwater-bi/headwater/internal/trace"
	"github.com/headwater-bi/headwater/internal/trace/fields"
	"github.com/headwater-bi/headwater/internal/trace/visuals"
)

// This file finds what a report rests on without naming it: relationships, and in a scan whatever a scan leaves out.

// tableSet holds tables by their names in lower case.
type tableSet map[string]bool

func (s tableSet) add(table string)      { s[strings.ToLower(table)] = true }
func (s tableSet) has(table string) bool { return s[strings.ToLower(table)] }

func (s tableSet) meets(other tableSet) bool {
	for table := range s {
		if other[table] {
			return true
		}
	}
	return false
}

// tablesOf gives the tables whose rows some places read, through any DAX.
func (in *inside) tablesOf(places ...*visuals.Place) tableSet {
	tables := tableSet{}
	for _, p := range places {
		for _, ref := range slices.Concat(p.Direct, p.Indirect) {
			for _, node := range in.restsOn(ref.Node) {
				tables.add(node.Table)
			}
		}
	}
	return tables
}

// restsOn lists the columns and tables that a node is, or is made of.
func (in *inside) restsOn(node fields.Node) []fields.Node {
	found, known := in.rests[node]
	if known {
		return found
	}
	seen := map[fields.Node]bool{node: true}
	for queue := []fields.Node{node}; len(queue) > 0; queue = queue[1:] {
		if kind := queue[0].Kind; kind == fields.Column || kind == fields.Table {
			found = append(found, queue[0])
		}
		for _, edge := range in.fields().DependsOn(queue[0]) {
			if !seen[edge.Node] {
				seen[edge.Node], queue = true, append(queue, edge.Node)
			}
		}
	}
	if in.rests == nil {
		in.rests = map[fields.Node][]fields.Node{}
	}
	in.rests[node] = found
	return found
}

// filtering gives the tables that may filter one another in a report. Slicers and selections
// join its visuals, so they count together, and so does every table with a security filter.
func (in *inside) filtering(b *visuals.Binding) tableSet {
	tables := in.tablesOf(b.Places...)
	for _, role := range in.model.Roles {
		for _, filter := range role.Filters {
			if len(tables) > 0 {
				tables.add(filter.Table)
			}
		}
	}
	return tables
}

// join is a relationship that the change reaches.
type join struct {
	*tabular.Relationship
	fate
	// above are the tables that filter its one side, and below those that its many side filters.
	// The wider sets turn once, as expanded tables and visuals without a measure do.
	above, below, widerAbove, widerBelow tableSet
}

func (j *join) matters(tables tableSet) bool {
	return len(tables) > 1 && (tables.meets(j.above) && tables.meets(j.widerBelow) || tables.meets(j.widerAbove) && tables.meets(j.below))
}

// joins lists the relationships that have a fate.
func (in *inside) joins(h *harm) (joins []*join) {
	for i := range in.model.Relationships {
		r := &in.model.Relationships[i]
		end := func(c tabular.ColumnName) string {
			return fields.Node{Kind: fields.Column, Table: c.Table, Name: c.Column}.String()
		}
		node, _ := in.fields().Spelled(fields.Node{Kind: fields.Relationship, Table: r.From.Table, Name: end(r.From) + " to " + end(r.To)})
		f, reached := h.fates[node]
		if !reached || !r.Active && !f.shared && !in.mentions("USERELATIONSHIP") {
			continue
		}
		// Other values in a key need not change what is joined.
		f.sure = f.sure && r.Active && (f.effect == LosesField || f.shared)
		f.effect, f.why = DataChanges, fmt.Sprintf("the change reaches the %s", node)
		j := &join{Relationship: r, fate: f}
		j.above, j.below = in.filters(r, tableSet{strings.ToLower(r.To.Table): true}, true), in.filters(r, tableSet{strings.ToLower(r.From.Table): true}, false)
		j.widerAbove, j.widerBelow = in.filters(r, j.above, false), in.filters(r, j.below, true)
		joins = append(joins, j)
	}
	return joins
}

// filters adds to some tables those that they filter or, going up, those that filter them, by any relationship but one.
func (in *inside) filters(but *tabular.Relationship, from tableSet, up bool) tableSet {
	tables, anyWay := maps.Clone(from), in.mentions("CROSSFILTER")
	for before := 0; before != len(tables); {
		before = len(tables)
		for i := range in.model.Relationships {
			r := &in.model.Relationships[i]
			both := anyWay || !strings.EqualFold(cmp.Or(r.CrossFiltering, "oneDirection"), "oneDirection") || strings.EqualFold(r.FromCardinality, "one")
			if r != but && (both || up) && tables.has(r.From.Table) {
				tables.add(r.To.Table)
			}
			if r != but && (both || !up) && tables.has(r.To.Table) {
				tables.add(r.From.Table)
			}
		}
	}
	return tables
}

// unseen gives the reason why a scan of a model cannot clear a report that names nothing that is hit, or "".
func (in *inside) unseen(h *harm, b *visuals.Binding) string {
	changed := tableSet{}
	for node := range h.fates {
		if node.Kind == fields.Column || node.Kind == fields.Table {
			changed.add(node.Table)
		}
	}
	// Even a table that the report does not use may stand between two that it does.
	if len(changed) > 0 && len(in.filtering(b)) > 1 {
		return "it uses several tables, and a scan does not show the relationships between them"
	}
	for _, p := range b.Places {
		for _, ref := range slices.Concat(p.Direct, p.Indirect) {
			if ref.Node.Kind == fields.Column && changed.has(ref.Node.Table) {
				return fmt.Sprintf("a scan does not show what %s is sorted by", ref.Node)
			}
		}
	}
	used := in.tablesOf(b.Places...)
	for i := range in.model.Tables {
		if table := &in.model.Tables[i]; used.has(table.Name) && in.mayBeCalculationGroup(table) {
			return fmt.Sprintf("%q may be a calculation group, whose items a scan does not show", table.Name)
		}
	}
	return ""
}

// mayBeCalculationGroup knows one in a scan by its having no source, and only a name and an ordinal.
func (in *inside) mayBeCalculationGroup(table *tabular.Table) bool {
	stored, ordinal := 0, false
	for i := range table.Columns {
		if trace.Stored(&table.Columns[i]) {
			stored, ordinal = stored+1, ordinal || table.Columns[i].Name == "Ordinal"
		}
	}
	othersHaveSources := slices.ContainsFunc(in.model.Tables, func(t tabular.Table) bool { return len(t.Sources) > 0 })
	return len(table.Sources) == 0 && stored <= 2 && (ordinal || othersHaveSources)
}
