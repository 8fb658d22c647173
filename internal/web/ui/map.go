package ui

import (
	"html/template"
	"strings"

	"github.com/headwater-bi/headwater/internal/diagram"
)

// Map is a lineage that can be panned, zoomed and clicked.
type Map struct {
	Picture template.HTML
	Panel   *Panel
	Hint    string
}

// Panel describes the card that was chosen.
type Panel struct {
	Subject Cell
	Close   string
	Blocks  []Block
}

// NewMap draws a board whose cards lead where link says.
func NewMap(board diagram.Board, chosen string, link func(diagram.Card) string) Map {
	var picture strings.Builder
	board.Draw(&picture, chosen, link)
	// diagram escapes every name and address that it writes.
	return Map{Picture: template.HTML(picture.String()), Hint: "Drag to move, Ctrl and scroll to zoom, click a card to follow its chain"}
}

func (Map) template() string    { return "map" }
func (*Panel) template() string { return "panel" }
