package fields

import (
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/lang/dax"
)

// rowFunctions compare, pair or print whole rows, so every column of their tables counts.
var rowFunctions = []string{
	"DISTINCT", "UNION", "EXCEPT", "INTERSECT", "NATURALINNERJOIN", "NATURALLEFTOUTERJOIN", "CONTAINSROW", "TOJSON", "TOCSV",
}

// WholeRows lists the tables of which any column may affect n's result without being named.
func (g *Graph) WholeRows(n Node) (tables []Node) {
	at := g.find(n)
	if at == none {
		return nil
	}
	for _, e := range g.outOf(at) {
		if to := g.nodes[e.to].Node; to.Kind == Table && e.link != BelongsTo {
			tables = append(tables, to)
		}
	}
	if len(tables) == 0 || n.Kind != DetailRows && !slices.ContainsFunc(g.nodes[at].formulas, usesWholeRows) {
		return nil
	}
	return tables
}

func usesWholeRows(f formula) (found bool) {
	dax.Walk(f.tree, func(e dax.Expr) bool {
		if call, ok := e.(*dax.Call); ok && slices.Contains(rowFunctions, strings.ToUpper(call.Function)) {
			found = found || slices.ContainsFunc(call.Args, mayBeWholeTable)
		}
		return !found
	})
	return found
}

// mayBeWholeTable looks for a table or variable that no function narrows to some of its columns.
func mayBeWholeTable(e dax.Expr) bool {
	switch e := e.(type) {
	case *dax.Name, *dax.Let:
		return true
	case *dax.Call:
		narrows := slices.Contains([]string{"SELECTCOLUMNS", "SUMMARIZE", "SUMMARIZECOLUMNS", "GROUPBY", "ROW"}, strings.ToUpper(e.Function))
		return !narrows && slices.ContainsFunc(e.Args, mayBeWholeTable)
	}
	return false
}
