package activity

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/headwater-bi/headwater/internal/read/text"
)

// memberName gives the name that the log has for a column.
func memberName(column string) string {
	switch text.ColumnKey(column) {
	case "recordid":
		return "Id"
	case "creationdate":
		return "CreationTime"
	case "operations":
		return "Operation"
	case "userids":
		return "UserId"
	}
	return strings.NewReplacer(" ", "", "_", "", "-", "", "\u00a0", "").Replace(column)
}

func columnOf(names []string, name string) int {
	return slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
}

// isHeader is asked of every row, so it looks only at short cells that start as a wanted name does.
func isHeader(cells []string) bool {
	var dated, named bool
	for _, cell := range cells {
		if len(cell) < len("activity") || len(cell) > 16 || !strings.ContainsRune("aco", rune(cell[0]|0x20)) {
			continue
		}
		switch text.ColumnKey(cell) {
		case "auditdata":
			return true
		case "creationtime", "creationdate":
			dated = true
		case "activity", "operation", "operations":
			named = true
		}
	}
	return dated && named
}

func (f *file) readCSV(in io.Reader) error {
	table, err := text.OpenCSV(in, isHeader)
	if err != nil {
		return err
	}
	place := func() string { return "line " + strconv.Itoa(table.Line()) }
	var header, names []string
	for {
		cells, err := table.Next()
		if odd, ok := errors.AsType[*text.RowError](err); ok {
			f.sink.Skip(place(), odd)
			continue
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && !slices.Equal(header, table.Header) {
			header = table.Header
			names, err = memberNames(header)
		}
		if err == nil {
			err = f.row(names, cells, place)
		}
		if err != nil {
			return err
		}
	}
}

func memberNames(header []string) ([]string, error) {
	names := make([]string, len(header))
	for i, column := range header {
		names[i] = memberName(column)
	}
	if columnOf(names, "AuditData") < 0 && columnOf(names, "Id") < 0 {
		return nil, errors.New("the header has no Id column, without which an event cannot be told from its repeat; export the log again with it")
	}
	return names, nil
}

func (f *file) row(names, cells []string, place func() string) error {
	if at := columnOf(names, "AuditData"); at >= 0 {
		return f.auditData(cells[at], place)
	}
	record := []byte{'{'}
	for i, cell := range cells {
		if cell != "" && names[i] != "" {
			record = appendMember(record, names[i], cell)
		}
	}
	return f.record(closeObject(record), place)
}
