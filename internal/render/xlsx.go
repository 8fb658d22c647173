package render

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"time"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/headwater-bi/headwater/internal/answer"
)

const (
	rowsPerSheet = excelize.TotalRows - 1 // One row is the header.
	cutNotice    = " … [cut at Excel's limit for a cell; --format json has it all]"
	// rowsMeasured is how many rows decide the width of a column.
	rowsMeasured = 500
	widestColumn = 70
)

// workbook is an Excel file being written, one whole sheet at a time.
type workbook struct {
	file              *excelize.File
	sheets            int
	bold, date, prose int // styles
}

func writeXLSX(w io.Writer, d document, perSheet int) (err error) {
	book := &workbook{file: excelize.NewFile()}
	defer func() { err = errors.Join(err, book.file.Close()) }()
	if err := book.fill(d, perSheet); err != nil {
		return fmt.Errorf("write the workbook: %w", err)
	}
	return book.file.Write(w)
}

func (b *workbook) fill(d document, perSheet int) error {
	if err := b.addStyles(); err != nil {
		return err
	}
	if err := b.addRecords("Rows", d.rows, perSheet); err != nil {
		return err
	}
	if err := b.addSummary(d); err != nil {
		return err
	}
	return b.addRecords("Gaps", recordsOf(d.gaps), perSheet)
}

func (b *workbook) addStyles() error {
	var errs [3]error
	b.bold, errs[0] = b.file.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	b.date, errs[1] = b.file.NewStyle(&excelize.Style{CustomNumFmt: new("yyyy-mm-dd hh:mm:ss")})
	b.prose, errs[2] = b.file.NewStyle(&excelize.Style{Alignment: &excelize.Alignment{WrapText: true, Vertical: "top"}})
	return errors.Join(errs[:]...)
}

func (b *workbook) addSheet(name string) error {
	b.sheets++
	if b.sheets == 1 {
		return b.file.SetSheetName(b.file.GetSheetName(0), name)
	}
	_, err := b.file.NewSheet(name)
	return err
}

// addRecords writes rows on as many sheets as they need: "Rows", "Rows 2" and so on.
func (b *workbook) addRecords(name string, rows records, perSheet int) error {
	for from := 0; from == 0 || from < rows.count(); from += perSheet {
		sheet := name
		if from > 0 {
			sheet = fmt.Sprintf("%s %d", name, from/perSheet+1)
		}
		part := records{rows.slice.Slice(from, min(from+perSheet, rows.count())), rows.exported()}
		if err := b.addTable(sheet, part); err != nil {
			return err
		}
	}
	return nil
}

func (b *workbook) addTable(sheet string, rows records) error {
	if err := b.addSheet(sheet); err != nil || len(rows.columns) == 0 {
		return err
	}
	stream, err := b.startTable(sheet, rows)
	if err != nil {
		return err
	}
	cells := make([]excelize.Cell, len(rows.columns))
	for i, c := range rows.columns {
		cells[i] = excelize.Cell{StyleID: b.bold, Value: c.name}
	}
	if err := setRow(stream, 1, cells); err != nil {
		return err
	}
	for r := range rows.count() {
		for i, c := range rows.columns {
			cells[i] = b.cell(rows.cell(r, c))
		}
		if err := setRow(stream, r+2, cells); err != nil {
			return err
		}
	}
	return stream.Flush()
}

// startTable sets the filter, widths and frozen header, which must precede a stream's rows.
func (b *workbook) startTable(sheet string, rows records) (*excelize.StreamWriter, error) {
	corner, err := excelize.CoordinatesToCellName(len(rows.columns), rows.count()+1)
	if err != nil {
		return nil, err
	}
	if err := b.file.AutoFilter(sheet, "A1:"+corner, nil); err != nil {
		return nil, err
	}
	stream, err := b.file.NewStreamWriter(sheet)
	if err != nil {
		return nil, err
	}
	for i, c := range rows.columns {
		widest := width(c.name) + 2 // The filter's button covers the end of the heading.
		for r := range min(rows.count(), rowsMeasured) {
			widest = max(widest, width(rows.cell(r, c).String()))
		}
		if err := stream.SetColWidth(i+1, i+1, float64(min(widest+2, widestColumn))); err != nil {
			return nil, err
		}
	}
	return stream, stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"})
}

func (b *workbook) addSummary(d document) error {
	const sheet = "Summary"
	if err := b.addSheet(sheet); err != nil {
		return err
	}
	stream, err := b.file.NewStreamWriter(sheet)
	if err != nil {
		return err
	}
	if err := errors.Join(stream.SetColWidth(1, 1, 28), stream.SetColWidth(2, 2, 100)); err != nil {
		return err
	}
	for i, row := range b.summaryRows(d) {
		if err := setRow(stream, i+1, row); err != nil {
			return err
		}
	}
	return stream.Flush()
}

func (b *workbook) summaryRows(d document) [][]excelize.Cell {
	label := func(text string) excelize.Cell { return excelize.Cell{StyleID: b.bold, Value: text} }
	rows := [][]excelize.Cell{{label("As of (UTC)"), b.cell(readTime(reflect.ValueOf(d.asOf)))}}
	for _, line := range d.narration() {
		rows = append(rows, []excelize.Cell{{}, {StyleID: b.prose, Value: cellText(line)}})
	}
	if summary := reflect.Indirect(d.summary); summary.Kind() == reflect.Struct {
		for _, c := range columnsOf(summary.Type()) {
			if value := c.of(summary); c.name != "" && value.kind != nestedCell {
				rows = append(rows, []excelize.Cell{label(c.name), b.cell(value)})
			}
		}
	}
	return rows
}

func setRow(stream *excelize.StreamWriter, row int, cells []excelize.Cell) error {
	values := make([]any, len(cells))
	for i, c := range cells {
		if c.Value != nil {
			values[i] = c
		}
	}
	return stream.SetRow(fmt.Sprint("A", row), values)
}

func (b *workbook) cell(c cell) excelize.Cell {
	switch {
	case c.kind == intCell:
		return excelize.Cell{Value: c.integer}
	case c.kind == floatCell:
		return excelize.Cell{Value: c.float}
	case c.kind == boolCell:
		return excelize.Cell{Value: c.truth}
	case c.kind == timeCell && isExcelDate(c.time):
		return excelize.Cell{StyleID: b.date, Value: time.Time(c.time).UTC()}
	case c.String() == "":
		return excelize.Cell{}
	}
	return excelize.Cell{Value: cellText(c.String())}
}

func isExcelDate(t answer.Time) bool {
	year := time.Time(t).UTC().Year()
	return 1900 < year && year <= 9999
}

// cellText makes text legal in a cell, saying so if it has to cut it. Excel counts in UTF-16.
func cellText(s string) string {
	s = escape(s, true)
	if len(s) <= excelize.TotalCellChars {
		return s
	}
	units, keep := 0, 0
	for i, r := range s {
		if units <= excelize.TotalCellChars-len(cutNotice) {
			keep = i
		}
		if units += utf16.RuneLen(r); units > excelize.TotalCellChars {
			return s[:keep] + cutNotice
		}
	}
	return s
}
