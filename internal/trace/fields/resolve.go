package fields

import (
	"cmp"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/lang/dax"
)

// The limits are far beyond real models. maxWork is for one expression.
const (
	maxWork     = 5_000_000
	maxFindings = 50
)

// value is what is known of an expression's result: for a table its columns, and for
// a reference to a column that one column. The slices are shared.
type value struct {
	columns []column
	isTable bool
	// open means that there may be other columns, and untraced that they may come from the model.
	open, untraced bool
}

func unknownTable() value { return value{isTable: true, open: true, untraced: true} }

// column is a column of a table value.
type column struct {
	name string
	// own is the model's column that this one is a copy of, or none.
	own id
	// from is what else it is made of, kept only for calculated tables.
	from []use
}

type variable struct {
	value
	from []use
}

// resolver binds the names of one expression.
type resolver struct {
	*builder
	at   id
	home id // the table that holds the expression, or none
	text string
	formula

	rows      []value // row contexts, outermost first
	variables map[string][]variable
	made      []string // columns made anywhere in the expression so far
	findings  int
	// trail lists uses in order, with repeats, so that a calculated table's column can take those of its own expression.
	trail []use
}

// formula resolves one expression of a node. If row is not nil, it is evaluated for each row of that table.
func (b *builder) formula(at id, text string, row *table) value {
	b.Expressions++
	b.work = 0
	if strings.TrimSpace(text) == "" {
		if b.model.RelationshipsKnown {
			b.gap(at, dax.Position{}, "the expression is empty", false)
		} else {
			b.gap(at, dax.Position{}, "the expression was withheld or is empty", true)
		}
		return value{}
	}
	tree, problems := dax.Parse(text)
	r := resolver{builder: b, at: at, home: b.nodes[at].table, text: text, formula: formula{tree: tree}}
	if problems == nil {
		b.Parsed++
	} else {
		b.gap(at, problems[0].Position, problems[0].Reason, true)
		r.findings = maxFindings // names in text that did not parse may be no names at all
	}
	if row != nil {
		r.rows = []value{{columns: row.columns, isTable: true}}
	}
	v := r.eval(tree)
	if !b.spend(0) {
		b.gap(at, dax.Position{}, "the expression is too complex to follow in full", true)
	}
	b.nodes[at].formulas = append(b.nodes[at].formulas, r.formula)
	return v
}

// spend charges work, and reports whether there was enough left.
func (b *builder) spend(n int) bool {
	b.work += n
	return b.work <= maxWork
}

func (r *resolver) use(to id, link Link) {
	r.link(r.at, to, link)
	r.follow(use{to, link})
}

func (r *resolver) bind(name dax.Expr, to id, link Link) {
	r.use(to, link)
	r.bindings = append(r.bindings, binding{name, use{to, link}})
}

func (r *resolver) follow(uses ...use) {
	if r.nodes[r.at].Kind == Table && r.spend(4*len(uses)) {
		r.trail = append(r.trail, uses...)
	}
}

// traced evaluates e, and also returns what it used.
func (r *resolver) traced(e dax.Expr) (value, []use) {
	start := len(r.trail)
	v := r.eval(e)
	return v, r.since(start)
}

func (r *resolver) since(start int) []use {
	if !r.spend(4 * (len(r.trail) - start)) {
		return nil
	}
	uses := slices.Clone(r.trail[start:])
	slices.SortFunc(uses, func(x, y use) int { return cmp.Or(int(x.to-y.to), int(x.link)-int(y.link)) })
	return slices.Compact(uses)
}

func (r *resolver) broken(e dax.Expr, reference string) {
	r.nodes[r.at].broken = true
	if r.findings++; r.findings <= maxFindings {
		r.Broken = append(r.Broken, Broken{r.nodes[r.at].Node, dax.Locate(r.text, e.Range().Start), reference})
	}
}

func (r *resolver) doubt(e dax.Expr, reason string) {
	if !r.nodes[r.at].open {
		r.gap(r.at, dax.Locate(r.text, e.Range().Start), reason, true)
	}
}

func (r *resolver) eval(e dax.Expr) value {
	switch e := e.(type) {
	case *dax.Name:
		return r.name(e)
	case *dax.Field:
		return r.field(e, false)
	case *dax.Call:
		return r.call(e)
	case *dax.Table:
		return r.constructor(e)
	case *dax.Let:
		return r.scoped(e.Variables, e.Result, false)
	case *dax.Function:
		return r.scoped(e.Parameters, e.Body, true)
	case *dax.Chain:
		for i, operand := range e.Operands {
			if v := r.eval(operand); i > 0 && e.Operators[i-1] == "IN" {
				r.byPosition(v)
			}
		}
	default:
		dax.Walk(e, func(part dax.Expr) bool {
			if part != e {
				r.eval(part)
			}
			return part == e
		})
	}
	return value{}
}

func (r *resolver) scoped(variables []dax.Variable, body dax.Expr, parameters bool) value {
	if r.variables == nil {
		r.variables = map[string][]variable{}
	}
	start := len(r.trail)
	for _, definition := range variables {
		var v variable
		if v.value, v.from = r.traced(definition.Value); parameters {
			v.value = unknownTable()
		}
		key := fold(definition.Name)
		r.variables[key] = append(r.variables[key], v)
	}
	r.trail = r.trail[:start] // a variable feeds only what uses it
	result := r.eval(body)
	for _, definition := range variables {
		key := fold(definition.Name)
		r.variables[key] = r.variables[key][:len(r.variables[key])-1]
	}
	return result
}

func (r *resolver) variable(name string) (variable, bool) {
	if len(r.variables) > 0 {
		if definitions := r.variables[fold(name)]; len(definitions) > 0 {
			return definitions[len(definitions)-1], true
		}
	}
	return variable{}, false
}

func (r *resolver) name(e *dax.Name) value {
	v, isVariable := r.variable(e.Text)
	at := r.findTable(e.Text)
	switch calendar, isCalendar := r.calendars[fold(e.Text)]; {
	case isVariable && (!e.Quoted || at == none):
		r.follow(v.from...)
		return v.value
	case at != none:
		r.bind(e, at, Reads)
		return value{columns: r.tables[at].columns, isTable: true}
	case isCalendar:
		r.bind(e, calendar, Names)
		return value{isTable: true, open: true}
	case !e.Quoted && isKeyword(e.Text):
		return value{}
	}
	r.broken(e, Node{Table, e.Text, e.Text}.String())
	return value{isTable: true, open: true}
}
