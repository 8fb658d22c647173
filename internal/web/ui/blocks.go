package ui

import (
	"slices"

	"github.com/headwater-bi/headwater/internal/answer"
)

// Card is a titled box around other blocks.
type Card struct {
	Title, Note string
	More        Link
	Blocks      []Block
}

// NewCard boxes some blocks.
func NewCard(title string, blocks ...Block) Card { return Card{Title: title, Blocks: blocks} }

// Columns sets blocks side by side, where there is room. Side is the narrower unless Even.
type Columns struct {
	Main, Side []Block
	Even       bool
}

// Stats is a row of figures.
type Stats []Stat

// Stat is one figure.
type Stat struct {
	Label, Value, Note, Href, Icon string
	Tone                           Tone
}

// Facts is a list of labelled values.
type Facts []Fact

// Fact is one labelled value.
type Fact struct {
	Label string
	Value Cell
}

// Add appends a fact, unless it has nothing to say.
func (f *Facts) Add(label string, value Cell) {
	if !value.Blank() {
		*f = append(*f, Fact{label, value})
	}
}

// Banner is a verdict or a message that must not be missed.
type Banner struct {
	Tone        Tone
	Label, Text string
	Details     []string
	Buttons     []Link
}

// Prose is plain paragraphs.
type Prose []string

// Subheading titles what follows it inside a card.
type Subheading string

// Stack sets blocks close together.
type Stack []Block

// Quote is text that is meant to be copied elsewhere.
type Quote string

// Buttons is a row of links that look like buttons.
type Buttons []Link

// Chips is a row of links, of which one is chosen.
type Chips []Link

// Tags are the places in a report that something reaches.
type Tags []string

// List is a few things, each with a value at its right.
type List []Entry

// Entry is one line of a List.
type Entry struct{ Subject, Value Cell }

// Progress is the steps of a request, in order.
type Progress []Step

// Step is one of them. State chooses its mark, and Words say the same.
type Step struct {
	Title, State, Words string
	Facts               Facts
}

// Empty stands where there is nothing to show, and says what to do next.
type Empty struct {
	Title, Advice string
	Next          Link
}

// Hero opens the home page with a search box.
type Hero struct {
	Title, Lead, Action string
	Keep                []Value
	Examples            []Link
}

// Gaps is what the answers on a page could not see.
type Gaps struct {
	Shown []string
	// More counts those that are only in the export.
	More  int
	Total int
}

// NewGaps keeps the first few of each kind.
func NewGaps(all []answer.Gap) Gaps {
	const perKind = 8
	var g Gaps
	seen := map[string]int{}
	for _, gap := range answer.SortGaps(slices.Clone(all)) {
		switch seen[gap.Kind]++; {
		case slices.Contains(g.Shown, gap.Reason):
		case seen[gap.Kind] > perKind:
			g.More++
		default:
			g.Shown = append(g.Shown, gap.Reason)
		}
	}
	g.Total = len(g.Shown) + g.More
	return g
}

func (Card) template() string       { return "card" }
func (Columns) template() string    { return "columns" }
func (Stats) template() string      { return "stats" }
func (Facts) template() string      { return "facts" }
func (Banner) template() string     { return "banner" }
func (Prose) template() string      { return "prose" }
func (Subheading) template() string { return "subheading" }
func (Stack) template() string      { return "stack" }
func (Quote) template() string      { return "quote" }
func (Buttons) template() string    { return "buttons" }
func (Chips) template() string      { return "chips" }
func (Tags) template() string       { return "tags" }
func (List) template() string       { return "list" }
func (Progress) template() string   { return "progress" }
func (Empty) template() string      { return "empty" }
func (Hero) template() string       { return "hero" }
