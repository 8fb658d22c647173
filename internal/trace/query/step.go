package query

// step is a table under construction, with the table that it works on.
type step struct {
	*table
	e     *evaluator
	input *table
}

func (e *evaluator) step(input value) step {
	t := e.table(input)
	return step{e.after(t), e, t}
}

// cannotTell records that the step names columns that are not known until it runs.
func (s step) cannotTell(v value) {
	if !s.unsure {
		s.gaps = append(s.gaps, s.e.gap(GapStep, "the names of some columns are not known until the query runs"))
	}
	s.unsure, s.needs = true, append(s.needs, s.e.derive(v))
}

// blur records that any column may have come from any other.
func (s step) blur(v value) {
	s.cannotTell(v)
	s.opaque, s.only, s.fill = true, false, s.e.derive(s.input, v, s.fill)
}

// items returns the items of a list of columns, or the value itself if it is no list. What
// cannot be told becomes a gap, unless it follows from the input's own columns and so suits any.
func (s step) items(v value) (items []value, complete bool) {
	l, ok := v.(*list)
	switch {
	case isNull(v):
		return nil, true
	case !ok:
		return []value{v}, true
	case !s.e.spend(len(l.items)):
		s.cannotTell(nil)
		return nil, false
	case l.basis == nil:
		return l.items, true
	case l.namesOf == nil || !s.hasColumnsOf(l.namesOf):
		s.cannotTell(l)
	}
	return nil, false
}

// hasColumnsOf reports whether the input is t, or t after steps that took no column away.
func (s step) hasColumnsOf(t *table) bool {
	at := s.input
	for at != t && len(at.inputs) == 1 && len(at.hidden) == 0 && !at.only && !at.opaque && at.renaming == nil && s.e.spend(1) {
		at = at.inputs[0]
	}
	return at == t
}

// names reads a column name or a list of them.
func (s step) names(v value) (names []string, complete bool) {
	items, complete := s.items(v)
	names = make([]string, 0, len(items))
	for _, item := range items {
		if name, ok := item.(text); ok {
			names = append(names, string(name))
		} else {
			s.cannotTell(item)
			complete = false
		}
	}
	return names, complete
}

// entries calls f for each {name, ...} in a list of them, or for the only one.
func (s step) entries(v value, f func(name string, rest arguments)) (complete bool) {
	items, complete := s.items(v)
	if len(items) > 0 && !isList(items[0]) {
		items = []value{v}
	}
	for _, item := range items {
		entry, _ := knownItems(item)
		if name, ok := arguments(entry).at(0).(text); ok {
			f(string(name), entry[1:])
		} else {
			s.cannotTell(item)
			complete = false
		}
	}
	return complete
}

// define adds a column, whose name may be unknown.
func (s step) define(name, v value) {
	if known, ok := name.(text); ok {
		s.columns = append(s.columns, column{name: string(known), value: s.e.settle(v)})
		return
	}
	s.cannotTell(name)
	s.fill = s.e.derive(perhaps(s.e.settle(v)), s.fill)
}

// change gives a column of the input a new value.
func (s step) change(name string, v value) {
	s.named = append(s.named, name)
	s.columns = append(s.columns, column{name: name, value: s.e.settle(v), inPlace: true})
}

func (s step) cell(name string) *cell { return s.e.cell(s.input, name, s.missing) }

// missingField reads the option for columns that are not there, which may be inside a record.
func missingField(v value) missing {
	if r, ok := v.(*record); ok {
		v, _ = r.field("MissingField")
	}
	name := ""
	if b, ok := v.(*builtin); ok {
		name = b.Name
	}
	switch {
	case name == "MissingField.Ignore" || v == value(number(1)):
		return ignored
	case name == "MissingField.UseNull" || v == value(number(2)):
		return nulled
	}
	return required
}
