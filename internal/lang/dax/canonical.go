package dax

import (
	"strconv"
	"strings"
)

// Canonical spells a tree so that layout, comments, spare brackets, optional quotes,
// the case of names and the names of variables make no difference. It is for
// comparing trees that parsed without problems, not for showing or running.
//
// If replace is not nil, it is asked about each [Field], each [Call] and each [Name]
// that is no variable. Unless it returns "", its answer stands for the name.
func Canonical(e Expr, replace func(Expr) string) string {
	w := writer{replace: replace, variables: map[string][]int{}}
	w.expr(e)
	return w.String()
}

type writer struct {
	strings.Builder
	replace func(Expr) string
	// variables holds, for each name, the numbers of its definitions from outermost to innermost.
	variables map[string][]int
	defined   int
}

func (w *writer) expr(e Expr) {
	switch e := e.(type) {
	case *Literal:
		w.literal(e)
	case *Name:
		w.name(e)
	case *Field:
		w.field(e)
	case *Call:
		if !w.replaced(e) {
			w.WriteString(strings.ToUpper(e.Function))
		}
		w.list("(", e.Args, ")")
	case *Unary:
		w.list("("+e.Operator+" ", []Expr{e.Operand}, ")")
	case *Chain:
		w.chain(e)
	case *Row:
		w.list("(", e.Values, ")")
	case *Table:
		w.list("{", e.Rows, "}")
	case *Bad:
		w.list("?(", e.Parts, ")")
	case *Let:
		w.scoped(e.Variables, "VAR ", "RETURN ", e.Result)
	case *Function:
		w.scoped(e.Parameters, "PARAMETER ", "=> ", e.Body)
	}
}

func (w *writer) replaced(e Expr) bool {
	if w.replace == nil {
		return false
	}
	text := w.replace(e)
	w.WriteString(text)
	return text != ""
}

func (w *writer) quote(opener, text, closer string) {
	w.WriteString(opener + strings.ReplaceAll(text, closer, closer+closer) + closer)
}

func (w *writer) literal(e *Literal) {
	switch e.Kind {
	case String:
		w.quote(`"`, strings.ReplaceAll(e.Value, "\r\n", "\n"), `"`)
	case Date:
		w.quote(`dt"`, e.Value, `"`)
	case Parameter:
		w.WriteString("@" + strings.ToLower(e.Value))
	case Number:
		w.WriteString(canonicalNumber(e.Value))
	}
}

// canonicalNumber keeps 1 and 1.0 apart, because they differ in type.
func canonicalNumber(text string) string {
	if n, err := strconv.ParseUint(text, 10, 64); err == nil {
		return strconv.FormatUint(n, 10)
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil {
		return strconv.FormatFloat(f, 'e', -1, 64)
	}
	return text
}

func (w *writer) name(e *Name) {
	key := strings.ToLower(e.Text)
	switch numbers := w.variables[key]; {
	case len(numbers) > 0 && !e.Quoted:
		w.WriteString("$" + strconv.Itoa(numbers[len(numbers)-1]))
	case !e.Quoted && (key == "true" || key == "false"):
		w.WriteString(strings.ToUpper(key) + "()")
	case !w.replaced(e):
		w.quote("'", key, "'")
	}
}

func (w *writer) field(e *Field) {
	if !w.replaced(e) {
		if e.Table != "" {
			w.quote("'", strings.ToLower(e.Table), "'")
		}
		w.quote("[", strings.ToLower(e.Name), "]")
	}
	if e.Variation != "" {
		w.quote(".[", strings.ToLower(e.Variation), "]")
	}
}

func (w *writer) chain(e *Chain) {
	w.WriteString("(")
	for i, operand := range e.Operands {
		if i > 0 {
			w.WriteString(" " + e.Operators[i-1] + " ")
		}
		w.expr(operand)
	}
	w.WriteString(")")
}

func (w *writer) list(opener string, entries []Expr, closer string) {
	w.WriteString(opener)
	for i, e := range entries {
		if i > 0 {
			w.WriteString(",")
		}
		w.expr(e)
	}
	w.WriteString(closer)
}

func (w *writer) scoped(variables []Variable, before, after string, body Expr) {
	w.WriteString("(")
	for _, v := range variables {
		w.WriteString(before)
		for _, hint := range v.Type {
			w.WriteString(strings.ToUpper(hint) + " ")
		}
		w.expr(v.Value)
		w.WriteString(" ")
		key := strings.ToLower(v.Name)
		w.defined++
		w.variables[key] = append(w.variables[key], w.defined)
	}
	w.WriteString(after)
	w.expr(body)
	w.WriteString(")")
	for _, v := range variables {
		key := strings.ToLower(v.Name)
		w.variables[key] = w.variables[key][:len(w.variables[key])-1]
	}
}
