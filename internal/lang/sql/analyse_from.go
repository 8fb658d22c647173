package sql

import (
	"slices"
	"strings"
)

// from binds sources in order. Functions and lateral queries see those before them.
func (a *analyser) from(s *scope, sources []source) {
	if a.depth++; a.depth > 2*maxDepth {
		a.spend(maxWork)
	}
	for i := 0; i < len(sources) && a.spend(1); i++ {
		src := &sources[i]
		before := len(s.sources)
		a.bind(s, src)
		a.filter(a.expr(s, &src.on))
		if src.natural || len(src.using) > 0 {
			all := s.relations()
			a.joinByName(s, src, a.beside(all[:before]...), a.beside(all[before:]...))
		}
	}
	a.depth--
}

func (a *analyser) joinByName(s *scope, src *source, left, right relation) {
	if src.natural {
		a.filter(a.everything(left))
		a.filter(a.everything(right))
	}
	for _, column := range src.using {
		v := a.column(left, column)
		a.add(&v, a.column(right, column), true)
		a.note(&a.named, v.from)
		a.filter(v)
		s.merged.columns = append(s.merged.columns, Output{column, v.from, v.computed})
	}
}

func (a *analyser) bind(s *scope, src *source) {
	b := binding{name: src.name}
	if src.joined != nil {
		before := len(s.sources)
		a.from(s, src.joined)
		if src.alias == "" && src.pivots == nil {
			return
		}
		b.relation = a.beside(s.relations()[before:]...)
		s.sources = s.sources[:before]
	} else {
		b.relation = a.source(s, src)
	}
	if src.alias != "" {
		b.name = name{src.alias}
	}
	for i := range src.pivots {
		b.relation = a.pivot(s, b, &src.pivots[i])
		if alias := src.pivots[i].alias; alias != "" {
			b.name = name{alias}
		}
	}
	s.sources = append(s.sources, b)
}

func (a *analyser) source(s *scope, src *source) relation {
	var r relation
	switch {
	case src.opaque:
		return unknownRelation()
	case src.query != nil:
		if src.lateral {
			r = a.query(s, src.query)
		} else {
			r = a.query(s.outer, src.query)
		}
	case src.remote != nil:
		r = a.embed(*src.remote, src.link, src.offset)
	case src.call != nil:
		arguments := a.expr(s, src.call)
		a.filter(arguments)
		if len(src.name) == 1 && isGenerator(strings.ToUpper(src.name[0])) {
			return generated(src, arguments)
		}
		if n := len(src.name) - 1; n > 0 && strings.EqualFold(src.name[n], "nodes") {
			return a.unnest(s, src, src.name[:n])
		}
		r = a.procedure(src.name, src.offset)
	case len(src.name) == 0:
		return unknownRelation()
	default:
		if _, ok := a.qualified(s, src.name[:1]); ok && len(src.name) > 1 && a.dialect == BigQuery {
			return a.unnest(s, src, src.name)
		}
		r = a.namedSource(s, src)
	}
	return a.rename(r, src.columns, src.offset)
}

// unnest reads a source that is an array or XML column of an earlier one.
func (a *analyser) unnest(s *scope, src *source, column name) relation {
	v := a.resolve(s, mention{name: column})
	a.filter(v)
	return generated(src, v)
}

func generated(src *source, arguments value) (r relation) {
	for _, column := range src.columns {
		r.columns = append(r.columns, Output{column, arguments.from, true})
	}
	if r.columns == nil {
		r.open = []opening{{table: noTable, from: arguments.from}}
	}
	return r
}

func (a *analyser) namedSource(s *scope, src *source) relation {
	n := src.name
	if d := s.cte(n); d != nil && src.link == "" {
		d.used = true
		return d.relation
	}
	if t := a.temporary[tableKey(n)]; t != nil {
		return t.relation
	}
	switch {
	case len(n) == 1 && strings.EqualFold(n[0], "dual") && a.dialect != TSQL:
		return relation{}
	case strings.IndexAny(n[0], "#@") == 0, len(n) == 1 && strings.HasPrefix(n[0], "$"):
		a.problem(src.offset, "the query reads a temporary table or stage that it does not create")
		return unknownRelation()
	case strings.HasSuffix(n.last(), "*"):
		a.problem(src.offset, "a wildcard stands for tables that are not known")
	}
	return a.table(n, Table{Server: src.link})
}

func (a *analyser) pivot(outer *scope, b binding, p *pivot) relation {
	inputs := a.expr(&scope{outer: outer.outer, sources: []binding{b}}, &p.inputs)
	a.filter(inputs)
	var gone []string
	for _, m := range p.inputs.columns {
		gone = append(gone, m.name.last())
	}
	rest := a.without(b.relation, gone)
	r := relation{slices.Clone(rest.columns), slices.Clone(rest.open)}
	if p.groups {
		a.filter(a.everything(rest))
		if a.dialect != TSQL {
			// Other vendors decorate the new columns' names.
			r.open = a.addOpening(r.open, opening{table: noTable, from: inputs.from, shared: len(r.open) > 0})
		}
	}
	for _, column := range p.outputs {
		r.columns = append(r.columns, Output{column, inputs.from, true})
	}
	return r
}
