package sql

func (p *parser) atSelect(n int) bool {
	key := p.peek(n).key
	return key == "SELECT" || key == "SEL" && p.dialect.in(Teradata, Generic) && (isNamePart(p.peek(n+1)) && !reserved(p.peek(n+1).key) ||
		p.peek(n+1).key == "*" || p.peek(n+1).key == "DISTINCT" || p.peek(n+1).key == "CASE" || p.peek(n+1).kind == tNumber || p.peek(n+1).kind == tString)
}

// atWith tells a WITH that starts a query from table hints and the like.
func (p *parser) atWith() bool {
	return p.at("WITH") && isNamePart(p.peek(1)) &&
		(p.peek(1).key == "RECURSIVE" || p.peek(2).key == "AS" || p.peek(2).key == "(" && p.afterBrackets(2).key == "AS")
}

// atQuery looks through brackets, telling ((SELECT ...) UNION ...) from ((SELECT ...) + 1).
func (p *parser) atQuery() bool {
	n := 0
	for ; p.peek(n).key == "(" && n < maxDepth; n++ {
		if n > 0 && !continuesQuery(p.afterBrackets(n)) {
			return false
		}
	}
	key := p.peek(n).key
	return p.atSelect(n) || key == "WITH" || key == "VALUES" && p.peek(n+1).key != "," && p.peek(n+1).key != ")"
}

func continuesQuery(t *token) bool {
	switch t.key {
	case ")", "UNION", "INTERSECT", "EXCEPT", "MINUS", "ORDER", "LIMIT":
		return true
	}
	return t.kind == tEnd
}

// atBareQuery is atQuery for the inside of brackets that are already open.
func (p *parser) atBareQuery() bool {
	return p.atQuery() && (!p.at("(") || continuesQuery(p.afterBrackets(0)))
}

func (p *parser) query() *query {
	q := &query{offset: p.offset()}
	if p.accept("WITH") {
		q.recursive = p.accept("RECURSIVE")
		p.list(func() { p.cte(q) })
	}
	if p.depth == 0 && q.with != nil && p.accept("INSERT") {
		return p.insertWith(q)
	}
	for b, more := (branch{}), true; more; b, more = p.setOperator() {
		p.branch(&b)
		q.branches = append(q.branches, b)
		p.ordering(q)
	}
	return q
}

// insertWith moves the definitions of WITH ... INSERT to the inserted query, and returns an empty one.
func (p *parser) insertWith(q *query) *query {
	n := len(p.statements)
	p.descend(func() { p.insert(statement{offset: q.offset}) })
	if len(p.statements) == n || p.statements[n].query == nil {
		return q
	}
	q.branches = []branch{{nested: p.statements[n].query}}
	p.statements[n].query = q
	return &query{}
}

func (p *parser) cte(q *query) {
	if p.accept("XMLNAMESPACES") {
		p.skipBrackets()
		return
	}
	if !isNamePart(p.peek(0)) {
		p.problem("expected the name of a common table expression")
		return
	}
	c := cte{name: p.dotted().last(), query: &query{}}
	if p.at("(") {
		c.columns = p.names()
	}
	p.accept("AS")
	p.accept("NOT")
	p.accept("MATERIALIZED")
	p.inside(func() { c.query = p.query() })
	q.with = append(q.with, c)
}

func (p *parser) setOperator() (branch, bool) {
	b := branch{subtract: p.at("EXCEPT", "MINUS")}
	union := p.at("UNION")
	if !p.acceptAny("UNION", "INTERSECT", "EXCEPT", "MINUS") {
		return b, false
	}
	b.compares = !p.accept("ALL") || !union
	p.accept("DISTINCT")
	b.byName = p.accept("BY", "NAME") || p.accept("CORRESPONDING")
	return b, true
}

func (p *parser) branch(b *branch) {
	b.offset = p.offset()
	switch {
	case p.acceptAny("SELECT", "SEL"):
		b.core = p.core()
	case p.at("("):
		p.inside(func() { b.nested = p.query() })
	case p.accept("VALUES"):
		p.list(func() { p.row(b) })
	default:
		p.problem("expected SELECT")
	}
}

func (p *parser) row(b *branch) {
	i := 0
	value := func() {
		if i == len(b.values) {
			b.values = append(b.values, expr{})
		}
		p.expr(&b.values[i])
		i++
	}
	if p.accept("ROW"); p.at("(") {
		p.inside(func() { p.list(value) })
	} else {
		value()
	}
}

// ordering reads the clauses that may follow a whole query.
func (p *parser) ordering(q *query) {
	for {
		switch {
		case p.accept("ORDER", "BY"), p.accept("ORDER", "SIBLINGS", "BY"), p.accept("SORT", "BY"), p.accept("CLUSTER", "BY"), p.accept("DISTRIBUTE", "BY"):
			if !p.accept("ALL") {
				p.list(func() { q.order = append(q.order, p.sortKey()) })
			}
		case p.acceptAny("LIMIT", "OFFSET", "SAMPLE"), p.accept("FETCH", "FIRST"), p.accept("FETCH", "NEXT"):
			q.limited = true
			if !p.at("ROW", "ROWS") && !p.accept("ALL") {
				p.list(func() { q.order = append(q.order, p.count()) })
			}
			p.skipAny("PERCENT", "ROW", "ROWS", "ONLY")
			p.accept("WITH", "TIES")
		case p.accept("OPTION"):
			p.skipBrackets()
		case p.accept("WITH", "UR"), p.accept("WITH", "CS"), p.accept("FOR", "READ", "ONLY"), p.accept("FOR", "FETCH", "ONLY"), p.accept("FOR", "UPDATE"):
		case p.accept("FOR", "XML"), p.accept("FOR", "JSON"):
			if c := q.branches[0].core; c != nil {
				c.folded = true
			}
			p.list(func() { p.skip(); p.skipBrackets(); p.acceptAny("XSINIL", "BASE64") })
		default:
			return
		}
	}
}

// count reads a number of rows, which is no column's position.
func (p *parser) count() (e expr) {
	p.expr(&e)
	e.ordinal = 0
	return e
}

func (p *parser) sortKey() (e expr) {
	p.expr(&e)
	p.acceptAny("ASC", "DESC")
	if p.accept("NULLS") {
		p.skip()
	}
	return e
}

func (p *parser) core() *core {
	c := &core{}
	p.quantifiers(c)
	p.list(func() {
		// BigQuery and Snowflake allow a comma after the last item.
		if len(c.items) == 0 || !p.at("FROM") {
			c.items = append(c.items, p.item())
			p.skipRestOfItem()
		}
	})
	if p.accept("INTO") {
		p.acceptAny("TEMP", "TEMPORARY")
		p.accept("TABLE")
		if p.atName() || p.peek(0).kind == tVariable {
			c.into = p.tableName()
		}
	}
	if p.accept("FROM") {
		c.from = p.sources()
	}
	for p.clause(c) {
	}
	return c
}

// skipRestOfItem keeps one odd item from costing the others and the FROM clause.
func (p *parser) skipRestOfItem() {
	for p.more() && !p.at(",", ";") && !p.atClause() {
		if p.problem("this part of the query is not understood"); p.at("(") {
			p.inside(func() {})
		} else {
			p.salvage()
		}
	}
}

func (p *parser) quantifiers(c *core) {
	for {
		switch next := p.peek(1); {
		case p.accept("DISTINCT", "ON"):
			c.limited = true
			p.inside(func() { p.list(func() { c.groups = append(c.groups, p.sortKey()) }) })
		case p.acceptAny("DISTINCT", "UNIQUE", "DISTINCTROW"):
			c.distinct = true
		case p.at("TOP") && (next.kind == tNumber || next.kind == tVariable || next.key == "("):
			p.pos++
			c.limited = true
			var rows expr
			p.operand(&rows)
			c.filters = append(c.filters, rows)
			p.accept("PERCENT")
			p.accept("WITH", "TIES")
		case p.accept("AS", "STRUCT"), p.accept("AS", "VALUE"):
		case !p.acceptAny("ALL", "STRAIGHT_JOIN", "SQL_NO_CACHE", "SQL_CALC_FOUND_ROWS"):
			return
		}
	}
}

func (p *parser) clause(c *core) bool {
	switch {
	case p.acceptAny("WHERE", "HAVING", "QUALIFY"), p.accept("START", "WITH"), p.accept("CONNECT", "BY"):
		var e expr
		p.accept("NOCYCLE")
		p.expr(&e)
		c.filters = append(c.filters, e)
	case p.accept("GROUP", "BY"):
		if c.groupAll = p.accept("ALL"); !c.groupAll || p.atName() && !p.atClause() {
			p.list(func() { p.accept("GROUPING", "SETS"); c.groups = append(c.groups, p.sortKey()) })
		}
	case p.accept("WITH", "ROLLUP"), p.accept("WITH", "CUBE"):
	case p.accept("WINDOW"):
		p.list(func() { p.skip(); p.accept("AS"); p.over(&c.windows) })
	default:
		return false
	}
	return true
}

func (p *parser) item() (it item) {
	if it.star = p.star(); it.star != nil {
		return it
	}
	first := p.peek(0)
	if p.peek(1).key == "=" && p.dialect.in(TSQL, Generic) {
		switch {
		case first.kind == tVariable:
			it.variable = first.text
			p.pos += 2
		case p.dialect == Generic && first.kind == tWord:
			// Only T-SQL makes this an alias: elsewhere it compares a column.
			it.columns = append(it.columns, mention{name{first.text}, true})
			it.parts++
			fallthrough
		case isNamePart(first) || first.kind == tString:
			it.alias = first.text
			p.pos += 2
		}
	}
	p.expr(&it.expr)
	if alias := p.alias(); alias != "" {
		it.alias = alias
	}
	return it
}

func (p *parser) star() *starItem {
	start := p.pos
	var qualifier name
	if isNamePart(p.peek(0)) && p.peek(1).key == "." {
		qualifier = p.dotted()
	}
	if qualifier != nil && !p.accept(".") || !p.accept("*") {
		p.pos = start
		return nil
	}
	s := &starItem{qualifier: qualifier}
	for p.starModifier(s) {
	}
	return s
}

func (p *parser) starModifier(s *starItem) bool {
	items := func(to *[]item) {
		one := func() {
			var it item
			p.expr(&it.expr)
			it.alias = p.alias()
			*to = append(*to, it)
		}
		if p.at("(") {
			p.inside(func() { p.list(one) })
		} else {
			one()
		}
	}
	switch {
	case p.at("EXCEPT", "EXCLUDE") && p.peek(1).key == "(" && !p.atSelect(2):
		p.pos++
		s.except = append(s.except, p.names()...)
	case p.at("EXCLUDE") && isNamePart(p.peek(1)):
		p.pos++
		s.except = append(s.except, p.dotted().last())
	case p.accept("REPLACE"):
		items(&s.replace)
	case p.accept("RENAME"):
		items(&s.rename)
	default:
		return false
	}
	return true
}
