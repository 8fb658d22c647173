package dax

const (
	maxDepth    = 400
	maxProblems = 10
)

// Parse reads an expression or a function definition. It always returns a tree: where
// there are problems, the tree has [Bad] nodes holding whatever could still be read.
func Parse(text string) (Expr, []Problem) {
	p := parser{lexer: lexer{src: text}, lastProblem: -1}
	p.advance()
	var e Expr
	if p.atFunction() {
		e = p.function()
	} else {
		e = p.expr()
	}
	e = p.recover(e, "expected an operator or the end", func() bool { return false })
	if p.unclosed != "" {
		// It explains whatever else went wrong at the end of the text.
		p.problems = append([]Problem{{Locate(text, p.unclosedAt), p.unclosed}}, p.problems...)
	}
	return e, p.problems
}

type parser struct {
	lexer
	token       token
	end         int // of the previous token
	depth       int
	problems    []Problem
	lastProblem int
}

func (p *parser) advance() { p.end, p.token = p.token.End, p.next() }

func (p *parser) is(symbol string) bool { return p.token.kind == tSymbol && p.token.text == symbol }

func (p *parser) accept(symbol string) bool {
	if !p.is(symbol) {
		return false
	}
	p.advance()
	return true
}

func (p *parser) expect(symbol string) {
	if !p.accept(symbol) {
		p.problem("expected " + symbol)
	}
}

func (p *parser) problem(reason string) {
	if p.token.Start > p.lastProblem && len(p.problems) < maxProblems {
		p.problems = append(p.problems, Problem{Locate(p.src, p.token.Start), reason})
		p.lastProblem = p.token.Start
	}
}

// from is the span from start to the end of the last token read.
func (p *parser) from(start int) Span { return Span{start, max(start, p.end)} }

// recover returns e if the text ends or may stop here. Otherwise it reads on until
// then, keeping every expression that it meets.
func (p *parser) recover(e Expr, reason string, stop func() bool) Expr {
	if p.token.kind == tEnd || stop() {
		return e
	}
	p.problem(reason)
	bad := &Bad{Parts: []Expr{e}}
	for p.token.kind != tEnd && !stop() {
		if p.atValue() {
			bad.Parts = append(bad.Parts, p.expr())
		} else {
			p.advance()
		}
	}
	bad.Span = Span{e.Range().Start, max(p.end, bad.Parts[len(bad.Parts)-1].Range().End)}
	return bad
}

func (p *parser) atValue() bool {
	return p.token.kind != tEnd && p.token.kind != tSymbol || p.is("(") || p.is("{") || p.is("VAR")
}

func (p *parser) atCloser() bool { return p.is(",") || p.is(")") || p.is("}") }

// The levels of precedence, loosest first. A sign binds between product and power.
const (
	levelOr = iota + 1
	levelAnd
	levelNot
	levelCompare
	levelConcatenate
	levelSum
	levelProduct
	levelPower
)

func level(operator string) int {
	switch operator {
	case "||":
		return levelOr
	case "&&":
		return levelAnd
	case "=", "==", "<>", "<", ">", "<=", ">=", "IN":
		return levelCompare
	case "&":
		return levelConcatenate
	case "+", "-":
		return levelSum
	case "*", "/":
		return levelProduct
	case "^":
		return levelPower
	}
	return 0
}

func (p *parser) expr() Expr { return p.binary(levelOr) }

// binary reads operators of at least the given level.
func (p *parser) binary(lowest int) Expr {
	start := p.token.Start
	if p.depth >= maxDepth {
		return p.tooDeep()
	}
	p.depth++
	left := p.unary()
	for p.token.kind == tSymbol && level(p.token.text) >= lowest {
		operator := p.token.text
		p.advance()
		chain, ok := left.(*Chain)
		if !ok || level(chain.Operators[0]) != level(operator) {
			chain = &Chain{Operands: append(make([]Expr, 0, 2), left)}
		}
		chain.Operands = append(chain.Operands, p.binary(level(operator)+1))
		chain.Operators = append(chain.Operators, operator)
		chain.Span, left = p.from(start), chain
	}
	p.depth--
	return left
}

// tooDeep gives up on structure, and keeps only the names in the rest of the text.
func (p *parser) tooDeep() Expr {
	p.problem("the expression is nested too deeply")
	start := p.token.Start
	bad := &Bad{}
	for p.token.kind != tEnd {
		if p.token.kind == tSymbol || p.token.kind == tLiteral {
			p.advance()
		} else if e := p.reference(); !p.is("(") {
			bad.Parts = append(bad.Parts, e)
		}
	}
	bad.Span = p.from(start)
	return bad
}

func (p *parser) unary() Expr {
	t := p.token
	var operand Expr
	switch {
	case p.accept("NOT"), p.accept("!"):
		t.text, operand = "NOT", p.binary(levelNot)
	case p.accept("-"), p.accept("+"):
		operand = p.binary(levelPower)
	default:
		return p.primary()
	}
	return &Unary{p.from(t.Start), t.text, operand}
}

func (p *parser) primary() Expr {
	t := p.token
	switch {
	case t.kind == tLiteral:
		p.advance()
		return &Literal{t.Span, t.literal, t.text}
	case t.kind == tWord || t.kind == tQuoted || t.kind == tBracketed:
		e := p.reference()
		if _, bare := e.(*Name); !bare || t.kind != tWord || !p.accept("(") {
			return e
		}
		args := p.list(")")
		return &Call{p.from(t.Start), t.text, args}
	case p.accept("("):
		return p.bracketed(t.Start)
	case p.accept("{"):
		rows := p.list("}")
		return &Table{p.from(t.Start), rows}
	case p.is("VAR"):
		return p.let()
	}
	p.problem("expected a value")
	return &Bad{Span: Span{p.end, p.end}}
}

func (p *parser) reference() Expr {
	first := p.token
	p.advance()
	field := Field{Name: first.text}
	if first.kind != tBracketed {
		if p.token.kind != tBracketed {
			return &Name{first.Span, first.text, first.kind == tQuoted}
		}
		field.Table, field.Name = first.text, p.token.text
		p.advance()
	}
	if p.accept(".") {
		if p.token.kind == tBracketed {
			field.Variation = p.token.text
			p.advance()
		} else {
			p.problem("expected a column in square brackets")
		}
	}
	field.Span = p.from(first.Start)
	return &field
}

func (p *parser) bracketed(start int) Expr {
	if p.is(")") {
		p.problem("expected a value")
	}
	values := p.list(")")
	if len(values) == 1 {
		return values[0]
	}
	return &Row{p.from(start), values}
}

// list reads entries up to closer. Any may be omitted, as arguments and the cells of DATATABLE can.
func (p *parser) list(closer string) (entries []Expr) {
	if p.accept(closer) {
		return nil
	}
	for {
		if p.atCloser() {
			entries = append(entries, &Omitted{Span{p.end, p.end}})
		} else {
			entries = append(entries, p.recover(p.expr(), "expected a comma or a closing bracket", p.atCloser))
		}
		if !p.accept(",") {
			p.expect(closer)
			return entries
		}
	}
}

func (p *parser) let() Expr {
	start := p.token.Start
	let := &Let{}
	for p.accept("VAR") {
		v := Variable{Name: p.identifier()}
		p.expect("=")
		v.Value = p.recover(p.expr(), "expected VAR or RETURN", func() bool { return p.is("VAR") || p.is("RETURN") || p.atCloser() })
		let.Variables = append(let.Variables, v)
	}
	p.expect("RETURN")
	let.Result = p.expr()
	let.Span = p.from(start)
	return let
}

func (p *parser) identifier() string {
	t := p.token
	if t.kind != tWord {
		p.problem("expected a name")
		return ""
	}
	p.advance()
	return t.text
}

// atFunction looks for "=>" after the brackets that open here.
func (p *parser) atFunction() bool {
	if !p.is("(") {
		return false
	}
	ahead := parser{lexer: p.lexer}
	for depth := 1; depth > 0; {
		switch ahead.advance(); {
		case ahead.token.kind == tEnd:
			return false
		case ahead.is("("):
			depth++
		case ahead.is(")"):
			depth--
		}
	}
	ahead.advance()
	return ahead.is("=>")
}

func (p *parser) function() Expr {
	start := p.token.Start
	p.advance()
	f := &Function{}
	for more := !p.is(")"); more; more = p.accept(",") {
		f.Parameters = append(f.Parameters, p.parameter())
	}
	p.expect(")")
	p.expect("=>")
	f.Body = p.expr()
	f.Span = p.from(start)
	return f
}

func (p *parser) parameter() Variable {
	v := Variable{Name: p.identifier()}
	if p.accept(":") {
		for v.Type = []string{p.identifier()}; p.token.kind == tWord; {
			v.Type = append(v.Type, p.identifier())
		}
	}
	if p.accept("=") {
		v.Value = p.expr()
	}
	return v
}
