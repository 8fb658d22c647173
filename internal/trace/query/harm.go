package query

// harm is what a loss does to the evaluation of a value.
type harm struct {
	fails, rows finding
	// at is the step that fails.
	at Step
}

type harmKey struct {
	value   value
	guarded bool
}

// add keeps the earlier of two equal findings, which is the one that the engine meets first.
func (h *harm) add(other harm) {
	if other.fails.level > h.fails.level {
		h.fails, h.at = other.fails, other.at
	}
	h.rows = stronger(h.rows, other.rows)
}

func (h *harm) fail(f finding, at Step) {
	if f.level > h.fails.level {
		h.fails, h.at = finding{f.level, f.trail.then(at)}, at
	}
}

// harm follows everything that must evaluate for v to. Inside a try, a missing
// field is caught, but a failing table may fail only later, when its rows are read.
func (d *dropper) harm(v value, guarded bool) harm {
	key := harmKey{v, guarded}
	if known, ok := d.harms[key]; ok || !d.spend(visitCost) {
		return known
	}
	var h harm
	switch v := v.(type) {
	case *table:
		if guarded {
			h = d.harm(v, false)
			h.fails.level = min(h.fails.level, Possibly)
		} else {
			h = d.harmTable(v)
		}
	case *choice:
		h = d.harm(v.when, guarded)
		h.add(d.harmOneOf(v.options, guarded))
	case *cell:
		h = d.harm(v.table, guarded)
		if !guarded && (v.missing == required || v.missing == folded) {
			h.fail(d.misses(v.table, v.name, v.missing == folded), v.at.step())
		}
	case *derived:
		for _, dependency := range appendDependencies(nil, v) {
			h.add(d.harm(dependency, guarded || v.guarded))
		}
	case every:
		h = d.harm(v.table, guarded)
	}
	d.harms[key] = h
	return h
}

// misses says whether asking a table for a column fails.
func (d *dropper) misses(t *table, name string, atMostPossibly bool) finding {
	gone := d.vanishes(t, name)
	if gone == No {
		return finding{}
	}
	return finding{gone.atMostPossibly(atMostPossibly), d.among(d.column(t, name)).trail}
}

// harmOneOf is certain only of what befalls every option.
func (d *dropper) harmOneOf(options []value, guarded bool) harm {
	var h harm
	allFail, allChange := true, true
	for _, option := range options {
		one := d.harm(option, guarded)
		h.add(one)
		allFail, allChange = allFail && one.fails.level == Certainly, allChange && one.rows.level == Certainly
	}
	h.fails.level, h.rows.level = h.fails.level.atMostPossibly(!allFail), h.rows.level.atMostPossibly(!allChange)
	return h
}

func (d *dropper) harmTable(t *table) harm {
	h, step := d.harmInputs(t), t.at.step()
	if t.source != nil && d.dropped == "" {
		h.fail(d.among(d.handedOn(t, "")), step)
	}
	for _, name := range t.named {
		if t.missing == required {
			h.fail(d.misses(t.inputs[0], name, false), step)
		}
	}
	for _, v := range t.appendValues(nil) {
		h.add(d.harm(v, false))
	}
	for _, v := range t.rows {
		if found := d.among(d.value(v)); found.level > h.rows.level {
			h.rows = finding{found.level, found.trail.then(step)}
		}
	}
	if t.unsure {
		d.doubt(t, &h)
	}
	for _, f := range []*finding{&h.fails, &h.rows} {
		if f.level != No {
			f.trail = f.trail.through(step)
		}
	}
	return h
}

func (d *dropper) harmInputs(t *table) harm {
	inputs := make([]value, len(t.inputs))
	for i, input := range t.inputs {
		inputs[i] = input
	}
	if t.blend == either {
		return d.harmOneOf(inputs, false)
	}
	var h harm
	for _, input := range inputs {
		h.add(d.harm(input, false))
	}
	return h
}

// doubt allows that a step which may name any column names the dropped one, if that gets as far.
func (d *dropper) doubt(t *table, h *harm) {
	var found finding
	for _, input := range t.inputs {
		found = stronger(found, d.among(d.value(input)))
	}
	if t.fill != nil {
		found = stronger(found, d.among(d.value(t.fill)))
	}
	if found.level == No {
		return
	}
	found.level, d.doubts = Possibly, append(d.doubts, t.gaps...)
	if h.fail(found, t.at.step()); t.opaque {
		h.rows = stronger(h.rows, found)
	}
}
