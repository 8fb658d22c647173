package fields

import "strings"

// Spelled returns a node as the model spells it, if the model has it.
func (g *Graph) Spelled(n Node) (Node, bool) {
	if i := g.find(n); i != none {
		return g.nodes[i].Node, true
	}
	return Node{}, false
}

// Called lists the nodes of a kind that have a name, in any table.
func (g *Graph) Called(kind Kind, name string) (found []Node) {
	for i := range g.nodes {
		if n := &g.nodes[i]; n.Kind == kind && strings.EqualFold(n.Name, name) {
			found = append(found, n.Node)
		}
	}
	return found
}

// BuiltIn reports whether a function is DAX's own.
func BuiltIn(function string) bool {
	_, ok := describe(strings.ToUpper(function))
	return ok
}
