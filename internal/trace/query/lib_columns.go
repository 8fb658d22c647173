package query

import "slices"

func (e *evaluator) selectColumns(a arguments) value {
	s := e.step(a.at(0))
	s.missing = missingField(a.at(2))
	s.named, s.only = s.names(a.at(1))
	return s.table
}

func (e *evaluator) removeColumns(a arguments) value {
	s := e.step(a.at(0))
	s.missing = missingField(a.at(2))
	s.named, _ = s.names(a.at(1))
	s.hidden = s.named
	return s.table
}

// nameColumns is a step that needs some columns and leaves their values alone.
func (e *evaluator) nameColumns(a arguments) value {
	s := e.step(a.at(0))
	s.missing = missingField(a.at(2))
	s.named, _ = s.names(a.at(1))
	return s.table
}

func (e *evaluator) retypeColumns(a arguments) value {
	s := e.step(a.at(0))
	s.missing = missingField(a.at(2))
	if l, ok := a.at(1).(*list); ok {
		s.named = make([]string, 0, len(l.items))
	}
	s.entries(a.at(1), func(name string, _ arguments) { s.named = append(s.named, name) })
	return s.table
}

func (e *evaluator) renameColumns(a arguments) value {
	s := e.step(a.at(0))
	s.missing = missingField(a.at(2))
	complete := s.entries(a.at(1), func(old string, rest arguments) {
		s.hidden = append(s.hidden, old)
		if name, ok := rest.at(0).(text); ok {
			s.columns = append(s.columns, column{name: string(name), value: s.cell(old), fallback: s.missing == ignored})
		} else {
			s.define(rest.at(0), s.cell(old))
		}
	})
	if !complete {
		s.blur(a.at(1))
	}
	return s.table
}

func (e *evaluator) transformColumns(a arguments) value {
	s := e.step(a.at(0))
	s.missing = missingField(a.at(3))
	complete := s.entries(a.at(1), func(name string, rest arguments) {
		s.change(name, e.transform(rest.at(0), e.cell(s.input, name, ignored)))
	})
	if !complete || !isNull(a.at(2)) {
		// The functions may read other sources.
		s.needs = append(s.needs, e.derive(a.at(1), a.at(2)))
	}
	return s.table
}

func (e *evaluator) replaceValue(a arguments) value {
	s := e.step(a.at(0))
	by := e.derive(e.apply(a.at(1), s.input), e.apply(a.at(2), s.input))
	names, complete := s.names(a.at(4))
	for _, name := range names {
		old := e.derive(s.cell(name), by)
		s.change(name, e.derive(old, e.apply(a.at(3), old)))
	}
	if !complete {
		s.fill = perhaps(e.derive(by, a.at(3)))
	}
	return s.table
}

func (e *evaluator) fillColumns(a arguments) value {
	s := e.step(a.at(0))
	names, _ := s.names(a.at(1))
	for _, name := range names {
		s.change(name, e.derive(s.cell(name)))
	}
	return s.table
}

func (e *evaluator) addColumn(a arguments) value {
	s := e.step(a.at(0))
	s.define(a.at(1), e.transform(a.at(2), s.input))
	return s.table
}

func (e *evaluator) addField(a arguments) value {
	if r, ok := a.at(0).(*record); ok && e.spend(len(r.names)) {
		if name, ok := a.at(1).(text); ok {
			return r.with(string(name), a.at(2))
		}
	}
	s := e.step(a.at(0))
	s.define(a.at(1), a.at(2))
	return s.table
}

func (e *evaluator) addIndexColumn(a arguments) value {
	s := e.step(a.at(0))
	s.define(a.at(1), e.derive(a.from(2)...))
	return s.table
}

func (e *evaluator) addRankColumn(a arguments) value {
	s := e.step(a.at(0))
	s.define(a.at(1), e.derive(s.criteria(a.at(2))...))
	return s.table
}

func (e *evaluator) duplicateColumn(a arguments) value {
	s := e.step(a.at(0))
	s.define(a.at(2), e.fieldNamed(s.input, a.at(1), false))
	return s.table
}

func (e *evaluator) splitColumn(a arguments) value {
	s := e.step(a.at(0))
	s.hidden, _ = s.names(a.at(1))
	whole := e.derive(e.transform(a.at(2), e.fieldNamed(s.input, a.at(1), false)))
	s.named = s.hidden
	parts, ok := knownItems(a.at(3))
	if count, counted := a.at(3).(number); counted && count <= maxUnrolled && len(s.hidden) == 1 {
		for i := number(1); i <= count; i++ {
			parts, ok = append(parts, text(s.hidden[0]+"."+textOf(i))), true
		}
	}
	if !ok || !e.spend(len(parts)) {
		parts = []value{e.derive(a.at(3))}
	}
	for _, name := range parts {
		s.define(name, whole)
	}
	return s.table
}

func (e *evaluator) mergeColumns(a arguments) value {
	s := e.step(a.at(0))
	names, complete := s.names(a.at(1))
	parts := e.derive(e.cells(s.input, names)...)
	if !complete {
		e.gather(parts, s.input)
	}
	s.named, s.hidden = names, names
	s.define(a.at(3), e.derive(parts, e.transform(a.at(2), parts)))
	return s.table
}

// contents returns the table inside the named column, which the step uses up.
func (s step) contents(name value) *table {
	s.named, _ = s.names(name)
	s.hidden = s.named
	return s.e.table(s.e.fieldNamed(s.input, name, false))
}

// expand gives null for a field that is not there, so only a folded query fails on it.
func (e *evaluator) expand(a arguments) value {
	s := e.step(a.at(0))
	inner := s.contents(a.at(1))
	s.needs = append(s.needs, inner)
	fields, ok1 := knownScalars(a.at(2))
	names, ok2 := knownScalars(a.at(3))
	if isNull(a.at(3)) {
		names, ok2 = fields, ok1
	}
	if ok1 && ok2 && len(names) == len(fields) && e.spend(len(fields)) {
		for i, field := range fields {
			s.define(names[i], e.cell(inner, textOf(field), folded))
		}
		return s.table
	}
	// The editor's own pattern for combining files expands whatever columns a sample has.
	all := e.step(inner)
	if l, ok := a.at(2).(*list); !ok || l.namesOf == nil || !isNull(a.at(3)) && a.at(3) != a.at(2) {
		all.blur(e.derive(a.from(2)...))
	}
	return &table{at: e.at, inputs: []*table{s.table, all.table}}
}

func (e *evaluator) aggregate(a arguments) value {
	s := e.step(a.at(0))
	inner := s.contents(a.at(1))
	complete := s.entries(a.at(2), func(name string, rest arguments) {
		s.define(rest.at(1), e.derive(e.transform(rest.at(0), e.cell(inner, name, required))))
	})
	if !complete {
		s.blur(inner)
	}
	return s.table
}

func fieldByName(optional bool) function {
	return func(e *evaluator, a arguments) value {
		v := e.fieldNamed(a.at(0), a.at(1), optional)
		switch {
		case isNull(a.at(2)) || isScalar(v) && !isNull(v):
			return v
		case isNull(v):
			return a.at(2)
		}
		return e.choose(e.needing(v), v, a.at(2))
	}
}

// fieldNamed is a field access by a name that is computed.
func (e *evaluator) fieldNamed(target, name value, optional bool) value {
	return e.spread(arguments{name}, func(a arguments) value {
		if known, ok := a[0].(text); ok {
			return e.field(target, string(known), optional)
		}
		if r, ok := target.(*record); ok {
			return e.anyItem(&list{items: slices.Clip(r.values)}, a[0])
		}
		s := e.step(target)
		s.cannotTell(a[0])
		return e.derive(s.table, a[0])
	})
}
