package sql

import (
	"slices"
	"strings"
)

// scope holds the names visible at one level of a query.
type scope struct {
	outer   *scope
	ctes    map[string]*definition
	sources []binding
	// merged are the columns of USING, which belong to both sides of a join.
	merged relation
	// aliases are the select list so far, which most dialects let later expressions use.
	aliases relation
	windows *expr
}

type definition struct {
	relation
	used bool
}

// binding is a relation under the name that qualifies its columns.
type binding struct {
	name name
	relation
}

func (s *scope) cte(n name) *definition {
	if len(n) != 1 {
		return nil
	}
	key := strings.ToLower(n[0])
	for ; s != nil; s = s.outer {
		if d := s.ctes[key]; d != nil {
			return d
		}
	}
	return nil
}

func (s *scope) relations() []relation {
	all := make([]relation, len(s.sources))
	for i, b := range s.sources {
		all[i] = b.relation
	}
	return all
}

// qualified finds the source whose name agrees with the qualifier, comparing from the right.
func (a *analyser) qualified(s *scope, qualifier name) (relation, bool) {
	for ; s != nil && a.spend(len(s.sources)/4+1); s = s.outer {
		for _, b := range s.sources {
			n := min(len(b.name), len(qualifier))
			if n > 0 && slices.EqualFunc(b.name[len(b.name)-n:], qualifier[len(qualifier)-n:], samePart) {
				return b.relation, true
			}
		}
	}
	return relation{}, false
}

func samePart(x, y string) bool { return x == "" || y == "" || strings.EqualFold(x, y) }

// resolve finds what a name in an expression reads, and records it as named.
func (a *analyser) resolve(s *scope, m mention) (v value) {
	a.add(&v, a.lookup(s, m.name), !m.doubtful)
	a.note(&a.named, v.from)
	return v
}

func (a *analyser) lookup(s *scope, n name) (v value) {
	// No qualifier has more than four parts; what follows the column is a field of it.
	for i := 1; i < min(len(n), 5); i++ {
		if r, ok := a.qualified(s, n[:i]); ok {
			v = a.column(r, n[i])
			v.computed = v.computed || i < len(n)-1
			return v
		}
	}
	v = a.unqualified(s, n[0])
	if len(n) > 1 {
		v.computed = true
		if !a.dialect.in(BigQuery, Spark) {
			a.add(&v, a.unqualified(s, n.last()), false)
		}
	} else if r, ok := a.qualified(s, n); ok && a.dialect.in(PostgreSQL, BigQuery) {
		// A table's name alone is its whole row, unless a column has that name too.
		if _, isColumn := a.listed(r, n[0]); !isColumn {
			a.add(&v, a.everything(r), true)
		}
	}
	return v
}

// unqualified searches outwards. The innermost table that has the column takes it,
// so the tables further out are only possibilities.
func (a *analyser) unqualified(s *scope, name string) (v value) {
	certain := true
	if alias, ok := a.listed(s.aliases, name); ok && a.dialect != TSQL {
		a.add(&v, alias, true)
		certain = false
	}
	for ; s != nil && a.spend(len(s.sources)+1); s = s.outer {
		if w, ok := a.listed(s.merged, name); ok {
			a.add(&v, w, certain)
			return v
		}
		parts := s.relations()
		found := false
		for _, r := range parts {
			if w, ok := a.listed(r, name); ok {
				a.add(&v, w, certain)
				found = true
			}
		}
		if found {
			return v
		}
		alone, open := !ambiguous(parts), false
		for _, r := range parts {
			a.add(&v, a.unlisted(r, name), certain && alone)
			open = open || len(r.open) > 0
		}
		certain = certain && !open
	}
	return v
}

func (a *analyser) expr(s *scope, e *expr) value {
	v := value{computed: !e.isColumn()}
	for _, m := range e.columns {
		a.add(&v, a.resolve(s, m), true)
	}
	for _, variable := range e.variables {
		a.add(&v, a.variables[variableKey(variable)], true)
	}
	for _, q := range e.queries {
		a.add(&v, a.everything(a.query(s, q)), true)
	}
	for _, q := range e.tests {
		a.query(s, q)
	}
	for _, qualifier := range e.rows {
		a.add(&v, a.everything(a.starred(s, qualifier)), true)
	}
	if windows := s.windows; e.windows && windows != nil {
		s.windows = nil // a window may be defined by way of another
		a.add(&v, a.expr(s, windows), true)
		s.windows = windows
	}
	return v
}

func variableKey(name string) string { return strings.ToLower(strings.TrimLeft(name, "@$")) }

// starred is what * or qualifier.* stands for.
func (a *analyser) starred(s *scope, qualifier name) relation {
	if qualifier == nil {
		return a.beside(s.relations()...)
	}
	if r, ok := a.qualified(s, qualifier); ok {
		return r
	}
	structure := a.resolve(s, mention{name: qualifier})
	a.filter(structure)
	if !a.dialect.in(BigQuery, Spark) {
		a.problem(a.offset, "a * is qualified by a name that is no table of the query")
	}
	return relation{open: []opening{{table: noTable, from: structure.from}}}
}
