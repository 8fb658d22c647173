package fields

import (
	"strings"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/lang/dax"
)

// Lookup finds a table, column or measure as a person types it: Table[Name],
// 'Table'[Name], [Name], or a name alone. Quotes are optional even around spaces.
// There are several matches only when no table is given and several have such a column.
func (g *Graph) Lookup(text string) []Node {
	text = strings.TrimSpace(text)
	if tree, problems := dax.Parse(text); problems == nil {
		if found := g.lookupTree(tree); found != nil {
			return found
		}
	}
	if table, name, ok := strings.Cut(text, "["); ok && strings.HasSuffix(name, "]") {
		if found := g.matching(table, strings.TrimSuffix(name, "]"), Measure, Column); found != nil {
			return found
		}
	}
	return g.matching("", text, Table, Measure, Column)
}

func (g *Graph) lookupTree(tree dax.Expr) []Node {
	switch e := tree.(type) {
	case *dax.Field:
		return g.matching(e.Table, e.Name, Measure, Column)
	case *dax.Name:
		if e.Quoted {
			return g.matching("", e.Text, Table)
		}
	}
	return nil
}

// matching returns the nodes of the first kind that has any.
func (g *Graph) matching(table, name string, kinds ...Kind) (found []Node) {
	for _, kind := range kinds {
		for i := range g.nodes {
			if n := g.nodes[i].Node; n.Kind == kind && estate.SameName(n.Name, name) && (table == "" || estate.SameName(n.Table, table)) {
				found = append(found, n)
			}
		}
		if found != nil {
			break
		}
	}
	return found
}
