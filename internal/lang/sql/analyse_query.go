package sql

import (
	"slices"
	"strings"
)

func (a *analyser) query(outer *scope, q *query) relation { return a.recursiveQuery(outer, q, nil) }

// recursiveQuery analyses a query. If it defines self, the branches after the first may read it.
func (a *analyser) recursiveQuery(outer *scope, q *query, self *cte) relation {
	if !a.spend(10) || len(q.branches) == 0 && len(q.with) == 0 {
		return relation{}
	}
	s := a.with(outer, q)
	if len(q.branches) == 0 {
		return relation{}
	}
	r, inner := a.branch(s, &q.branches[0])
	if self != nil {
		r = a.rename(r, self.columns, q.offset)
	}
	if len(q.branches) > 1 {
		r, inner = a.union(s, q, r, self), &scope{outer: s}
		inner.sources = []binding{{relation: r}}
	}
	limited := q.limited || firstCore(q) != nil && firstCore(q).limited
	for i := range q.order {
		if v := a.key(inner, r, &q.order[i], true); limited {
			a.filter(v)
		}
	}
	return r
}

func (a *analyser) with(outer *scope, q *query) *scope {
	if len(q.with) == 0 {
		return outer
	}
	s := &scope{outer: outer, ctes: map[string]*definition{}}
	for i := range q.with {
		c := &q.with[i]
		var r relation
		if q.recursive || a.dialect.in(Generic, TSQL, Oracle, Snowflake) {
			r = a.recursiveQuery(s, c.query, c)
		} else {
			r = a.rename(a.query(s, c.query), c.columns, q.offset)
		}
		s.ctes[strings.ToLower(c.name)] = &definition{relation: r}
		a.cteNames[strings.ToLower(c.name)] = true
	}
	return s
}

// union adds the later branches to r, repeating while recursion still carries columns into others.
func (a *analyser) union(outer *scope, q *query, r relation, self *cte) relation {
	own := &definition{}
	s := &scope{outer: outer}
	if self != nil {
		s.ctes = map[string]*definition{strings.ToLower(self.name): own}
	}
	for {
		own.relation = r
		for i := 1; i < len(q.branches) && a.spend(1); i++ {
			b := &q.branches[i]
			lower, _ := a.branch(s, b)
			switch {
			case b.subtract:
				a.filter(a.everything(lower))
			case b.byName:
				r = a.stackByName(r, lower, true)
			default:
				r = a.stack(r, lower, b.offset)
			}
			if b.compares {
				a.filter(a.everything(r))
			}
		}
		if !own.used || r.size() <= own.size() {
			return r
		}
	}
}

// branch also returns the scope in which an ORDER BY would be read.
func (a *analyser) branch(outer *scope, b *branch) (r relation, s *scope) {
	s = &scope{outer: outer}
	switch {
	case b.core != nil:
		r = a.core(s, b.core)
	case b.nested != nil:
		r = a.query(outer, b.nested)
		s.sources = []binding{{relation: r}}
	default:
		for i := range b.values {
			r.columns = append(r.columns, Output{From: a.expr(s, &b.values[i]).from, Computed: true})
		}
	}
	return r, s
}

func (a *analyser) core(s *scope, c *core) relation {
	a.from(s, c.from)
	s.windows = &c.windows
	var parts []relation
	for i := range c.items {
		parts = append(parts, a.item(s, &c.items[i]))
	}
	r := a.beside(parts...)
	a.expr(s, &c.windows)
	for i := range c.filters {
		a.filter(a.expr(s, &c.filters[i]))
	}
	for i := range c.groups {
		a.filter(a.key(s, r, &c.groups[i], false))
	}
	if c.distinct || c.groupAll {
		a.filter(a.everything(r))
	}
	if c.folded {
		return relation{columns: []Output{{From: a.everything(r).from, Computed: true}}}
	}
	return r
}

// key reads an entry of GROUP BY or ORDER BY, which may be a result column's position or name.
func (a *analyser) key(s *scope, result relation, e *expr, aliasWins bool) value {
	if e.parts == 1 && e.ordinal > 0 {
		if len(result.open) > 0 || e.ordinal > len(result.columns) {
			return a.everything(result)
		}
		return value{from: result.columns[e.ordinal-1].From}
	}
	if aliasWins && e.isColumn() && len(e.columns[0].name) == 1 {
		if v, ok := a.listed(result, e.columns[0].name[0]); ok {
			return v
		}
	}
	return a.expr(s, e)
}

func (a *analyser) item(s *scope, it *item) relation {
	if it.star != nil {
		return a.star(s, it.star)
	}
	v := a.expr(s, &it.expr)
	if it.variable != "" {
		a.assign(it.variable, v)
		return relation{}
	}
	out := Output{it.alias, v.from, v.computed}
	if it.alias != "" {
		s.aliases.columns = append(s.aliases.columns, out)
	} else if it.isColumn() || it.cast && len(it.columns) == 1 {
		out.Name = it.columns[0].name.last()
	}
	return relation{columns: []Output{out}}
}

func (a *analyser) star(s *scope, star *starItem) relation {
	r := a.starred(s, star.qualifier)
	gone := slices.Clone(star.except)
	var added []Output
	for _, it := range star.replace {
		v := a.expr(s, &it.expr)
		gone, added = append(gone, it.alias), append(added, Output{it.alias, v.from, v.computed})
	}
	for _, it := range star.rename {
		if it.isColumn() {
			old := it.columns[0].name.last()
			v := a.column(r, old)
			gone, added = append(gone, old), append(added, Output{it.alias, v.from, v.computed})
		}
	}
	for _, column := range gone {
		a.note(&a.named, a.column(r, column).from)
	}
	r = a.without(r, gone)
	return relation{slices.Concat(r.columns, added), r.open}
}
