package render

import (
	"bufio"
	"io"
	"runtime"
	"strconv"
	"strings"
	"sync"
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
	// Rows are spelled a block to a core, since that is most of the time of a long list.
	const blockRows = 2048
	blocks := make([][]byte, runtime.GOMAXPROCS(0))
	for first := 0; first < d.rows.count(); first += blockRows * len(blocks) {
		var group sync.WaitGroup
		for b := range blocks {
			from := first + b*blockRows
			group.Go(func() {
				blocks[b] = appendRows(blocks[b][:0], d.rows, columns, from, min(from+blockRows, d.rows.count()))
			})
		}
		group.Wait()
		for _, block := range blocks {
			_, _ = out.Write(block)
		}
	}
	if err := out.Flush(); err != nil || opts.Notes == nil {
		return err
	}
	return Footer(opts.Notes, d.asOf, d.gaps, opts)
}

func appendRows(out []byte, rows records, columns []column, from, to int) []byte {
	for r := from; r < to; r++ {
		start, record := len(out), rows.slice.Index(r)
		for i, c := range columns {
			if i > 0 {
				out = append(out, ',')
			}
			switch value := c.of(record); {
			case value.kind == intCell:
				out = strconv.AppendInt(out, value.integer, 10)
			case value.kind == textCell && isBare(value.text):
				out = append(out, value.text...)
			default:
				out = append(out, csvField(value)...)
			}
		}
		if len(out) == start {
			out = append(out, `""`...) // Readers skip a blank line.
		}
		out = append(out, "\r\n"...)
	}
	return out
}

// isBare reports, in one pass, whether text needs no escape, guard or quotes.
func isBare(s string) bool {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == ',' || c == ';' || c == '"' {
			return false
		}
	}
	return s == "" || strings.IndexByte(" =+-@", s[0]) < 0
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
