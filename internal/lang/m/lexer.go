package m

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Tokens yields the tokens of any text, comments included. Only white space lies between them.
func Tokens(src string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		l := lexer{src: src}
		for t := l.scan(); t.Kind != EOF && yield(t); {
			t = l.scan()
		}
	}
}

// lexer is a value, so that looking ahead is a copy.
type lexer struct {
	src string
	at  int
}

// next returns the next token that is not a complete comment.
func (l *lexer) next() Token {
	for {
		if t := l.scan(); t.Kind != Comment || t.Unclosed {
			return t
		}
	}
}

func (l *lexer) scan() Token {
	l.skipSpace()
	t := Token{Span: Span{Start: l.at}}
	c := l.peek(0)
	switch {
	case l.at == len(l.src):
	case isLetter(c) || c >= utf8.RuneSelf:
		t.Kind = l.word()
	case c == '"':
		t.Kind, t.Unclosed = Text, !l.quoted(1)
	case c == '#':
		t.Kind, t.Unclosed = l.hash()
	case isDigit(c) || c == '.' && isDigit(l.peek(1)):
		t.Kind = Number
		l.number()
	case c == '/' && (l.peek(1) == '/' || l.peek(1) == '*'):
		t.Kind, t.Unclosed = Comment, !l.comment()
	default:
		t.Kind = l.sign(c)
	}
	t.End = l.at
	return t
}

func (l *lexer) peek(ahead int) byte {
	if l.at+ahead < len(l.src) {
		return l.src[l.at+ahead]
	}
	return 0
}

func (l *lexer) skipSpace() {
	const controlZ, byteOrderMark = 0x1a, 0xfeff
	for l.at < len(l.src) {
		c := l.src[l.at]
		if c == ' ' || '\t' <= c && c <= '\r' || c == controlZ {
			l.at++
			continue
		}
		if c < utf8.RuneSelf {
			return
		}
		r, size := utf8.DecodeRuneInString(l.src[l.at:])
		if !unicode.IsSpace(r) && r != byteOrderMark {
			return
		}
		l.at += size
	}
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 || c == '_' }
func isDigit(c byte) bool  { return c-'0' < 10 }
func isHex(c byte) bool    { return isDigit(c) || (c|0x20)-'a' < 6 }

// wordPart returns the size of the identifier character at an offset, or 0.
func (l *lexer) wordPart(at int) int {
	if at >= len(l.src) {
		return 0
	}
	if c := l.src[at]; c < utf8.RuneSelf {
		if isLetter(c) || isDigit(c) {
			return 1
		}
		return 0
	}
	r, size := utf8.DecodeRuneInString(l.src[at:])
	if unicode.In(r, unicode.L, unicode.Nl, unicode.Nd, unicode.Mn, unicode.Mc, unicode.Pc, unicode.Cf) {
		return size
	}
	return 0
}

func (l *lexer) word() Kind {
	start := l.at
	for {
		for c := l.peek(0); isLetter(c) || isDigit(c); c = l.peek(0) {
			l.at++
		}
		if size := l.wordPart(l.at); size > 0 {
			l.at += size
		} else if l.peek(0) == '.' && l.wordPart(l.at+1) > 0 {
			l.at++
		} else {
			break
		}
	}
	if l.at == start {
		_, size := utf8.DecodeRuneInString(l.src[start:])
		l.at += size
		return Illegal
	}
	return keyword(l.src[start:l.at])
}

// quoted passes an opener of some length and the text after it, and reports whether that was closed.
func (l *lexer) quoted(opener int) bool {
	l.at += opener
	for {
		i := strings.IndexByte(l.src[l.at:], '"')
		if i < 0 {
			l.at = len(l.src)
			return false
		}
		l.at += i + 1
		if l.peek(0) != '"' {
			return true
		}
		l.at++
	}
}

func (l *lexer) hash() (kind Kind, unclosed bool) {
	switch {
	case l.peek(1) == '"':
		return Quoted, !l.quoted(2)
	case l.peek(1) == '!' && l.peek(2) == '"':
		return Verbatim, !l.quoted(3)
	}
	start := l.at
	l.at++
	l.while(isLetter)
	return hashWord(l.src[start:l.at]), false
}

func (l *lexer) while(match func(byte) bool) {
	for match(l.peek(0)) {
		l.at++
	}
}

func (l *lexer) number() {
	if l.peek(0) == '0' && l.peek(1)|0x20 == 'x' && isHex(l.peek(2)) {
		l.at += 2
		l.while(isHex)
		return
	}
	l.while(isDigit)
	if l.peek(0) == '.' && isDigit(l.peek(1)) {
		l.at++
		l.while(isDigit)
	}
	signed := l.peek(1) == '+' || l.peek(1) == '-'
	if l.peek(0)|0x20 == 'e' && (isDigit(l.peek(1)) || signed && isDigit(l.peek(2))) {
		l.at += 2
		l.while(isDigit)
	}
}

// comment passes a comment and reports whether it was closed.
func (l *lexer) comment() bool {
	block := l.peek(1) == '*'
	l.at += 2
	rest := l.src[l.at:]
	if block {
		if end := strings.Index(rest, "*/"); end >= 0 {
			l.at += end + 2
			return true
		}
	} else if end := strings.IndexFunc(rest, endsLine); end >= 0 {
		l.at += end
		return true
	}
	l.at = len(l.src)
	return !block
}

func endsLine(r rune) bool {
	return r == '\n' || r == '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029'
}

func (l *lexer) take(c byte) bool {
	if l.peek(0) != c {
		return false
	}
	l.at++
	return true
}

func (l *lexer) sign(c byte) Kind {
	l.at++
	switch {
	case c == '=' && l.take('>'):
		return Arrow
	case c == '<' && l.take('>'):
		return NotEqual
	case c == '<' && l.take('='):
		return LessEqual
	case c == '>' && l.take('='):
		return GreaterEqual
	case c == '?' && l.take('?'):
		return Coalesce
	case c == '.' && l.take('.'):
		if l.take('.') {
			return Ellipsis
		}
		return DotDot
	}
	if kind := signs[c]; kind != EOF {
		return kind
	}
	return Illegal
}

var signs = [utf8.RuneSelf]Kind{
	'.': Dot, ',': Comma, ';': Semicolon, '=': Equal, '<': Less, '>': Greater,
	'+': Plus, '-': Minus, '*': Star, '/': Slash, '&': Ampersand, '@': At, '!': Bang, '?': Question,
	'(': LeftParen, ')': RightParen, '[': LeftBracket, ']': RightBracket, '{': LeftBrace, '}': RightBrace,
}
