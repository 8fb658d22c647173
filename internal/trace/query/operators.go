package query

import (
	"cmp"
	"slices"

	"github.com/headwater-bi/headwater/internal/lang/m"
)

// maxWidth is the most alternatives that are followed apart.
const maxWidth = 16

func (e *evaluator) unary(n *m.Unary, in env) value {
	if n.Operator == m.ErrorWord {
		return failure{}
	}
	v := e.eval(n.Operand, in)
	if b, ok := v.(logical); ok && n.Operator == m.Not {
		return !b
	}
	if x, ok := v.(number); ok && n.Operator == m.Minus {
		return -x
	}
	return e.derive(v)
}

func (e *evaluator) binary(n *m.Binary, in env) value {
	left := e.eval(n.Left, in)
	switch n.Operator {
	case m.Meta, m.As:
		return left
	case m.Is:
		return e.derive(left)
	case m.And, m.Or:
		if b, known := left.(logical); known {
			if bool(b) == (n.Operator == m.Or) {
				return b
			}
			return e.eval(n.Right, in)
		}
	case m.Coalesce:
		if isNull(left) {
			return e.eval(n.Right, in)
		}
		if isScalar(left) {
			return left
		}
		return e.choose(e.needing(left), left, e.eval(n.Right, in))
	case m.Ampersand:
		return e.concatenate(left, e.eval(n.Right, in))
	}
	right := e.eval(n.Right, in)
	if v := fold(n.Operator, left, right); v != nil {
		return v
	}
	return e.derive(left, right)
}

// fold applies an operator to constants, or returns nil.
func fold(operator m.Kind, left, right value) value {
	if !isScalar(left) || !isScalar(right) {
		return nil
	}
	if operator == m.Equal || operator == m.NotEqual {
		return logical((left == right) == (operator == m.Equal))
	}
	a, ok1 := left.(number)
	b, ok2 := right.(number)
	if !ok1 || !ok2 {
		return nil
	}
	switch operator {
	case m.Plus:
		return a + b
	case m.Minus:
		return a - b
	case m.Star:
		return a * b
	case m.Less, m.GreaterEqual:
		return logical((a < b) == (operator == m.Less))
	case m.Greater, m.LessEqual:
		return logical((a > b) == (operator == m.Greater))
	}
	return nil
}

// concatenate is &, which joins texts, lists, records and tables.
func (e *evaluator) concatenate(left, right value) value {
	return e.spread(arguments{left, right}, func(a arguments) value {
		left, right := a[0], a[1]
		switch {
		case isTable(left) || isTable(right):
			return e.appendTables(a)
		case isList(left) || isList(right):
			return e.joinLists(a)
		}
		first, ok1 := left.(*record)
		second, ok2 := right.(*record)
		switch {
		case ok1 && ok2 && e.spend(len(second.names)*(len(first.names)+len(second.names))):
			for i, name := range second.names {
				first = first.with(name, second.values[i])
			}
			return first
		case isNull(left) || isNull(right):
			return null{}
		}
		return e.template(textOf(left)+textOf(right), left, right)
	})
}

func isList(v value) bool {
	_, ok := v.(*list)
	return ok
}

func isTable(v value) bool {
	switch v.(type) {
	case *table, *place:
		return true
	}
	return false
}

// template is a text made of parts, with holes for those that are unknown.
func (e *evaluator) template(s string, parts ...value) value {
	if !e.spend(len(s) / 128) {
		return e.exhausted()
	}
	if !hasHole(s) && !slices.ContainsFunc(parts, isUnknown) {
		return text(s)
	}
	d := e.derive(parts...)
	d.text = s
	return d
}

func (e *evaluator) conditional(n *m.IfExpr, in env) value {
	condition := e.eval(n.Condition, in)
	if known, ok := condition.(logical); ok {
		if known {
			return e.eval(n.Then, in)
		}
		return e.eval(n.Else, in)
	}
	return e.choose(e.derive(condition), e.eval(n.Then, in), e.eval(n.Else, in))
}

// choose is one of some values, by a condition that cannot be decided.
func (e *evaluator) choose(when value, options ...value) value {
	options = slices.DeleteFunc(options, func(v value) bool { return v == value(failure{}) })
	if len(options) == 0 {
		return failure{}
	}
	c := &choice{when: when, options: options}
	plain := true
	for _, option := range options {
		c.width = min(c.width+widthOf(option), maxWidth+1)
		plain = plain && isPlain(option)
	}
	// Row by row, each branch is taken sooner or later.
	if plain && isData(when) && slices.ContainsFunc(options, isData) {
		return e.derive(append(options, when)...)
	}
	return c
}

func widthOf(v value) int {
	if c, ok := v.(*choice); ok {
		return c.width
	}
	return 1
}

// each applies f to every option of a choice.
func (e *evaluator) each(c *choice, f func(value) value) value {
	if !e.enter() {
		return e.exhausted()
	}
	defer e.leave()
	results := make([]value, len(c.options))
	for i, option := range c.options {
		results[i] = f(option)
	}
	return e.choose(c.when, results...)
}

// spread calls f for each combination of the choices among some arguments and in
// their records. If there are too many, f gets the choices, which it cannot see into.
func (e *evaluator) spread(args arguments, f func(arguments) value) value {
	width, first, field := 1, -1, ""
	note := func(v value, i int, name string) {
		if c, ok := v.(*choice); ok {
			width, first, field = min(width*c.width, maxWidth+1), i, name
		}
	}
	for i, arg := range args {
		note(arg, i, "")
		if r, ok := arg.(*record); ok {
			e.fuel -= len(r.names)
			for j, name := range r.names {
				note(r.values[j], i, name)
			}
		}
	}
	if first < 0 || width > maxWidth {
		return f(args)
	}
	picked := args[first]
	r, inRecord := picked.(*record)
	if inRecord {
		picked, _ = r.field(field)
	}
	c, ok := picked.(*choice)
	if !ok {
		return f(args)
	}
	return e.each(c, func(option value) value {
		narrowed := slices.Clone(args)
		if narrowed[first] = option; inRecord {
			narrowed[first] = r.with(field, option)
		}
		return e.spread(narrowed, f)
	})
}

func (e *evaluator) try(n *m.TryExpr, in env) value {
	body := e.eval(n.Body, in)
	guarded := e.derive(body)
	guarded.guarded = true
	if isUnknown(body) {
		guarded.text, body = textOf(body), guarded
	}
	handler := cmp.Or(n.Otherwise, n.Catch)
	if handler == nil {
		return &record{[]string{"HasError", "Value", "Error"}, []value{guarded, body, guarded}}
	}
	if isScalar(body) {
		return body
	}
	fallback := e.eval(handler, in)
	if n.Catch != nil {
		fallback = e.call(fallback, arguments{&derived{}})
	}
	if body == value(failure{}) {
		return fallback
	}
	return e.choose(&derived{data: guarded.data}, body, fallback)
}
