package render

import (
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
)

// Sheet is an answer's terminal table as values, for a face that draws its own.
type Sheet struct {
	Narration []string
	rows      records
	shown     []column
}

// Value is one cell of a Sheet.
type Value struct {
	Text string
	// Number orders a number or a time.
	Number           float64
	IsNumber, IsTime bool
}

// NewSheet picks the columns that the terminal would show.
func NewSheet(reply answer.Reply) (Sheet, error) {
	doc, err := newDocument(reply.Parts())
	if err != nil {
		return Sheet{}, err
	}
	return Sheet{doc.narration(), doc.rows, doc.rows.shown()}, nil
}

// Len counts the rows.
func (s Sheet) Len() int { return s.rows.count() }

// Headings names the columns.
func (s Sheet) Headings() (headings []string) {
	for _, c := range s.shown {
		headings = append(headings, c.heading)
	}
	return headings
}

// Value gives a cell.
func (s Sheet) Value(row, column int) Value {
	c := s.rows.cell(row, s.shown[column])
	v := Value{Text: c.short(), Number: float64(c.integer) + c.float, IsNumber: c.isNumber(), IsTime: c.kind == timeCell}
	if v.IsTime {
		v.Number = float64(time.Time(c.time).Unix())
	}
	return v
}

// Field gives the text of a row's JSON field, or "" if it has none of that name.
func (s Sheet) Field(row int, name string) string {
	for _, c := range s.rows.columns {
		if c.name == name {
			return s.rows.cell(row, c).String()
		}
	}
	return ""
}

// shown gives the columns of a table for people.
func (r records) shown() (shown []column) {
	for _, c := range r.columns {
		filled := !c.omitEmpty
		for row := 0; !filled && row < r.count(); row++ {
			filled = Line(r.cell(row, c).short()) != ""
		}
		if c.heading != "" && filled {
			shown = append(shown, c)
		}
	}
	return shown
}
