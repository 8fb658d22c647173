package drift

import (
	"strconv"

	"github.com/headwater-bi/headwater/internal/trace/query"
)

// findLostColumns marks the queries of a dataflow that no longer give a column, since any model may read it.
func (c *comparison) findLostColumns() {
	if len(c.changes) == 0 || !c.before.dataflow || !c.after.dataflow {
		return
	}
	before, after := query.ParseSection(c.before.Mashup), query.ParseSection(c.after.Mashup)
	for _, p := range c.after.members("", kindQuery) {
		if p.other == nil {
			continue
		}
		columns, others := after.Trace(p.Name).LostSince(before.Trace(p.other.Name))
		for i, column := range columns {
			columns[i] = strconv.Quote(column)
		}
		if others {
			columns = append(columns, "the columns that it does not name")
		}
		if len(columns) > 0 {
			c.follow(p, Breaking, "It may no longer give "+some(columns)+". Cannot tell which models read that.")
		}
	}
}
