package query

import (
	"slices"

	"github.com/headwater-bi/headwater/internal/lang/m"
)

// sheet is a text as tokens, with as much structure as brackets and commas give.
type sheet struct {
	name, text string
	tokens     []m.Token
	comments   []m.Token
	// closer gives, for an opening bracket or a let, the index of what closes it or else the last token.
	// For any other token it is the token's own index.
	closer   []int
	bindings []binding
	spots    []spot
	// These indexes are made when a secret is first followed.
	named      map[string][]binding
	parameters map[string][]parameter
	calls      map[string][]int
}

// binding is name = value in a let, record or section.
type binding struct {
	name string
	// value is the index of the value's first token, and opener that of the enclosing bracket, or -1.
	value, opener int
}

// parameter is a parameter of the function that is bound to a name, if any.
type parameter struct {
	function string
	position int
}

func opens(k m.Kind) bool {
	return k == m.LeftParen || k == m.LeftBracket || k == m.LeftBrace || k == m.Let
}

func closes(k m.Kind) bool {
	return k == m.RightParen || k == m.RightBracket || k == m.RightBrace || k == m.In
}

func isName(k m.Kind) bool { return k == m.Identifier || k == m.Quoted }

func newSheet(name, text string) *sheet {
	sh := &sheet{name: name, text: text, tokens: make([]m.Token, 0, len(text)/4)}
	for t := range m.Tokens(text) {
		if t.Kind == m.Comment {
			sh.comments = append(sh.comments, t)
		} else {
			sh.tokens = append(sh.tokens, t)
		}
	}
	sh.closer = make([]int, len(sh.tokens))
	open := []int{-1}
	for i, t := range sh.tokens {
		sh.closer[i] = i
		switch top := open[len(open)-1]; {
		case opens(t.Kind):
			sh.closer[i], open = len(sh.tokens)-1, append(open, i)
		case closes(t.Kind) && top >= 0:
			sh.closer[top], open = i, open[:len(open)-1]
		case t.Kind == m.Semicolon:
			for _, unclosed := range open[1:] {
				sh.closer[unclosed] = i - 1
			}
			open = open[:1]
		case t.Kind == m.Equal:
			if name := sh.nameBefore(i, sh.kind(top) == m.LeftBracket); name != "" {
				sh.bindings = append(sh.bindings, binding{name, i + 1, top})
			}
		}
	}
	return sh
}

// kind is EOF outside the text.
func (sh *sheet) kind(i int) m.Kind {
	if i < 0 || i >= len(sh.tokens) {
		return m.EOF
	}
	return sh.tokens[i].Kind
}

func (sh *sheet) word(i int) string {
	if sh.kind(i) == m.EOF {
		return ""
	}
	return sh.tokens[i].Value(sh.text)
}

// nameBefore returns the name that ends just before a token. Only in a record can it be several words.
func (sh *sheet) nameBefore(end int, inRecord bool) string {
	start := end - 1
	if inRecord && sh.kind(start).InFieldName() {
		for sh.kind(start - 1).InFieldName() {
			start--
		}
		if before := sh.kind(start - 1); before == m.Comma || before == m.LeftBracket {
			return sh.text[sh.tokens[start].Start:sh.tokens[end-1].End]
		}
	}
	if isName(sh.kind(end - 1)) {
		return sh.word(end - 1)
	}
	return ""
}

// end returns the index just past the expression that starts at a token. An operand also ends at &.
func (sh *sheet) end(start int, operand bool) int {
	i := start
	for ; i < len(sh.tokens); i = sh.closer[i] + 1 {
		k := sh.kind(i)
		if k == m.Comma || k == m.Semicolon || closes(k) || operand && (k == m.Ampersand || k == m.Then || k == m.Else) {
			break
		}
	}
	return i
}

// items returns the first token of each item in the brackets that open at a token.
func (sh *sheet) items(opener int) []int {
	var starts []int
	for i := opener; i == opener || sh.kind(i) == m.Comma; i = sh.end(i+1, false) {
		starts = append(starts, i+1)
	}
	return starts
}

func (sh *sheet) index() {
	if sh.named != nil {
		return
	}
	sh.named, sh.parameters, sh.calls = map[string][]binding{}, map[string][]parameter{}, map[string][]int{}
	for _, b := range sh.bindings {
		sh.named[b.name] = append(sh.named[b.name], b)
	}
	for i, t := range sh.tokens {
		switch {
		case t.Kind != m.LeftParen:
		case sh.isParameterList(i):
			sh.indexParameters(i)
		case isName(sh.kind(i - 1)):
			sh.calls[sh.word(i-1)] = append(sh.calls[sh.word(i-1)], i)
		}
	}
}

func (sh *sheet) isParameterList(opener int) bool {
	after := sh.closer[opener] + 1
	if sh.kind(after) == m.As {
		if after += 2; sh.kind(after) != m.Arrow {
			after++
		}
	}
	return sh.kind(after) == m.Arrow
}

func (sh *sheet) indexParameters(opener int) {
	function := ""
	if sh.kind(opener-1) == m.Equal {
		function = sh.word(opener - 2)
	}
	for position, i := range sh.items(opener) {
		if sh.word(i) == "optional" && isName(sh.kind(i+1)) {
			i++
		}
		if p := (parameter{function, position}); !slices.Contains(sh.parameters[sh.word(i)], p) {
			sh.parameters[sh.word(i)] = append(sh.parameters[sh.word(i)], p)
		}
	}
}
