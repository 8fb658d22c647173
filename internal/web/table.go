package web

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/web/ui"
)

const longPage, shortPage = 25, 10

// table draws rows. Its order and page are in the address, under its id.
type table[R any] struct {
	id, title, note string
	columns         []column[R]
	amber           func(*R) bool
	empty           ui.Empty
	// detail gives what goes beneath a row, or nil.
	detail func(*R) ui.Block
	// short is for a table that has others beneath it.
	short bool
}

type column[R any] struct {
	heading string
	cell    func(*R) ui.Cell
	// figure sets a column at the right, and recent at the left. Both sort from the largest first.
	figure, recent bool
	// optional leaves the column out when no row has anything in it.
	optional bool
}

func textColumn[R any](heading string, cell func(*R) ui.Cell) column[R] {
	return column[R]{heading: heading, cell: cell}
}

func figureColumn[R any](heading string, cell func(*R) ui.Cell) column[R] {
	return column[R]{heading: heading, cell: cell, figure: true}
}

func rankedColumn[R any](heading string, cell func(*R) ui.Cell) column[R] {
	return column[R]{heading: heading, cell: cell, recent: true}
}

func (c column[R]) ifAny() column[R] {
	c.optional = true
	return c
}

func (c column[R]) key() string { return strings.ReplaceAll(strings.ToLower(c.heading), " ", "-") }

func isTableState(name string) bool {
	return strings.HasSuffix(name, ".sort") || strings.HasSuffix(name, ".page")
}

// tabulate draws an answer's rows, and lets the whole answer be exported.
func tabulate[S, R any](v *visit, a answer.Answer[S, R], t table[R]) ui.Table {
	return t.draw(v, a.Rows, a)
}

// withRows is an answer's date, summary and gaps around other rows.
func withRows[S, R, Other any](a answer.Answer[S, R], rows []Other) answer.Answer[S, Other] {
	return answer.Answer[S, Other]{AsOf: a.AsOf, Summary: a.Summary, Rows: rows, Gaps: a.Gaps}
}

// where is an answer with only some of its rows.
func where[S, R any](a answer.Answer[S, R], keep func(*R) bool) answer.Answer[S, R] {
	return withRows(a, slices.DeleteFunc(slices.Clone(a.Rows), func(row R) bool { return !keep(&row) }))
}

func (t table[R]) draw(v *visit, rows []R, export answer.Reply) ui.Table {
	t.columns = slices.DeleteFunc(slices.Clone(t.columns), func(c column[R]) bool {
		return c.optional && !slices.ContainsFunc(rows, func(row R) bool { return !c.cell(&row).Blank() })
	})
	rowsPerPage := longPage
	if t.short {
		rowsPerPage = shortPage
	}
	pages := max(1, (len(rows)+rowsPerPage-1)/rowsPerPage)
	number := min(v.number(t.id+".page", 1), pages)
	start, end := (number-1)*rowsPerPage, min(number*rowsPerPage, len(rows))
	drawn := ui.Table{
		ID: t.id, Title: t.title, Note: t.note, Empty: t.empty, Headings: t.headings(v), First: start + 1, Last: end, Total: len(rows),
		CSV: v.here("export", t.id+".csv"), Excel: v.here("export", t.id+".xlsx"),
	}
	drawn.Empty.Title = cmp.Or(drawn.Empty.Title, "Nothing to list")
	if number > 1 {
		drawn.Previous = v.here(t.id+".page", strconv.Itoa(number-1)) + "#" + t.id
	}
	if number < pages {
		drawn.Next = v.here(t.id+".page", strconv.Itoa(number+1)) + "#" + t.id
	}
	order := t.order(v, rows)
	v.exports[t.id] = reordered{export, order}
	for _, i := range order[start:end] {
		row := ui.Row{Amber: t.amber != nil && t.amber(&rows[i])}
		if t.detail != nil {
			row.Detail = t.detail(&rows[i])
		}
		for _, c := range t.columns {
			row.Cells = append(row.Cells, c.cell(&rows[i]))
		}
		drawn.Rows = append(drawn.Rows, row)
	}
	return drawn
}

func (t table[R]) sortedBy(v *visit) (key string, descending bool) {
	return strings.CutPrefix(v.query.Get(t.id+".sort"), "-")
}

func (t table[R]) headings(v *visit) (headings []ui.Heading) {
	key, descending := t.sortedBy(v)
	for _, c := range t.columns {
		heading, nextDescends := ui.Heading{Text: c.heading, Right: c.figure}, c.figure || c.recent
		if c.key() == key {
			heading.Order, nextDescends = "ascending", !descending
			if descending {
				heading.Order = "descending"
			}
		}
		next := c.key()
		if nextDescends {
			next = "-" + next
		}
		heading.Href = v.here(t.id+".sort", next, t.id+".page", "") + "#" + t.id
		headings = append(headings, heading)
	}
	return headings
}

// order gives the rows' indexes. Rows that tie keep the answer's own order.
func (t table[R]) order(v *visit, rows []R) []int {
	order := make([]int, len(rows))
	for i := range order {
		order[i] = i
	}
	key, descending := t.sortedBy(v)
	at := slices.IndexFunc(t.columns, func(c column[R]) bool { return c.key() == key })
	if at < 0 {
		return order
	}
	keys := make([]ui.SortKey, len(rows))
	for i := range rows {
		keys[i] = t.columns[at].cell(&rows[i]).Key()
	}
	slices.SortFunc(order, func(i, j int) int {
		if descending {
			return cmp.Or(keys[j].Compare(keys[i]), i-j)
		}
		return cmp.Or(keys[i].Compare(keys[j]), i-j)
	})
	return order
}

// largest is the greatest of some figure, for scaling bars.
func largest[R any](rows []R, figure func(*R) int) (most int) {
	for i := range rows {
		most = max(most, figure(&rows[i]))
	}
	return most
}
