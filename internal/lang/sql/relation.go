package sql

import (
	"slices"
	"strings"
)

// relation is what is known of the columns of a table or query. Its slices are
// shared, so they are copied before any change.
type relation struct {
	columns []Output
	open    []opening
}

// opening stands for columns whose names the text does not give.
type opening struct {
	// table passes its columns through. When it is noTable, they are all computed from the references in from.
	table  int
	from   []Ref
	except []string
	// shared is set when another table's columns are mixed in, so that a name may be either's.
	shared bool
}

const noTable = -1

func unknownRelation() relation { return relation{open: []opening{{table: noTable}}} }

func containsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
}

// value is where an expression's result comes from.
type value struct {
	from     []Ref
	computed bool
}

// merge adds refs to a list, keeping each column once and its best certainty.
func (a *analyser) merge(list, refs []Ref, certain bool) []Ref {
	if !a.spend(len(refs) * (len(list)/8 + 1)) {
		return list
	}
	for _, r := range refs {
		r.Certain = r.Certain && certain
		i := slices.IndexFunc(list, func(x Ref) bool { return x.Table == r.Table && strings.EqualFold(x.Column, r.Column) })
		if i < 0 {
			list = append(list, r)
		} else if r.Certain {
			list[i].Certain = true
		}
	}
	return list
}

func (a *analyser) add(v *value, w value, certain bool) {
	v.from = a.merge(v.from, w.from, certain)
	v.computed = v.computed || w.computed
}

// listed finds a name among the columns that the text gives.
func (a *analyser) listed(r relation, name string) (v value, found bool) {
	if !a.spend(len(r.columns)/8 + 1) {
		return v, false
	}
	for _, c := range r.columns {
		if strings.EqualFold(c.Name, name) {
			a.add(&v, value{c.From, c.Computed}, true)
			found = true
		}
	}
	return v, found
}

// unlisted finds a name among the columns that the text does not give.
func (a *analyser) unlisted(r relation, name string) (v value) {
	for _, o := range r.open {
		switch {
		case !a.spend(len(o.except) + 1), containsFold(o.except, name):
		case o.table == noTable:
			a.add(&v, value{o.from, len(o.from) > 0}, !o.shared)
		default:
			v.from = a.merge(v.from, []Ref{{o.table, name, true}}, !o.shared)
		}
	}
	return v
}

func (a *analyser) column(r relation, name string) value {
	if v, ok := a.listed(r, name); ok {
		return v
	}
	return a.unlisted(r, name)
}

// beside puts the columns of several relations side by side.
func (a *analyser) beside(parts ...relation) (r relation) {
	mixed := ambiguous(parts)
	for _, part := range parts {
		if !a.spend(len(part.columns)) {
			break
		}
		r.columns = append(r.columns, part.columns...)
		for _, o := range part.open {
			o.shared = o.shared || mixed
			r.open = a.addOpening(r.open, o)
		}
	}
	return r
}

// ambiguous reports whether an unlisted name could come from different places.
func ambiguous(parts []relation) bool {
	var first []opening
	for _, part := range parts {
		if first == nil {
			first = part.open
		} else if len(part.open) > 0 && !slices.EqualFunc(first, part.open, func(x, y opening) bool { return x.table == y.table && x.table != noTable }) {
			return true
		}
	}
	return false
}

// addOpening keeps one opening per table, which stops repeated self-joins from multiplying them.
func (a *analyser) addOpening(list []opening, o opening) []opening {
	if !a.spend(len(list)/8 + 1) {
		return list
	}
	i := slices.IndexFunc(list, func(x opening) bool { return x.table == o.table })
	if i < 0 {
		return append(list, o)
	}
	old := &list[i]
	old.from = a.merge(slices.Clone(old.from), o.from, true)
	old.except = slices.DeleteFunc(slices.Clone(old.except), func(n string) bool { return !a.spend(len(o.except)) || !containsFold(o.except, n) })
	old.shared = old.shared && o.shared
	return list
}

func (a *analyser) without(r relation, names []string) relation {
	if len(names) == 0 || !a.spend(len(names)*(len(r.columns)/8+len(r.open))) {
		return r
	}
	out := relation{open: slices.Clone(r.open)}
	out.columns = slices.DeleteFunc(slices.Clone(r.columns), func(c Output) bool { return containsFold(names, c.Name) })
	for i := range out.open {
		out.open[i].except = slices.Concat(out.open[i].except, names)
	}
	return out
}

// everything is the value of a whole row.
func (a *analyser) everything(r relation) value {
	v := value{computed: true}
	for _, c := range r.columns {
		v.from = a.merge(v.from, c.From, true)
	}
	for _, o := range r.open {
		v.from = a.merge(v.from, o.from, true)
		if o.table != noTable && a.spend(len(a.result.Whole)/8) && !slices.Contains(a.result.Whole, o.table) {
			a.result.Whole = append(a.result.Whole, o.table)
		}
	}
	return v
}

// rename gives columns new names by position.
func (a *analyser) rename(r relation, names []string, offset int) relation {
	if len(names) == 0 {
		return r
	}
	header := relation{columns: make([]Output, len(names))}
	for i, n := range names {
		header.columns[i].Name = n
	}
	if len(r.open) == 0 && len(r.columns) > len(names) {
		header.columns = append(header.columns, r.columns[len(names):]...)
	}
	return a.stack(header, r, offset)
}

// stack puts the rows of lower under those of upper, matching columns by position.
func (a *analyser) stack(upper, lower relation, offset int) relation {
	if len(upper.open) == 0 && len(lower.open) == 0 {
		r := relation{columns: slices.Clone(upper.columns)}
		a.spend(len(r.columns))
		for i := range min(len(r.columns), len(lower.columns)) {
			a.extend(&r.columns[i], value{lower.columns[i].From, lower.columns[i].Computed}, true)
		}
		return r
	}
	// A star hides positions. Names are the best guess, and any column can shift the rest.
	whole := a.everything(lower)
	if len(upper.open) > 0 {
		a.everything(upper)
	}
	if len(upper.open) > 0 && len(lower.open) > 0 {
		return a.stackByName(upper, lower, true)
	}
	if slices.ContainsFunc(slices.Concat(upper.open, lower.open), func(o opening) bool { return o.table != noTable }) {
		a.problem(offset, "columns are matched by position to a *, whose order is not known")
	}
	r := a.stackByName(upper, lower, false)
	if len(upper.open) > 0 {
		r.open = a.addOpening(r.open, opening{table: noTable, from: whole.from, shared: true})
		return r
	}
	r = relation{columns: r.columns[:len(upper.columns)]}
	for i := range r.columns {
		a.extend(&r.columns[i], value{from: whole.from}, false)
	}
	return r
}

func (a *analyser) stackByName(upper, lower relation, certain bool) relation {
	r := relation{columns: slices.Clone(upper.columns), open: slices.Clone(upper.open)}
	for i := range r.columns {
		a.extend(&r.columns[i], a.column(lower, r.columns[i].Name), certain)
	}
	for _, c := range lower.columns {
		if _, ok := a.listed(upper, c.Name); !ok {
			a.extend(&c, a.unlisted(upper, c.Name), certain)
			r.columns = append(r.columns, c)
		}
	}
	for _, o := range lower.open {
		r.open = a.addOpening(r.open, o)
	}
	return r
}

func (a *analyser) extend(c *Output, v value, certain bool) {
	if a.spend(len(c.From)/8 + 1) {
		c.From = a.merge(slices.Clone(c.From), v.from, certain)
		c.Computed = c.Computed || v.computed
	}
}

// size grows whenever a relation learns anything.
func (r relation) size() int {
	n := len(r.open)
	for _, c := range r.columns {
		n += len(c.From)
	}
	return n
}
