package fields

import (
	"slices"
	"strconv"
	"strings"

	"github.com/headwater-bi/headwater/internal/lang/dax"
)

// result works out the columns that a call returns.
func (r *resolver) result(shape shape, args []argument) value {
	v := value{isTable: true}
	switch shape {
	case scalar:
		return value{}
	case unknown:
		return unknownTable()
	case foreign:
		v.open = true
	case sameColumn:
		return firstColumns(args)
	case leading:
		v = firstColumns(args)
	case firstTable:
		v = firstTableOf(args)
	case joined:
		for _, a := range args {
			v = r.beside(v, a.value)
		}
	case stacked:
		return r.stack(args)
	case relabelled:
		v = r.relabel(args)
	case extended, selected, grouped:
		if shape == extended && len(args) > 0 {
			v = args[0].value
		}
		v = r.beside(v, r.listedColumns(args))
	case declared, subtotals:
		v = r.declaredColumns(args)
	case dates:
		v.columns = []column{r.newColumn("Date", args)}
	case series:
		v.columns = []column{r.newColumn("Value", args)}
	}
	v.isTable = shape != subtotals && shape != grouped
	return v
}

// firstColumns finds the first argument that is a table or a column.
func firstColumns(args []argument) value {
	for _, a := range args {
		if a.isTable || len(a.columns) > 0 {
			return a.value
		}
	}
	return value{open: true}
}

// firstTableOf prefers a table, since a column may give the count that comes before it in TOPN.
func firstTableOf(args []argument) value {
	if i := slices.IndexFunc(args, func(a argument) bool { return a.isTable }); i >= 0 {
		return args[i].value
	}
	return firstColumns(args)
}

func (r *resolver) beside(left, right value) value {
	if !r.spend(4 * (len(left.columns) + len(right.columns))) {
		return unknownTable()
	}
	return value{slices.Concat(left.columns, right.columns), true, left.open || right.open, left.untraced || right.untraced}
}

// stack matches the columns of several tables by position, under the names of the first.
func (r *resolver) stack(args []argument) value {
	v := r.beside(value{}, firstTableOf(args))
	for _, a := range args[min(1, len(args)):] {
		v.untraced = v.untraced || a.untraced
		for i := range min(len(v.columns), len(a.columns)) {
			upper, lower := &v.columns[i], a.columns[i]
			if !r.spend(len(upper.from) + len(lower.from) + 1) {
				return unknownTable()
			}
			if upper.from = slices.Concat(upper.from, lower.from); lower.own != none {
				upper.from = append(upper.from, use{lower.own, MayName})
			}
		}
	}
	return v
}

// relabel gives a table's columns the names of others, as TREATAS does.
func (r *resolver) relabel(args []argument) (v value) {
	for _, a := range args[min(1, len(args)):] {
		v = r.beside(v, a.value)
	}
	for i := range v.columns {
		v.columns[i].from = args[0].from
	}
	return v
}

func (r *resolver) newColumn(name string, args []argument) column {
	c := column{name: name, own: none}
	for _, a := range args {
		c.from = append(c.from, a.from...)
	}
	r.made = append(r.made, name)
	return c
}

// listedColumns reads arguments that are columns to keep, or pairs of a name and an expression.
func (r *resolver) listedColumns(args []argument) (v value) {
	for i := 0; i < len(args); i++ {
		name, named := text(args[i].expr)
		switch {
		case named && i+1 < len(args):
			i++
			c := r.newColumn(name, args[i:i+1])
			if strings.HasSuffix(name, "]") {
				c.name = parseColumnName(name).Name
			}
			if a := args[i]; !a.isTable && len(a.columns) == 1 {
				c.own = a.columns[0].own
			}
			v.columns = append(v.columns, c)
		case !args[i].isTable && r.spend(len(args[i].columns)):
			v.columns = append(v.columns, args[i].columns...)
		}
	}
	return v
}

// declaredColumns reads arguments that are columns to keep, or names with no expression.
func (r *resolver) declaredColumns(args []argument) (v value) {
	for _, a := range args {
		if name, named := text(a.expr); named {
			v.columns = append(v.columns, r.newColumn(name, nil))
		} else if !a.isTable && r.spend(len(a.columns)) {
			v.columns = append(v.columns, a.columns...)
		}
	}
	return v
}

func (r *resolver) constructor(e *dax.Table) value {
	v := value{isTable: true}
	for _, row := range e.Rows {
		cells := []dax.Expr{row}
		if tuple, ok := row.(*dax.Row); ok {
			cells = tuple.Values
		}
		for i, cell := range cells {
			if i == len(v.columns) {
				v.columns = append(v.columns, r.newColumn("Value"+strconv.Itoa(i+1), nil))
			}
			_, from := r.traced(cell)
			v.columns[i].from = append(v.columns[i].from, from...)
		}
	}
	if len(v.columns) == 1 {
		v.columns[0].name = "Value"
		r.made = append(r.made, "Value")
	}
	return v
}
