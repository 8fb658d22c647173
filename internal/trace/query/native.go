package query

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/headwater-bi/headwater/internal/lang/sql"
)

// nativeQuery is Value.NativeQuery.
func (e *evaluator) nativeQuery(args arguments) value {
	return e.spread(arguments{args.at(0), args.at(1)}, func(a arguments) value {
		p, ok := a[0].(*place)
		if ok {
			p = e.next(p)
		} else {
			p = &place{at: e.at, connector: &connector{}, origin: Origin{Partial: true}}
			if t, isTable := a[0].(*table); isTable && t.source != nil {
				p.origin, p.needs, p.gap = t.source.Origin, slices.Clip(t.rows), nil
			} else {
				e.note(p, a[0])
			}
		}
		e.note(p, args.at(2))
		return e.native(p, a[1])
	})
}

// legacyQuery is a partition that holds only SQL, with its connection kept elsewhere.
func (e *evaluator) legacyQuery(statement string) value {
	return e.native(&place{at: e.at, connector: &connector{}, origin: Origin{Partial: true}}, text(statement))
}

func (e *evaluator) native(p *place, statement value) value {
	s := e.note(p, statement)
	if !e.spend(len(s) / 4) {
		return e.exhausted()
	}
	switch p.connector.style {
	case kusto:
		return e.kql(p, s)
	case cube:
		return e.unread(p, "", "the native MDX or DAX is not read")
	case files, feed:
		return e.unread(p, "", "the native query is not read")
	}
	if strings.TrimSpace(s) == hole {
		return e.unread(p, "", "the native query is not known until it runs")
	}
	return e.sql(p, sql.Analyse(s, p.connector.dialect))
}

// unread is the result of a native query of which at most the first table is known.
func (e *evaluator) unread(p *place, first, reason string) *table {
	o := p.origin
	o.Table, o.Native, o.Partial = first, true, o.Partial || first == ""
	input := &table{at: e.at, source: &source{Origin: e.publish(o)}, rows: p.needs}
	others := input.source.anyTable()
	g := e.gap(GapNative, reason)
	g.hides = &others
	return &table{at: e.at, inputs: []*table{input}, fill: input, gaps: []*gap{g}, unsure: true, opaque: true}
}

// kql knows only that a query which starts with a name and a pipe reads that table.
func (e *evaluator) kql(p *place, statement string) value {
	first, _, piped := strings.Cut(statement, "|")
	first = strings.TrimSpace(first)
	if quoted := strings.Trim(first, `[]'"`); len(quoted) == len(first)-len(`['']`) && !strings.ContainsAny(quoted, `'"`) {
		first = quoted
	} else if strings.ContainsFunc(first, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		first = ""
	}
	if first == "" || piped {
		return e.unread(p, first, "the native KQL is not read")
	}
	p.origin.Table = first
	return e.open(p)
}

// statement turns what was learnt from SQL into a part of the graph.
type statement struct {
	*evaluator
	sources []*table
	// built is set once a name turns out to hold a hole.
	built bool
}

func (e *evaluator) sql(p *place, r sql.Result) *table {
	s := statement{evaluator: e}
	t := &table{at: e.at, anyCase: true}
	for _, name := range r.Tables {
		source := e.sourceTable(p, qualify(p.origin, name))
		s.sources, t.needs = append(s.sources, source), append(t.needs, source)
	}
	t.needs = append(t.needs, s.refs(r.Named)...)
	t.rows = append(s.refs(r.Filters), p.needs...)
	for _, out := range r.Outputs {
		s.addOutput(t, out)
	}
	for _, i := range r.Stars {
		t.inputs = append(t.inputs, s.star(i, r.Excluded))
	}
	for _, i := range r.Whole {
		// Any column of these may matter, which is what an unsure step says.
		whole := e.after(s.sources[i])
		whole.unsure = true
		t.needs, t.rows = append(t.needs, whole), append(t.rows, whole)
	}
	s.addGaps(t, p, r)
	return t
}

// qualify completes a name in SQL from the connection.
func qualify(o Origin, name sql.Table) Origin {
	if name.Server != "" {
		o = Origin{Connector: o.Connector, Server: ServerName(name.Server)}
	}
	if name.Database != "" {
		o.Database, o.Schema = name.Database, ""
	}
	o.Schema = cmp.Or(name.Schema, o.Schema)
	o.Table, o.Procedure, o.Native = name.Name, name.Procedure, true
	return o
}

func (s *statement) refs(refs []sql.Ref) []value {
	values := make([]value, 0, len(refs))
	for _, ref := range refs {
		if hasHole(ref.Column) {
			s.built = s.built || ref.Column != tameHole
			continue
		}
		var v value = s.cell(s.sources[ref.Table], ref.Column, required)
		if !ref.Certain {
			v = perhaps(v)
		}
		values = append(values, v)
	}
	return values
}

// perhaps is a value that may or may not be v.
func perhaps(v value) *choice {
	other := &derived{}
	return &choice{when: other, options: []value{v, other}, width: 2}
}

func (s *statement) addOutput(t *table, out sql.Output) {
	s.built = s.built || strings.Contains(out.Name, hole)
	from := s.refs(out.From)
	var v value
	switch {
	case out.Computed || len(from) == 0:
		v = &derived{from: from, data: true}
	case len(from) == 1:
		v = from[0]
	default:
		// Copies from several tables, as under a union.
		all := &table{at: s.at, blend: appended}
		for _, one := range from {
			_, uncertain := one.(*choice)
			all.inputs = append(all.inputs, &table{at: s.at, columns: []column{{name: out.Name, value: one, fallback: uncertain}}})
		}
		v = s.cell(all, out.Name, ignored)
	}
	if out.Name == "" || hasHole(out.Name) {
		// The driver makes up a name.
		t.fill = &derived{from: append(s.derive(t.fill).from, perhaps(v))}
		return
	}
	t.columns = append(t.columns, column{name: out.Name, value: v})
}

func (s *statement) star(i int, excluded []sql.Ref) *table {
	t := s.after(s.sources[i])
	t.anyCase = true
	for _, ref := range excluded {
		if ref.Table == i {
			t.hidden = append(t.hidden, ref.Column)
		}
	}
	return t
}

func (s *statement) addGaps(t *table, p *place, r sql.Result) {
	problems := r.Problems
	if s.built {
		problems = append(slices.Clip(problems), sql.Problem{Reason: "part of it is not known until it runs"})
	}
	if len(problems) == 0 && len(r.Tables) > 0 {
		return
	}
	others := s.publish(p.origin).anyTable()
	others.Native = true
	if len(r.Tables) == 0 && len(problems) > 0 {
		s.sources = append(s.sources, &table{at: s.at, source: &source{Origin: others}})
	}
	// What was not understood may name any database on the server.
	hidden := others
	hidden.Database = ""
	kind := GapNative
	if slices.ContainsFunc(r.Tables, func(t sql.Table) bool { return t.Procedure }) {
		kind = GapProcedure
	}
	for _, problem := range problems {
		g := s.gap(kind, "in the SQL, "+problem.Reason)
		g.hides = &hidden
		t.gaps = append(t.gaps, g)
	}
	if len(problems) > 0 {
		s.blur(t)
	}
}

// blur lets columns that the SQL was not seen to give come from any of its tables.
func (s *statement) blur(t *table) {
	all := s.derive(t.fill)
	rest := &table{at: s.at, fill: all, inputs: s.sources, unsure: true, opaque: true}
	for _, source := range s.sources {
		all.from = append(all.from, source)
	}
	t.fill, t.inputs = nil, append(t.inputs, rest)
}
