package render

import (
	"slices"
	"strings"
)

const dim = "\x1b[2m"

// fitsByWrapping reports whether the table can be narrowed to limit without breaking a word.
func (g grid) fitsByWrapping(limit int) bool {
	total := gutter * (len(g.columns) - 1)
	for _, c := range g.columns {
		floor := c.width
		if !c.rigid {
			floor = min(floor, max(c.longestWord(), width(c.heading), comfortableColumn))
		}
		total += floor
	}
	return total <= limit
}

// drawFolded is for a table too wide for the terminal. The columns that fit stay
// aligned, and the rest of each row follows on a line of its own, so that nothing is cut.
func (g grid) drawFolded(opts Options) []byte {
	kept, used := 0, -gutter
	for kept < len(g.columns) && (kept == 0 || used+gutter+g.columns[kept].width <= opts.Width) {
		used += gutter + g.columns[kept].width
		kept++
	}
	head := grid{columns: slices.Clone(g.columns[:kept]), alerts: g.alerts}
	head.narrow(opts.Width)
	p := head.start(opts)
	for r := range g.alerts {
		p.record(r, g.alerts[r])
		var rest []string
		for _, c := range g.columns[kept:] {
			if c.cells[r] != "" {
				rest = append(rest, c.heading+": "+c.cells[r])
			}
		}
		for _, line := range pack(rest, opts.Width-len(foldIndent)) {
			if opts.Color {
				line = dim + line + reset
			}
			p.out = append(p.out, foldIndent+line+"\n"...)
		}
	}
	return p.out
}

const foldIndent = "    "

// pack fills lines with whole phrases, and wraps only one that is too long alone.
func pack(phrases []string, limit int) (lines []string) {
	between := strings.Repeat(" ", gutter+1)
	for _, phrase := range phrases {
		if last := len(lines) - 1; last >= 0 && width(lines[last])+len(between)+width(phrase) <= limit {
			lines[last] += between + phrase
		} else {
			lines = append(lines, wrap(phrase, max(limit, narrowestColumn))...)
		}
	}
	return lines
}
