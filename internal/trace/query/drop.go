package query

import (
	"slices"
	"strings"
)

// Certainty is an answer that can fall between no and yes.
type Certainty int

// The answers, weakest first.
const (
	No Certainty = iota
	Possibly
	Certainly
)

func (c Certainty) atMostPossibly(when bool) Certainty {
	if when {
		return min(c, Possibly)
	}
	return c
}

// Effect is what the loss of a source column or table does to a query.
type Effect struct {
	// Fails says whether the query can no longer be evaluated, and At where it stops.
	Fails Certainty
	At    Step
	// Rows says whether the column decides which rows there are, as in a filter or a join.
	Rows Certainty
	// Columns are the output columns that it goes into, whether or not the query fails.
	Columns []ColumnEffect
	// NotLoaded are outputs that it goes into, but that Query.Columns leaves out.
	// They matter if those names may be the model's own rather than the source's.
	NotLoaded []ColumnEffect
	// Path leads from the source to the traced query, by way of the gravest effect.
	Path []Step
	// Gaps are those that may hide more. With any, Fails is at least Possibly.
	Gaps []Gap
}

// ColumnEffect is what happens to one output column.
type ColumnEffect struct {
	Name string
	// Lost is true if the column goes with its source, and false if its values change.
	Lost      bool
	Certainty Certainty
	Path      []Step
}

// Affected is the strongest of the effect's parts.
func (e Effect) Affected() Certainty {
	affected := max(e.Fails, e.Rows)
	for _, c := range e.Columns {
		affected = max(affected, c.Certainty)
	}
	return affected
}

// Drop says what happens if a column disappears from the origins that match. The
// column is compared without case, and "" drops the whole table. Where an origin
// is Partial, matches should let its empty parts match anything.
func (r *Result) Drop(matches func(Origin) bool, column string) Effect {
	var effect Effect
	hiding := slices.DeleteFunc(slices.Clone(r.gaps), func(g *gap) bool {
		return !g.blind && (g.hides == nil || !matches(*g.hides))
	})
	if slices.ContainsFunc(r.Origins, matches) {
		d := newDropper(r, matches, column)
		effect = d.effect(r)
		if hiding = append(hiding, d.doubts...); d.exhausted() {
			hiding = append(hiding, &gap{kind: GapLimit, at: r.root.at, reason: "the query is too large to follow a column through"})
		}
	}
	if effect.Gaps = publicGaps(hiding); len(hiding) > 0 && effect.Fails == No {
		effect.Fails, effect.At = Possibly, hiding[0].at.step()
		if effect.Path == nil {
			effect.Path = r.path(&trail{step: effect.At})
		}
	}
	return effect
}

// dropper works out the effect of one loss.
type dropper struct {
	*solver
	matches func(Origin) bool
	dropped string
	gone    map[columnKey]Certainty
	harms   map[harmKey]harm
	// doubts are the gaps of steps that the column reaches.
	doubts []*gap
}

func newDropper(r *Result, matches func(Origin) bool, column string) *dropper {
	d := &dropper{solver: newSolver(), matches: matches, dropped: column, gone: map[columnKey]Certainty{}, harms: map[harmKey]harm{}}
	if column != "" {
		spellings := d.spellings(r)
		d.solver = newSolver()
		d.probes = append(d.probes, spellings...)
	}
	return d
}

// spellings finds how the query writes the dropped column, since M heeds case and people do not.
func (d *dropper) spellings(r *Result) []string {
	var found []string
	try := func(t *table, name string) {
		if strings.EqualFold(name, d.dropped) && !slices.Contains(found, name) &&
			slices.ContainsFunc(d.column(t, name), func(st strand) bool { return st.column == name && d.matches(st.source.Origin) }) {
			found = append(found, name)
		}
	}
	for v := range new(walker).reach(r.root) {
		switch v := v.(type) {
		case *cell:
			// SQL may spell a column in any case, so it shows nothing.
			if v.table.source == nil || !v.table.source.Native {
				try(v.table, v.name)
			}
		case *table:
			for _, name := range v.named {
				try(v.inputs[0], name)
			}
		}
	}
	for _, name := range r.query.Columns {
		try(r.root, name)
	}
	if len(found) == 0 {
		return []string{d.dropped}
	}
	return found
}

func (d *dropper) isDropped(s *source, column string) bool {
	return (d.dropped == "" || strings.EqualFold(column, d.dropped)) && d.matches(s.Origin)
}

// finding is how sure it is that something happens, and the way to it.
type finding struct {
	level Certainty
	trail *trail
}

func stronger(a, b finding) finding {
	if b.level > a.level {
		return b
	}
	return a
}

// among looks for the dropped column among some strands.
func (d *dropper) among(strands []strand) finding {
	var found finding
	d.spend(len(strands) / 4)
	for _, st := range strands {
		if d.isDropped(st.source, st.column) {
			found = stronger(found, finding{Certainly.atMostPossibly(!st.certain), st.trail})
		}
	}
	return found
}

func (d *dropper) effect(r *Result) Effect {
	h := d.harm(r.root, false)
	effect := Effect{Fails: h.fails.level, At: h.at, Rows: h.rows.level}
	gravest := h.fails
	for _, name := range d.outputs(r) {
		found := d.among(d.column(r.root, name))
		if found.level == No {
			continue
		}
		c := ColumnEffect{name, d.vanishes(r.root, name) >= found.level, found.level, r.path(found.trail)}
		if loaded := r.query.Columns; len(loaded) > 0 && !slices.Contains(loaded, name) {
			effect.NotLoaded = append(effect.NotLoaded, c)
			continue
		}
		effect.Columns, gravest = append(effect.Columns, c), stronger(gravest, found)
	}
	if gravest = stronger(gravest, h.rows); gravest.level != No {
		effect.Path = r.path(gravest.trail)
	}
	return effect
}

// outputs lists the names that the result's columns may have: the loaded ones, then any others.
func (d *dropper) outputs(r *Result) []string {
	loaded := r.query.Columns
	names := slices.Clone(loaded)
	for _, name := range d.names(r.root) {
		same := func(other string) bool { return strings.EqualFold(name, other) }
		// Next to SQL, one column can be spelled in several ways.
		repeated := slices.ContainsFunc(names, func(other string) bool {
			return other == name || same(other) && d.among(d.column(r.root, other)).level != No
		})
		if d.spend(len(names)/16) && name != "" && !repeated {
			names = append(names, name)
		}
	}
	return names
}

// vanishes says whether a table no longer has a column.
func (d *dropper) vanishes(t *table, name string) Certainty {
	key := columnKey{t, name}
	if known, ok := d.gone[key]; ok || !d.spend(visitCost+t.size()) {
		return known
	}
	gone := No
	c := t.column(name)
	if c != nil && !c.inPlace {
		gone = d.goesWith(c.value)
	}
	if t.renaming != nil {
		gone = d.vanishesRenamed(t, name)
	}
	keptAsNull := t.missing == nulled && slices.Contains(t.named, name)
	if (c == nil || c.inPlace || c.fallback) && t.passes(name) && !keptAsNull {
		gone = max(gone, d.vanishesAbove(t, name).atMostPossibly(c != nil && c.fallback))
	}
	d.gone[key] = gone
	return gone
}

// goesWith says whether a column that is a copy of v disappears.
func (d *dropper) goesWith(v value) Certainty {
	switch v := v.(type) {
	case *cell:
		if v.missing != nulled {
			return d.vanishes(v.table, v.name).atMostPossibly(v.missing == folded)
		}
	case *choice:
		if c, ok := v.options[0].(*cell); ok {
			return min(d.goesWith(c), Possibly)
		}
	}
	return No
}

func (d *dropper) vanishesAbove(t *table, name string) Certainty {
	if t.source != nil {
		return d.among(d.handedOn(t, name)).level
	}
	inputs, certain := d.suppliers(t, name)
	some, all := No, Certainly
	for _, input := range inputs {
		gone := d.vanishes(input, name)
		// An append keeps the column for as long as one input has it.
		if gone == No && t.blend == appended && d.has(input, name) == Certainly {
			return No
		}
		some, all = max(some, gone), min(all, gone)
	}
	gone := some.atMostPossibly(!certain || all != Certainly)
	if t.fill != nil {
		for _, st := range d.filled(t, name) {
			// A field of a document goes by name. Otherwise the column may be any that went into the fill.
			if d.isDropped(st.source, st.column) && (!st.computed || !st.certain) {
				gone = max(gone, Certainly.atMostPossibly(!st.certain))
			}
		}
	}
	return gone
}
