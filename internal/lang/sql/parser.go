package sql

import (
	"slices"
	"strings"
)

// parser descends through tokens whose brackets are already paired, so that a
// mistake inside brackets never spreads past them.
type parser struct {
	tokens   []token
	pos      int
	limit    int // the end of the innermost brackets
	depth    int
	dialect  Dialect
	end      token
	problems problems

	statements []statement
	// What was seen in text that had to be skipped.
	strayQueries []*query
	strayTables  []name
	strayNames   []string
}

func parse(text string, d Dialect) *parser {
	tokens, problems := lex(text, d)
	p := &parser{tokens: tokens, limit: len(tokens), dialect: d, problems: problems, end: token{start: len(text), end: len(text)}}
	for p.more() {
		p.statement()
	}
	return p
}

func (p *parser) more() bool { return p.pos < p.limit }

func (p *parser) peek(n int) *token {
	if p.pos+n < p.limit {
		return &p.tokens[p.pos+n]
	}
	return &p.end
}

func (p *parser) key() string { return p.peek(0).key }

func (p *parser) at(keys ...string) bool { return slices.Contains(keys, p.key()) }

// accept consumes the tokens if they all come next, in order.
func (p *parser) accept(sequence ...string) bool {
	for i, key := range sequence {
		if p.peek(i).key != key {
			return false
		}
	}
	p.pos += len(sequence)
	return true
}

func (p *parser) acceptAny(keys ...string) bool {
	if !p.at(keys...) {
		return false
	}
	p.pos++
	return true
}

func (p *parser) skipAny(keys ...string) {
	for p.at(keys...) {
		p.pos++
	}
}

// skip passes one token, or one pair of brackets with their contents.
func (p *parser) skip() { p.pos = min(max(p.pos, p.peek(0).partner)+1, p.limit) }

func (p *parser) skipBrackets() {
	if p.at("(") {
		p.skip()
	}
}

// afterBrackets is the token that follows the brackets opening n tokens ahead.
func (p *parser) afterBrackets(n int) *token { return p.peek(max(p.peek(n).partner-p.pos, n) + 1) }

func (p *parser) offset() int {
	if p.pos < len(p.tokens) {
		return p.tokens[p.pos].start
	}
	return p.end.start
}

func (p *parser) problem(reason string) { p.problems.add(p.offset(), reason) }

// inside runs parse on the contents of the brackets that open here.
func (p *parser) inside(parse func()) {
	if p.peek(0).partner == 0 {
		p.problem("expected a bracket")
		return
	}
	outer := p.limit
	p.limit = min(p.peek(0).partner, outer)
	p.pos++
	p.descend(parse)
	if p.more() {
		p.problem("this part of the query is not understood")
		for p.more() {
			p.salvage()
		}
	}
	p.pos, p.limit = min(p.limit+1, outer), outer
}

func (p *parser) descend(parse func()) {
	if p.depth >= maxDepth {
		p.problem("the query is nested too deeply")
		p.pos = p.limit
		return
	}
	p.depth++
	parse()
	p.depth--
}

// list parses entries separated by commas.
func (p *parser) list(entry func()) {
	for entry(); p.accept(","); {
		entry()
	}
}

// salvage passes at least one token that was not understood, keeping what may be a table or column.
func (p *parser) salvage() {
	t := p.peek(0)
	switch {
	case t.key == "SELECT" || p.atWith():
		p.descend(func() { p.strayQueries = append(p.strayQueries, p.query()) })
	case p.acceptAny("FROM", "JOIN", "USING", "UPDATE"):
		if p.atName() {
			p.strayTables = append(p.strayTables, p.tableName())
		}
	default:
		if p.atName() {
			p.strayNames = append(p.strayNames, t.text)
		}
		p.pos++
	}
}

func (p *parser) atName() bool {
	t := p.peek(0)
	return t.kind == tQuoted || t.either || t.kind == tWord && (!reserved(t.key) || p.peek(1).key == ".")
}

func isNamePart(t *token) bool { return t.kind == tWord || t.kind == tQuoted || t.either }

// dotted reads a name whose first part comes next. It stops before ".*".
func (p *parser) dotted() name {
	n := name{p.peek(0).text}
	for p.pos++; p.at("."); p.pos++ {
		switch next := p.peek(1); {
		case next.key == ".":
			n = append(n, "")
		case isNamePart(next):
			n = append(n, next.text)
			p.pos++
		default:
			return n
		}
	}
	return n
}

// tableName also reads BigQuery's dashed projects, wildcards, and whole paths in one pair of backticks.
func (p *parser) tableName() name {
	first := p.peek(0)
	if p.dialect != BigQuery && (p.dialect != Generic || !first.backticks && p.peek(1).key != "-") {
		return p.dotted()
	}
	var path strings.Builder
	for last := first; ; last = p.peek(0) {
		path.WriteString(last.text)
		p.pos++
		next := p.peek(0)
		glued := next.start == last.end && next.kind != tEnd &&
			(next.key == "-" || next.key == "*" || last.key == "-" || next.kind == tNumber || last.kind == tNumber && isNamePart(next))
		if !glued && next.key != "." && (last.key != "." || !isNamePart(next) && next.kind != tNumber) {
			return strings.Split(path.String(), ".")
		}
	}
}

// names reads a bracketed list, keeping the first word of each entry.
func (p *parser) names() (names []string) {
	p.inside(func() {
		p.list(func() {
			if isNamePart(p.peek(0)) && !p.at("CONSTRAINT", "PRIMARY", "UNIQUE") {
				names = append(names, p.dotted().last())
			}
			for p.more() && !p.at(",") {
				p.skip()
			}
		})
	})
	return names
}

// alias reads an alias, with or without AS.
func (p *parser) alias() string {
	t := p.peek(0)
	if p.at("AS") && (isNamePart(p.peek(1)) || p.peek(1).kind == tString) {
		t = p.peek(1)
		p.pos++
	} else if t.kind != tQuoted && t.kind != tString && (t.kind != tWord || p.atClause()) {
		return ""
	}
	p.pos++
	return t.text
}

// atClause reports whether the next word starts a clause or statement, and so is no alias.
func (p *parser) atClause() bool {
	next := p.peek(1)
	switch key := p.key(); key {
	case "LIMIT", "OFFSET", "QUALIFY", "MINUS", "WINDOW", "LATERAL", "SAMPLE", "TABLESAMPLE", "PIVOT", "UNPIVOT", "FETCH":
		return next.kind != tEnd && next.key != "," && next.key != "FROM" && next.key != "ON" && next.key != "WHERE"
	case "OPTION", "MATCH_RECOGNIZE", "MATCH_CONDITION", "PARTITION", "AT", "BEFORE":
		return next.key == "(" || next.key == "BY"
	case "CONNECT", "CLUSTER", "DISTRIBUTE", "SORT":
		return next.key == "BY"
	case "START":
		return next.key == "WITH"
	case "USE", "FORCE", "IGNORE":
		return next.key == "INDEX" || next.key == "KEY" || p.atStatement()
	case "NATURAL", "OUTER", "STRAIGHT_JOIN":
		return true
	case "ANTI", "SEMI", "ASOF":
		return next.key == "JOIN"
	default:
		return reserved(key) || p.atStatement()
	}
}

// atStatement reports whether a statement starts here without a semicolon before it.
func (p *parser) atStatement() bool {
	next := p.peek(1).key
	return p.dialect.in(TSQL, Generic) && startsStatement(p.key()) && next != "," && next != "FROM" && next != "." && next != "AS" && !isOperator(next)
}
