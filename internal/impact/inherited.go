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
func (k link) inherits(table loadedTable, scanned, name string) query.Certainty {
	upstream := k.model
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
	own := k.fitOf(table, &upstream.Tables[namesake])
	if asked != namesake {
		if own.beats(k.fitOf(table, &upstream.Tables[asked])) {
			return query.No
		}
		return query.Possibly
	}
	for i := 0; !own.exact && i < len(upstream.Tables); i++ {
		if k.fitOf(table, &upstream.Tables[i]).beats(own) {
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

// pairing is a reader's table, by name, and one upstream.
type pairing struct {
	table    string
	upstream *tabular.Table
}

// offers holds the column names of upstream tables, which every chained model is compared with.
type offers map[*tabular.Table]map[string]bool

func (o offers) of(table *tabular.Table) map[string]bool {
	if o[table] == nil {
		o[table] = make(map[string]bool, len(table.Columns))
		for i := range table.Columns {
			if name := table.Columns[i].Name; !strings.HasPrefix(name, "RowNumber-") {
				o[table][strings.ToLower(name)] = true
			}
		}
	}
	return o[table]
}

func (k link) fitOf(table loadedTable, upstream *tabular.Table) fit {
	f, known := k.fits[pairing{table.name, upstream}]
	if known {
		return f
	}
	offered, unexplained := k.offers.of(upstream), 0
	for i := range table.columns {
		if c := &table.columns[i]; offered[strings.ToLower(c.Name)] {
			f.shared++
		} else if trace.Stored(c) {
			unexplained++
		}
	}
	f.most, f.exact = f.shared > unexplained, unexplained == 0 && f.shared == len(offered)
	k.fits[pairing{table.name, upstream}] = f
	return f
}
