package catalog

import (
	"cmp"
	"maps"
	"slices"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
)

// Graph is what a walk reached from its root, in one direction. It does not depend on the order of the data.
type Graph struct {
	Root *store.Item
	// Items holds the root and everything shown, by id.
	Items      map[string]*store.Item
	Workspaces Workspaces
	// Missing marks the items that are deleted or in no scan.
	Missing map[string]bool
	// InApp marks the items that an app holds a copy of.
	InApp map[string]bool
	// SystemItems counts those that were passed through and not shown.
	SystemItems int
	// Order lists the ids other than the root's, nearest first.
	Order []string

	upstream bool
	steps    map[string][]Step
	// parent and depth describe a shortest path to each item.
	parent map[string]string
	depth  map[string]int
}

// Step leads one item further from the root.
type Step struct {
	To string
	// Tiles are the titles of the dashboard tiles that make the link.
	Tiles []string
}

func newGraph(root *store.Item) *Graph {
	return &Graph{
		Root: root, Items: map[string]*store.Item{root.ID: root}, Workspaces: Workspaces{},
		Missing: map[string]bool{}, InApp: map[string]bool{}, steps: map[string][]Step{},
	}
}

// Steps returns the steps that lead on from an item, in order of id.
func (g *Graph) Steps(id string) []Step { return g.steps[id] }

// Depth is the number of steps from the root.
func (g *Graph) Depth(id string) int { return g.depth[id] }

// Path returns a shortest chain between the root and an item, in the direction that data flows.
func (g *Graph) Path(id string) answer.Path {
	path := make(answer.Path, g.depth[id]+1)
	for i := range path {
		path[i] = RefTo(g.Items[id])
		id = g.parent[id]
	}
	if !g.upstream {
		slices.Reverse(path)
	}
	return path
}

// From returns an item's id, and those of everything further from the root through it.
func (g *Graph) From(id string) []string {
	ids := []string{id}
	if len(g.steps[id]) == 0 {
		return ids
	}
	seen := map[string]bool{id: true, g.Root.ID: true}
	for i := 0; i < len(ids); i++ {
		for _, step := range g.steps[ids[i]] {
			if !seen[step.To] && g.Items[step.To] != nil {
				seen[step.To], ids = true, append(ids, step.To)
			}
		}
	}
	return ids
}

// Keep drops the items, other than the root, that fail a test. Paths may then lead through nothing.
func (g *Graph) Keep(test func(id string) bool) {
	g.Order = slices.DeleteFunc(g.Order, func(id string) bool { return !test(id) })
	maps.DeleteFunc(g.Items, func(id string, _ *store.Item) bool { return id != g.Root.ID && !test(id) })
}

// fold takes out what only stands between other items, joining its neighbours, and then finds the paths.
func (g *Graph) fold(all bool) {
	hidden := g.hidden(all)
	folded := make(map[string][]Step, len(g.steps))
	for id := range g.steps {
		if !hidden[id] {
			folded[id] = g.stepsPast(id, hidden)
		}
	}
	g.steps = folded
	maps.DeleteFunc(g.Items, func(id string, _ *store.Item) bool { return hidden[id] })
	g.parent, g.depth = make(map[string]string, len(g.Items)), make(map[string]int, len(g.Items))
	g.depth[g.Root.ID] = 0
	queue := []string{g.Root.ID}
	for i := 0; i < len(queue); i++ {
		for _, step := range g.steps[queue[i]] {
			if _, seen := g.depth[step.To]; !seen {
				g.parent[step.To], g.depth[step.To] = queue[i], g.depth[queue[i]]+1
				queue = append(queue, step.To)
			}
		}
	}
	g.Order = queue[1:]
}

func (g *Graph) hidden(all bool) map[string]bool {
	hidden := map[string]bool{}
	items := slices.Collect(maps.Values(g.Items))
	if !all {
		// A copy whose original was not reached, since it has moved to another model, is affected in its own right.
		hidden = spareCopies(items, func(id string) bool { return g.Items[id] != nil && g.Items[id].CopyOf == "" })
	}
	delete(hidden, g.Root.ID)
	for _, item := range items {
		if item.CopyOf != "" {
			g.InApp[item.CopyOf], g.InApp[item.ID] = true, true
		}
		switch {
		case item.ID == g.Root.ID:
		case item.System && !all && !g.Root.System:
			hidden[item.ID] = true
			g.SystemItems++
		case item.Kind == estate.Source && (!g.upstream || len(g.steps[item.ID]) > 0):
			hidden[item.ID] = true // only a connection to an item in the tenant has anything upstream of it
		}
	}
	return hidden
}

func (g *Graph) stepsPast(id string, hidden map[string]bool) []Step {
	var shown []Step
	var passed map[string]bool
	for pending := slices.Clip(g.steps[id]); len(pending) > 0; pending = pending[1:] {
		step := pending[0]
		switch {
		case !hidden[step.To] && step.To != id:
			shown = append(shown, step)
		case hidden[step.To] && !passed[step.To]:
			if passed == nil {
				passed = map[string]bool{}
			}
			passed[step.To] = true
			pending = append(pending, g.steps[step.To]...)
		}
	}
	slices.SortFunc(shown, func(a, b Step) int { return cmp.Compare(a.To, b.To) })
	merged := shown[:0]
	for _, step := range shown {
		if last := len(merged) - 1; last >= 0 && merged[last].To == step.To {
			merged[last].Tiles = MergeTiles(merged[last].Tiles, step.Tiles)
		} else {
			merged = append(merged, step)
		}
	}
	return merged
}

// MergeTiles returns the titles in either list, sorted, each once.
func MergeTiles(a, b []string) []string {
	titles := slices.Concat(a, b)
	slices.Sort(titles)
	return slices.Compact(titles)
}
