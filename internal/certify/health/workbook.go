package health

import (
	"errors"
	"slices"

	"github.com/xuri/excelize/v2"

	"github.com/headwater-bi/headwater/internal/answer"
)

const workbookType = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

// sheet holds strings, which Excel never takes for formulas, and numbers. Its first row is the headings.
type sheet struct {
	name  string
	width float64
	rows  [][]any
}

// workbook is the attachment of a council's report. An unknown figure is an empty cell.
func workbook(findings Findings, indicators Indicators) (content []byte, err error) {
	book := excelize.NewFile()
	defer func() { err = errors.Join(err, book.Close()) }()
	sheets := []sheet{findingSheet(findings.Rows), indicatorSheet(indicators.Rows), gapSheet(slices.Concat(findings.Gaps, indicators.Gaps))}
	if err := book.SetSheetName(book.GetSheetName(0), sheets[0].name); err != nil {
		return nil, err
	}
	for _, s := range sheets {
		if err := s.write(book); err != nil {
			return nil, err
		}
	}
	buffer, err := book.WriteToBuffer()
	if err != nil {
		return nil, err
	}
	return buffer.Bytes(), nil
}

func (s sheet) write(book *excelize.File) error {
	if _, err := book.NewSheet(s.name); err != nil {
		return err
	}
	bold, err := book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	if err != nil {
		return err
	}
	stream, err := book.NewStreamWriter(s.name)
	if err != nil {
		return err
	}
	err = errors.Join(stream.SetColWidth(1, len(s.rows[0]), s.width), stream.SetRow("A1", s.rows[0], excelize.RowOpts{StyleID: bold}))
	for i := 1; i < len(s.rows) && err == nil; i++ {
		var cell string
		if cell, err = excelize.CoordinatesToCellName(1, i+1); err == nil {
			err = stream.SetRow(cell, s.rows[i])
		}
	}
	return errors.Join(err, stream.Flush())
}

func findingSheet(findings []Finding) sheet {
	rows := [][]any{{"Finding", "Severity", "Domain", "Kind", "Name", "Workspace", "Owner", "Detail", "Advice", "Open request", "Link", "Id"}}
	for _, f := range findings {
		rows = append(rows, []any{f.Flag.Title(), f.Severity, string(f.Domain), string(f.Kind), string(f.Name), string(f.Workspace), string(f.Owner),
			f.Detail, f.Advice, string(f.OpenRequest), string(f.URL), f.ID})
	}
	return sheet{"Findings", 24, rows}
}

func indicatorSheet(months []Month) sheet {
	headings := []any{"Month"}
	for _, indicator := range Followed() {
		headings = append(headings, indicator.Title+map[string]string{"%": " (%)", "day": " (days)"}[indicator.Unit])
	}
	rows := [][]any{headings}
	for _, m := range months {
		row := make([]any, len(headings))
		row[0] = m.Month
		for i, indicator := range Followed() {
			if value := indicator.Value(&m); value != nil {
				row[i+1] = *value
			}
		}
		rows = append(rows, row)
	}
	return sheet{"Indicators", 28, rows}
}

func gapSheet(gaps []answer.Gap) sheet {
	rows := [][]any{{"What could not be seen"}}
	for _, g := range answer.SortGaps(gaps) {
		rows = append(rows, []any{g.Reason})
	}
	return sheet{"Gaps", 160, rows}
}
