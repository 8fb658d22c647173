package query

import (
	"slices"
	"strconv"

	"github.com/headwater-bi/headwater/internal/lang/m"
)

// The limits are far beyond what real queries need.
const (
	baseFuel    = 200_000
	fuelPerByte = 8
	maxDepth    = 10_000
)

type evaluator struct {
	document *Document
	depth    int
	// calls are the functions being run, outermost first.
	calls []*m.Function
	// written holds the sites of the names that may turn out to be undefined.
	written map[*builtin]site
	turn
}

// turn is the state of one query's evaluation. Each has its own fuel, so that
// a runaway query cannot spoil those that it shares with others.
type turn struct {
	member *member
	at     site
	fuel   int
	limit  *gap
	// firstCall is the index in calls at which this query's begin.
	firstCall int
}

func (e *evaluator) begin(q *member) (outer turn) {
	outer = e.turn
	e.turn = turn{member: q, at: q.site(), fuel: baseFuel, firstCall: len(e.calls)}
	for _, text := range q.Texts {
		e.fuel += fuelPerByte * len(text)
	}
	return outer
}

// load evaluates a query as a table.
func (e *evaluator) load(q *member) *table {
	outer := e.begin(q)
	t := e.table(e.query(q))
	e.turn = outer
	return t
}

func (e *evaluator) query(q *member) value {
	if q.started {
		return q.value
	}
	q.started = true
	outer := e.begin(q)
	switch {
	case q.Entity != nil && len(q.Texts) == 0:
		q.value = e.entity(q, "")
	case len(q.Texts) == 0:
		q.value = e.unknown(e.blind(GapSource, "the table's source is not given"))
	case len(q.Texts) == 1:
		q.value = e.partition(q, q.Texts[0])
	default:
		all := &table{at: e.at, blend: appended}
		for _, text := range q.Texts {
			all.inputs = append(all.inputs, e.table(e.partition(q, text)))
		}
		q.value = all
	}
	e.turn = outer
	return q.value
}

func (e *evaluator) partition(q *member, source string) value {
	language := M
	if !q.Shared {
		language = LanguageOf(source)
	}
	switch {
	case language == BareName || !q.Shared && source == q.Name:
		return e.entity(q, source)
	case language == DAX:
		return e.unknown(e.gap(GapCode, "the table is calculated in DAX"))
	case language == SQL:
		return e.legacyQuery(source)
	}
	return e.script(q, source)
}

func (e *evaluator) script(q *member, source string) value {
	s := q.parsed
	if s == nil {
		s = &script{member: q, text: source}
		s.tree, s.errors = m.Parse(source)
	}
	root := env{scope: &scope{script: s}}
	for _, err := range s.errors {
		q.gaps = append(q.gaps, &gap{kind: GapSyntax, at: faultSite(root, err.Offset), reason: err.Reason, blind: true})
	}
	return e.eval(s.tree, root)
}

// faultSite finds the step in which a syntax error lies.
func faultSite(root env, offset int) site {
	at := site{root, offset}
	if let, ok := root.scope.script.tree.(*m.LetExpr); ok {
		at.scope = &scope{script: root.scope.script, bindings: let.Steps, isLet: true}
		for at.inside < len(let.Steps) && let.Steps[at.inside].Start <= offset {
			at.inside++
		}
	}
	return at
}

func (e *evaluator) gap(kind GapKind, reason string) *gap {
	return &gap{kind: kind, at: e.at, reason: reason}
}

func (e *evaluator) blind(kind GapKind, reason string) *gap {
	return &gap{kind: kind, at: e.at, reason: reason, blind: true}
}

// spend charges for work, and reports whether it may go ahead. If not, the query has a gap.
func (e *evaluator) spend(work int) bool {
	if e.fuel -= work; e.fuel >= 0 && e.depth < maxDepth {
		return true
	}
	if e.limit == nil {
		e.limit = e.blind(GapLimit, "the query is too large or too deep to follow")
		e.member.gaps = append(e.member.gaps, e.limit)
	}
	return false
}

// exhausted is the value of work that was refused.
func (e *evaluator) exhausted() *derived { return &derived{gap: e.limit} }

// enter starts a level of recursion, which leave ends.
func (e *evaluator) enter() bool {
	ok := e.spend(1)
	if ok {
		e.depth++
	}
	return ok
}

func (e *evaluator) leave() { e.depth-- }

func (e *evaluator) eval(n m.Node, in env) value {
	if l, ok := n.(*m.Literal); ok {
		e.fuel--
		return literal(l)
	}
	if !e.enter() {
		return e.exhausted()
	}
	outer := e.at
	e.at = site{in, n.Bounds().Start}
	v := e.compound(n, in)
	e.at = outer
	e.leave()
	return v
}

func literal(l *m.Literal) value {
	switch l.Kind {
	case m.Text:
		return text(l.Value)
	case m.True, m.False:
		return logical(l.Kind == m.True)
	case m.Null:
		return null{}
	case m.Number:
		if f, err := strconv.ParseFloat(l.Value, 64); err == nil {
			return number(f)
		}
		return &derived{text: tameHole}
	}
	return failure{}
}

func (e *evaluator) compound(n m.Node, in env) value {
	switch n := n.(type) {
	case *m.Name:
		return e.name(n, in)
	case *m.SectionAccess:
		return e.name(&m.Name{Name: n.Member}, env{})
	case *m.Call:
		return e.call(e.eval(n.Function, in), e.evalAll(n.Arguments, in))
	case *m.List:
		return e.list(n, in)
	case *m.Record:
		return e.record(n, in)
	case *m.LetExpr:
		return e.let(n, in)
	case *m.IfExpr:
		return e.conditional(n, in)
	case *m.TryExpr:
		return e.try(n, in)
	case *m.Function:
		return &closure{n, in}
	case *m.FieldAccess:
		return e.field(e.target(n.Target, in), n.Field, n.Optional)
	case *m.Projection:
		return e.project(e.target(n.Target, in), n.Fields, n.Optional)
	case *m.ItemAccess:
		return e.item(e.eval(n.Target, in), e.eval(n.Selector, in))
	case *m.Unary:
		return e.unary(n, in)
	case *m.Binary:
		return e.binary(n, in)
	case *m.Type:
		return (*typeValue)(n)
	}
	// What is left is text that did not parse, for which the query has a gap.
	return &derived{}
}

func (e *evaluator) evalAll(nodes []m.Node, in env) []value {
	values := make([]value, len(nodes))
	for i, n := range nodes {
		values[i] = e.eval(n, in)
	}
	return values
}

func (e *evaluator) target(n m.Node, in env) value {
	if n != nil {
		return e.eval(n, in)
	}
	if row, ok := e.local("_", false, in); ok {
		return row
	}
	return e.unknown(e.undefined("_", e.at))
}

func (e *evaluator) let(n *m.LetExpr, in env) value {
	e.fuel -= len(n.Steps) / 4
	s := in.nest(n.Steps)
	s.isLet = true
	before := s.script.undefined
	result := e.eval(n.Body, env{scope: s})
	if len(s.script.errors) == 0 && s.script.undefined == before {
		return result
	}
	return e.faultyLet(n, s, result)
}

// faultyLet also counts the steps that nothing uses, since the reference to one may be lost or misspelt.
func (e *evaluator) faultyLet(n *m.LetExpr, s *scope, result value) value {
	var unused []value
	for i := range slices.Backward(n.Steps) {
		if s.values[i] == nil {
			unused = append(unused, e.force(s, i))
		}
	}
	if _, cutOff := n.Body.(*m.Bad); cutOff && len(unused) > 0 {
		result, unused = unused[0], unused[1:]
	}
	// A constant or a connection is worth more to its users as it is.
	if _, isPlace := result.(*place); len(unused) == 0 || isPlace || isScalar(result) {
		return result
	}
	t := e.after(e.table(result))
	t.needs = []value{perhaps(e.derive(unused...))}
	return t
}

func (e *evaluator) record(n *m.Record, in env) value {
	s := in.nest(n.Fields)
	r := &record{make([]string, len(n.Fields)), s.values}
	for i, f := range n.Fields {
		r.names[i] = f.Name
		e.force(s, i)
	}
	return r
}

func (e *evaluator) list(n *m.List, in env) value {
	l := &list{items: make([]value, 0, len(n.Items))}
	for _, item := range n.Items {
		if r, ok := item.(*m.Binary); ok && r.Operator == m.DotDot {
			e.appendRange(l, e.eval(r.Left, in), e.eval(r.Right, in))
		} else {
			l.items = append(l.items, e.eval(item, in))
		}
	}
	return l
}

// appendRange spells out a short range, which may be the years in the names of tables.
func (e *evaluator) appendRange(l *list, first, last value) {
	const short = 24
	from, ok1 := first.(number)
	to, ok2 := last.(number)
	if ok1 && ok2 && to-from < short && e.spend(short) {
		for i := number(0); i <= to-from; i++ {
			l.items = append(l.items, from+i)
		}
		return
	}
	some := e.derive(first, last)
	l.items, l.basis = append(l.items, some), some
}
