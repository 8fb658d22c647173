// Package m reads the Power Query formula language: expressions and section
// documents become syntax trees with positions. Faulty text still gives a tree,
// beside its errors.
package m

// Kind is the class of a token.
type Kind uint8

// The kinds of token. The words catch, optional and nullable are identifiers,
// since they are special only in one place each.
const (
	EOF Kind = iota
	Illegal
	Comment
	Text     // "a"
	Verbatim // #!"a"
	Quoted   // #"a"

	Identifier // a, Table.Group, #date
	Number

	And
	As
	Each
	Else
	ErrorWord
	False
	If
	In
	Is
	Let
	Meta
	Not
	Null
	Or
	Otherwise
	SectionWord
	Shared
	Then
	True
	Try
	TypeWord

	Dot
	Comma
	Semicolon
	Equal
	NotEqual
	Less
	LessEqual
	Greater
	GreaterEqual
	Plus
	Minus
	Star
	Slash
	Ampersand
	LeftParen
	RightParen
	LeftBracket
	RightBracket
	LeftBrace
	RightBrace
	At
	Bang
	Question
	Coalesce // ??
	Arrow    // =>
	DotDot
	Ellipsis
)

// InFieldName reports whether tokens of this kind can be part of an unquoted
// field name, which may hold spaces, numbers and keywords.
func (k Kind) InFieldName() bool { return Identifier <= k && k <= Dot }

// Span is a range of bytes in the source.
type Span struct{ Start, End int }

// Bounds returns the span, so that whatever embeds one is a Node.
func (s Span) Bounds() Span { return s }

// Token is a word, literal, comment or sign.
type Token struct {
	Span
	Kind Kind
	// Unclosed marks quoted text or a comment that runs into the end of the source.
	Unclosed bool
}

func keyword(word string) Kind {
	switch word {
	case "and":
		return And
	case "as":
		return As
	case "each":
		return Each
	case "else":
		return Else
	case "error":
		return ErrorWord
	case "false":
		return False
	case "if":
		return If
	case "in":
		return In
	case "is":
		return Is
	case "let":
		return Let
	case "meta":
		return Meta
	case "not":
		return Not
	case "null":
		return Null
	case "or":
		return Or
	case "otherwise":
		return Otherwise
	case "section":
		return SectionWord
	case "shared":
		return Shared
	case "then":
		return Then
	case "true":
		return True
	case "try":
		return Try
	case "type":
		return TypeWord
	}
	return Identifier
}

// hashWord classifies a word that starts with #.
func hashWord(word string) Kind {
	switch word {
	case "#infinity", "#nan":
		return Number
	case "#binary", "#date", "#datetime", "#datetimezone", "#duration", "#sections", "#shared", "#table", "#time":
		return Identifier
	}
	return Illegal
}
