package dax

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type kind uint8

const (
	tEnd kind = iota
	tWord
	tQuoted    // 'a table'
	tBracketed // [a field]
	tLiteral
	tSymbol // punctuation, and the words that the grammar reserves, in upper case
)

type token struct {
	Span
	kind    kind
	literal LiteralKind
	text    string
}

// lexer yields one token at a time. Copying it is how the parser looks ahead.
type lexer struct {
	src string
	pos int
	// unclosed describes a comment or quote that ran to the end of the text from unclosedAt.
	unclosed   string
	unclosedAt int
}

func (l *lexer) next() token {
	l.skipSpace()
	start := l.pos
	t := l.scan()
	t.Span = Span{start, l.pos}
	return t
}

func (l *lexer) at(s string) bool { return strings.HasPrefix(l.src[l.pos:], s) }

func (l *lexer) byteAt(n int) byte {
	if l.pos+n < len(l.src) {
		return l.src[l.pos+n]
	}
	return 0
}

func (l *lexer) skipSpace() {
	for l.pos < len(l.src) {
		r, size := utf8.DecodeRuneInString(l.src[l.pos:])
		switch {
		case unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b':
			l.pos += size
		case l.at("--") || l.at("//"):
			for l.pos < len(l.src) && l.src[l.pos] != '\n' && l.src[l.pos] != '\r' {
				l.pos++
			}
		case l.at("/*"):
			body, _, closed := strings.Cut(l.src[l.pos+2:], "*/")
			if !closed {
				l.unclosed, l.unclosedAt = "a comment is not closed", l.pos
			}
			l.pos = min(l.pos+len(body)+4, len(l.src))
		default:
			return
		}
	}
}

func (l *lexer) scan() token {
	if l.pos == len(l.src) {
		return token{}
	}
	r, size := utf8.DecodeRuneInString(l.src[l.pos:])
	switch {
	case r == '"':
		return token{kind: tLiteral, literal: String, text: l.delimited(`"`, "a string is not closed")}
	case r == '\'':
		return token{kind: tQuoted, text: l.delimited("'", "a table name is not closed")}
	case r == '[':
		return token{kind: tBracketed, text: l.delimited("]", "a field name is not closed")}
	case isDigit(l.byteAt(0)) || r == '.' && isDigit(l.byteAt(1)):
		return token{kind: tLiteral, literal: Number, text: l.number()}
	case r == '@' && l.namePartAt(l.pos+1) > 0:
		l.pos++
		return token{kind: tLiteral, literal: Parameter, text: l.name()}
	case unicode.IsLetter(r) || r == '_':
		return l.word()
	}
	switch l.src[l.pos:min(l.pos+2, len(l.src))] {
	case "&&", "||", "<=", ">=", "<>", "==", "=>":
		size = 2
	}
	l.pos += size
	return token{kind: tSymbol, text: l.src[l.pos-size : l.pos]}
}

// delimited reads up to closer, which stands for itself when doubled.
func (l *lexer) delimited(closer, complaint string) string {
	start := l.pos
	escaped := false
	for l.pos++; ; l.pos++ {
		i := strings.Index(l.src[l.pos:], closer)
		if i < 0 {
			l.unclosed, l.unclosedAt, l.pos = complaint, start, len(l.src)
			return l.src[start+1:]
		}
		if l.pos += i + 1; !l.at(closer) {
			break
		}
		escaped = true
	}
	text := l.src[start+1 : l.pos-1]
	if escaped {
		return strings.ReplaceAll(text, closer+closer, closer)
	}
	return text
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func (l *lexer) digits() {
	for isDigit(l.byteAt(0)) {
		l.pos++
	}
}

func (l *lexer) number() string {
	start := l.pos
	if l.digits(); l.at(".") {
		l.pos++
		l.digits()
	}
	signed := l.byteAt(1) == '+' || l.byteAt(1) == '-'
	if l.byteAt(0)|0x20 == 'e' && (isDigit(l.byteAt(1)) || signed && isDigit(l.byteAt(2))) {
		l.pos += 2
		l.digits()
	}
	return l.src[start:l.pos]
}

// namePartAt returns the size of the character at i if it can be part of a name, or else 0.
func (l *lexer) namePartAt(i int) int {
	r, size := utf8.DecodeRuneInString(l.src[i:])
	if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r >= utf8.RuneSelf && unicode.IsMark(r) {
		return size
	}
	return 0
}

// name includes inner dots, as in T.DIST.2T.
func (l *lexer) name() string {
	start := l.pos
	for {
		switch size := l.namePartAt(l.pos); {
		case size > 0:
			l.pos += size
		case l.at(".") && l.namePartAt(l.pos+1) > 0:
			l.pos++
		default:
			return l.src[start:l.pos]
		}
	}
}

func (l *lexer) word() token {
	text := l.name()
	if l.at(`"`) && strings.EqualFold(text, "dt") {
		return token{kind: tLiteral, literal: Date, text: l.delimited(`"`, "a date is not closed")}
	}
	for _, keyword := range [...]string{"VAR", "RETURN", "IN", "NOT"} {
		if len(text) == len(keyword) && strings.EqualFold(text, keyword) {
			return token{kind: tSymbol, text: keyword}
		}
	}
	return token{kind: tWord, text: text}
}
