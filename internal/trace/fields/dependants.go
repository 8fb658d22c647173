package fields

import "slices"

// Effect is what happens to a node when others are removed.
type Effect string

// The effects, worst first.
const (
	// Breaks means that the node names something that is gone or broken.
	Breaks Effect = "breaks"
	// Lost means that a calculated table still works, but without this column.
	Lost Effect = "lost"
	// Possibly means that it breaks if an ambiguous expression is read one way.
	Possibly Effect = "possibly"
	// Unknown means that it is, or depends on, a node with an open [Gap].
	Unknown Effect = "unknown"
	// Touched means that it keeps working: it reads a whole table that loses a column,
	// or loses its sort order, format or the like.
	Touched Effect = "touched"
)

// Dependant is a node that a removal reaches.
type Dependant struct {
	Node   Node
	Effect Effect
	// Path is a shortest one with that effect, from a removed node to this one, both
	// included. For Unknown it starts at the node with the gap.
	Path []Node
}

// Dependants lists everything that removing the given nodes reaches, each under its
// worst effect, the nearest first. Removing a table removes its columns, and possibly
// its measures. A broken relationship is listed, but not the numbers that it filtered.
func (g *Graph) Dependants(removed ...Node) []Dependant {
	w := walk{g: g, listed: make([]bool, len(g.nodes)), removed: make([]bool, len(g.nodes))}
	var starts, open []id
	for _, n := range removed {
		if i := g.find(n); i != none {
			starts = append(starts, i)
			w.listed[i], w.removed[i] = true, true
		}
	}
	if starts == nil {
		return nil
	}
	for i := range g.nodes {
		if g.nodes[i].open {
			open = append(open, id(i))
		}
	}
	w.spread(starts, Breaks)
	w.spread(starts, Possibly)
	w.spread(open, Unknown)
	w.spread(starts, Touched)
	return w.found
}

// walk searches breadth first, once for each effect, over more links each time.
type walk struct {
	g               *Graph
	listed, removed []bool
	found           []Dependant

	effect Effect
	steps  []step // the queue
	state  []visit
}

type step struct {
	node id
	// previous and start are indexes in steps. A start has no previous step: -1.
	previous, start int
	link            Link
}

type visit struct {
	seen bool
	// passed is set once the node's own dependants are due, which Arranges alone does not cause.
	passed bool
	// readers is set on a table once those that read it whole are due.
	readers bool
}

func (w *walk) spread(starts []id, effect Effect) {
	w.effect, w.steps, w.state = effect, w.steps[:0], make([]visit, len(w.g.nodes))
	for _, n := range starts {
		w.reach(n, -1, Names)
	}
	for next := 0; next < len(w.steps); {
		w.expand(next) // adds steps
		next++
	}
	for i, s := range w.steps {
		if w.listed[s.node] {
			continue
		}
		w.listed[s.node] = true
		n := &w.g.nodes[s.node]
		d := Dependant{n.Node, effect, w.path(i)}
		if effect == Breaks && s.link == Carries && !w.state[n.table].seen {
			d.Effect = Lost
		}
		w.found = append(w.found, d)
	}
}

func (w *walk) reach(n id, previous int, link Link) {
	if v := &w.state[n]; !v.seen || !v.passed && link != Arranges {
		v.seen, v.passed = true, link != Arranges
		start := len(w.steps)
		if previous >= 0 {
			start = w.steps[previous].start
		}
		w.steps = append(w.steps, step{n, previous, start, link})
	}
}

func (w *walk) follows(link Link) bool {
	return link < MayName || link == MayName && w.effect != Breaks || w.effect == Touched
}

func (w *walk) expand(i int) {
	if w.steps[i].link == Arranges {
		return
	}
	at := w.steps[i].node
	for _, e := range w.g.into(at) {
		if w.follows(e.link) {
			w.reach(e.from, i, e.link)
		}
	}
	n := &w.g.nodes[at]
	for _, m := range n.members {
		if w.g.nodes[m].Kind == Column || w.removed[at] && w.follows(MayName) {
			w.reach(m, i, BelongsTo)
		}
	}
	if n.Kind == Column && w.effect == Touched && !w.state[n.table].readers {
		w.state[n.table].readers = true
		for _, e := range w.g.into(n.table) {
			if e.link == Reads {
				w.reach(e.from, i, Reads)
			}
		}
	}
}

// maxPath keeps a chain of thousands from costing its square. A longer path keeps its start and its last steps.
const maxPath = 100

func (w *walk) path(i int) (path []Node) {
	start := w.steps[i].start
	for ; i >= 0; i = w.steps[i].previous {
		if len(path) == maxPath-1 {
			i = start
		}
		path = append(path, w.g.nodes[w.steps[i].node].Node)
	}
	slices.Reverse(path)
	return path
}
