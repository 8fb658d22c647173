package query

// namesOfType gives the field names of a table type as a list, and returns anything else as it is.
func (e *evaluator) namesOfType(v value) value {
	t, ok := v.(*typeValue)
	if !ok || len(t.Fields) == 0 || !e.spend(len(t.Fields)) {
		return v
	}
	l := &list{items: make([]value, len(t.Fields))}
	for i, f := range t.Fields {
		l.items[i] = text(f.Name)
	}
	return l
}

// build makes a table whose columns have the given names, if those are known.
func (e *evaluator) build(names, all value, columnAt func(i int, name string) value) *table {
	known, ok := knownScalars(e.namesOfType(names))
	if !ok || !e.spend(len(known)) {
		t := e.inside(e.settle(all))
		t.needs = []value{e.derive(names)}
		return t
	}
	t := &table{at: e.at, columns: make([]column, len(known)), needs: []value{e.derive(all)}}
	for i, name := range known {
		t.columns[i] = column{name: textOf(name), value: columnAt(i, textOf(name))}
	}
	return t
}

func (e *evaluator) tableLiteral(a arguments) value { return e.fromRows(arguments{a.at(1), a.at(0)}) }

func (e *evaluator) fromRows(a arguments) value {
	all := e.derive(a.at(0))
	if isList(a.at(0)) {
		return e.build(a.at(1), all, func(int, string) value { return all })
	}
	fields := e.inside(e.settle(a.at(0)))
	return e.build(a.at(1), all, func(_ int, name string) value { return e.cell(fields, name, nulled) })
}

func (e *evaluator) fromColumns(a arguments) value {
	all := e.derive(a.at(0))
	columns, known := knownItems(a.at(0))
	return e.build(a.at(1), all, func(i int, _ string) value {
		if known {
			return e.settle(arguments(columns).at(i))
		}
		return all
	})
}

func (e *evaluator) fromList(a arguments) value {
	items := e.settle(a.at(0))
	if _, custom := a.at(1).(*closure); custom {
		items = e.derive(e.apply(a.at(1), items))
	}
	names := a.at(2)
	if isNull(names) || names == value(number(1)) {
		// A splitter can make more columns than this one.
		return &table{at: e.at, columns: []column{{name: "Column1", value: items}}, fill: items, opens: true}
	}
	return e.build(names, items, func(int, string) value { return items })
}

func (e *evaluator) fromValue(a arguments) value {
	if isTable(a.at(0)) {
		return a.at(0)
	}
	v := e.settle(a.at(0))
	return &table{at: e.at, columns: []column{{name: "Value", value: v}}, fill: v, opens: true}
}

func (e *evaluator) recordToTable(a arguments) value {
	all := e.allValues(a)
	return &table{at: e.at, columns: []column{{name: "Name", value: all}, {name: "Value", value: all}}}
}

// allValues is a function that reads every column of a table or field of a record.
func (e *evaluator) allValues(a arguments) value {
	d := e.derive(a.from(1)...)
	e.gather(d, every{e.table(a.at(0))})
	return d
}

func (e *evaluator) promoteHeaders(a arguments) value { return e.inside(every{e.table(a.at(0))}) }

func (e *evaluator) columnNames(a arguments) value {
	if r, ok := a.at(0).(*record); ok && e.spend(len(r.names)) {
		l := &list{}
		for _, name := range r.names {
			l.items = append(l.items, text(name))
		}
		return l
	}
	t := e.table(a.at(0))
	name := e.needing(t)
	return &list{items: []value{name}, basis: name, namesOf: t}
}

// hasColumns depends on the columns without needing them.
func (e *evaluator) hasColumns(a arguments) value {
	t := e.table(a.at(0))
	d := e.needing(t)
	names, ok := knownScalars(a.at(1))
	if isScalar(a.at(1)) {
		names, ok = []value{a.at(1)}, true
	}
	if !ok {
		return e.derive(t, a.at(1))
	}
	for _, name := range names {
		e.gather(d, e.cell(t, textOf(name), nulled))
	}
	return d
}
