package sql

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type kind uint8

const (
	tEnd kind = iota
	tWord
	tQuoted // a delimited identifier
	tString
	tNumber
	tVariable
	tSymbol
)

type token struct {
	kind kind
	// either marks double-quoted text in a dialect where a setting makes it a string or a name.
	either    bool
	backticks bool
	// text has quotes and escapes removed. key is a word in upper case or a symbol, and otherwise empty.
	text, key  string
	start, end int
	// partner is the index of an opening bracket's closing one, or the token count if it has none.
	partner int
}

type lexer struct {
	src       string
	pos       int
	dialect   Dialect
	backslash bool // escapes a quote inside a string
	nested    bool // comments nest
	tokens    []token
	problems  problems
}

func lex(src string, d Dialect) ([]token, problems) {
	l := lexer{src: src, dialect: d, backslash: d.in(MySQL, BigQuery, Spark, Snowflake), nested: d.in(Generic, TSQL, PostgreSQL, Spark)}
	l.run()
	if d == Generic && len(l.problems) > 0 {
		// Text left open suggests the other family's rules for escapes and comments.
		other := lexer{src: src, dialect: d, backslash: true}
		if other.run(); len(other.problems) == 0 {
			l = other
		}
	}
	l.pairBrackets()
	return l.tokens, l.problems
}

func (l *lexer) run() {
	l.tokens = make([]token, 0, len(l.src)/6+4)
	for l.pos < len(l.src) {
		r, size := utf8.DecodeRuneInString(l.src[l.pos:])
		switch {
		case unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b':
			l.pos += size
		case l.atLineComment():
			l.pos += indexOrEnd(l.src[l.pos:], "\r\n")
		case l.at("/*"):
			l.blockComment()
		default:
			start := l.pos
			t := l.token(r, size)
			t.start, t.end = start, l.pos
			l.tokens = append(l.tokens, t)
		}
	}
}

func indexOrEnd(s, chars string) int {
	if i := strings.IndexAny(s, chars); i >= 0 {
		return i
	}
	return len(s)
}

func (l *lexer) at(s string) bool { return strings.HasPrefix(l.src[l.pos:], s) }

func (l *lexer) byteAt(n int) byte {
	if l.pos+n < len(l.src) {
		return l.src[l.pos+n]
	}
	return 0
}

func (l *lexer) atLineComment() bool {
	return l.at("--") && (l.dialect != MySQL || l.byteAt(2) <= ' ' || l.byteAt(2) == '-') ||
		l.at("#") && l.dialect.in(MySQL, BigQuery) ||
		l.at("//") && l.dialect == Snowflake
}

func (l *lexer) blockComment() {
	start := l.pos
	if l.dialect == MySQL && l.at("/*!") {
		l.problems.add(start, "a comment that MySQL executes is not read")
	}
	l.pos += 2
	for depth := 1; depth > 0; {
		switch {
		case l.pos >= len(l.src):
			l.problems.add(start, "a comment is not closed")
			return
		case l.at("*/"):
			depth--
			l.pos += 2
		case l.nested && l.at("/*"):
			depth++
			l.pos += 2
		default:
			l.pos++
		}
	}
}

func (l *lexer) token(r rune, size int) token {
	switch {
	case r == '\'':
		return l.quotedString(l.backslash)
	case r == '"' && l.dialect.in(MySQL, BigQuery, Spark):
		t := l.quotedString(true)
		t.either = true
		return t
	case r == '"' || r == '`':
		return token{kind: tQuoted, text: l.delimited(byte(r), false), backticks: r == '`'}
	case r == '[' && l.bracketsQuote():
		return token{kind: tQuoted, text: l.delimited(']', false)}
	case r == '$' && l.dialect == TSQL && isDigit(l.byteAt(1)):
		l.pos++
		return l.number()
	case r == '$':
		return l.dollar()
	case r == '@':
		return token{kind: tVariable, text: l.name()}
	case isDigit(l.byteAt(0)) || r == '.' && isDigit(l.byteAt(1)) && !l.touchesValue():
		return l.number()
	case unicode.IsLetter(r) || r == '_' || r == '#' && l.dialect != Snowflake && l.byteAt(1) != '>' && l.byteAt(1) > ' ':
		return l.word()
	case l.at("::") || l.at("<=") || l.at("=>") || l.at("->") || l.at(":="):
		size = 2
	}
	l.pos += size
	s := l.src[l.pos-size : l.pos]
	return token{kind: tSymbol, text: s, key: s}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// touchesValue reports whether a value ends right here, with no space between.
func (l *lexer) touchesValue() bool {
	if len(l.tokens) == 0 {
		return false
	}
	t := &l.tokens[len(l.tokens)-1]
	return t.end == l.pos && (t.kind == tWord && !reserved(t.key) || t.kind == tQuoted || t.key == ")" || t.key == "]")
}

// bracketsQuote tells [a name] from a subscript or an array.
func (l *lexer) bracketsQuote() bool {
	return l.dialect == TSQL || l.dialect == Generic && !l.touchesValue() && l.byteAt(1) != '\''
}

// name reads the current character and those that can follow it in a name.
func (l *lexer) name() string {
	start := l.pos
	for i, r := range l.src[start:] {
		part := unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || r == '_' || r == '$' ||
			r == '#' && !l.dialect.in(MySQL, BigQuery, PostgreSQL) || r == '@' && (l.src[start] == '@' || l.dialect == TSQL)
		if i > 0 && !part {
			l.pos += i
			return l.src[start:l.pos]
		}
	}
	l.pos = len(l.src)
	return l.src[start:]
}

func (l *lexer) word() token {
	text := l.name()
	key := strings.ToUpper(text)
	if l.at("'") || l.at(`"`) && l.dialect.in(BigQuery, Spark) {
		switch key {
		case "N", "X", "B", "_UTF8", "_UTF8MB4":
			return l.quotedString(l.backslash)
		case "E":
			return l.quotedString(true)
		case "R", "RB", "BR":
			return l.quotedString(false)
		case "Q", "NQ":
			return l.alternativeQuote()
		}
	}
	return token{kind: tWord, text: text, key: key}
}

func (l *lexer) number() token {
	start := l.pos
	hex := l.at("0x") || l.at("0X")
	l.digits()
	whole := l.pos
	if l.at(".") && (l.byteAt(1) < 'A' || l.atExponent(1)) {
		l.pos++
		l.digits()
	}
	if l.atExponent(0) {
		l.pos += 2
		l.digits()
	}
	if c := l.byteAt(0) | 0x20; 'a' <= c && c <= 'z' || l.at("_") {
		afterDot := start > 0 && l.src[start-1] == '.'
		if l.pos == whole && (hex || afterDot || l.dialect.in(MySQL, Spark, BigQuery)) {
			// These dialects let a name start with digits.
			if suffix := l.name(); !hex && (len(suffix) > 1 || afterDot) {
				return token{kind: tWord, text: l.src[start:l.pos], key: strings.ToUpper(l.src[start:l.pos])}
			}
		}
	}
	return token{kind: tNumber, text: l.src[start:l.pos]}
}

func (l *lexer) digits() {
	for isDigit(l.byteAt(0)) {
		l.pos++
	}
}

func (l *lexer) atExponent(n int) bool {
	sign := l.byteAt(n+1) == '+' || l.byteAt(n+1) == '-'
	return l.byteAt(n)|0x20 == 'e' && (isDigit(l.byteAt(n+1)) || sign && isDigit(l.byteAt(n+2)))
}

// dollar reads a $tag$ string or a $variable.
func (l *lexer) dollar() token {
	start := l.pos
	name := l.name()
	if i := strings.IndexByte(name[1:], '$'); i >= 0 && l.dialect.in(Generic, PostgreSQL, Snowflake) {
		tag := name[:i+2]
		return l.stringUntil(start, start+len(tag), tag)
	}
	return token{kind: tVariable, text: name}
}

// alternativeQuote reads Oracle's q'[...]'.
func (l *lexer) alternativeQuote() token {
	closer := l.byteAt(1)
	if i := strings.IndexByte("[({<", closer); i >= 0 {
		closer = "])}>"[i]
	}
	return l.stringUntil(l.pos, min(l.pos+2, len(l.src)), string([]byte{closer, '\''}))
}

func (l *lexer) stringUntil(start, body int, closer string) token {
	text, _, closed := strings.Cut(l.src[body:], closer)
	l.pos = min(body+len(text)+len(closer), len(l.src))
	if !closed {
		l.problems.add(start, "a quote is not closed")
	}
	return token{kind: tString, text: text}
}

func (l *lexer) quotedString(backslash bool) token {
	if l.dialect == BigQuery && (l.at(`'''`) || l.at(`"""`)) {
		return l.stringUntil(l.pos, l.pos+3, l.src[l.pos:l.pos+3])
	}
	return token{kind: tString, text: l.delimited(l.src[l.pos], backslash)}
}

// delimited reads up to closer, which stands for itself when doubled.
func (l *lexer) delimited(closer byte, backslash bool) string {
	start := l.pos
	var text strings.Builder
	for l.pos++; l.pos < len(l.src); l.pos++ {
		c := l.src[l.pos]
		switch {
		case c == closer && l.byteAt(1) != closer:
			l.pos++
			return text.String()
		case c == closer || c == '\\' && backslash && l.pos+1 < len(l.src):
			l.pos++
			if c != closer && strings.IndexByte("nr", l.src[l.pos]) >= 0 {
				text.WriteByte('\n') // ends a line comment in embedded SQL
				continue
			}
		}
		text.WriteByte(l.src[l.pos])
	}
	l.problems.add(start, "a quote is not closed")
	return "" // whatever was swallowed must not pass for a name
}

func (l *lexer) pairBrackets() {
	var open []int
	for i := range l.tokens {
		switch l.tokens[i].key {
		case "(", "[", "{":
			l.tokens[i].partner = len(l.tokens)
			open = append(open, i)
		case ")", "]", "}":
			if n := len(open) - 1; n >= 0 {
				l.tokens[open[n]].partner = i
				open = open[:n]
			}
		}
	}
	if len(open) > 0 {
		l.problems.add(l.tokens[open[0]].start, "a bracket is not closed")
	}
}
