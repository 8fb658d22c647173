package diagram

import (
	"cmp"
	"fmt"
	"html"
	"io"
	"strings"
)

const (
	margin      = 32.0
	narrowest   = 760.0 // leaves room for the legend
	noteSize    = 12.0
	noteSpacing = 18.0
	arrowLength = 8.0

	ink   = "#0f172a"
	faint = "#526075"
	wire  = "#94a3b8"
	loop  = "#dc2626"
)

// SVG draws the graph from left to right, folding a large one into summary cards.
//
// It uses no script and no style attribute, so a page can embed it under a strict
// content security policy and theme it by class.
func SVG(w io.Writer, g Graph) error {
	l := newLineage(g).folded()
	p := newLayout(l)
	width := max(p.width, narrowest)

	var body canvas
	y := 0.0
	for _, line := range wrapText(l.title, 20, width) {
		body.text(0, y+18, `class="title" font-size="20" font-weight="600" fill="`+ink+`"`, line)
		y += 28
	}
	if y > 0 {
		y += 20
	}
	body.printf(`<g class="graph" transform="translate(0 %g)">`+"\n", y)
	for _, r := range p.routes {
		body.route(l, r)
	}
	for i, s := range p.cards {
		body.linkedCard(l.nodes[i], l.lookOf(i), s.x, s.y-cardHeight/2)
	}
	body.printf("</g>\n")
	y = body.legend(l, p, y+p.height)
	y = body.notes(l.notes, y, min(width, 1100))

	_, err := io.WriteString(w, frame(cmp.Or(l.title, "Lineage"), body.String(), width+2*margin, y+2*margin))
	return err
}

func frame(title, body string, width, height float64) string {
	var c canvas
	c.printf(`<svg xmlns="http://www.w3.org/2000/svg" class="lineage" width="%g" height="%g" viewBox="0 0 %[1]g %[2]g"`, width, height)
	c.printf(` font-family="'Segoe UI', Inter, Helvetica, Arial, sans-serif">` + "\n")
	c.printf("<title>%s</title>\n", html.EscapeString(title))
	c.arrowheads()
	c.printf(`<rect class="paper" width="100%%" height="100%%" fill="#ffffff"/>` + "\n")
	c.printf(`<g transform="translate(%g %[1]g)">`+"\n%s</g>\n</svg>\n", margin, body)
	return c.String()
}

func (c *canvas) arrowheads() {
	c.printf("<defs>\n")
	for _, color := range []string{wire, loop} {
		c.printf(`<marker id="arrow-%s" viewBox="0 0 8 8" refY="4" markerWidth="%g" markerHeight="%[2]g" markerUnits="userSpaceOnUse"`, color[1:], arrowLength)
		c.printf(` orient="auto-start-reverse"><path d="M0 0L8 4L0 8z" fill="%s"/></marker>`+"\n", color)
	}
	c.printf("</defs>\n")
}

// canvas collects SVG elements.
type canvas struct{ strings.Builder }

func (c *canvas) printf(format string, args ...any) { fmt.Fprintf(c, format, args...) }

func (c *canvas) text(x, y float64, attributes, text string) {
	c.printf(`<text x="%g" y="%g" %s>%s</text>`+"\n", x, y, attributes, html.EscapeString(text))
}

func (c *canvas) tooltip(text string) { c.printf("<title>%s</title>", html.EscapeString(text)) }

func (c *canvas) route(l lineage, r route) {
	class, color, end := "edge", wire, "end"
	if r.closesCycle() {
		class, color = "edge cycle", loop
	}
	if r.backward {
		end = "start"
	}
	c.printf(`<path class="%s" d="%s" fill="none" stroke="%s" stroke-width="1.25" marker-%s="url(#arrow-%s)" data-from="%d" data-to="%d">`,
		class, r.path(), color, end, color[1:], r.from, r.to)
	tip := l.nodes[r.from].Name + " → " + l.nodes[r.to].Name
	if r.label != "" {
		tip += "\n" + r.label
	}
	c.tooltip(tip)
	c.printf("</path>\n")
}

func (r route) closesCycle() bool { return r.backward || r.from == r.to }

// path curves only between columns and runs level through them, so it never crosses a card.
func (r route) path() string {
	var d canvas
	x, y := r.slots[0].x+cardWidth, r.slots[0].y
	if r.from == r.to {
		d.printf("M%g %gc30 0 30-16 %g-16", x, y-8, arrowLength)
		return d.String()
	}
	// A backward edge meets its cards lower down, clear of the forward edge that it often doubles.
	drop, head := 0.0, arrowLength
	if r.backward {
		drop, head = 16, 0
		x, y = x+arrowLength, y+drop
	}
	d.printf("M%g %g", x, y)
	for _, s := range r.slots[1:] {
		toX, toY := s.x, s.y
		if s.node != none {
			toX, toY = toX-head, toY+drop
		}
		d.printf("C%g %g %[1]g %[3]g %[4]g %[3]g", (x+toX)/2, y, toY, toX)
		if s.node == none {
			x, y = s.x+cardWidth, s.y
			d.printf("H%g", x)
		}
	}
	return d.String()
}

// legend explains the looks that the picture uses, below y, and returns where it ends.
func (c *canvas) legend(l lineage, p *layout, y float64) float64 {
	used := map[look]bool{}
	for i := range l.nodes {
		used[l.lookOf(i)] = true
	}
	y += 44
	x := 0.0
	explain := func(meaning string) {
		c.text(x+30, y, fmt.Sprintf(`font-size="%g" fill="%s"`, noteSize, faint), meaning)
		x += 50 + float64(int(textWidth(meaning, noteSize)))
	}
	arrow := func(color, meaning string) {
		c.printf(`<path d="M%g %gh14" stroke="%s" stroke-width="1.25" marker-end="url(#arrow-%s)"/>`, x, y-4, color, color[1:])
		explain(meaning)
	}
	c.printf(`<g class="legend">` + "\n")
	for _, look := range []look{focusLook, crossLook, missingLook} {
		if used[look] {
			c.box(look, x, y-11, 22, 14, 4)
			explain(look.meaning)
		}
	}
	arrow(wire, "Feeds")
	for _, r := range p.routes {
		if r.closesCycle() {
			arrow(loop, "Feeds back")
			break
		}
	}
	c.printf("</g>\n")
	return y
}

// notes writes the notes below y, and returns where they end.
func (c *canvas) notes(notes []string, y, width float64) float64 {
	y += 8
	for _, note := range notes {
		y += 4
		for _, line := range wrapText(note, noteSize, width) {
			y += noteSpacing
			c.text(0, y, fmt.Sprintf(`class="note" font-size="%g" fill="%s"`, noteSize, faint), line)
		}
	}
	return y
}
