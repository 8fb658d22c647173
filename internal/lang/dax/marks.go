package dax

import (
	"iter"
	"strings"
)

// Mark is what a stretch of text is, for colouring it.
type Mark uint8

// The marks. Signs, variables and unquoted tables have none.
const (
	CommentMark Mark = iota
	KeywordMark
	FunctionMark
	ReferenceMark
	TextMark
	NumberMark
)

// Marks yields the stretches of any text that have a mark, in order. It need not parse.
func Marks(src string) iter.Seq2[Span, Mark] {
	return func(yield func(Span, Mark) bool) {
		l := lexer{src: src}
		for l.pos < len(src) {
			from := l.pos
			t := l.next()
			if strings.TrimSpace(src[from:t.Start]) != "" && !yield(Span{from, t.Start}, CommentMark) {
				return
			}
			ahead := l
			if mark, marked := markOf(t, ahead.next()); marked && !yield(t.Span, mark) {
				return
			}
		}
	}
}

func markOf(t, next token) (Mark, bool) {
	switch {
	case t.kind == tLiteral && t.literal == Number:
		return NumberMark, true
	case t.kind == tLiteral:
		return TextMark, true
	case t.kind == tQuoted, t.kind == tBracketed, t.kind == tWord && next.kind == tBracketed && next.Start == t.End:
		return ReferenceMark, true
	case t.kind == tWord:
		return FunctionMark, next.kind == tSymbol && next.text == "("
	}
	return KeywordMark, t.kind == tSymbol && 'A' <= t.text[0] && t.text[0] <= 'Z'
}
