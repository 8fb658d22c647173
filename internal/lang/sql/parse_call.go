package sql

import "strings"

func (p *parser) nameOrCall(e *expr) {
	offset := p.offset()
	n := p.dotted()
	switch {
	case p.accept(".", "*"):
		e.rows = append(e.rows, n)
	case !p.at("(") || p.peek(1).key == "+" && p.peek(2).key == ")" || p.atAttribute() && p.attributeIsNoValue():
		e.columns = append(e.columns, mention{name: n})
	default:
		if p.dialect == Teradata && p.atAttribute() && p.peek(2).key != "," {
			// price(INTEGER) is a cast, and MAX(title) a call.
			e.columns = append(e.columns, mention{n, true})
		}
		function := strings.ToUpper(n.last())
		if len(n) > 1 {
			p.qualifiedCall(e, n, function, offset)
		}
		e.parts++
		p.inside(func() { p.call(e, function) })
	}
}

// attributeIsNoValue reports the brackets that cannot be a call's, as in day (FORMAT 'yyyy').
func (p *parser) attributeIsNoValue() bool {
	key, next := p.peek(1).key, p.peek(2)
	return next.kind == tString && (key == "FORMAT" || key == "TITLE") || key == "CASESPECIFIC" || next.key == "CASESPECIFIC"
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
		case p.acceptAny("AS", "USING", "RETURNING"), p.accept("ON", "OVERFLOW"):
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
