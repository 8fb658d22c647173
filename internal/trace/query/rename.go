package query

import (
	"slices"
	"strings"
)

// renaming is a rule for the names of all a table's columns. As a source's
// columns are unknown, it is applied only when a question brings a name.
type renaming struct {
	apply func(string) string
	// undo guesses a name from its result. Without it, the guess is that nothing changed.
	undo func(string) string
	// lossy says that a result gives no sure sign of the name that it came from.
	lossy bool
}

// guesses lists names that give a result. There are none if the rule cannot give it.
func (r *renaming) guesses(result string) []string {
	names := []string{result}
	if r.undo != nil {
		names = slices.Compact(append(names, r.undo(result)))
	}
	return slices.DeleteFunc(names, func(name string) bool { return r.apply(name) != result })
}

type namePair struct{ before, after string }

// namePairs applies a table's renaming, if it has one, to every name known so far.
func (s *solver) namePairs(t *table) []namePair {
	if t.renaming == nil {
		return nil
	}
	pairs, known := s.renamed[t]
	if known {
		s.spend(len(pairs) / 4)
		return pairs
	}
	for _, name := range s.names(t.inputs[0]) {
		if name != "" && len(name) <= longestColumn && s.spend(visitCost+len(name)/16) {
			pairs = append(pairs, namePair{name, t.renaming.apply(name)})
		}
	}
	if s.renamed == nil {
		s.renamed = map[*table][]namePair{}
	}
	s.renamed[t] = pairs
	return pairs
}

// longestColumn is beyond any real column's, and stops a chain of replacements from growing one without end.
const longestColumn = 1024

// formerNames says what a column was called before a renaming.
func (s *solver) formerNames(t *table, name string) (names []string, certain bool) {
	if name == "" || len(name) > longestColumn {
		return []string{""}, name == ""
	}
	input, guesses := t.inputs[0], t.renaming.guesses(name)
	var exact, alike []string
	for _, pair := range s.namePairs(t) {
		if pair.after == name {
			exact = append(exact, pair.before)
		} else if strings.EqualFold(pair.after, name) && s.has(input, pair.before) == Possibly {
			// A question may spell its column in any case.
			alike = append(alike, pair.before)
		}
	}
	switch {
	case len(exact) > 0 || len(guesses) == 0:
		return s.likeliest(input, exact), true
	case len(alike) > 0 && t.renaming.undo != nil:
		return alike, true
	}
	if names = s.likeliest(input, guesses); len(names) == 0 {
		return []string{""}, false
	}
	return names, len(names) == 1 && !t.renaming.lossy
}

// likeliest keeps the names that a table is known to have, or else those that it may have.
func (s *solver) likeliest(t *table, names []string) []string {
	best := Possibly
	for _, name := range names {
		best = max(best, s.has(t, name))
	}
	return slices.DeleteFunc(names, func(name string) bool { return s.has(t, name) < best })
}

func (s *solver) hasRenamed(t *table, name string) Certainty {
	has := No
	names, certain := s.formerNames(t, name)
	for _, former := range names {
		has = max(has, s.has(t.inputs[0], former))
	}
	return has.atMostPossibly(!certain)
}

func (s *solver) renamedColumn(t *table, name string) (strands []strand) {
	names, certain := s.formerNames(t, name)
	for _, former := range names {
		strands = s.merge(strands, s.column(t.inputs[0], former), certain, false)
	}
	return strands
}

func (d *dropper) vanishesRenamed(t *table, name string) Certainty {
	gone := No
	names, certain := d.formerNames(t, name)
	for _, former := range names {
		gone = max(gone, d.vanishes(t.inputs[0], former))
	}
	return gone.atMostPossibly(!certain)
}

// renamedContents looks for what a column holds under its former name.
func (e *evaluator) renamedContents(t *table, name string) (found contents) {
	s := newSolver()
	names, _ := s.formerNames(t, name)
	if e.spend(s.work/visitCost) && len(names) == 1 && names[0] != "" {
		found.table, found.defined = e.contents(t.inputs[0], names[0], map[*table]contents{})
	}
	return found
}
