package query

import "slices"

// derive makes an unknown value that depends on others.
func (e *evaluator) derive(from ...value) *derived {
	d := &derived{}
	for _, v := range from {
		e.gather(d, v)
	}
	return d
}

// needing makes an unknown value for which another must evaluate, though none of its columns go into it.
func (e *evaluator) needing(v value) *derived {
	d := e.derive(v)
	d.from, d.needs = nil, d.from
	return d
}

func (e *evaluator) unknown(g *gap) *derived { return &derived{gap: g} }

// gather adds to d the parts of the graph that lie in v.
func (e *evaluator) gather(d *derived, v value) {
	if isScalar(v) {
		return
	}
	if !e.enter() {
		d.gap = e.limit
		return
	}
	defer e.leave()
	switch v := v.(type) {
	case nil, failure, *typeValue:
	case *builtin:
		if !inLibrary(v.Name) && libraryFunction(v.Name) == nil {
			d.from = append(d.from, e.unknown(e.undefinedAt(v)))
		}
	case *list:
		e.gatherAll(d, v.items)
		e.gather(d, v.basis)
	case *record:
		e.gatherAll(d, v.values)
	case *closure:
		e.gather(d, e.apply(v, &derived{}))
	case *place:
		// Whatever is made from a file is made from all of it.
		if v.connector.style == files {
			e.gather(d, every{e.open(v)})
		} else {
			e.gather(d, e.open(v))
		}
	default:
		settled := e.settle(v)
		d.from, d.data = append(d.from, settled), d.data || isData(settled)
	}
}

func (e *evaluator) gatherAll(d *derived, values []value) {
	e.fuel -= len(values) / 8
	for _, v := range values {
		e.gather(d, v)
	}
}

func (e *evaluator) undefinedAt(b *builtin) *gap {
	if b.Name == "#shared" || b.Name == "#sections" {
		return e.blind(GapCode, "queries are looked up by name when the query runs")
	}
	return e.undefined(b.Name, e.siteOf(b))
}

// settle turns a value into a part of the graph, keeping any columns that it has.
func (e *evaluator) settle(v value) value {
	switch v := v.(type) {
	case *table, *cell, *derived, every:
		return v
	case *place, *record:
		return e.table(v)
	case *list:
		if slices.ContainsFunc(v.items, func(item value) bool { return !isPlain(item) && !isList(item) }) {
			return e.table(v)
		}
	case *choice:
		if !e.enter() {
			return e.exhausted()
		}
		defer e.leave()
		settled := &choice{when: v.when, width: v.width}
		for _, option := range v.options {
			settled.options = append(settled.options, e.settle(option))
		}
		return settled
	}
	return e.derive(v)
}

// table sees any value as a table: a record as its one row, a list as its items
// appended, and anything unknown as having whatever fields are asked of it.
func (e *evaluator) table(v value) *table {
	if t, ok := v.(*table); ok {
		return t
	}
	if !e.enter() {
		return &table{at: e.at, fill: e.exhausted()}
	}
	defer e.leave()
	switch v := v.(type) {
	case *place:
		return e.open(v)
	case *cell:
		return e.nested(v)
	case *record:
		t := &table{at: e.at}
		for i, name := range v.names {
			t.columns = append(t.columns, column{name: name, value: e.settle(v.values[i])})
		}
		return t
	case *list:
		t := e.appendTables(v.items)
		if v.basis != nil {
			t.rows = []value{v.basis}
		}
		return t
	case *choice:
		t := &table{at: e.at, blend: either, rows: []value{v.when}}
		for _, option := range v.options {
			t.inputs = append(t.inputs, e.table(option))
		}
		return t
	case *closure:
		return e.table(e.apply(v, &derived{}))
	case text, number, logical, null, failure, *typeValue:
		return &table{at: e.at}
	}
	return e.inside(e.settle(v))
}

// inside is the table of the fields within a value.
func (e *evaluator) inside(v value) *table { return &table{at: e.at, fill: v, opens: true} }

// after starts a step that hands on every column of its input.
func (e *evaluator) after(input *table) *table { return &table{at: e.at, inputs: []*table{input}} }

func (e *evaluator) cell(t *table, name string, whenMissing missing) *cell {
	return &cell{e.at, t, name, whenMissing}
}

func (e *evaluator) cells(t *table, names []string) []value {
	cells := make([]value, len(names))
	for i, name := range names {
		cells[i] = e.cell(t, name, required)
	}
	return cells
}

// nested is the table or record that a column holds.
func (e *evaluator) nested(c *cell) *table {
	inner, _ := e.contents(c.table, c.name, map[*table]contents{})
	if inner == nil {
		return e.inside(c)
	}
	t := e.after(inner)
	t.needs = []value{c}
	return t
}

type contents struct {
	table *table
	// defined is true if a step made the column, and false if a source is taken to have it.
	defined bool
}

// contents looks upstream for what a column holds. It returns nil if no input can have the column.
func (e *evaluator) contents(t *table, name string, seen map[*table]contents) (*table, bool) {
	if known, ok := seen[t]; ok {
		return known.table, known.defined
	}
	if !e.spend(t.size()) || !e.enter() {
		return nil, false
	}
	defer e.leave()
	var found contents
	switch c := t.column(name); {
	case c != nil:
		found = contents{e.table(c.value), true}
	case t.renaming != nil:
		found = e.renamedContents(t, name)
	case !t.passes(name):
	case t.source != nil && !t.source.document:
		found.table = e.related(t, name)
	case t.source != nil || t.fill != nil:
		found.table = e.inside(e.cell(t, name, ignored))
	default:
		found = e.contentsOfInputs(t, name, seen)
	}
	seen[t] = found
	return found.table, found.defined
}

func (e *evaluator) contentsOfInputs(t *table, name string, seen map[*table]contents) contents {
	var all, defined []*table
	for _, input := range t.inputs {
		inner, isDefined := e.contents(input, name, seen)
		if inner != nil {
			all = append(all, inner)
		}
		if isDefined {
			defined = append(defined, inner)
		}
	}
	if t.blend == joined && len(defined) > 0 {
		all = defined
	}
	switch len(all) {
	case 0:
		return contents{}
	case 1:
		return contents{all[0], len(defined) > 0}
	}
	return contents{&table{at: e.at, inputs: all, blend: t.blend}, len(defined) > 0}
}
