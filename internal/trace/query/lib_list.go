package query

import "slices"

// maxUnrolled is the longest list whose items are followed one by one.
const maxUnrolled = 500

func listFunction(name string) function {
	switch name {
	case "Buffer":
		return (*evaluator).identity
	case "Transform":
		return (*evaluator).transformList
	case "Select":
		return (*evaluator).selectItems
	case "Accumulate":
		return (*evaluator).accumulate
	case "Generate":
		return (*evaluator).generate
	case "Combine", "Union":
		return (*evaluator).combineLists
	case "Zip":
		return (*evaluator).zip
	case "Contains":
		return (*evaluator).contains
	case "RemoveItems", "Difference", "RemoveMatchingItems":
		return (*evaluator).removeItems
	case "Distinct", "RemoveNulls":
		return (*evaluator).tidyList
	case "Sort", "Reverse", "Skip", "FirstN", "LastN", "Range", "RemoveFirstN", "RemoveLastN":
		return (*evaluator).someItems
	case "First":
		return func(e *evaluator, a arguments) value {
			if len(a) == 1 {
				return e.item(a[0], number(0))
			}
			return e.derive(a...)
		}
	}
	return nil
}

// asList sees any value as a list. A column or an unknown value stands for its own items.
func (e *evaluator) asList(v value) *list {
	l, ok := v.(*list)
	if !ok {
		v = e.settle(v)
		return &list{items: []value{v}, basis: e.needing(v)}
	}
	if len(l.items) > maxUnrolled || !e.spend(len(l.items)) {
		some := e.derive(l)
		return &list{items: []value{some}, basis: some}
	}
	return l
}

func (e *evaluator) rowsOf(v value) *list { return e.asList(e.table(v)) }

func (e *evaluator) transformList(a arguments) value {
	l := e.asList(a.at(0))
	out := &list{basis: l.basis, namesOf: l.namesOf, items: make([]value, len(l.items))}
	for i, item := range l.items {
		out.items[i] = e.transform(a.at(1), item)
	}
	return out
}

func (e *evaluator) selectItems(a arguments) value {
	l := e.asList(a.at(0))
	out := &list{basis: l.basis, namesOf: l.namesOf}
	for _, item := range l.items {
		keep := e.transform(a.at(1), item)
		if _, known := keep.(logical); !known {
			out.basis = e.derive(keep, out.basis)
		}
		if keep != value(logical(false)) {
			out.items = append(out.items, item)
		}
	}
	return out
}

// someItems is a function that keeps some of a list's items, in some order.
func (e *evaluator) someItems(a arguments) value {
	l := e.asList(a.at(0))
	basis := e.derive(l.basis)
	for _, arg := range a.from(1) {
		for _, item := range l.items {
			e.gather(basis, e.apply(arg, item))
		}
	}
	return &list{items: l.items, basis: basis, namesOf: l.namesOf}
}

func knownScalars(v value) ([]value, bool) {
	items, ok := knownItems(v)
	return items, ok && len(items) <= maxUnrolled && !slices.ContainsFunc(items, func(item value) bool { return !isScalar(item) })
}

// tidyList removes nulls and repeats, neither of which can be in a list of names.
func (e *evaluator) tidyList(a arguments) value {
	items, ok := knownItems(a.at(0))
	if !ok || len(a) > 1 || len(items) > maxUnrolled {
		return e.someItems(a)
	}
	out := &list{}
	for i, item := range items {
		if e.fuel -= i / 16; !isNull(item) && !slices.Contains(out.items, item) {
			out.items = append(out.items, item)
		}
	}
	if len(out.items) == len(items) {
		return out
	}
	out.basis = &derived{}
	return out
}

func (e *evaluator) removeItems(a arguments) value {
	items, ok1 := knownScalars(a.at(0))
	gone, ok2 := knownScalars(a.at(1))
	if !ok1 || !ok2 || len(a) > 2 || !e.spend(len(items)*len(gone)/16) {
		return e.someItems(a)
	}
	return &list{items: slices.DeleteFunc(slices.Clone(items), func(item value) bool { return slices.Contains(gone, item) })}
}

func (e *evaluator) contains(a arguments) value {
	if items, ok := knownScalars(a.at(0)); ok && len(a) == 2 && isScalar(a[1]) {
		return logical(slices.Contains(items, a[1]))
	}
	if l, ok := a.at(0).(*list); ok && l.namesOf != nil {
		return e.hasColumns(arguments{l.namesOf, a.at(1)})
	}
	return e.compute("", a)
}

func (e *evaluator) joinLists(lists []value) *list {
	out := &list{}
	for _, v := range lists {
		l := e.asList(v)
		out.items = append(out.items, l.items...)
		if l.basis != nil {
			out.basis = e.derive(l.basis, out.basis)
		}
	}
	return out
}

func (e *evaluator) combineLists(a arguments) value {
	outer := e.asList(a.at(0))
	out := e.joinLists(outer.items)
	if outer.basis != nil {
		out.basis = e.derive(outer.basis, out.basis)
	}
	return out
}

func (e *evaluator) zip(a arguments) value {
	lists, ok := knownItems(a.at(0))
	out := &list{}
	for _, v := range lists {
		items, known := knownItems(v)
		if ok = ok && known && (len(out.items) == 0 || len(items) == len(out.items)) && e.spend(len(items)); !ok {
			break
		}
		for i, item := range items {
			if i == len(out.items) {
				out.items = append(out.items, &list{})
			}
			if row, isRow := out.items[i].(*list); isRow {
				row.items = append(row.items, item)
			}
		}
	}
	if !ok {
		return e.derive(a...)
	}
	return out
}

func (e *evaluator) accumulate(a arguments) value {
	l, state := e.asList(a.at(0)), a.at(1)
	if l.basis != nil && isPlain(state) {
		state = e.derive(state)
	}
	for _, item := range l.items {
		state = e.call(a.at(2), arguments{state, item})
	}
	if l.basis == nil {
		return state
	}
	return e.choose(e.derive(l.basis), state, a.at(1))
}

// generate follows one turn of a loop, with a state in which every constant has become unknown.
func (e *evaluator) generate(a arguments) value {
	first := e.call(a.at(0), nil)
	later := e.transform(a.at(2), e.loosen(first))
	out := &list{items: []value{first, e.loosen(later)}, basis: e.derive(e.transform(a.at(1), e.loosen(later)))}
	for i, state := range out.items {
		if !isNull(a.at(3)) {
			out.items[i] = e.transform(a.at(3), state)
		}
	}
	return out
}

func (e *evaluator) loosen(state value) value {
	if _, ok := state.(number); ok {
		return &derived{text: tameHole}
	}
	if isScalar(state) {
		return &derived{}
	}
	r, ok := state.(*record)
	if !ok || !e.spend(len(r.values)) {
		return state
	}
	values := slices.Clone(r.values)
	for i, v := range values {
		if isScalar(v) {
			values[i] = e.loosen(v)
		}
	}
	return &record{r.names, values}
}
