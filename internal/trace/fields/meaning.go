package fields

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"github.com/headwater-bi/headwater/internal/lang/dax"
)

// Meaning hashes what a measure computes, for comparing measures in any models.
//
// Layout, comments, case, and the names of variables, measures, calculated columns and
// functions make no difference. The definitions under it do, to any depth. Stored
// columns count by table and name; their sources and relationships do not count.
//
// It returns false if a definition on the way is missing, has an open gap or is
// circular: such a measure is not known to equal any other.
func (g *Graph) Meaning(measure Node) (string, bool) {
	g.meaningsOnce.Do(func() {
		g.meanings = make([]meaning, len(g.nodes))
		for i := range g.nodes {
			if g.nodes[i].Kind == Measure {
				g.meaningOf(id(i), 0)
			}
		}
	})
	n := g.find(measure)
	if n == none || measure.Kind != Measure {
		return "", false
	}
	return g.meanings[n].hash, g.meanings[n].hash != ""
}

// meaning has no hash while it is being worked out, which is what ends a cycle.
type meaning struct {
	started bool
	hash    string
}

const maxChain = 1000

func (g *Graph) meaningOf(n id, depth int) string {
	if m := &g.meanings[n]; !m.started && depth < maxChain {
		m.started = true
		m.hash = g.hash(&g.nodes[n], depth+1)
	}
	return g.meanings[n].hash
}

func (g *Graph) hash(n *node, depth int) string {
	if n.open || n.broken || n.Kind == Measure && len(n.formulas) == 0 {
		return ""
	}
	parts := []string{string(n.Kind)}
	if n.Kind == Column {
		parts = append(parts, g.meaningOf(n.table, depth))
	}
	if len(n.formulas) == 0 {
		parts = append(parts, strconv.Quote(fold(n.Name)))
	}
	for i := range n.formulas {
		f := &n.formulas[i]
		if other, ok := g.aliasOf(f); ok && n.Kind == Measure && len(n.formulas) == 1 {
			return g.meaningOf(other, depth)
		}
		parts = append(parts, g.spell(f, depth), strconv.Quote(f.connection))
	}
	if slices.Contains(parts, "") {
		return ""
	}
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:20])
}

// aliasOf reports a formula that is only the name of a measure.
func (g *Graph) aliasOf(f *formula) (id, bool) {
	if _, ok := f.tree.(*dax.Field); !ok || len(f.bindings) != 1 {
		return none, false
	}
	b := f.bindings[0]
	return b.to, b.link == Names && g.nodes[b.to].Kind == Measure
}

// spell gives the canonical form with each name replaced by its meaning, or "" if one has none.
func (g *Graph) spell(f *formula, depth int) string {
	replacements := make(map[dax.Expr]string, len(f.bindings))
	for _, b := range f.bindings {
		hash := g.meaningOf(b.to, depth)
		if hash == "" {
			return ""
		}
		if b.link == MayName {
			hash += dax.Canonical(b.name, nil) // it may equally be a column made in the expression
		}
		replacements[b.name] += "#" + hash
	}
	return dax.Canonical(f.tree, func(e dax.Expr) string { return replacements[e] })
}
