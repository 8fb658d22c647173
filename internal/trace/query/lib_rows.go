package query

func (e *evaluator) selectRows(a arguments) value {
	if p, ok := a.at(0).(*place); ok {
		if next := e.navigateByFilter(p, a.at(1)); next != nil {
			return next
		}
	}
	s := e.step(a.at(0))
	for _, arg := range a.from(1) {
		if condition := e.apply(arg, s.input); !isScalar(condition) {
			s.rows = append(s.rows, e.settle(condition))
		}
	}
	return s.table
}

// criteria reads what rows are sorted or compared by: names, functions, or lists of them with their options.
func (s step) criteria(v value) []value {
	if !s.e.enter() {
		return []value{s.e.exhausted()}
	}
	defer s.e.leave()
	switch v := v.(type) {
	case text:
		return []value{s.cell(string(v))}
	case *closure:
		return []value{s.e.derive(s.e.apply(v, s.input))}
	case *list:
		items, complete := s.items(v)
		var all []value
		for _, item := range items {
			all = append(all, s.criteria(item)...)
		}
		if !complete {
			all = append(all, s.input)
		}
		return all
	case null, number, *builtin:
		return nil
	}
	s.cannotTell(v)
	return []value{s.input}
}

func (e *evaluator) compareRows(a arguments) value {
	s := e.step(a.at(0))
	if s.rows = s.criteria(a.at(1)); len(s.rows) == 0 {
		s.rows = []value{every{s.input}}
	}
	return s.table
}

func (e *evaluator) topRows(a arguments) value {
	s := e.step(a.at(0))
	s.rows = append(s.criteria(a.at(1)), e.derive(e.apply(a.at(2), s.input)))
	return s.table
}

func (e *evaluator) appendTables(tables []value) *table {
	t := &table{at: e.at, blend: appended}
	for _, v := range tables {
		if e.fuel--; !isScalar(v) {
			t.inputs = append(t.inputs, e.table(v))
		}
	}
	return t
}

func (e *evaluator) combine(a arguments) value {
	if p, ok := a.at(0).(*place); ok {
		return p
	}
	all := e.table(a.at(0))
	if isNull(a.at(1)) {
		return all
	}
	s := e.step(all)
	s.missing = nulled
	s.named, s.only = s.names(e.namesOfType(a.at(1)))
	return s.table
}

// keyed is one side of a join, which needs its key columns.
func (e *evaluator) keyed(side, keys value) step {
	s := e.step(side)
	var complete bool
	s.named, complete = s.names(keys)
	if s.rows = e.cells(s.input, s.named); !complete {
		s.rows = append(s.rows, s.input)
	}
	return s
}

func (e *evaluator) join(a arguments) value {
	return &table{at: e.at, inputs: []*table{e.keyed(a.at(0), a.at(1)).table, e.keyed(a.at(2), a.at(3)).table}}
}

func (e *evaluator) nestedJoin(a arguments) value {
	s := e.keyed(a.at(0), a.at(1))
	s.define(a.at(4), e.keyed(a.at(2), a.at(3)).table)
	return s.table
}

func (e *evaluator) group(a arguments) value {
	s := e.keyed(a.at(0), a.at(1))
	s.only = len(s.rows) == len(s.named)
	complete := s.entries(a.at(2), func(name string, rest arguments) {
		s.define(text(name), e.transform(rest.at(0), s.input))
	})
	if !complete {
		s.blur(a.at(2))
	}
	return s.table
}

func (e *evaluator) unpivot(a arguments) value {
	s := e.step(a.at(0))
	names, complete := s.names(a.at(1))
	s.named, s.hidden = names, names
	values := e.derive(e.cells(s.input, names)...)
	if !complete {
		e.gather(values, s.input)
	}
	return s.unpivoted(values, a)
}

func (e *evaluator) unpivotOthers(a arguments) value {
	s := e.step(a.at(0))
	s.named, s.only = s.names(a.at(1))
	others := e.after(s.input)
	if others.hidden = s.named; !s.only {
		return s.unpivoted(e.derive(others), a)
	}
	return s.unpivoted(e.derive(every{others}), a)
}

func (s step) unpivoted(values *derived, a arguments) value {
	s.rows = []value{values}
	s.define(a.at(2), values)
	s.define(a.at(3), values)
	return s.table
}

func (e *evaluator) pivot(a arguments) value {
	s := e.step(a.at(0))
	s.named, _ = s.names(&list{items: []value{a.at(2), a.at(3)}})
	s.hidden = s.named
	cells := e.derive(e.cells(s.input, s.named)...)
	values := e.derive(cells, e.apply(a.at(4), cells))
	// Rows are grouped by all the other columns.
	others := e.after(s.input)
	others.hidden, s.rows = s.named, []value{every{others}}
	if names, ok := knownScalars(a.at(1)); ok {
		for _, name := range names {
			s.define(name, values)
		}
		return s.table
	}
	e.gather(values, a.at(1))
	return &table{at: e.at, inputs: []*table{s.table, {at: e.at, fill: values}}}
}
