package sql

import "strconv"

// expr reads operands joined by operators. Precedence has no bearing on what is read.
func (p *parser) expr(e *expr) {
	for p.operand(e); ; e.parts++ {
		switch {
		case p.postfix(e):
		case p.infix():
			p.operand(e)
		default:
			return
		}
	}
}

func (p *parser) infix() bool {
	switch next := p.peek(1); {
	case isOperator(p.key()), p.peek(0).text == "@" && p.peek(0).kind == tVariable, p.at("?") && p.dialect == PostgreSQL:
		p.pos++
	case p.at("NOT") && (isInfix(next.key) || next.key == "SIMILAR"):
		p.pos++
		return p.infix()
	case p.at("DIV", "MOD", "ESCAPE") && (next.key == "," || next.key == "FROM" || next.kind == tEnd):
		return false // an alias
	case isInfix(p.key()), p.dialect == Teradata && p.at("EQ", "NE", "LT", "LE", "GT", "GE"):
		p.pos++
	default:
		return p.accept("SIMILAR", "TO") || p.accept("AT", "TIME", "ZONE") ||
			p.accept("IS", "DISTINCT", "FROM") || p.accept("IS", "NOT", "DISTINCT", "FROM")
	}
	return true
}

func (p *parser) postfix(e *expr) bool {
	next := p.peek(1)
	switch {
	case p.accept("::"):
		p.typeName()
		e.cast = true
	case p.at("IS") && next.key != "DISTINCT" && p.peek(2).key != "DISTINCT":
		p.pos++
		p.accept("NOT")
		p.skip()
	case p.accept("COLLATE"):
		p.skip()
	case p.at("["):
		p.inside(func() { p.arguments(e) })
	case p.at(".", ":") && (isNamePart(next) || next.key == "*"):
		// A field of a structure, or a method.
		if p.pos += 2; p.at("(") {
			p.inside(func() { p.arguments(e) })
		}
	case p.at("OVER") && (next.key == "(" || isNamePart(next) && !reserved(next.key)):
		p.pos++
		p.over(e)
	case p.at("FILTER", "KEEP") && next.key == "(", p.accept("WITHIN", "GROUP"):
		p.acceptAny("FILTER", "KEEP")
		p.inside(func() { _ = p.accept("DENSE_RANK", "FIRST") || p.accept("DENSE_RANK", "LAST"); p.arguments(e) })
	case p.atAttribute():
		p.skip()
	default:
		return p.accept("(", "+", ")") || p.accept("IGNORE", "NULLS") || p.accept("RESPECT", "NULLS") || p.acceptAny("ISNULL", "NOTNULL")
	}
	return true
}

// atAttribute reports what may be Teradata's cast, in brackets after a value.
func (p *parser) atAttribute() bool {
	switch p.peek(1).key {
	case "FORMAT", "TITLE", "NAMED", "CASESPECIFIC", "NOT", "DATE", "INTEGER", "INT", "SMALLINT", "BIGINT", "DECIMAL", "FLOAT", "CHAR", "VARCHAR":
		return p.at("(") && p.dialect.in(Teradata, Generic)
	}
	return false
}

func (p *parser) typeName() {
	if isNamePart(p.peek(0)) {
		p.dotted()
	}
	p.acceptAny("PRECISION", "VARYING")
	p.skipBrackets()
	_ = p.accept("WITH", "TIME", "ZONE") || p.accept("WITHOUT", "TIME", "ZONE")
}

func (p *parser) over(e *expr) {
	if !p.at("(") {
		e.windows = true
		p.skip()
		return
	}
	p.inside(func() {
		if p.atName() && !p.at("PARTITION", "ROWS", "RANGE") {
			e.windows = true
			p.pos++
		}
		p.acceptAny("ROWS", "RANGE")
		p.arguments(e)
	})
}

func (p *parser) operand(e *expr) {
	for isOperator(p.key()) || p.at("NOT") || p.atPrefixWord() {
		p.pos++
		e.parts++
	}
	e.parts++
	switch t := p.peek(0); {
	case t.either:
		e.columns = append(e.columns, mention{p.dotted(), true})
	case t.kind == tNumber:
		e.ordinal, _ = strconv.Atoi(t.text) // any other number is no position
		p.pos++
	case t.kind == tString, t.key == "?":
		p.pos++
	case t.kind == tVariable:
		if p.dialect == Snowflake && len(t.text) > 1 && isDigit(t.text[1]) {
			p.problem("a column is named by its position")
		}
		e.variables = append(e.variables, t.text)
		p.pos++
	case t.key == ":" && p.peek(1).kind != tEnd:
		p.pos += 2
	case t.key == "(":
		e.parts--
		p.inside(func() { p.arguments(e) })
	case t.key == "[", t.key == "{":
		p.inside(func() { p.accept("FN"); p.arguments(e) })
	case t.kind == tWord && p.keywordValue(e):
	case p.atName() || p.at("LEFT", "RIGHT", "INSERT", "ALL") && p.peek(1).key == "(":
		p.nameOrCall(e)
	default:
		p.problem("expected a value")
	}
}

func (p *parser) atPrefixWord() bool {
	return p.dialect != TSQL && p.at("PRIOR", "CONNECT_BY_ROOT", "BINARY") && isNamePart(p.peek(1)) && !reserved(p.peek(1).key)
}

// keywordValue reads a value that starts with a keyword, if one comes next.
func (p *parser) keywordValue(e *expr) bool {
	next := p.peek(1)
	switch key := p.key(); {
	case key == "CASE":
		p.descend(func() { p.caseExpr(e) })
	case key == "EXISTS" && next.key == "(" && (p.atSelect(2) || p.peek(2).key == "WITH"):
		p.pos++
		p.inside(func() { e.tests = append(e.tests, p.query()) })
	case p.dialect == TSQL && !isConstant(key, TSQL):
		return p.accept("CURRENT", "ROW") // the words below are ordinary names there
	case key == "INTERVAL" && (next.kind != tEnd && next.kind != tSymbol && !reserved(next.key) || next.key == "(" || next.key == "-"):
		p.interval(e)
	case (key == "ARRAY" || key == "STRUCT") && (next.key == "[" || next.key == "<"):
		for p.more() && !p.at("[", "(") {
			p.pos++
		}
		p.inside(func() { p.arguments(e) })
	case next.kind == tString && isLiteralType(key):
		p.pos += 2
	case next.key != "(" && next.key != "." && isConstant(key, p.dialect):
		p.pos++
	default:
		return p.accept("CURRENT", "DATE") || p.accept("CURRENT", "TIMESTAMP") || p.accept("CURRENT", "ROW")
	}
	return true
}

func isLiteralType(key string) bool {
	switch key {
	case "DATE", "TIME", "TIMESTAMP", "TIMESTAMPTZ", "DATETIME", "NUMERIC", "JSON":
		return true
	}
	return false
}

func (p *parser) caseExpr(e *expr) {
	p.pos++
	e.parts++
	if !p.at("WHEN") {
		p.expr(e)
	}
	for p.acceptAny("WHEN", "THEN", "ELSE") {
		p.expr(e)
	}
	if !p.accept("END") {
		p.problem("expected END")
	}
}

func (p *parser) interval(e *expr) {
	p.pos++
	if p.peek(0).kind == tString {
		p.pos++
	} else {
		p.descend(func() { p.expr(e) })
	}
	for isDatePart(p.key()) {
		p.pos++
		p.skipBrackets()
		if !p.accept("TO") {
			return
		}
	}
}
