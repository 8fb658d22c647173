package query

import (
	"slices"
	"strings"
	"unicode"

	"github.com/headwater-bi/headwater/internal/lang/m"
)

func (e *evaluator) prefixColumns(a arguments) value {
	prefix, ok := a.at(1).(text)
	if !ok {
		return e.unknownStep("Table.PrefixColumns", a)
	}
	dotted := string(prefix) + "."
	return e.renameAll(a.at(0), []*renaming{{
		apply: func(name string) string { return dotted + name },
		undo:  func(name string) string { return strings.TrimPrefix(name, dotted) },
	}})
}

func (e *evaluator) transformColumnNames(a arguments) value {
	// The options can cut names short and number them.
	if rules, ok := e.renamings(a.at(1)); ok && isNull(a.at(2)) {
		return e.renameAll(a.at(0), rules)
	}
	return e.unknownStep("Table.TransformColumnNames", a)
}

func (e *evaluator) renameAll(input value, rules []*renaming) *table {
	t := e.table(input)
	for _, rule := range rules {
		t = e.after(t)
		t.renaming = rule
	}
	return t
}

// renamings reads a function that only puts its argument through text functions, innermost first.
func (e *evaluator) renamings(function value) (rules []*renaming, ok bool) {
	f, ok := function.(*closure)
	if !ok {
		rule := textRenaming(function, nil)
		return []*renaming{rule}, rule != nil
	}
	if len(f.function.Parameters) != 1 {
		return nil, false
	}
	in := env{scope: f.env.nest(f.function.Parameters)}
	in.scope.values[0] = &derived{}
	body := f.function.Body
	for call, ok := body.(*m.Call); ok && len(call.Arguments) > 0; call, ok = body.(*m.Call) {
		rule := textRenaming(e.eval(call.Function, in), e.evalAll(call.Arguments[1:], in))
		if rule == nil {
			return nil, false
		}
		rules, body = append(rules, rule), call.Arguments[0]
	}
	slices.Reverse(rules)
	name, ok := body.(*m.Name)
	return rules, ok && name.Name == f.function.Parameters[0].Name
}

// textRenaming returns nil unless the function is a known one and its further arguments are constant.
func textRenaming(function value, rest arguments) *renaming {
	b, ok := function.(*builtin)
	switch {
	case !ok:
	case b.Name == "Text.Replace":
		return replacement(rest)
	case len(rest) > 0:
	case b.Name == "Text.Upper":
		return &renaming{apply: strings.ToUpper}
	case b.Name == "Text.Lower":
		return &renaming{apply: strings.ToLower}
	case b.Name == "Text.Proper":
		return &renaming{apply: proper}
	case b.Name == "Text.Trim":
		return &renaming{apply: strings.TrimSpace}
	case b.Name == "Text.Clean":
		return &renaming{apply: clean}
	}
	return nil
}

func replacement(a arguments) *renaming {
	old, ok1 := a.at(0).(text)
	with, ok2 := a.at(1).(text)
	if !ok1 || !ok2 || old == "" || len(old)+len(with) > longestColumn {
		return nil
	}
	return &renaming{
		apply: func(name string) string { return strings.ReplaceAll(name, string(old), string(with)) },
		undo: func(name string) string {
			if with == "" {
				return name
			}
			return strings.ReplaceAll(name, string(with), string(old))
		},
		lossy: with == "",
	}
}

// proper capitalises each word. Digits and apostrophes do not end one.
func proper(s string) string {
	inWord := false
	return strings.Map(func(r rune) rune {
		first := !inWord
		if inWord = unicode.IsLetter(r) || inWord && (unicode.IsDigit(r) || r == '\''); first {
			return unicode.ToUpper(r)
		}
		return unicode.ToLower(r)
	}, s)
}

func clean(s string) string { return strings.Join(strings.FieldsFunc(s, unicode.IsControl), "") }
