package sql

import "strings"

// statement reads one statement, or one word of control flow. Every path through a
// batch counts, so IF and BEGIN need no structure.
func (p *parser) statement() {
	s := statement{offset: p.offset()}
	switch {
	case p.atQuery():
		s.query = p.query()
		p.emit(s)
	case p.acceptAny(";", "GO", "ELSE", "THEN", "RETURN", "BREAK", "CONTINUE"):
	case p.acceptAny("BEGIN", "END", "COMMIT", "ROLLBACK"):
		p.acceptAny("TRY", "CATCH", "TRAN", "TRANSACTION")
	case p.acceptAny("IF", "WHILE", "PRINT"):
		s.kind = sAssign
		p.expr(&s.value)
		p.emit(s)
	case p.acceptAny("USE", "DATABASE"):
		p.use(s)
	case p.accept("DECLARE"):
		p.list(func() { p.declare(s) })
	case p.accept("SET"):
		p.set(s)
	case p.acceptAny("EXEC", "EXECUTE", "CALL"):
		p.execute(s)
	case p.at("{"):
		p.inside(func() { p.accept("?", "="); p.accept("CALL"); p.execute(s) })
	case p.accept("CREATE"):
		p.create(s)
	case p.accept("INSERT"):
		p.insert(s)
	case p.acceptAny("DROP", "TRUNCATE"), p.accept("ALTER", "SESSION"):
		p.dropOrAlter(s)
	case p.acceptAny("LOCKING", "LOCK"):
		for p.more() && !p.at(";") && !p.atQuery() {
			p.skip()
		}
	case p.pos == 0 && p.dialect == TSQL && p.atBareCall():
		p.execute(s)
	default:
		p.unknown()
	}
}

func (p *parser) emit(s statement) { p.statements = append(p.statements, s) }

func (p *parser) atStatementEnd() bool {
	return !p.more() || p.at(";", "SELECT") || p.atStatement() || p.atWith()
}

func (p *parser) skipStatement() {
	for !p.atStatementEnd() {
		p.skip()
	}
}

func (p *parser) unknown() {
	p.problem("this part of the query is not understood")
	for p.salvage(); p.more() && !p.at(";") && (!p.atStatementEnd() || p.at("SET") || p.tokens[p.pos-1].key == "("); {
		p.salvage()
	}
}

// atBareCall reports a procedure named without EXEC, which may start a batch.
func (p *parser) atBareCall() bool {
	if !p.atName() || startsStatement(p.key()) {
		return false
	}
	start := p.pos
	p.dotted()
	next := p.peek(0)
	p.pos = start
	return next.kind == tEnd || next.kind == tVariable || next.kind == tString || next.kind == tNumber || next.key == ";"
}

func (p *parser) use(s statement) {
	s.kind = sUseDatabase
	switch {
	case p.acceptAny("WAREHOUSE", "ROLE", "SECONDARY"):
		p.skipStatement()
		return
	case p.acceptAny("CATALOG"):
	case p.accept("SCHEMA"), p.dialect.in(MySQL, Spark, Teradata):
		s.kind = sUseSchema
	}
	p.accept("DATABASE")
	p.useName(s)
}

func (p *parser) useName(s statement) {
	if !isNamePart(p.peek(0)) && p.peek(0).kind != tString {
		p.problem("expected the name of a database or schema")
		return
	}
	s.name = p.dotted()
	p.emit(s)
}

func (p *parser) dropOrAlter(s statement) {
	if p.accept("SET", "CURRENT_SCHEMA", "=") {
		s.kind = sUseSchema
		p.useName(s)
		return
	}
	p.acceptAny("SET", "TABLE", "VIEW")
	p.accept("IF", "EXISTS")
	p.skipStatement()
}

func (p *parser) declare(s statement) {
	s.kind, s.name = sAssign, name{p.peek(0).text}
	p.skip()
	p.accept("AS")
	if p.accept("TABLE") {
		s.kind, s.columns = sCreate, p.names()
		p.emit(s)
		return
	}
	for !p.atStatementEnd() && !p.at(",", "=", ":=", "DEFAULT") {
		p.skip()
	}
	if p.acceptAny("=", ":=", "DEFAULT") {
		p.expr(&s.value)
		p.emit(s)
	}
}

func (p *parser) set(s statement) {
	if p.acceptAny("SEARCH_PATH", "SCHEMA") {
		p.acceptAny("TO", "=")
		s.kind = sUseSchema
		if p.peek(1).key != "," { // of several schemas, any may hold the table
			p.useName(s)
		}
		p.skipStatement()
		return
	}
	s.kind, s.name = sAssign, name{p.peek(0).text}
	p.skip()
	if p.accept("+", "=") || p.acceptAny("=", ":=") {
		p.expr(&s.value)
		p.emit(s)
	}
	p.skipStatement()
}

func (p *parser) execute(s statement) {
	if p.peek(0).kind == tVariable && p.peek(1).key == "=" {
		p.pos += 2
	}
	if p.atName() && !p.at("IMMEDIATE") {
		s.kind, s.name = sCall, p.tableName()
	}
	if s.name == nil || strings.EqualFold(s.name.last(), "sp_executesql") {
		p.accept("IMMEDIATE")
		p.dynamic(&s)
	}
	p.emit(s)
	for !p.atStatementEnd() && !p.at("WITH") {
		if p.at("(") {
			p.inside(func() { p.arguments(&expr{}) })
		} else {
			p.skip()
		}
	}
	if p.accept("WITH", "RESULT", "SETS") || p.accept("WITH", "RECOMPILE") {
		p.skipBrackets()
	}
}

// dynamic reads SQL that is executed from a string, which can be followed only if it is one literal.
func (p *parser) dynamic(s *statement) {
	s.kind, s.name = sDynamic, nil
	switch {
	case p.at("(") && p.peek(1).kind == tString && p.peek(2).key == ")":
		s.text = p.peek(1).text
		p.skip()
		if p.accept("AT") && p.atName() {
			s.name = p.dotted()
		}
	case p.peek(0).kind == tString && !isOperator(p.peek(1).key):
		s.text = p.peek(0).text
	default:
		p.problem("the query runs SQL that it builds as text")
	}
}

func (p *parser) create(s statement) {
	p.accept("OR", "REPLACE")
	p.skipAny("LOCAL", "GLOBAL", "TEMP", "TEMPORARY", "VOLATILE", "MULTISET", "SET", "TRANSIENT", "UNIQUE", "CLUSTERED", "NONCLUSTERED")
	if p.accept("INDEX") {
		p.skipStatement()
		return
	}
	if !p.acceptAny("TABLE", "VIEW") {
		p.problem("this kind of CREATE is not followed")
		p.skipStatement()
		return
	}
	p.accept("IF", "NOT", "EXISTS")
	if !p.atName() {
		p.problem("expected a table")
		return
	}
	s.kind, s.name = sCreate, p.tableName()
	if p.at("(") {
		s.columns = p.names()
	}
	for !p.atStatementEnd() && !p.at("AS") {
		p.skip()
	}
	if p.accept("AS") {
		s.query = p.query()
		if p.accept("WITH", "DATA") {
			p.skipStatement()
		}
	}
	p.emit(s)
}

func (p *parser) insert(s statement) {
	p.accept("INTO")
	if !p.atName() && p.peek(0).kind != tVariable {
		p.problem("expected a table")
		return
	}
	s.kind, s.name = sInsert, p.tableName()
	if p.accept("WITH", "(") {
		p.pos--
		p.skip()
	}
	if p.at("(") && !p.atQuery() {
		s.columns = p.names()
	}
	if p.acceptAny("EXEC", "EXECUTE") {
		p.execute(statement{offset: s.offset, target: s.name, columns: s.columns})
		return
	}
	s.query = p.query()
	p.emit(s)
}
