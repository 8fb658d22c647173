package sql

import "strings"

func (p *parser) sources() []source {
	list := []source{p.source()}
	for {
		last := &list[len(list)-1]
		switch natural := p.at("NATURAL"); {
		case p.acceptAny("ON", "MATCH_CONDITION"):
			p.expr(&last.on)
		case p.accept("USING"):
			last.using = append(last.using, p.names()...)
		case p.atPivot():
			// A pivot after a join condition applies to the whole join.
			whole := source{offset: p.offset(), joined: list}
			p.suffixes(&whole)
			list = []source{whole}
		case p.accept("LATERAL", "VIEW"):
			list = append(list, p.lateralView())
		case p.accept(",") || p.join():
			apply := p.tokens[p.pos-1].key == "APPLY"
			s := p.source()
			s.natural, s.lateral = natural, s.lateral || apply
			list = append(list, s)
		default:
			return list
		}
	}
}

func (p *parser) join() bool {
	start := p.pos
	p.skipAny("NATURAL", "INNER", "LEFT", "RIGHT", "FULL", "OUTER", "CROSS", "SEMI", "ANTI", "ASOF", "HASH", "LOOP", "MERGE", "REMOTE")
	if p.acceptAny("JOIN", "APPLY", "STRAIGHT_JOIN") {
		return true
	}
	p.pos = start
	return false
}

func (p *parser) lateralView() source {
	p.accept("OUTER")
	s := source{offset: p.offset(), name: name{"explode"}, call: &expr{}}
	p.expr(s.call)
	if !p.at("AS") {
		s.alias = p.alias()
	}
	if p.accept("AS") {
		p.list(func() { s.columns = append(s.columns, p.alias()) })
	}
	return s
}

func (p *parser) source() source {
	s := source{offset: p.offset()}
	if p.at("LATERAL", "ONLY") && (isNamePart(p.peek(1)) || p.peek(1).key == "(") {
		s.lateral = true
		p.pos++
	}
	switch {
	case p.at("VALUES") && p.atQuery():
		s.query = p.query()
	case p.at("(") && p.atQuery():
		p.inside(func() { s.query = p.query() })
	case p.at("(", "{"):
		p.inside(func() { p.accept("OJ"); s.joined = p.sources() })
	case p.at("TABLE", "IDENTIFIER") && p.peek(1).key == "(":
		p.pos++
		p.inside(func() { p.wrapped(&s) })
	case p.at("OPENQUERY") && p.peek(1).key == "(":
		p.pos++
		p.inside(func() { p.openQuery(&s) })
	case p.at("OPENROWSET", "OPENDATASOURCE", "EXTERNAL_QUERY", "DBLINK") && p.peek(1).key == "(":
		p.external(&s)
	case p.atName() || p.peek(0).kind == tVariable:
		p.named(&s)
	default:
		p.problem("expected a table")
		s.opaque = true
	}
	p.suffixes(&s)
	return s
}

// wrapped reads the inside of TABLE(...) or IDENTIFIER(...).
func (p *parser) wrapped(s *source) {
	switch t := p.peek(0); {
	case t.kind == tString && p.peek(1).kind == tEnd:
		s.name = strings.Split(strings.NewReplacer(`"`, "", "`", "").Replace(t.text), ".")
		p.pos++
	case p.atName():
		p.named(s)
		s.opaque = s.call == nil
	default:
		s.opaque = true
	}
	if s.opaque {
		p.problem("the table is chosen when the query runs")
	}
}

func (p *parser) openQuery(s *source) {
	if isNamePart(p.peek(0)) && p.peek(1).key == "," && p.peek(2).kind == tString {
		s.link, s.remote = p.peek(0).text, &p.peek(2).text
		p.pos += 3
		return
	}
	s.opaque = true
	p.problem("expected a linked server and a query")
}

// external passes over a source given by a connection string, which stays unread as it can hold a password.
func (p *parser) external(s *source) {
	p.problem("the query reads an external source that is not followed")
	s.opaque = true
	p.pos++
	p.skip()
	for p.accept(".") {
		p.skip()
	}
}

func (p *parser) named(s *source) {
	s.name = p.tableName()
	if t := p.peek(0); t.kind == tVariable && t.start == p.tokens[p.pos-1].end {
		s.link = strings.Join(p.dotted(), ".")[1:]
	}
	if p.at("(") && !p.atHint() {
		s.call = &expr{}
		p.inside(func() { p.arguments(s.call) })
	}
}

// atHint reports a T-SQL table hint written without WITH.
func (p *parser) atHint() bool {
	switch p.peek(1).key {
	case "NOLOCK", "READUNCOMMITTED", "READCOMMITTED", "READPAST", "ROWLOCK", "TABLOCK", "HOLDLOCK", "UPDLOCK", "NOEXPAND", "INDEX":
		return p.at("(")
	}
	return false
}

func (p *parser) atPivot() bool {
	next := p.peek(1).key
	return p.at("PIVOT", "UNPIVOT") && (next == "(" || next == "INCLUDE" || next == "EXCLUDE")
}

// suffixes reads the alias and whatever else may follow a table, in any order.
func (p *parser) suffixes(s *source) {
	for aliased := false; ; {
		switch {
		case p.atPivot():
			s.pivots = append(s.pivots, p.pivot())
		case p.at("WITH") && p.peek(1).key == "(" && s.call != nil:
			p.pos++
			s.columns = p.names()
		case p.accept("WITH", "OFFSET"):
			p.alias()
		case p.tableOption():
		case aliased:
			return
		default:
			if s.alias = p.alias(); s.alias == "" {
				return
			}
			if aliased = true; p.at("(") && !p.atHint() && !p.atQuery() {
				s.columns = p.names()
			}
		}
	}
}

// tableOption passes a hint, a sample or a point in time.
func (p *parser) tableOption() bool {
	next := p.peek(1).key
	switch {
	case p.atHint():
		p.skip()
	case p.at("WITH", "PARTITION", "AT", "BEFORE", "SAMPLE", "REPEATABLE", "SEED") && next == "(":
		p.pos++
		p.skip()
	case p.at("USE", "FORCE", "IGNORE") && (next == "INDEX" || next == "KEY"), p.at("TABLESAMPLE"):
		for p.more() && !p.at("(") {
			p.pos++
		}
		p.skip()
	case p.accept("WITH", "ORDINALITY"), p.accept("FOR", "SYSTEM_TIME", "ALL"):
	case p.accept("FOR", "SYSTEM_TIME"), p.accept("VERSION", "AS", "OF"), p.accept("TIMESTAMP", "AS", "OF"), p.accept("AS", "OF", "TIMESTAMP"):
		p.accept("AS", "OF")
		p.accept("CONTAINED", "IN")
		p.acceptAny("FROM", "BETWEEN")
		if p.expr(&expr{}); p.accept("TO") {
			p.expr(&expr{})
		}
	default:
		return false
	}
	return true
}

func (p *parser) pivot() pivot {
	v := pivot{groups: p.at("PIVOT")}
	p.pos++
	if p.acceptAny("INCLUDE", "EXCLUDE") {
		p.skip()
	}
	if v.groups {
		p.inside(func() { p.pivotBody(&v) })
	} else {
		p.inside(func() { p.unpivotBody(&v) })
	}
	v.alias = p.alias()
	return v
}

func (p *parser) pivotBody(v *pivot) {
	p.list(func() { p.expr(&v.inputs); p.alias() })
	p.accept("FOR")
	p.operand(&v.inputs)
	p.accept("IN")
	p.inside(func() {
		if p.at("ANY") || p.atQuery() {
			p.arguments(&v.inputs)
			return
		}
		p.list(func() {
			label := p.peek(0).text
			p.expr(&expr{})
			if alias := p.alias(); alias != "" {
				label = alias
			}
			v.outputs = append(v.outputs, label)
		})
	})
}

func (p *parser) unpivotBody(v *pivot) {
	output := func() {
		if p.at("(") {
			v.outputs = append(v.outputs, p.names()...)
		} else {
			v.outputs = append(v.outputs, p.alias())
		}
	}
	output()
	p.accept("FOR")
	output()
	p.accept("IN")
	p.inside(func() { p.list(func() { p.operand(&v.inputs); p.alias() }) })
}
