package render

import (
	"bytes"
	"io"
	"slices"
	"strings"
)

const (
	gutter = 2
	// narrowestColumn is where wrapping stops helping; past it a table overflows instead.
	narrowestColumn = 10
	// longestWholeWord keeps a GUID on one line for as long as possible, so that it can be copied.
	longestWholeWord = 36
	// A table of more than fewColumns is folded, not wrapped, if its text would get less than comfortableColumn.
	fewColumns, comfortableColumn = 4, 24

	bold  = "\x1b[1m"
	amber = "\x1b[33m"
	reset = "\x1b[0m"
)

// Grid writes a plain aligned table. The header may be nil and rows may differ in length.
func Grid(w io.Writer, header []string, rows [][]string, opts Options) error {
	count := len(header)
	for _, row := range rows {
		count = max(count, len(row))
	}
	g := grid{columns: make([]gridColumn, count), alerts: make([]bool, len(rows))}
	for i := range g.columns {
		c := &g.columns[i]
		if i < len(header) {
			c.heading = Line(header[i])
		}
		c.cells = make([]string, len(rows))
		for r, row := range rows {
			if i < len(row) {
				c.cells[r] = Line(row[i])
			}
		}
	}
	_, err := w.Write(g.draw(opts))
	return err
}

// grid is a table of text that is already safe to print.
type grid struct {
	columns []gridColumn
	alerts  []bool // one per row
}

type gridColumn struct {
	heading string
	cells   []string
	right   bool // aligned to the right
	rigid   bool // never wrapped
	width   int
}

func (g grid) draw(opts Options) []byte {
	g.measure()
	labelled := !slices.ContainsFunc(g.columns, func(c gridColumn) bool { return c.heading == "" })
	if opts.Width > 0 && labelled && len(g.columns) > fewColumns && !g.fitsByWrapping(opts.Width) {
		return g.drawFolded(opts)
	}
	g.narrow(opts.Width)
	p := g.start(opts)
	for r, alert := range g.alerts {
		p.record(r, alert)
	}
	return p.out
}

// start prints the headings of a measured grid.
func (g grid) start(opts Options) *printer {
	p := &printer{columns: g.columns, opts: opts, wrapped: make([][]string, len(g.columns))}
	p.out = make([]byte, 0, (len(g.alerts)+2)*min(g.width()+1, 512))
	if slices.ContainsFunc(g.columns, func(c gridColumn) bool { return c.heading != "" }) {
		p.row(bold, func(c *gridColumn) string { return c.heading })
		p.row("", func(c *gridColumn) string { return strings.Repeat("-", c.width) })
	}
	return p
}

func (p *printer) record(r int, alert bool) {
	style := ""
	if alert {
		style = amber
	}
	p.row(style, func(c *gridColumn) string { return c.cells[r] })
}

func (g grid) width() int {
	total := gutter * max(len(g.columns)-1, 0)
	for _, c := range g.columns {
		total += c.width
	}
	return total
}

func (g grid) measure() {
	for i := range g.columns {
		c := &g.columns[i]
		c.width = width(c.heading)
		for _, text := range c.cells {
			c.width = max(c.width, width(text))
		}
	}
}

// narrow fits a measured grid to limit. It first wraps between words, and only then inside them.
func (g grid) narrow(limit int) {
	if limit < 1 || g.width() <= limit {
		return
	}
	floors := make([]int, len(g.columns))
	for i, c := range g.columns {
		floors[i] = max(min(c.longestWord(), longestWholeWord), width(c.heading), narrowestColumn)
	}
	g.shrink(limit, floors)
	g.shrink(limit, slices.Repeat([]int{narrowestColumn}, len(g.columns)))
}

// shrink narrows whichever column is widest, again and again, until the table fits or all are at their floors.
func (g grid) shrink(limit int, floors []int) {
	for range g.width() - limit {
		var widest *gridColumn
		for i := range g.columns {
			if c := &g.columns[i]; !c.rigid && c.width > floors[i] && (widest == nil || c.width > widest.width) {
				widest = c
			}
		}
		if widest == nil {
			return
		}
		widest.width--
	}
}

func (c gridColumn) longestWord() int {
	longest := 0
	for _, text := range c.cells {
		for word := range strings.SplitSeq(text, " ") {
			longest = max(longest, width(word))
		}
	}
	return longest
}

// printer draws the rows of a measured grid.
type printer struct {
	out     []byte
	columns []gridColumn
	opts    Options
	wrapped [][]string // the lines of each cell of the current row
}

func (p *printer) row(style string, text func(*gridColumn) string) {
	height := 1
	for i := range p.columns {
		c := &p.columns[i]
		if s := text(c); p.opts.Width > 0 && len(s) > c.width {
			p.wrapped[i] = wrap(s, c.width)
		} else {
			p.wrapped[i] = append(p.wrapped[i][:0], s)
		}
		height = max(height, len(p.wrapped[i]))
	}
	styled := p.opts.Color && style != ""
	for n := range height {
		if styled {
			p.out = append(p.out, style...)
		}
		p.line(n)
		if styled {
			p.out = append(p.out, reset...)
		}
		p.out = append(p.out, '\n')
	}
}

func (p *printer) line(n int) {
	for i, c := range p.columns {
		text := ""
		if n < len(p.wrapped[i]) {
			text = p.wrapped[i][n]
		}
		spare := c.width - width(text)
		if c.right {
			p.pad(spare)
			spare = 0
		}
		p.out = append(p.out, text...)
		p.pad(spare + gutter)
	}
	p.out = bytes.TrimRight(p.out, " ")
}

func (p *printer) pad(n int) {
	for range n {
		p.out = append(p.out, ' ')
	}
}
