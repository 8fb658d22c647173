package query

func nullIf(optional bool) missing {
	if optional {
		return nulled
	}
	return required
}

func (e *evaluator) field(target value, name string, optional bool) value {
	switch target := target.(type) {
	case *record:
		e.fuel -= len(target.names) / 16
		if v, ok := target.field(name); ok || optional {
			return v
		}
		return failure{}
	case *choice:
		return e.each(target, func(option value) value { return e.field(option, name, optional) })
	case *place:
		if name == "Data" || name == "Content" || name == "Items" {
			if v := e.descend(target); v != nil {
				return v
			}
		}
	case null, failure:
		return target
	}
	return e.cell(e.table(target), name, nullIf(optional))
}

func (e *evaluator) project(target value, names []string, optional bool) value {
	t := e.after(e.table(target))
	t.named, t.only, t.missing = names, true, nullIf(optional)
	return t
}

func (e *evaluator) item(target, selector value) value {
	if c, ok := target.(*choice); ok {
		return e.each(c, func(option value) value { return e.item(option, selector) })
	}
	return e.spread(arguments{selector}, func(a arguments) value { return e.itemOf(target, a[0]) })
}

func (e *evaluator) itemOf(target, selector value) value {
	key, byKey := selector.(*record)
	switch target := target.(type) {
	case *place:
		if next := e.navigate(target, selector); next != nil {
			return next
		}
	case *list:
		if i, ok := selector.(number); ok && target.basis == nil && 0 <= i && i < number(len(target.items)) {
			return target.items[int(i)]
		}
		return e.anyItem(target, selector)
	case null, failure:
		return target
	case *cell, *derived:
		if isScalar(selector) {
			return target
		}
		if !byKey {
			return e.derive(target, selector)
		}
	}
	input := e.table(target)
	row := e.after(input)
	if row.rows = []value{e.derive(selector)}; byKey {
		row.rows = append(row.rows, e.cells(input, key.names)...)
	}
	return row
}

// anyItem is one of a list's items, chosen by a value that is not known.
func (e *evaluator) anyItem(l *list, by value) value {
	if len(l.items) == 0 || len(l.items) > maxWidth {
		return e.derive(l, by)
	}
	return e.choose(e.derive(by, l.basis), append([]value(nil), l.items...)...)
}
