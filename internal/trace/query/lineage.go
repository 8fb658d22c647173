package query

import "slices"

// ColumnOrigin is a source column that goes into an output column.
type ColumnOrigin struct {
	Origin Origin
	// Column is empty for columns of the source that the query does not name.
	Column string
	// Certain is false if the column only possibly comes from here.
	Certain bool
	// Computed is false for a copy, which may have been renamed or given another type.
	Computed bool
	// Path lists the steps that name the column, and at least one in each query, from the source on.
	Path []Step
}

// ColumnOrigins returns the source columns that an output column comes from.
// The name must match in case, as it must in M.
func (r *Result) ColumnOrigins(column string) []ColumnOrigin {
	s := newSolver()
	strands := s.column(r.root, column)
	if s.exhausted() {
		strands = nil
		for _, o := range r.Origins {
			strands = append(strands, strand{source: &source{Origin: o}, computed: true})
		}
	}
	var out []ColumnOrigin
	for _, st := range strands {
		out = append(out, ColumnOrigin{st.source.Origin, st.column, st.certain, st.computed, r.path(st.trail)})
	}
	return out
}

// strand is the way from a source column to a value.
type strand struct {
	source            *source
	column            string
	certain, computed bool
	trail             *trail
}

// trail is a list of steps, the latest first.
type trail struct {
	step   Step
	before *trail
}

func (t *trail) then(step Step) *trail {
	if t != nil && t.step == step {
		return t
	}
	return &trail{step, t}
}

// through adds a step only if it is the first in its query.
func (t *trail) through(step Step) *trail {
	if t != nil && t.step.Query == step.Query {
		return t
	}
	return &trail{step, t}
}

// path lists a trail in order, and ends it in the traced query.
func (r *Result) path(t *trail) []Step {
	var steps []Step
	for t = t.through(Step{Query: r.query.Name}); t != nil; t = t.before {
		steps = append(steps, t.step)
	}
	slices.Reverse(steps)
	return steps
}

// maxWork bounds one question.
const maxWork = 2_000_000

// solver answers one question about a graph, visiting each part once.
type solver struct {
	work int
	// probes are names to try, besides those in the steps, where all of a table's columns are meant.
	probes   []string
	columns  map[columnKey][]strand
	values   map[value][]strand
	presence map[columnKey]Certainty
	// renamed holds the names that go into each renaming, and what they become.
	renamed map[*table][]namePair
}

type columnKey struct {
	table *table
	name  string
}

func newSolver() *solver {
	return &solver{probes: []string{""}, columns: map[columnKey][]strand{}, values: map[value][]strand{}, presence: map[columnKey]Certainty{}}
}

func (s *solver) exhausted() bool { return s.work > maxWork }

func (s *solver) spend(work int) bool {
	s.work += work
	return !s.exhausted()
}

// visitCost weighs the memory and stack that a visit takes against a plain comparison.
const visitCost = 4

// has says whether a table has a column. Naming a column without failing shows that it is there.
func (s *solver) has(t *table, name string) Certainty {
	key := columnKey{t, name}
	if known, ok := s.presence[key]; ok {
		return known
	}
	has := No
	switch c := t.column(name); {
	case !s.spend(visitCost + t.size()):
		return Possibly
	case c != nil && (c.fallback || c.inPlace && t.missing == ignored):
		has = Possibly
	case c != nil:
		has = Certainly
	case t.renaming != nil:
		has = s.hasRenamed(t, name)
	case !t.passes(name):
	case t.missing != ignored && slices.Contains(t.named, name):
		has = Certainly
	default:
		if t.source != nil || t.fill != nil {
			has = Possibly
		}
		for _, input := range t.inputs {
			has = max(has, s.has(input, name).atMostPossibly(t.opaque || t.blend == either && len(t.inputs) > 1))
		}
	}
	s.presence[key] = has
	return has
}

// suppliers returns the inputs that a column can come from. In a join, one that is
// known to have it rules out those that merely might.
func (s *solver) suppliers(t *table, name string) (inputs []*table, certain bool) {
	if len(t.inputs) <= 1 || t.blend == either {
		return t.inputs, !t.opaque
	}
	var known []*table
	for _, input := range t.inputs {
		has := s.has(input, name)
		if has != No {
			inputs = append(inputs, input)
		}
		if has == Certainly {
			known = append(known, input)
		}
	}
	if t.blend == joined && len(known) > 0 {
		return known, !t.opaque
	}
	return inputs, !t.opaque && (t.blend == appended || len(inputs) == 1)
}

func (s *solver) column(t *table, name string) []strand {
	key := columnKey{t, name}
	if known, ok := s.columns[key]; ok || !s.spend(visitCost+t.size()) {
		return known
	}
	var strands []strand
	c := t.column(name)
	if c != nil {
		strands = s.merge(nil, s.value(c.value), true, false)
	}
	if (c == nil || c.fallback) && t.passes(name) {
		strands = s.merge(strands, s.handedOn(t, name), c == nil, false)
	}
	if t.renaming != nil {
		strands = s.renamedColumn(t, name)
	}
	step, named := t.at.step(), c != nil || t.renaming != nil || t.source != nil || t.opaque || slices.Contains(t.named, name)
	for i := range strands {
		if named {
			strands[i].trail = strands[i].trail.then(step)
		} else {
			strands[i].trail = strands[i].trail.through(step)
		}
	}
	s.columns[key] = strands
	return strands
}

// handedOn follows a column that the table does not define.
func (s *solver) handedOn(t *table, name string) []strand {
	if t.source != nil {
		return []strand{{source: t.source, column: name, certain: !t.source.Partial && !t.source.guessed}}
	}
	var strands []strand
	inputs, certain := s.suppliers(t, name)
	if t.blend == either {
		options := make([][]strand, len(inputs))
		for i, input := range inputs {
			options[i] = s.column(input, name)
		}
		strands = s.agree(options)
	} else {
		for _, input := range inputs {
			strands = s.merge(strands, s.column(input, name), certain, t.opaque)
		}
	}
	if t.fill != nil {
		strands = s.merge(strands, s.filled(t, name), !t.opaque, false)
	}
	return strands
}

// filled follows a column that is made from a table's fill.
func (s *solver) filled(t *table, name string) []strand {
	strands := slices.Clone(s.value(t.fill))
	_, fromOneColumn := t.fill.(*cell)
	for i := range strands {
		st := &strands[i]
		if t.opens && st.source.document {
			st.column, st.computed = name, false
		} else {
			st.certain, st.computed = st.certain && (fromOneColumn || !t.opens), true
		}
	}
	return strands
}

func (s *solver) value(v value) []strand {
	if known, ok := s.values[v]; ok || !s.spend(visitCost) {
		return known
	}
	var strands []strand
	switch v := v.(type) {
	case *cell:
		strands = s.column(v.table, v.name)
	case every:
		for _, name := range s.names(v.table) {
			strands = s.merge(strands, s.column(v.table, name), true, true)
		}
	case *table:
		strands = s.merge(nil, s.value(every{v}), false, true)
	case *derived:
		for _, from := range v.from {
			strands = s.merge(strands, s.value(from), true, true)
		}
	case *choice:
		options := make([][]strand, len(v.options))
		for i, option := range v.options {
			options[i] = s.value(option)
		}
		strands = s.merge(s.agree(options), s.value(v.when), true, true)
	}
	s.values[v] = strands
	return strands
}

// names lists every name that a table's columns may be known by.
func (s *solver) names(root *table) []string {
	var names []string
	listed, seen := map[string]bool{}, map[*table]bool{root: true}
	add := func(name string) {
		if !listed[name] {
			listed[name], names = true, append(names, name)
		}
	}
	for queue := []*table{root}; len(queue) > 0 && s.spend(1+len(queue[0].columns)+len(queue[0].named)); queue = queue[1:] {
		t := queue[0]
		for _, name := range t.named {
			add(name)
		}
		for _, c := range t.columns {
			add(c.name)
		}
		for _, pair := range s.namePairs(t) {
			add(pair.after)
		}
		for _, input := range t.inputs {
			if !t.only && t.renaming == nil && !seen[input] {
				seen[input], queue = true, append(queue, input)
			}
		}
	}
	for _, name := range s.probes {
		add(name)
	}
	return names
}

func indexOf(strands []strand, like strand) int {
	return slices.IndexFunc(strands, func(st strand) bool {
		return st.column == like.column && (st.source == like.source || st.source.Origin == like.source.Origin)
	})
}

// merge adds strands to a list that the caller owns, keeping the strongest for each source column.
func (s *solver) merge(to, more []strand, certain, computed bool) []strand {
	for _, st := range more {
		if !s.spend(1 + len(to)/16) {
			break
		}
		st.certain, st.computed = st.certain && certain, st.computed || computed
		switch i := indexOf(to, st); {
		case i < 0:
			to = append(to, st)
		case st.certain && !to[i].certain:
			to[i] = st
		}
	}
	return to
}

// agree merges alternatives. A strand stays certain only if it is so in all of them.
func (s *solver) agree(options [][]strand) []strand {
	var all []strand
	for _, option := range options {
		all = s.merge(all, option, true, false)
	}
	for i := range all {
		for _, option := range options {
			if !s.spend(1 + len(option)/16) {
				return all
			}
			j := indexOf(option, all[i])
			all[i].certain = all[i].certain && j >= 0 && option[j].certain
		}
	}
	return all
}
