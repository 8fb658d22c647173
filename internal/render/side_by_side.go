package render

import (
	"cmp"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/headwater-bi/headwater/internal/answer"
)

// hunk is a run of lines that differ, or that are the same and are then in both fields.
type hunk struct {
	before, after []string
	same          bool
	// skipped counts the unchanged lines that the hunk stands for.
	skipped int
}

// hiddenChange is shown where only what is masked differs.
const hiddenChange = "The difference is in a masked credential."

// hunksOf aligns two texts by line, whatever their indentation, and keeps a little context.
func hunksOf(before, after string) (hunks []hunk) {
	codes := map[string]rune{}
	encode := func(text string) (lines []string, coded []rune) {
		const longest = 2000 // inline data can be one line of megabytes
		for line := range strings.Lines(text) {
			key := strings.TrimSpace(line)
			if codes[key] == 0 {
				codes[key] = 0xE000 + rune(len(codes)) // past the surrogates, which are not characters
			}
			if line = Line(strings.ReplaceAll(strings.TrimRight(line, " \t\r\n"), "\t", "  ")); len(line) > longest {
				line = line[:fit(line, longest)] + "…"
			}
			lines, coded = append(lines, line), append(coded, codes[key])
		}
		return lines, coded
	}
	left, leftCodes := encode(before)
	right, rightCodes := encode(after)
	for _, d := range diffmatchpatch.New().DiffMainRunes(leftCodes, rightCodes, false) {
		n, same := len([]rune(d.Text)), d.Type == diffmatchpatch.DiffEqual
		if len(hunks) == 0 || same || hunks[len(hunks)-1].same {
			hunks = append(hunks, hunk{same: same})
		}
		h := &hunks[len(hunks)-1]
		if d.Type != diffmatchpatch.DiffInsert {
			h.before, left = append(h.before, left[:min(n, len(left))]...), left[min(n, len(left)):]
		}
		if d.Type != diffmatchpatch.DiffDelete {
			h.after, right = append(h.after, right[:min(n, len(right))]...), right[min(n, len(right)):]
		}
	}
	return withContext(hunks)
}

func withContext(hunks []hunk) (kept []hunk) {
	const context = 2
	for _, h := range hunks {
		n := len(h.before)
		if !h.same || n <= 2*context+1 || n != len(h.after) {
			kept = append(kept, h)
			continue
		}
		kept = append(kept, hunk{before: h.before[:context], after: h.after[:context], same: true}, hunk{skipped: n - 2*context},
			hunk{before: h.before[n-context:], after: h.after[n-context:], same: true})
	}
	return kept
}

func (h hunk) skippedInWords() string { return "… " + answer.Count(h.skipped, "unchanged line") }

// sideBySide writes the earlier text on the left and the later on the right, with - and + on the lines that differ.
func sideBySide(b *strings.Builder, before, after string, opts Options) {
	const indent, margins, usual = "    ", 11, 160
	if before == after {
		b.WriteString(indent + hiddenChange + "\n")
		return
	}
	hunks := hunksOf(before, after)
	limit, widest := max((cmp.Or(opts.Width, usual)-margins)/2, narrowestColumn), 0
	for _, h := range hunks {
		for _, line := range h.before {
			widest = max(widest, min(width(line), limit))
		}
	}
	half := func(lines []string, row int, mark, color string, same bool) (string, int) {
		switch {
		case row >= len(lines):
			return "  ", 0
		case same:
			return "  " + lines[row], width(lines[row])
		case opts.Color:
			return color + mark + " " + lines[row] + "\x1b[0m", width(lines[row])
		}
		return mark + " " + lines[row], width(lines[row])
	}
	for _, h := range hunks {
		if h.skipped > 0 {
			b.WriteString(indent + "  " + h.skippedInWords() + "\n")
		}
		for i := range max(len(h.before), len(h.after)) {
			left, right := cut(h.before, i, limit), cut(h.after, i, limit)
			for row := range max(len(left), len(right)) {
				earlier, used := half(left, row, "-", "\x1b[31m", h.same)
				later, _ := half(right, row, "+", "\x1b[32m", h.same)
				b.WriteString(strings.TrimRight(indent+earlier+strings.Repeat(" ", max(widest-used, 0))+" | "+later, " ") + "\n")
			}
		}
	}
}

// cut breaks one of the lines into pieces that fit, keeping every space.
func cut(lines []string, i, limit int) (pieces []string) {
	if i >= len(lines) {
		return nil
	}
	for rest := lines[i]; pieces == nil || rest != ""; {
		end := fit(rest, limit)
		pieces, rest = append(pieces, rest[:end]), rest[end:]
	}
	return pieces
}
