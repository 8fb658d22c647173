package sql

import (
	"strconv"
	"strings"
)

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
	case p.at("(") && p.dialect.in(Teradata, Generic) && isAttribute(next.key):
		p.skip()
	default:
		return p.accept("(", "+", ")") || p.accept("IGNORE", "NULLS") || p.accept("RESPECT", "NULLS") || p.acceptAny("ISNULL", "NOTNULL")
	}
	return true
}

// isAttribute reports words that start Teradata's cast in brackets after a value.
func isAttribute(key string) bool {
	switch key {
	case "FORMAT", "TITLE", "NAMED", "CASESPECIFIC", "NOT", "DATE", "INTEGER", "INT", "SMALLINT", "BIGINT", "DECIMAL", "FLOAT", "CHAR", "VARCHAR":
		return true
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
	return p.at("PRIOR", "CONNECT_BY_ROOT", "BINARY") && isNamePart(p.peek(1)) && !reserved(p.peek(1).key)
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
	case key == "INTERVAL" && (next.kind != tEnd && next.kind != tSymbol && !reserved(next.key) || next.key == "(" || next.key == "-"):
		p.interval(e)
	case (key == "ARRAY" || key == "STRUCT") && (next.key == "[" || next.key == "<"):
		for p.more() && !p.at("[", "(") {
			p.pos++
		}
		p.inside(func() { p.arguments(e) })
	case next.kind == tString && isLiteralType(key):
		p.pos += 2
	case next.key != "(" && next.key != "." && (isConstant(key) || p.dialect == Oracle && p.at("ROWNUM", "ROWID")):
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

func (p *parser) nameOrCall(e *expr) {
	offset := p.offset()
	n := p.dotted()
	switch {
	case p.accept(".", "*"):
		e.rows = append(e.rows, n)
	case !p.at("(") || p.peek(1).key == "+" && p.peek(2).key == ")" || p.dialect == Teradata && p.atColumnAttribute():
		e.columns = append(e.columns, mention{name: n})
	default:
		function := strings.ToUpper(n.last())
		if len(n) > 1 {
			p.qualifiedCall(e, n, function, offset)
		}
		e.parts++
		p.inside(func() { p.call(e, function) })
	}
}

// atColumnAttribute tells price (DECIMAL(9,2)) from a call such as MAX(title).
func (p *parser) atColumnAttribute() bool {
	spaced := p.peek(0).start > p.tokens[p.pos-1].end
	return isAttribute(p.peek(1).key) && (p.peek(2).kind == tString || spaced && p.peek(1).key != "NOT")
}

// qualifiedCall notes a method of a column, or a user's function, which may read any table.
func (p *parser) qualifiedCall(e *expr, n name, function string, offset int) {
	switch function {
	case "VALUE", "QUERY", "EXIST", "TOSTRING", "STASTEXT", "GETLEVEL", "GETANCESTOR":
		e.columns = append(e.columns, mention{name: n[:len(n)-1]})
		return
	}
	switch strings.ToUpper(n[0]) {
	case "SAFE", "NET", "SYS", "PG_CATALOG", "DBMS_LOB", "TD_SYSFNLIB":
	default:
		p.problems.add(offset, "the query calls a function whose contents are not known")
	}
}

// call reads arguments, leaving out those that are keywords or types.
func (p *parser) call(e *expr, function string) {
	switch {
	case function == "COUNT" && p.accept("*"):
	case function == "EXTRACT" && p.afterDatePart("FROM"):
	case keywordFirst(function, p.countArguments(), p.dialect) && p.afterDatePart(","):
	case function == "CONVERT" && p.dialect == MySQL:
		p.expr(e)
		p.pos = p.limit
	case function == "TRIM":
		p.acceptAny("LEADING", "TRAILING", "BOTH")
	}
	first := len(e.columns)
	p.arguments(e)
	if mayTakeDatePart(function) {
		for i := first; i < len(e.columns); i++ {
			if m := &e.columns[i]; len(m.name) == 1 && isDatePart(strings.ToUpper(m.name[0])) {
				m.doubtful = true
			}
		}
		if last := len(e.columns) - 1; p.dialect == BigQuery && last >= first && e.columns[last].doubtful && isDatePart(p.tokens[p.pos-1].key) {
			e.columns = e.columns[:last]
		}
	}
}

// afterDatePart passes a word, its size in brackets if any, and the separator, if they come next.
func (p *parser) afterDatePart(separator string) bool {
	start := p.pos
	if isNamePart(p.peek(0)) {
		p.pos++
		p.skipBrackets()
		if p.accept(separator) {
			return true
		}
	}
	p.pos = start
	return false
}

func (p *parser) countArguments() int {
	start, n := p.pos, 1
	for ; p.more(); p.skip() {
		if p.at(",") {
			n++
		}
	}
	p.pos = start
	return n
}

// arguments reads everything up to the closing bracket. Vendors put many keywords
// between arguments, so an unknown word is read as a column rather than lost.
func (p *parser) arguments(e *expr) {
	for afterValue := false; p.more(); {
		start := p.pos
		switch next := p.peek(1); {
		case p.atBareQuery():
			e.queries = append(e.queries, p.query())
			e.parts += 2
			return
		case p.at("*") && (next.kind == tEnd || next.key == ","):
			e.rows = append(e.rows, nil)
			p.pos++
		case p.acceptAny("AS", "USING", "RETURNING"):
			p.skipType()
		case p.accept("NULLS", "FIRST"), p.accept("NULLS", "LAST"), p.accept("UNBOUNDED", "PRECEDING"), p.accept("UNBOUNDED", "FOLLOWING"):
		case isNamePart(p.peek(0)) && (next.key == "=>" || next.key == "BY"):
			p.pos += 2
			afterValue = false
		case p.acceptAny(",", ":", "DISTINCT", "ALL", "FROM", "WHERE", "BETWEEN", "AND"):
			afterValue = false
		case afterValue && isConnective(p.key()):
			afterValue = !p.at("FOR", "PLACING", "SEPARATOR", "LIMIT", "HAVING", "VALUE", "PASSING", "WHEN")
			p.pos++
		case p.atJoinOrClause():
			return
		default:
			p.expr(e)
			afterValue = true
		}
		if p.pos == start {
			return
		}
	}
}

// atJoinOrClause guards against reading a query that was not recognised as a list of values.
func (p *parser) atJoinOrClause() bool { return p.at("JOIN", "UNION", ";") }

// skipType passes the rest of an argument, where STRUCT<a INT, b INT> may hold commas.
func (p *parser) skipType() {
	for angles := 0; p.more() && (angles > 0 || !p.at(",")); p.skip() {
		if p.at("<") {
			angles++
		} else if p.at(">") {
			angles--
		}
	}
}
