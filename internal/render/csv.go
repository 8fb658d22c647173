package render

import (
	"bufio"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

// writeCSV does its own quoting, because encoding/csv cannot be told to quote semicolons.
func writeCSV(w io.Writer, d document, opts Options) error {
	out := bufio.NewWriterSize(w, 64<<10)
	if opts.BOM {
		_, _ = out.WriteRune('\ufeff') // A bufio.Writer keeps its first error for Flush.
	}
	columns := d.rows.exported()
	fields := make([]string, len(columns))
	for i, c := range columns {
		fields[i] = csvText(c.name)
	}
	writeRecord(out, fields)
	for r := range d.rows.count() {
		for i, c := range columns {
			fields[i] = csvField(d.rows.cell(r, c))
		}
		writeRecord(out, fields)
	}
	if err := out.Flush(); err != nil || opts.Notes == nil {
		return err
	}
	return Footer(opts.Notes, d.asOf, d.gaps, opts)
}

func writeRecord(out *bufio.Writer, fields []string) {
	record := strings.Join(fields, ",")
	if record == "" {
		record = `""` // Readers skip a blank line.
	}
	_, _ = out.WriteString(record)
	_, _ = out.WriteString("\r\n")
}

func csvField(c cell) string {
	if c.kind == textCell || c.kind == nestedCell {
		return csvText(c.text)
	}
	return c.String()
}

func csvText(raw string) string {
	s := escape(raw, true)
	if strings.HasPrefix(raw, "\t") || strings.HasPrefix(raw, "\r") || startsFormula(strings.TrimLeftFunc(s, isBlank)) {
		s = "'" + s
	}
	if !strings.ContainsAny(s, ",;\"\t\r\n") {
		return s
	}
	return `"` + strings.ReplaceAll(defuseInner(s), `"`, `""`) + `"`
}

// defuseInner guards the places where a cell begins for an Excel whose list
// separator is the semicolon. Quoting is not enough there: it ignores a quote
// that follows a comma, and so splits the text at each semicolon and line break.
func defuseInner(s string) string {
	var b strings.Builder
	for {
		i := strings.IndexAny(s, ";\n")
		if i < 0 {
			return b.String() + s
		}
		rest := s[i+1:]
		if s[i] == ';' {
			rest = strings.TrimLeft(rest, " ")
		}
		b.WriteString(s[:len(s)-len(rest)])
		if startsFormula(strings.TrimLeft(rest, `"`)) {
			b.WriteByte('\'')
		}
		s = rest
	}
}

func startsFormula(s string) bool {
	first, _ := utf8.DecodeRuneInString(s)
	return strings.ContainsRune("=+-@＝＋－＠", first)
}

// isBlank covers what a spreadsheet may trim before it looks for a formula.
func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' }
