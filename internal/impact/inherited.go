package impact

import (
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/tabular"
	"github.com/headwater-bi/headwater/internal/trace"
	"github.com/headwater-bi/headwater/internal/trace/query"
)

// inherits says whether a chained model's table, which a scan calls scanned, is the upstream's table
// of a given name. A scan may give only its new name, so the columns must bear the name out.
func inherits(table loadedTable, scanned string, upstream *tabular.Model, name string) query.Certainty {
	named := func(name string) int {
		return slices.IndexFunc(upstream.Tables, func(t tabular.Table) bool { return strings.EqualFold(t.Name, name) })
	}
	namesake, asked := named(scanned), named(name)
	switch {
	case namesake < 0:
		return max(agree(name, scanned), query.Possibly)
	case asked < 0 || !strings.EqualFold(scanned, table.name):
		return agree(name, scanned)
	}
	own := fitOf(table, &upstream.Tables[namesake])
	if asked != namesake {
		if own.beats(fitOf(table, &upstream.Tables[asked])) {
			return query.No
		}
		return query.Possibly
	}
	for i := 0; !own.exact && i < len(upstream.Tables); i++ {
		if fitOf(table, &upstream.Tables[i]).beats(own) {
			return query.Possibly
		}
	}
	return query.Certainly
}

// fit is how well the columns of an inherited table match those of one upstream.
type fit struct {
	shared      int
	most, exact bool
}

func (f fit) beats(other fit) bool {
	return f.exact && !other.exact || f.most && f.shared > other.shared
}

func fitOf(table loadedTable, upstream *tabular.Table) (f fit) {
	offered := make(map[string]bool, len(upstream.Columns))
	for i := range upstream.Columns {
		if name := upstream.Columns[i].Name; !strings.HasPrefix(name, "RowNumber-") {
			offered[strings.ToLower(name)] = true
		}
	}
	unexplained := 0
	for i := range table.columns {
		if c := &table.columns[i]; offered[strings.ToLower(c.Name)] {
			f.shared++
		} else if trace.Stored(c) {
			unexplained++
		}
	}
	f.most, f.exact = f.shared > unexplained, unexplained == 0 && f.shared == len(offered)
	return f
}
