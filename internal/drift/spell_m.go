package drift

import (
	"slices"
	"strconv"
	"strings"

	"github.com/headwater-bi/headwater/internal/lang/m"
)

// queryName spells a name that nothing in its own text defines.
func (v *version) queryName(name string) string {
	if p := v.query(name); p != nil {
		return "query" + strconv.Quote(v.now(p).Name)
	}
	return strconv.Quote(name)
}

func (v *version) spellM(text string) spelling {
	tree, faults := m.Parse(text)
	if faults != nil {
		return same(spellTokens(text))
	}
	tree = parameterValue(tree)
	return spelling{writeM(tree, strconv.Quote), writeM(tree, v.queryName)}
}

// parameterValue drops a parameter's metadata, which only the editor reads and tools rewrite.
func parameterValue(tree m.Node) m.Node {
	if b, ok := tree.(*m.Binary); ok && b.Operator == m.Meta {
		if r, ok := b.Right.(*m.Record); ok && slices.ContainsFunc(r.Fields, func(f m.Binding) bool { return f.Name == "IsParameterQuery" }) {
			return b.Left
		}
	}
	return tree
}

func spellTokens(text string) string {
	var out strings.Builder
	for t := range m.Tokens(text) {
		if t.Kind != m.Comment || t.Unclosed {
			out.WriteString(strconv.Quote(text[t.Start:t.End]))
		}
	}
	return out.String()
}

// namesInM lists the names from outside that a text uses. If it does not parse, any word may be one.
func namesInM(text string) (names []string) {
	if tree, faults := m.Parse(text); faults == nil {
		writeM(tree, func(name string) string { names = append(names, name); return "" })
		return names
	}
	for t := range m.Tokens(text) {
		if t.Kind == m.Identifier || t.Kind == m.Quoted {
			names = append(names, t.Value(text))
		}
	}
	return names
}

// writeM numbers steps in the order in which they are needed, so that neither their
// names nor their order matter, and leaves out those that are never needed.
func writeM(tree m.Node, outside func(string) string) string {
	w := mWriter{outside: outside}
	w.node(tree, nil)
	for i := 0; i < len(w.needed); i++ { //nolint:intrange // writing a step adds those that it needs
		w.WriteString(";")
		w.node(w.needed[i].value, w.needed[i].scope)
	}
	return w.String()
}

type mWriter struct {
	strings.Builder
	outside func(string) string
	needed  []*mVariable
}

// mVariable is a step, or with no value a parameter or a record's field, which keeps its name.
type mVariable struct {
	value  m.Node
	scope  *mScope
	number int
}

type mScope struct {
	parent    *mScope
	variables map[string]*mVariable
	// defining is the name that only @ can reach from here.
	defining *mVariable
}

func (s *mScope) inside(name string) *mScope {
	return &mScope{s.parent, s.variables, s.variables[name]}
}

func newScope(parent *mScope, bindings []m.Binding) *mScope {
	s := &mScope{parent: parent, variables: make(map[string]*mVariable, len(bindings))}
	for _, b := range bindings {
		s.variables[b.Name] = &mVariable{}
	}
	return s
}

func (w *mWriter) name(n *m.Name, scope *mScope) {
	for s := scope; s != nil; s = s.parent {
		v := s.variables[n.Name]
		switch {
		case v == nil || v == s.defining && !n.Inclusive:
			continue
		case v.value == nil:
			w.form("local", nil, []string{n.Name, strconv.FormatBool(n.Inclusive)})
			return
		case v.number == 0:
			w.needed = append(w.needed, v)
			v.number = len(w.needed)
		}
		w.WriteString("$" + strconv.Itoa(v.number))
		return
	}
	w.WriteString(w.outside(n.Name))
}

func (w *mWriter) form(head string, scope *mScope, words []string, children ...m.Node) {
	w.WriteString("(" + head)
	for _, word := range words {
		w.WriteString(strconv.Quote(word))
	}
	for _, child := range children {
		w.WriteString(" ")
		w.node(child, scope)
	}
	w.WriteString(")")
}

func (w *mWriter) bindings(list []m.Binding, scopeOf func(string) *mScope) {
	for _, b := range list {
		w.form("=", scopeOf(b.Name), []string{b.Name, strconv.FormatBool(b.Optional)}, b.Value)
	}
}

func (w *mWriter) node(n m.Node, s *mScope) {
	kind := func(k m.Kind) string { return strconv.Itoa(int(k)) }
	switch n := n.(type) {
	case *m.Name:
		w.name(n, s)
	case *m.Literal:
		w.form("literal", s, []string{kind(n.Kind), n.Value})
	case *m.SectionAccess:
		w.form("!"+w.outside(n.Member), s, []string{n.Section})
	case *m.List:
		w.form("list", s, nil, n.Items...)
	case *m.IfExpr:
		w.form("if", s, nil, n.Condition, n.Then, n.Else)
	case *m.TryExpr:
		w.form("try", s, nil, n.Body, n.Otherwise, n.Catch)
	case *m.Call:
		w.form("call", s, nil, append([]m.Node{n.Function}, n.Arguments...)...)
	case *m.FieldAccess:
		w.form("field", s, []string{n.Field, strconv.FormatBool(n.Optional)}, n.Target)
	case *m.Projection:
		w.form("fields"+strconv.FormatBool(n.Optional), s, n.Fields, n.Target)
	case *m.ItemAccess:
		w.form("item"+strconv.FormatBool(n.Optional), s, nil, n.Target, n.Selector)
	case *m.Unary:
		w.form("unary"+kind(n.Operator), s, nil, n.Operand)
	case *m.Binary:
		w.form("binary"+kind(n.Operator), s, nil, n.Left, n.Right)
	default:
		w.binding(n, s)
	}
}

// binding writes the nodes that give names to things.
func (w *mWriter) binding(n m.Node, s *mScope) {
	outer := func(string) *mScope { return s }
	switch n := n.(type) {
	case *m.LetExpr:
		inner := newScope(s, n.Steps)
		for _, step := range n.Steps {
			*inner.variables[step.Name] = mVariable{value: step.Value, scope: inner.inside(step.Name)}
		}
		if len(inner.variables) < len(n.Steps) {
			w.WriteString("repeated") // the engine refuses two steps of one name
		}
		w.node(n.Body, inner)
	case *m.Record:
		w.WriteString("[")
		w.bindings(n.Fields, newScope(s, n.Fields).inside)
		w.WriteString("]")
	case *m.Function:
		w.WriteString("(function")
		w.bindings(n.Parameters, outer)
		w.form("=>", newScope(s, n.Parameters), nil, n.Returns, n.Body)
		w.WriteString(")")
	case *m.Type:
		w.WriteString("(type")
		w.bindings(n.Fields, outer)
		w.form("of", s, []string{n.Name, strconv.FormatBool(n.Nullable), strconv.FormatBool(n.Open)}, n.Of)
		w.WriteString(")")
	default:
		w.WriteString("_")
	}
}
