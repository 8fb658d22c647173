// Package feedback reads the CSV of clicks and survey answers that docs/satisfaction.md describes.
package feedback

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/read/text"
)

// Record is one row. Person and ID may be empty.
type Record struct {
	Line int
	Time time.Time
	// Report is an id, an address, a name or Workspace/Name.
	Report     string
	Type       estate.FeedbackType
	Value      int
	Person, ID string
}

// Skip is a row that could not be read.
type Skip struct {
	Line  int
	Cause error
}

// File is what a file held.
type File struct {
	Records []Record
	Skipped []Skip
}

// Recognise reports whether a file that starts like this holds feedback.
func Recognise(head []byte) bool {
	_, err := text.OpenCSV(bytes.NewReader(head), isHeader)
	return err == nil
}

// Read reads a whole file. order is for the dates that read both ways, and may be empty.
// After an error, nothing in the file can be relied on.
func Read(r io.Reader, order text.DateOrder) (File, error) {
	table, err := text.OpenCSV(r, isHeader)
	if errors.Is(err, text.ErrNoHeader) {
		err = errors.New("line 1: no header row with the columns time, report and type starts the file")
	}
	if err != nil {
		return File{}, err
	}
	rd := reader{dates: dates{order: order}}
	for {
		cells, err := table.Next()
		if errors.Is(err, io.EOF) {
			return rd.finish()
		}
		if _, odd := errors.AsType[*text.RowError](err); odd {
			rd.skip(table.Line(), err)
			continue
		}
		if err == nil {
			err = rd.row(table.Line(), table.Header, cells)
		}
		if err != nil {
			return File{}, err
		}
	}
}

type reader struct {
	File
	dates   dates
	header  []string
	columns columns
	// undecided holds the dates that read both ways, by the index of their record.
	undecided []undecidedDate
}

type undecidedDate struct {
	record  int
	spelled string
}

func (r *reader) skip(line int, cause error) { r.Skipped = append(r.Skipped, Skip{line, cause}) }

func (r *reader) row(line int, header, cells []string) error {
	if !slices.Equal(header, r.header) {
		r.header, r.columns = header, columnsOf(header)
	}
	record, err := r.columns.record(cells)
	if err != nil {
		r.skip(line, err)
		return nil
	}
	spelled := r.columns.time.in(cells)
	switch record.Time, err = r.dates.parse(spelled); {
	case errors.Is(err, errMixedOrder):
		return fmt.Errorf("line %d: %w", line, err)
	case errors.Is(err, text.ErrAmbiguous):
		r.undecided = append(r.undecided, undecidedDate{len(r.Records), spelled})
	case err != nil:
		r.skip(line, fmt.Errorf("its time %w", err))
		return nil
	}
	record.Line = line
	r.Records = append(r.Records, record)
	return nil
}

// finish reads again the dates that a later one may have settled.
func (r *reader) finish() (_ File, err error) {
	for _, u := range r.undecided {
		record := &r.Records[u.record]
		if record.Time, err = r.dates.parse(u.spelled); err != nil {
			return File{}, fmt.Errorf("line %d: %w, and no other date in the file settles it; give --date-order dmy or mdy", record.Line, err)
		}
	}
	return r.File, nil
}

var errMixedOrder = errors.New("does not put day and month in the order")

// dates holds one file to one order of day and month: the one given, else the first that a date proves.
type dates struct{ order text.DateOrder }

func (d *dates) parse(spelled string) (time.Time, error) {
	t, shown, err := text.ParseRegional(spelled, d.order)
	switch {
	case shown == "":
	case d.order == "":
		d.order = shown
	case shown != d.order:
		return t, fmt.Errorf("the date %q %w of the others (%s)", spelled, errMixedOrder, d.order)
	}
	return t, err
}
