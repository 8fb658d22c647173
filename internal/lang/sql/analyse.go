package sql

import (
	"slices"
	"strings"
)

// analyser resolves the names of parsed statements.
type analyser struct {
	session
	result         Result
	tables         map[Table]int // by folded name
	named, filters refSet
	work           int
	depth          int
	offset         int // of the statement in hand
	embedded       int // levels of SQL inside strings
}

// session is the state that statements leave for later ones.
type session struct {
	dialect   Dialect
	defaults  Table
	temporary map[string]*temporary
	variables map[string]value
	cteNames  map[string]bool
}

// temporary is a table that the batch itself creates.
type temporary struct {
	relation
	declared []string
}

func newSession(d Dialect, defaults Table) session {
	return session{d, defaults, map[string]*temporary{}, map[string]value{}, map[string]bool{}}
}

func newAnalyser(d Dialect) *analyser {
	return &analyser{session: newSession(d, Table{}), tables: map[Table]int{}}
}

// refSet keeps columns in the order first seen.
type refSet struct {
	list  []Ref
	index map[Ref]int
}

func (a *analyser) note(set *refSet, refs []Ref) {
	if set.index == nil {
		set.index = map[Ref]int{}
	}
	if !a.spend(len(refs)) {
		return
	}
	for _, r := range refs {
		key := Ref{Table: r.Table, Column: strings.ToLower(r.Column)}
		if i, ok := set.index[key]; ok {
			set.list[i].Certain = set.list[i].Certain || r.Certain
		} else {
			set.index[key] = len(set.list)
			set.list = append(set.list, r)
		}
	}
}

func (a *analyser) filter(v value) { a.note(&a.filters, v.from) }

// spend charges work, and reports whether there was enough left.
func (a *analyser) spend(n int) bool {
	a.work += n
	return a.work <= maxWork
}

func (a *analyser) problem(offset int, reason string) {
	if a.embedded > 0 {
		offset = a.offset
	}
	(*problems)(&a.result.Problems).add(offset, reason)
}

// batch analyses a text and returns its result columns.
func (a *analyser) batch(text string) (out relation) {
	p := parse(text, a.dialect)
	for _, problem := range p.problems {
		a.problem(problem.Offset, problem.Reason)
	}
	results := 0
	for i := range p.statements {
		s := &p.statements[i]
		if a.embedded == 0 {
			a.offset = s.offset
		}
		if r := a.statement(s); len(r.columns)+len(r.open) > 0 {
			if results++; results > 1 {
				r = a.stackByName(out, r, true)
			}
			out = r
		}
	}
	if results == 0 && len(a.result.Problems) == 0 {
		a.problem(0, "the text holds no query")
	}
	a.strays(p)
	return out
}

// statement returns the rows that s sends to the client, if any.
func (a *analyser) statement(s *statement) (rows relation) {
	switch s.kind {
	case sQuery:
		rows = a.query(nil, s.query)
		if c := firstCore(s.query); c != nil && c.into != nil {
			a.temporary[tableKey(c.into)] = &temporary{relation: rows}
			return relation{}
		}
	case sUseDatabase, sUseSchema:
		a.use(s)
	case sAssign:
		a.assign(strings.Join(s.name, ""), a.expr(&scope{}, &s.value))
	case sCreate:
		a.create(s)
	case sInsert:
		a.insert(s.name, s.columns, a.query(nil, s.query))
	case sCall:
		rows = a.procedure(s.name, s.offset)
	case sDynamic:
		rows = a.embed(s.text, strings.Join(s.name, "."), s.offset)
	}
	if s.target != nil {
		a.insert(s.target, s.columns, rows)
		return relation{}
	}
	return rows
}

func firstCore(q *query) *core {
	if len(q.branches) == 0 {
		return nil
	}
	return q.branches[0].core
}

func (a *analyser) use(s *statement) {
	switch {
	case len(s.name) > 1:
		a.defaults.Database, a.defaults.Schema = s.name[len(s.name)-2], s.name.last()
	case s.kind == sUseSchema:
		a.defaults.Schema = s.name[0]
	default:
		a.defaults.Database, a.defaults.Schema = s.name[0], ""
	}
}

// assign counts whatever feeds a variable as deciding rows, since it may steer the batch.
func (a *analyser) assign(variable string, v value) {
	a.filter(v)
	all := a.variables[variableKey(variable)]
	a.add(&all, v, true)
	a.variables[variableKey(variable)] = all
}

func tableKey(n name) string { return strings.ToLower(strings.Join(n, "\x00")) }

func (a *analyser) create(s *statement) {
	t := &temporary{declared: s.columns}
	if s.query != nil {
		t.relation = a.rename(a.query(nil, s.query), s.columns, s.offset)
	} else {
		t.relation = a.rename(relation{}, s.columns, s.offset)
		if s.columns == nil {
			a.problem(s.offset, "the columns of a table created here are not known")
		}
	}
	a.temporary[tableKey(s.name)] = t
}

func (a *analyser) insert(target name, columns []string, rows relation) {
	t := a.temporary[tableKey(target)]
	if t == nil {
		a.filter(a.everything(rows))
		a.problem(a.offset, "the query writes to a table, which is not followed")
		return
	}
	if columns == nil {
		columns = t.declared
	}
	if columns == nil {
		t.relation = a.stack(t.relation, rows, a.offset)
		return
	}
	t.relation = a.stackByName(t.relation, a.rename(rows, columns, a.offset), true)
}

// embed analyses SQL held in a string, run here or on a linked server.
func (a *analyser) embed(text, server string, offset int) relation {
	if text == "" || a.embedded >= maxEmbedded || !a.spend(len(text)) {
		a.problem(offset, "the query runs SQL that it builds as text")
		return unknownRelation()
	}
	outer := a.session
	if server != "" {
		a.session = newSession(Generic, Table{Server: server})
	}
	a.embedded++
	rows := a.batch(text)
	a.embedded--
	a.session = outer
	return rows
}

func (a *analyser) procedure(n name, offset int) relation {
	a.problem(offset, "the contents of a stored procedure or table function are not known")
	return a.table(n, Table{Procedure: true})
}

// table registers a table, taking the parts that its name leaves out from t and the session.
func (a *analyser) table(n name, t Table) relation {
	defaults := a.defaults
	if t.Server != "" || len(n) > 3 {
		defaults = Table{Server: t.Server}
	} else if len(n) == 3 {
		defaults.Schema = ""
	}
	t.Server, t.Database, t.Schema = defaults.Server, defaults.Database, defaults.Schema
	for i, part := range []*string{&t.Name, &t.Schema, &t.Database, &t.Server} {
		if i < len(n) && n[len(n)-1-i] != "" {
			*part = n[len(n)-1-i]
		}
	}
	if t.Name == "" {
		a.problem(a.offset, "a table has no name")
		return unknownRelation()
	}
	key := Table{strings.ToLower(t.Server), strings.ToLower(t.Database), strings.ToLower(t.Schema), strings.ToLower(t.Name), t.Procedure}
	i, ok := a.tables[key]
	if !ok {
		i = len(a.result.Tables)
		a.tables[key] = i
		a.result.Tables = append(a.result.Tables, t)
	}
	return relation{open: []opening{{table: i}}}
}

// strays keeps what the parser saw in text that it had to skip.
func (a *analyser) strays(p *parser) {
	known := &scope{ctes: map[string]*definition{}}
	for name := range a.cteNames {
		known.ctes[name] = &definition{relation: unknownRelation()}
	}
	for _, q := range p.strayQueries {
		a.filter(a.everything(a.query(known, q)))
	}
	for _, n := range p.strayTables {
		a.everything(a.namedSource(known, &source{name: n, offset: a.offset}))
	}
	for _, column := range p.strayNames {
		for table := range a.result.Tables {
			if !a.spend(10) {
				return
			}
			a.note(&a.named, []Ref{{Table: table, Column: column}})
			a.note(&a.filters, []Ref{{Table: table, Column: column}})
		}
	}
}

func (a *analyser) publish(out relation) {
	r := &a.result
	r.Outputs = out.columns
	for _, o := range out.open {
		if o.table == noTable {
			// The result has columns made from these, under names that are not known.
			a.note(&a.filters, o.from)
			continue
		}
		r.Stars = append(r.Stars, o.table)
		for _, column := range o.except {
			r.Excluded = a.merge(r.Excluded, []Ref{{o.table, column, !o.shared}}, true)
		}
	}
	r.Named, r.Filters = a.named.list, a.filters.list
	slices.Sort(r.Whole)
	if a.work > maxWork {
		r.Problems = append(r.Problems, Problem{0, "the query is too complex to follow in full"})
	}
}
