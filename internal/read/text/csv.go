package text

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
)

// HeadSize is how much of a file is looked at to tell what it is.
const HeadSize = 64 << 10

// maxRow stops an unclosed quote from taking the rest of a large file into memory.
const maxRow = 64 << 20

// ErrNoHeader is returned for a file in whose first lines no wanted header stands.
var ErrNoHeader = errors.New("it has no header row with the expected columns")

// RowError is a row that cannot be read. The rows after it can.
type RowError struct{ Cause string }

func (e *RowError) Error() string { return e.Cause }

// CSV reads the rows of a table as spreadsheets and PowerShell save it.
type CSV struct {
	// Header holds the names of the columns. It changes where files have been joined.
	Header   []string
	isHeader func([]string) bool
	in       *lineEnds
	rows     *csv.Reader
	// before counts the lines up to and including the first header.
	before, line int
}

// OpenCSV reads any encoding that Decode does, with commas, semicolons, tabs or bars.
// It passes over everything above the first row that isHeader accepts, such as titles
// and "sep=" and "#TYPE" lines.
func OpenCSV(r io.Reader, isHeader func(cells []string) bool) (*CSV, error) {
	decoded := bufio.NewReaderSize(Decode(r), HeadSize)
	head, err := decoded.Peek(HeadSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	c := &CSV{isHeader: isHeader, in: &lineEnds{r: decoded, end: '\n'}}
	if !bytes.Contains(head, []byte("\n")) {
		c.in.end = '\r'
	}
	const titleLines = 50
	separators, size := ",;\t|", 0
	for line := range bytes.SplitAfterSeq(head, []byte{c.in.end}) {
		if c.before++; c.before > titleLines {
			break
		}
		size += len(line)
		if named, ok := strings.CutPrefix(strings.Trim(string(line), "\"\r\n"), "sep="); ok && named != "" {
			separators = named[:1] + separators
		}
		for _, separator := range separators {
			cells, _ := newRows(bytes.NewReader(line), separator).Read() // a title need not be well formed
			if cells = tidy(cells); len(cells) > 0 && isHeader(cells) {
				_, _ = decoded.Discard(size) // it has been peeked
				c.Header, c.rows = cells, newRows(c.in, separator)
				return c, nil
			}
		}
	}
	return nil, ErrNoHeader
}

func newRows(r io.Reader, separator rune) *csv.Reader {
	rows := csv.NewReader(r)
	rows.Comma, rows.FieldsPerRecord, rows.TrimLeadingSpace = separator, -1, !unicode.IsSpace(separator)
	return rows
}

func tidy(cells []string) []string {
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(strings.TrimPrefix(string(Repair([]byte(cell))), BOM))
	}
	for len(cells) > 0 && strings.Trim(cells[len(cells)-1], "\x1a") == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// Line is where the last row began, counting from 1.
func (c *CSV) Line() int { return c.line }

// Next returns a row that is not blank, with a trimmed cell for each column, or io.EOF.
// After a *RowError it can be called again.
func (c *CSV) Next() ([]string, error) {
	for {
		c.in.sinceRow = 0
		cells, err := c.rows.Read()
		if err != nil {
			return nil, c.explain(err)
		}
		line, _ := c.rows.FieldPos(0)
		c.line = c.before + line
		given := len(cells)
		switch cells = tidy(cells); {
		case len(cells) == 0, len(cells) == 1 && strings.HasPrefix(cells[0], "#"):
		case c.isHeader(cells):
			c.Header = cells
		case len(cells) > len(c.Header):
			return nil, &RowError{fmt.Sprintf("the row has %d cells, but the header has %d", len(cells), len(c.Header))}
		case given < len(c.Header) && len(cells) > 1 && c.in.cutAt(c.rows.InputOffset()):
			return nil, fmt.Errorf("line %d: the file ends in the middle of a row, so it was cut off", c.line)
		default:
			return slices.Concat(cells, make([]string, len(c.Header)-len(cells))), nil
		}
	}
}

func (c *CSV) explain(err error) error {
	syntax, ok := errors.AsType[*csv.ParseError](err)
	if !ok {
		return err
	}
	if c.line = c.before + syntax.StartLine; errors.Is(err, csv.ErrBareQuote) {
		return &RowError{"a cell that is not in quotes holds one"}
	}
	return fmt.Errorf("line %d: a quoted cell is not closed properly, so the file is damaged or was cut off", c.line)
}

// lineEnds gives lines that end in a line feed, and notes how the input ends.
type lineEnds struct {
	r              io.Reader
	end, last      byte
	size, sinceRow int64
}

func (l *lineEnds) Read(p []byte) (int, error) {
	if l.sinceRow > maxRow {
		return 0, fmt.Errorf("one row is over the limit of %d MiB", maxRow>>20)
	}
	n, err := l.r.Read(p)
	for i := 0; l.end != '\n' && i < n; i++ {
		if p[i] == l.end {
			p[i] = '\n'
		}
	}
	if n > 0 {
		l.last, l.size, l.sinceRow = p[n-1], l.size+int64(n), l.sinceRow+int64(n)
	}
	return n, err
}

// cutAt reports whether a row that ends at an offset ends the input without ending its line.
func (l *lineEnds) cutAt(offset int64) bool { return offset == l.size && l.last != '\n' }

// ColumnKey gives the form in which column names are compared: letters and digits, in lower case.
func ColumnKey(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}
