package query

import (
	"slices"
	"strings"
)

// maxRecursion is how many calls of one function are followed inside each other with their real arguments.
const maxRecursion = 3

func (e *evaluator) call(function value, args arguments) value {
	switch f := function.(type) {
	case *closure:
		return e.invoke(f, args)
	case *builtin:
		return e.callBuiltin(f, args)
	case *choice:
		return e.each(f, func(option value) value { return e.call(option, args) })
	case *place:
		if f.connector.style == queryFunction {
			return e.nativeQuery(append(arguments{f}, args...))
		}
		return e.procedure(e.table(f), args)
	case *table:
		return e.procedure(f, args)
	case null, failure:
		return failure{}
	case *derived:
		// Splitters and the like are made by library functions, and work on their arguments alone.
		if !slices.ContainsFunc(args, isTable) && !f.data {
			return e.derive(append(slices.Clip(args), f)...)
		}
	}
	return e.opaque(e.blind(GapCode, "a function is chosen when the query runs"), append(slices.Clip(args), function))
}

func (e *evaluator) invoke(f *closure, args arguments) value {
	running := 0
	for _, outer := range e.calls[e.firstCall:] {
		if outer == f.function {
			running++
		}
	}
	e.fuel -= len(e.calls)/16 + len(f.function.Parameters)
	if running > maxRecursion {
		return e.opaque(e.gap(GapCycle, "a function calls itself"), args)
	}
	s := f.env.nest(f.function.Parameters)
	for i := range s.values {
		// One last call, with unknown arguments, takes every branch that deeper ones could.
		if s.values[i] = args.at(i); running == maxRecursion {
			s.values[i] = e.derive(s.values[i])
		}
	}
	e.calls = append(e.calls, f.function)
	result := e.eval(f.function.Body, env{scope: s})
	e.calls = e.calls[:len(e.calls)-1]
	return result
}

// apply calls a function with one value for all its parameters. What is no function is returned as it is.
func (e *evaluator) apply(v, argument value) value {
	switch f := v.(type) {
	case *closure:
		return e.invoke(f, slices.Repeat(arguments{argument}, len(f.function.Parameters)))
	case *choice:
		return e.each(f, func(option value) value { return e.apply(option, argument) })
	}
	return v
}

// transform calls a function of one argument, which may have been left out.
func (e *evaluator) transform(f, argument value) value {
	if isScalar(f) {
		return e.derive(argument)
	}
	return e.call(f, arguments{argument})
}

func (e *evaluator) callBuiltin(b *builtin, args arguments) value {
	name := b.Name
	if f := libraryFunction(name); f != nil {
		return f(e, args)
	}
	namespace, _, dotted := strings.Cut(name, ".")
	switch {
	case namespace == "Table" || namespace == "Cube":
		return e.unknownStep(name, args)
	case inLibrary(name):
		return e.compute(name, args)
	case name == "Expression.Evaluate" || namespace == "R" || namespace == "Python":
		return e.opaque(e.blind(GapCode, name+" runs code that is not followed"), args)
	case !dotted || len(e.at.scope.script.errors) > 0 && findConnector(name) == nil:
		return e.opaque(e.undefined(name, e.siteOf(b)), args)
	}
	c := findConnector(name)
	if c == nil && slices.ContainsFunc(args, isTable) {
		return e.opaque(e.gap(GapStep, "what "+name+" does is not known"), args)
	}
	return e.spread(args, func(a arguments) value {
		if c == nil {
			return e.connectUnknown(name, a)
		}
		return e.connect(c, a)
	})
}

// compute stands for a library function that makes a value from its arguments alone.
func (e *evaluator) compute(name string, args arguments) value {
	d := &derived{}
	var callbacks []value
	for _, arg := range args {
		if _, ok := arg.(*closure); ok {
			callbacks = append(callbacks, arg)
		} else {
			e.gather(d, arg)
		}
	}
	if len(callbacks) > 0 {
		// A callback may be given any of the other arguments, or an item of one.
		var argument value = &derived{from: slices.Clone(d.from), data: d.data}
		if l, ok := args[0].(*list); ok && len(l.items) == 1 {
			argument = l.items[0]
		}
		for _, f := range callbacks {
			e.gather(d, e.apply(f, argument))
		}
	}
	if yieldsNumberOrDate(name) {
		d.text = tameHole
	}
	return d
}

func (e *evaluator) unknownStep(name string, args arguments) value {
	return e.opaque(e.gap(GapStep, "what "+name+" does to columns is not known"), args)
}

// opaque stands for a step that may do anything with its arguments.
func (e *evaluator) opaque(g *gap, args arguments) value {
	all := e.derive(args...)
	t := &table{at: e.at, fill: all, gaps: []*gap{g}, unsure: true, opaque: true}
	for _, v := range all.from {
		if input, ok := v.(*table); ok {
			t.inputs = append(t.inputs, input)
		}
	}
	if len(t.inputs) == 0 {
		all.gap = g
		return all
	}
	return t
}
