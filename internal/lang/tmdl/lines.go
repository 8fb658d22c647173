package tmdl

import "strings"

const (
	blanks   = " \t\r"
	tabWidth = 4
)

// line is one line of the source. Its text has no white space around it.
type line struct {
	text       string
	indent     int
	tabbed     bool
	start, end int
	number     int
}

// cursor is a place between lines. Copying it is how the parser looks ahead.
type cursor struct {
	src        string
	at, number int
}

func (c *cursor) next() (l line, ok bool) {
	if c.at >= len(c.src) {
		return l, false
	}
	raw := c.src[c.at:]
	if i := strings.IndexByte(raw, '\n'); i >= 0 {
		raw = raw[:i+1]
	}
	c.number++
	l = line{start: c.at, end: c.at + len(raw), number: c.number, tabbed: raw[0] == '\t'}
	c.at = l.end
	from, to := 0, len(raw)
	for ; from < to && (raw[from] == ' ' || raw[from] == '\t'); from++ {
		l.indent = advance(l.indent, raw[from])
	}
	for to > from && raw[to-1] <= ' ' && raw[to-1] != 0 {
		to--
	}
	l.text = raw[from:to]
	return l, true
}

// nextFilled passes over blank lines.
func (c *cursor) nextFilled() (line, bool) {
	for {
		if l, ok := c.next(); !ok || l.text != "" {
			return l, ok
		}
	}
}

func advance(column int, space byte) int {
	if space == '\t' {
		return column + tabWidth - column%tabWidth
	}
	return column + 1
}

// dedent removes up to margin columns of white space.
func dedent(s string, margin int) string {
	for column := 0; column < margin && s != "" && (s[0] == ' ' || s[0] == '\t'); s = s[1:] {
		column = advance(column, s[0])
	}
	return s
}

func cutWord(s string) (word, rest string) {
	i := 0
	for i < len(s) && (s[i]|0x20 >= 'a' && s[i]|0x20 <= 'z' || i > 0 && (s[i] == '_' || s[i] >= '0' && s[i] <= '9')) {
		i++
	}
	return s[:i], s[i:]
}
