package ui

import (
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/headwater-bi/headwater/internal/lang/dax"
	"github.com/headwater-bi/headwater/internal/lang/m"
)

// Code is an expression, coloured. Its pieces joined are its text.
type Code struct{ Pieces []Piece }

// Piece is a stretch of code of one class.
type Piece struct{ Class, Text string }

func (c *Code) String() string {
	var text strings.Builder
	for _, piece := range c.Pieces {
		text.WriteString(piece.Text)
	}
	return text.String()
}

// painter colours a text from left to right.
type painter struct {
	text string
	at   int
	code Code
}

func (p *painter) paint(start, end int, class string) {
	p.code.Pieces = append(p.code.Pieces, Piece{"", p.text[p.at:start]}, Piece{class, p.text[start:end]})
	p.at = end
}

func (p *painter) finish() *Code {
	if p.text == "" {
		return nil
	}
	p.code.Pieces = append(p.code.Pieces, Piece{"", p.text[p.at:]})
	return &p.code
}

// DAX colours a DAX expression. It is nil for none.
func DAX[T ~string](text T) *Code {
	classes := [...]string{dax.CommentMark: "comment", dax.KeywordMark: "keyword", dax.FunctionMark: "function",
		dax.ReferenceMark: "reference", dax.TextMark: "text", dax.NumberMark: "number"}
	p := painter{text: strings.TrimSpace(string(text))}
	for span, mark := range dax.Marks(p.text) {
		p.paint(span.Start, span.End, classes[mark])
	}
	return p.finish()
}

// M colours Power Query. It is nil for none.
func M[T ~string](text T) *Code {
	p := painter{text: strings.TrimSpace(string(text))}
	for token := range m.Tokens(p.text) {
		if class := classInM(token.Kind, strings.HasPrefix(p.text[token.End:], "(")); class != "" {
			p.paint(token.Start, token.End, class)
		}
	}
	return p.finish()
}

func classInM(kind m.Kind, called bool) string {
	switch {
	case kind == m.Comment:
		return "comment"
	case kind == m.Text, kind == m.Verbatim:
		return "text"
	case kind == m.Number:
		return "number"
	case kind == m.Quoted:
		return "reference"
	case kind == m.Identifier && called:
		return "function"
	case m.And <= kind && kind <= m.TypeWord:
		return "keyword"
	}
	return ""
}

// Difference sets two texts side by side.
type Difference struct{ Before, After *Code }

// Compare marks what was taken out of one text, and put into the other.
func Compare(before, after string) *Difference {
	d := &Difference{&Code{}, &Code{}}
	differ := diffmatchpatch.New()
	for _, part := range differ.DiffCleanupSemantic(differ.DiffMain(strings.TrimSpace(before), strings.TrimSpace(after), true)) {
		switch part.Type {
		case diffmatchpatch.DiffDelete:
			d.Before.Pieces = append(d.Before.Pieces, Piece{"removed", part.Text})
		case diffmatchpatch.DiffInsert:
			d.After.Pieces = append(d.After.Pieces, Piece{"added", part.Text})
		case diffmatchpatch.DiffEqual:
			d.Before.Pieces = append(d.Before.Pieces, Piece{"", part.Text})
			d.After.Pieces = append(d.After.Pieces, Piece{"", part.Text})
		}
	}
	return d
}

func (*Code) template() string       { return "code" }
func (*Difference) template() string { return "difference" }
