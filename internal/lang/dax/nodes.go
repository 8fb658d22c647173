// Package dax parses DAX expressions and user-defined functions. It knows the syntax
// only: what a name refers to is for a later pass.
package dax

import (
	"strings"
	"unicode/utf8"
)

// Span is a range of bytes in the parsed text.
type Span struct{ Start, End int }

// Range returns the span, and so makes each node that embeds it an [Expr].
func (s Span) Range() Span { return s }

// Expr is a pointer to one of the node types of this package.
type Expr interface{ Range() Span }

// LiteralKind is the type of a [Literal].
type LiteralKind uint8

// The kinds of literal. Parameter is a query's @name.
const (
	Number LiteralKind = iota
	String
	Date
	Parameter
)

// Literal is a constant. Value has its quotes and escapes removed.
type Literal struct {
	Span
	Kind  LiteralKind
	Value string
}

// Name is a table, a variable, a parameter, or a keyword such as DESC.
type Name struct {
	Span
	Text   string
	Quoted bool
}

// Field is a column or measure: [Name], Table[Name] or Table[Name].[Variation].
type Field struct {
	Span
	Table, Name string
	// Variation is a column of the date table that stands behind Name.
	Variation string
}

// Call is a call of a built-in or user-defined function.
type Call struct {
	Span
	Function string
	Args     []Expr
}

// Omitted is an argument left empty.
type Omitted struct{ Span }

// Unary is a sign or NOT.
type Unary struct {
	Span
	Operator string
	Operand  Expr
}

// Chain is a run of operators of one precedence, applied from the left. Being flat,
// a long sum is no deeper than a short one.
type Chain struct {
	Span
	Operands []Expr
	// Operators[i] stands between Operands[i] and Operands[i+1].
	Operators []string
}

// Row is two or more values in brackets.
type Row struct {
	Span
	Values []Expr
}

// Table is a table constructor in braces.
type Table struct {
	Span
	Rows []Expr
}

// Let is a run of VAR definitions and their RETURN.
type Let struct {
	Span
	Variables []Variable
	Result    Expr
}

// Function is the definition of a user-defined function.
type Function struct {
	Span
	Parameters []Variable
	Body       Expr
}

// Variable is a VAR or a function's parameter.
type Variable struct {
	Name string
	// Type holds a parameter's hints, such as SCALAR, INT64 and EXPR.
	Type []string
	// Value is nil for a parameter without a default.
	Value Expr
}

// Bad stands where the text was not understood. Parts are the expressions found in it.
type Bad struct {
	Span
	Parts []Expr
}

// Walk visits e and, while visit returns true, the nodes under it in order of the text.
func Walk(e Expr, visit func(Expr) bool) {
	if e == nil || !visit(e) {
		return
	}
	switch e := e.(type) {
	case *Call:
		walkAll(e.Args, visit)
	case *Unary:
		Walk(e.Operand, visit)
	case *Chain:
		walkAll(e.Operands, visit)
	case *Row:
		walkAll(e.Values, visit)
	case *Table:
		walkAll(e.Rows, visit)
	case *Bad:
		walkAll(e.Parts, visit)
	case *Let:
		walkVariables(e.Variables, visit)
		Walk(e.Result, visit)
	case *Function:
		walkVariables(e.Parameters, visit)
		Walk(e.Body, visit)
	}
}

func walkAll(list []Expr, visit func(Expr) bool) {
	for _, e := range list {
		Walk(e, visit)
	}
}

func walkVariables(list []Variable, visit func(Expr) bool) {
	for _, v := range list {
		Walk(v.Value, visit)
	}
}

// Position is a place in a text. Both numbers count from 1, and columns count characters.
type Position struct{ Line, Column int }

// Locate turns a byte offset in text into a position.
func Locate(text string, offset int) Position {
	before := text[:offset]
	breaks := strings.Count(before, "\n") + strings.Count(before, "\r") - strings.Count(before, "\r\n")
	return Position{breaks + 1, utf8.RuneCountInString(before[strings.LastIndexAny(before, "\r\n")+1:]) + 1}
}

// Problem is a syntax error. Reason never quotes the text.
type Problem struct {
	Position
	Reason string
}
