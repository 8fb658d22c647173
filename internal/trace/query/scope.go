package query

import (
	"slices"

	"github.com/headwater-bi/headwater/internal/lang/m"
)

// scope holds the variables of a let, a record or a call.
type scope struct {
	parent   env
	script   *script
	bindings []m.Binding
	// values are nil until they are needed, and pending while being worked out.
	values []value
	index  map[string]int
	// step is the step of the outermost let in which the scope lies.
	step  string
	isLet bool
}

type pending struct{}

func (pending) isValue() {}

// env is a place in a scope.
type env struct {
	scope *scope
	// inside is one more than the index of the binding being defined, and 0 in a body.
	inside int
}

// site is a place in a query's text.
type site struct {
	env
	offset int
}

func (v env) stepName() string {
	if s := v.scope; s.step == "" && s.isLet && v.inside > 0 {
		return s.bindings[v.inside-1].Name
	}
	return v.scope.step
}

func (v env) step() Step { return Step{v.scope.script.member.Name, v.stepName()} }

func (v env) nest(bindings []m.Binding) *scope {
	return &scope{parent: v, script: v.scope.script, bindings: bindings, values: make([]value, len(bindings)), step: v.stepName()}
}

func (s *scope) find(name string) int {
	const short = 32
	if len(s.bindings) <= short {
		return slices.IndexFunc(s.bindings, func(b m.Binding) bool { return b.Name == name })
	}
	if s.index == nil {
		s.index = make(map[string]int, len(s.bindings))
		for i, b := range slices.Backward(s.bindings) {
			s.index[b.Name] = i + 1
		}
	}
	return s.index[name] - 1
}

// local finds a variable. Without @, a binding does not see itself.
func (e *evaluator) local(name string, inclusive bool, in env) (value, bool) {
	for ; in.scope != nil; in = in.scope.parent {
		e.fuel--
		if i := in.scope.find(name); i >= 0 && (inclusive || i != in.inside-1) {
			return e.force(in.scope, i), true
		}
	}
	return nil, false
}

func (e *evaluator) force(s *scope, i int) value {
	switch s.values[i].(type) {
	case nil:
		s.values[i] = pending{}
		s.values[i] = e.eval(s.bindings[i].Value, env{s, i + 1})
	case pending:
		return e.unknown(e.blind(GapCycle, "a step depends on itself"))
	}
	return s.values[i]
}

func (e *evaluator) name(n *m.Name, in env) value {
	if v, ok := e.local(n.Name, n.Inclusive, in); ok {
		return v
	}
	if q := e.document.byName[n.Name]; q != nil {
		return e.read(q)
	}
	b := (*builtin)(n)
	if !inLibrary(b.Name) && findConnector(b.Name) == nil {
		if e.written == nil {
			e.written = map[*builtin]site{}
		}
		e.written[b] = e.at
	}
	return b
}

// siteOf is where a name is written, which may be far from where its value is used.
func (e *evaluator) siteOf(b *builtin) site {
	if at, ok := e.written[b]; ok {
		return at
	}
	return e.at
}

// read evaluates a query on behalf of the one whose text refers to it.
func (e *evaluator) read(q *member) value {
	if reader := e.at.scope.script.member; !slices.Contains(reader.reads, q) {
		reader.reads = append(reader.reads, q)
	}
	if q.started && q.value == nil {
		return e.unknown(e.blind(GapCycle, "the query depends on itself through "+q.Name))
	}
	return e.query(q)
}

// undefined is the gap for a name that is neither a query's nor the library's.
func (e *evaluator) undefined(name string, at site) *gap {
	s := at.scope.script
	s.undefined++
	// In faulty text, what looks like a name may be the inside of a literal.
	if len(s.errors) > 0 {
		name = "a name"
	}
	return &gap{kind: GapReference, at: at, reason: name + " is not defined", blind: true}
}
