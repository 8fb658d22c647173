package dax

import (
	"slices"
	"strings"
)

// IsQuery reports whether text starts as a DAX query does.
func IsQuery(text string) bool {
	p := parser{lexer: lexer{src: text}}
	p.advance()
	return p.atWord("DEFINE", "EVALUATE")
}

// ParseQuery reads a query as a [Let]. Its variables are the definitions, with a measure
// or column named as "[Name]". Its result is a [Row] of all that is evaluated and ordered by.
func ParseQuery(text string) (Expr, []Problem) {
	p := parser{lexer: lexer{src: text}, lastProblem: -1}
	p.advance()
	query, results := &Let{}, &Row{}
	if p.acceptWord("DEFINE") {
		for p.atDefinition() {
			query.Variables = append(query.Variables, p.definition())
		}
	}
	if !p.atWord("EVALUATE") {
		p.problem("expected EVALUATE")
	}
	for p.acceptWord("EVALUATE") {
		results.Values = append(results.Values, p.evaluation()...)
	}
	query.Result = p.recover(results, "expected EVALUATE or the end", func() bool { return false })
	query.Span = p.from(0)
	if p.unclosed != "" {
		p.problems = slices.Insert(p.problems, 0, Problem{Locate(text, p.unclosedAt), p.unclosed})
	}
	return query, p.problems
}

func (p *parser) atWord(words ...string) bool {
	return p.token.kind == tWord && slices.Contains(words, strings.ToUpper(p.token.text))
}

func (p *parser) acceptWord(words ...string) bool {
	found := p.atWord(words...)
	if found {
		p.advance()
	}
	return found
}

func (p *parser) atDefinition() bool {
	return p.is("VAR") || p.atWord("MEASURE", "COLUMN", "TABLE", "FUNCTION", "MPARAMETER")
}

func (p *parser) definition() (v Variable) {
	p.advance()
	switch name := p.reference().(type) {
	case *Field:
		v.Name = "[" + name.Name + "]"
	case *Name:
		v.Name = name.Text
	}
	p.expect("=")
	if p.atFunction() {
		v.Value = p.function()
	} else {
		v.Value = p.expr()
	}
	v.Value = p.recover(v.Value, "expected a definition or EVALUATE", func() bool { return p.atDefinition() || p.atWord("EVALUATE") })
	return v
}

func (p *parser) evaluation() []Expr {
	values := []Expr{p.expr()}
	for _, clause := range [][2]string{{"ORDER", "BY"}, {"START", "AT"}} {
		if !p.acceptWord(clause[0]) {
			continue
		}
		if !p.acceptWord(clause[1]) {
			p.problem("expected " + clause[1])
		}
		for more := true; more; more = p.accept(",") {
			values = append(values, p.expr())
			p.acceptWord("ASC", "DESC")
		}
	}
	return values
}
