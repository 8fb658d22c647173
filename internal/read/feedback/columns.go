package feedback

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/read/text"
)

// column lists where in a row a field may be, the best place first.
type column []int

// in returns the first of those cells that holds something.
func (c column) in(cells []string) string {
	for _, at := range c {
		// These are how databases and data frames write an empty cell.
		if cell := cells[at]; !slices.Contains([]string{"", "null", "n/a", "#n/a", "nan"}, strings.ToLower(cell)) {
			return cell
		}
	}
	return ""
}

type columns struct{ time, report, kind, value, person, id column }

func columnsOf(header []string) columns {
	keys := make([]string, len(header))
	for i, name := range header {
		keys[i] = text.ColumnKey(name)
	}
	named := func(names ...string) (c column) {
		for _, name := range names {
			if at := slices.Index(keys, name); at >= 0 {
				c = append(c, at)
			}
		}
		return c
	}
	return columns{
		time:   named("timestamp", "datetime", "date", "time"),
		report: named("reportid", "reporturl", "report", "reportname"),
		kind:   named("type"),
		value:  named("value", "score", "rating"),
		person: named("person", "user", "email"),
		id:     named("id", "recordid", "responseid"),
	}
}

// isHeader is asked about every row, so it looks for one column before it looks for them all.
func isHeader(cells []string) bool {
	if !slices.ContainsFunc(cells, func(cell string) bool { return len(cell) < 10 && text.ColumnKey(cell) == "type" }) {
		return false
	}
	c := columnsOf(cells)
	return c.time != nil && c.report != nil
}

// record reads all of a row but its time.
func (c columns) record(cells []string) (r Record, err error) {
	r = Record{
		Report: c.report.in(cells), Type: estate.FeedbackType(strings.ToLower(c.kind.in(cells))),
		Person: strings.ToLower(c.person.in(cells)), ID: strings.ToLower(c.id.in(cells)),
	}
	value := c.value.in(cells)
	const mostClicks = 1_000_000
	switch {
	case r.Report == "":
		err = errors.New("it names no report")
	case r.Type == estate.Click && value == "":
		r.Value = 1
	case r.Type == estate.Click:
		r.Value, err = wholeNumber(value, "a number of clicks", 0, mostClicks)
	case r.Type == estate.CSAT:
		r.Value, err = wholeNumber(value, "a csat answer", 1, 5)
	case r.Type == estate.NPS:
		r.Value, err = wholeNumber(value, "an nps answer", 0, 10)
	default:
		err = fmt.Errorf("its type is %q, not click, csat or nps", r.Type)
	}
	return r, err
}

func wholeNumber(spelled, what string, least, most int) (int, error) {
	n, err := strconv.ParseFloat(plainNumber(spelled), 64)
	if err != nil || n != math.Trunc(n) || n < float64(least) || n > float64(most) {
		return 0, fmt.Errorf("%s is a whole number from %d to %d, not %q", what, least, most, spelled)
	}
	if strings.HasSuffix(spelled, "000") && strings.Count(spelled, ".")+strings.Count(spelled, ",") == 1 && n >= 1000 && len(spelled) <= 7 {
		return 0, fmt.Errorf("%q could be %d or %d; write it without a separator", spelled, int(n)/1000, int(n))
	}
	return int(n), nil
}

// plainNumber drops the separators of thousands, and makes a decimal comma a point.
func plainNumber(spelled string) string {
	groups := strings.FieldsFunc(spelled, func(r rune) bool { return r == '.' || r == ',' || r == '\'' || unicode.IsSpace(r) })
	if len(groups) > 1 && len(groups[0]) <= 3 && groups[0] != "0" && !slices.ContainsFunc(groups[1:], func(g string) bool { return len(g) != 3 }) {
		return strings.Join(groups, "")
	}
	return strings.Replace(spelled, ",", ".", 1)
}
