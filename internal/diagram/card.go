package diagram

import (
	"fmt"
	"html"
	"math"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
)

const (
	textLeft  = 52.0
	textRight = cardWidth - 10
	// namesInTooltip is how many of a folded card's items its tooltip names.
	namesInTooltip = 25
)

// linkedCard leads to the item in Power BI, if its address is known.
func (c *canvas) linkedCard(n node, look look, x, y float64) {
	if n.URL != "" {
		c.printf(`<a href="%s">`, html.EscapeString(n.URL))
		defer c.printf("</a>\n")
	}
	c.card(n, look, x, y)
}

func (c *canvas) card(n node, look look, x, y float64) {
	k := kindOf(n.Kind)
	c.printf(`<g class="card %s" transform="translate(%g %g)">`, look.class, x, y)
	c.tooltip(n.tooltip())
	if n.folded != nil {
		c.box(look, 5, 5, cardWidth-10, cardHeight-1, 8) // The edge of a pile.
	}
	c.box(look, 0, 0, cardWidth, cardHeight, 8)
	c.printf(`<rect class="icon" x="11" y="16" width="32" height="32" rx="7" fill="%s" fill-opacity="0.12"/>`, k.color)
	c.printf(`<path class="icon" transform="translate(19 24)" d="%s" fill="none" stroke="%s" stroke-width="1.4" stroke-linejoin="round" stroke-linecap="round"/>`+"\n", k.icon, k.color)

	place := n.Workspace
	if n.Missing && place == "" {
		place = "Not found"
	}
	top := 19.0
	if place == "" {
		top = 26
	}
	room := textRight - textLeft
	c.text(textLeft, top, `class="kind" font-size="10.5" font-weight="600" fill="`+k.color+`"`, clip(k.title(), 10.5, room-c.badge(n.Endorsement)))
	c.text(textLeft, top+17, `class="name" font-size="13" font-weight="600" fill="`+ink+`"`, clip(n.Name, 13*boldness, room))
	if place != "" {
		c.text(textLeft, top+33, `class="workspace" font-size="11" fill="`+faint+`"`, clip(place, 11, room))
	}
	c.printf("</g>\n")
}

func (c *canvas) box(look look, x, y, width, height, radius float64) {
	dashes := ""
	if look.dashed {
		dashes = ` stroke-dasharray="5 4"`
	}
	c.printf(`<rect class="box" x="%g" y="%g" width="%g" height="%g" rx="%g" fill="%s" stroke="%s" stroke-width="%g"%s/>`,
		x, y, width, height, radius, look.fill, look.stroke, look.width, dashes)
}

// badge draws an endorsement in the top right corner of a card, and returns the width it took.
func (c *canvas) badge(endorsement string) float64 {
	if endorsement == "" {
		return 0
	}
	fill, color := "#e0e7ff", "#3730a3"
	if strings.EqualFold(endorsement, "certified") {
		fill, color = "#dcfce7", "#166534"
	}
	text := clip(endorsement, 10, 80)
	width := math.Ceil(textWidth(text, 10)) + 14
	c.printf(`<rect class="badge" x="%g" y="7" width="%g" height="16" rx="8" fill="%s"/>`, textRight+3-width, width, fill)
	c.text(textRight+3-width/2, 18.5, `class="badge" font-size="10" font-weight="600" text-anchor="middle" fill="`+color+`"`, text)
	return width
}

func (n node) tooltip() string {
	if n.folded == nil {
		return n.Name + "\n" + n.facts(true)
	}
	lines := []string{n.Name}
	if n.Workspace != "" {
		lines[0] += " in " + n.Workspace
	}
	for _, item := range n.folded[:min(len(n.folded), namesInTooltip)] {
		lines = append(lines, item.Name)
	}
	if more := len(n.folded) - namesInTooltip; more > 0 {
		lines = append(lines, fmt.Sprintf("and %s more", answer.Number(more)))
	}
	return strings.Join(lines, "\n")
}
