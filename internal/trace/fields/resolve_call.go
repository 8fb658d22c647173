package fields

import (
	"strings"

	"github.com/headwater-bi/headwater/internal/lang/dax"
)

type argument struct {
	value
	expr dax.Expr
	from []use
}

func (r *resolver) call(e *dax.Call) value {
	name := strings.ToUpper(e.Function)
	f, builtIn := describe(name)
	if n := r.find(Node{Function, "", e.Function}); n != none || !builtIn {
		return r.userCall(e, n)
	}
	args := r.arguments(e, f)
	switch name {
	case "EXTERNALMEASURE":
		r.external(e)
	case "RELATED", "RELATEDTABLE":
		r.related(firstColumns(args), name == "RELATED")
	case "DETAILROWS":
		r.detailRows(e)
	case "TREATAS", "CONTAINSROW", "UNION", "INTERSECT", "EXCEPT":
		for _, a := range args {
			r.byPosition(a.value)
			if a.untraced && r.nodes[r.at].Kind != Function {
				r.doubt(a.expr, "columns that are not known are matched by position")
			}
		}
	case "TOCSV", "TOJSON":
		r.byPosition(firstColumns(args))
	}
	return r.result(f.result, args)
}

// userCall resolves a call of function n, which is none in a scan.
func (r *resolver) userCall(e *dax.Call, n id) value {
	if n == none {
		r.doubt(e, "the function "+e.Function+" is not known")
	} else {
		r.bind(e, n, Names)
	}
	// The body may iterate a table that it is given, or count off its columns.
	for _, a := range r.arguments(e, function{unknown, iterates}) {
		r.byPosition(a.value)
	}
	return unknownTable()
}

func (r *resolver) arguments(e *dax.Call, f function) []argument {
	args := make([]argument, len(e.Args))
	outer := len(r.rows)
	for i, expr := range e.Args {
		start := len(r.trail)
		args[i] = argument{expr: expr, value: r.argument(e, i, f)}
		args[i].from = r.since(start)
		if f.traits&iterates != 0 && args[i].isTable {
			r.rows = append(r.rows, args[i].value)
		}
	}
	r.rows = r.rows[:outer]
	return args
}

func (r *resolver) argument(e *dax.Call, i int, f function) value {
	switch arg := e.Args[i].(type) {
	case *dax.Field:
		return r.field(arg, i == 0 && (f.traits&takesColumn != 0 || f.traits&takesColumnAlone != 0 && len(e.Args) == 1))
	case *dax.Name:
		if _, isVariable := r.variable(arg.Text); isVariable {
			break
		}
		// MONTH in DATEADD is not the table of that name.
		if i > 0 && f.traits&takesKeywords != 0 && !arg.Quoted && isKeyword(arg.Text) {
			return value{}
		}
		if f.traits&takesCalendar != 0 && !r.model.RelationshipsKnown && r.findTable(arg.Text) == none && !isKeyword(arg.Text) {
			r.doubt(arg, "the name may be a calendar, which a scan leaves out")
			return value{}
		}
	}
	return r.eval(e.Args[i])
}

func (r *resolver) external(e *dax.Call) {
	if len(e.Args) == 3 {
		name, named := text(e.Args[0])
		connection, connected := text(e.Args[2])
		if named && connected {
			r.Externals = append(r.Externals, External{r.nodes[r.at].Node, name, connection})
			for _, shared := range r.model.Expressions {
				if strings.EqualFold(shared.Name, connection) && r.spend(len(shared.Text)) {
					r.connection += shared.Text
				}
			}
			return
		}
	}
	r.doubt(e, "EXTERNALMEASURE does not name a measure and a connection")
}

func text(e dax.Expr) (string, bool) {
	if literal, ok := e.(*dax.Literal); ok && literal.Kind == dax.String {
		return literal.Value, true
	}
	return "", false
}

// detailRows links the expression that DETAILROWS runs: the measure's own, or its table's default.
func (r *resolver) detailRows(e *dax.Call) {
	if !r.model.RelationshipsKnown || len(r.bindings) == 0 {
		r.doubt(e, "the expression that DETAILROWS runs is not known")
		return
	}
	measure := r.nodes[r.bindings[len(r.bindings)-1].to].Node
	for i := range r.model.Tables {
		t := &r.model.Tables[i]
		if !r.spend(1) || !strings.EqualFold(t.Name, measure.Table) || !r.spend(len(t.Measures)) {
			continue
		}
		owner := t.Name
		for j := range t.Measures {
			if t.Measures[j].Name == measure.Name && t.Measures[j].DetailRows != "" {
				owner = measure.Name
			}
		}
		if owner != t.Name || t.DetailRows != "" {
			r.bind(e, r.addPart(DetailRows, r.findTable(t.Name), owner), Names)
		}
	}
}

// byPosition notes that a table's columns are counted off, so that any may matter without being named.
func (r *resolver) byPosition(v value) {
	if !v.isTable || !r.spend(10*len(v.columns)) {
		return
	}
	for _, c := range v.columns {
		if c.own != none {
			r.link(r.at, c.own, MayName)
		}
	}
}
