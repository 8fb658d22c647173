package render

import (
	"io"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/drift"
	"github.com/headwater-bi/headwater/internal/review"
)

// changeLine is a change as a table shows it.
type changeLine struct {
	Severity drift.Severity `table:"Severity"`
	Change   string         `table:"Change"`
	Item     string         `table:"In,omitempty"`
	What     string         `table:"What"`
	Why      string         `table:"Why"`
}

func changeLines(rows []review.Row) []changeLine {
	// A report's name is in the label of what is in it.
	named := slices.DeleteFunc(slices.Clone(rows), func(r review.Row) bool { return r.Report != nil })
	several := slices.ContainsFunc(named, func(r review.Row) bool { return r.Item != named[0].Item })
	lines := make([]changeLine, len(rows))
	for i, row := range rows {
		lines[i] = changeLine{Severity: row.Severity, Change: string(row.Change.Change), What: whatChanged(row), Why: row.Reason}
		if !row.Direct {
			lines[i].Change = "follows"
		}
		if several {
			lines[i].Item = row.Item
		}
	}
	return lines
}

func whatChanged(row review.Row) string {
	return strings.ReplaceAll(row.Kind, "_", " ") + " " + row.Label
}

// hasDetail leaves out the text of what was merely added or removed.
func hasDetail(row review.Row) bool {
	return row.Direct && (row.Change.Change == drift.Changed || row.Report == nil && row.Severity != drift.Safe && len(row.Visuals) > 0)
}

func shownProperties(row review.Row) []drift.Property {
	if row.Change.Change != drift.Changed {
		return nil
	}
	return row.Properties
}

func propertyInWords(p drift.Property) string {
	or := func(text answer.Text) string {
		if text == "" {
			return "(not set)"
		}
		return string(text)
	}
	return p.Name + ": " + or(p.Before) + " → " + or(p.After)
}

// visualsShown is how many visuals are named under one change.
const visualsShown = 10

func visualsInWords(row review.Row) (lines []string) {
	if row.Kind == "visual" || row.Severity == drift.Safe {
		return nil
	}
	for _, v := range row.Visuals[:min(len(row.Visuals), visualsShown)] {
		lines = append(lines, v.Label)
	}
	if more := len(row.Visuals) - visualsShown; more > 0 {
		lines = append(lines, "and "+answer.Number(more)+" more")
	}
	return lines
}

// Diff writes a comparison for a terminal: the changes, each one's text side by side, and whom it would hit.
func Diff(w io.Writer, d review.Diff, opts Options) error {
	var b strings.Builder
	for _, line := range d.Summary.Narrate() {
		paragraph(&b, line, opts.Width)
	}
	if len(d.Rows) > 0 {
		b.WriteString("\n" + string(gridOf(recordsOf(changeLines(d.Rows))).draw(opts)))
	}
	for _, row := range d.Rows {
		if hasDetail(row) {
			writeDetail(&b, row, opts)
		}
	}
	for _, reach := range d.Summary.Tenant {
		b.WriteString("\n")
		paragraph(&b, reach.Sentence, opts.Width)
		if len(reach.Items) > 0 {
			b.WriteString("\n" + string(gridOf(recordsOf(reach.Items)).draw(opts)))
		}
	}
	b.WriteString("\n")
	paragraph(&b, d.Summary.IgnoredInWords(), opts.Width)
	if len(d.Gaps) > 0 {
		b.WriteString("\n" + footer(answer.Time{}, d.Gaps, opts))
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func writeDetail(b *strings.Builder, row review.Row, opts Options) {
	b.WriteString("\n")
	paragraph(b, whatChanged(row), opts.Width)
	for _, p := range shownProperties(row) {
		if p.Code {
			paragraph(b, "  "+p.Name+":", opts.Width)
			sideBySide(b, string(p.Before), string(p.After), opts)
		} else {
			paragraph(b, "  "+propertyInWords(p), opts.Width)
		}
	}
	for i, line := range visualsInWords(row) {
		if i == 0 {
			b.WriteString("  reaches " + answer.Count(len(row.Visuals), "visual") + ":\n")
		}
		paragraph(b, "    - "+line, opts.Width)
	}
}
