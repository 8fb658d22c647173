package query

import (
	"iter"
	"slices"
	"strings"
)

// The values in this file make up the graph. They refer only to each other,
// and never to one made later, so the graph has no cycles.

// table is a table, or one of its rows. A column comes from the first of these
// that applies: its entry in columns, or else source, inputs and fill together.
type table struct {
	at      site
	columns []column
	// source makes this a source table, whose columns are unknown.
	source *source
	// inputs hand on their columns under the same names, apart from the hidden ones.
	inputs []*table
	hidden []string
	// named are the columns of the only input that the step asks for by name.
	named []string
	// renaming gives every column of the only input a new name.
	renaming *renaming
	// fill is what columns of unknown names are made from.
	fill value
	// rows decide which rows there are. needs must merely evaluate.
	rows, needs []value
	gaps        []*gap

	blend   blend
	missing missing
	// only keeps back every column that is not named.
	only bool
	// opens says that the columns are the fields inside fill.
	opens bool
	// anyCase is for SQL, whose result columns may come back in another case.
	anyCase bool
	// unsure marks a step that may name any column; an opaque one may also do anything with it.
	unsure, opaque bool
}

// blend is how a table's inputs share their columns.
type blend uint8

const (
	joined   blend = iota // each column is from one input
	appended              // each column is from all that have it
	either                // one input is the table
)

// missing is what happens when a named column is not there.
type missing uint8

const (
	required missing = iota
	ignored
	nulled
	// folded gives null, unless the step is handed to the database, which fails it.
	folded
)

type column struct {
	name  string
	value value
	// inPlace says that the column exists only while the input's column of that name does.
	inPlace bool
	// fallback says that, failing its value, it is the input's column of that name.
	fallback bool
}

type source struct {
	Origin
	// document marks a file or feed, in which a nested field is as much a column as any.
	document bool
	// guessed marks a table that the query may not read at all.
	guessed bool
}

// cell is a column, or its value in one row.
type cell struct {
	at      site
	table   *table
	name    string
	missing missing
}

// every stands for all the columns of a table. A bare table in its place means some of them.
type every struct{ table *table }

// derived is an unknown value.
type derived struct {
	// from make the value. needs must merely evaluate.
	from, needs []value
	gap         *gap
	// text is what is known of it as text, with holes for the rest.
	text string
	// data marks a value that depends on the contents of a table.
	data bool
	// guarded marks the body of a try.
	guarded bool
}

// choice is one of several values. It is part of the graph once settled.
type choice struct {
	when    value
	options []value
	// width counts the options, through nested choices.
	width int
}

func (*table) isValue()   {}
func (*cell) isValue()    {}
func (every) isValue()    {}
func (*derived) isValue() {}
func (*choice) isValue()  {}

func (t *table) sameName(a, b string) bool { return a == b || t.anyCase && strings.EqualFold(a, b) }

func (t *table) column(name string) *column {
	for i := range t.columns {
		if t.sameName(t.columns[i].name, name) {
			return &t.columns[i]
		}
	}
	return nil
}

// passes reports whether a column that the table does not define can come from further up.
func (t *table) passes(name string) bool {
	hidden := slices.ContainsFunc(t.hidden, func(h string) bool { return t.sameName(h, name) })
	return !hidden && t.renaming == nil && (!t.only || slices.Contains(t.named, name))
}

// size is the cost of looking a name up.
func (t *table) size() int { return 1 + (len(t.columns)+len(t.hidden)+len(t.named))/16 + len(t.inputs) }

// appendDependencies adds everything that must evaluate for v to.
func appendDependencies(to []value, v value) []value {
	switch v := v.(type) {
	case *table:
		for _, input := range v.inputs {
			to = append(to, input)
		}
		return v.appendValues(to)
	case *cell:
		return append(to, v.table)
	case every:
		return append(to, v.table)
	case *derived:
		return append(append(to, v.from...), v.needs...)
	case *choice:
		return append(append(to, v.when), v.options...)
	}
	return to
}

// appendValues adds the table's dependencies other than its inputs.
func (t *table) appendValues(to []value) []value {
	to = append(append(to, t.needs...), t.rows...)
	for _, c := range t.columns {
		to = append(to, c.value)
	}
	if t.fill != nil {
		to = append(to, t.fill)
	}
	return to
}

// walker keeps its memory between walks, as an import makes one for every table.
type walker struct {
	seen  map[value]struct{}
	stack []value
}

// reach yields each part of the graph that root depends on, once.
func (w *walker) reach(root *table) iter.Seq[value] {
	return func(yield func(value) bool) {
		if clear(w.seen); w.seen == nil {
			w.seen = map[value]struct{}{}
		}
		for w.stack = append(w.stack[:0], root); len(w.stack) > 0; {
			last := len(w.stack) - 1
			v := w.stack[last]
			w.stack = w.stack[:last]
			if _, seen := w.seen[v]; seen {
				continue
			}
			if w.seen[v] = struct{}{}; !yield(v) {
				return
			}
			w.stack = appendDependencies(w.stack, v)
			slices.Reverse(w.stack[last:])
		}
	}
}
