package tabular

import (
	"strings"

	"github.com/headwater-bi/headwater/internal/lang/dax"
)

// UsesOf lists, once each, the names in DAX that a report holds. It goes by spelling
// alone, so it finds too much and never too little.
func UsesOf(tree dax.Expr, as string) []Use {
	variables, made := localNames(tree)
	var uses []Use
	seen := map[Use]bool{}
	dax.Walk(tree, func(e dax.Expr) bool {
		use := Use{As: as}
		switch e := e.(type) {
		case *dax.Field:
			use.Kind, use.Table, use.Name = "field", e.Table, e.Name
			use.Optional = made[strings.ToLower(e.Name)] || variables[strings.ToLower(e.Table)]
			if e.Variation != "" {
				use.Kind, use.Date, use.Name = "column", e.Name, e.Variation
			}
		case *dax.Name:
			local := variables[strings.ToLower(e.Text)]
			if local && !e.Quoted {
				return true
			}
			// Without quotes it may be a keyword.
			use.Kind, use.Table, use.Name, use.Optional = "table", e.Text, e.Text, local || !e.Quoted
		case *dax.Call:
			use.Kind, use.Name, use.Optional = "function", e.Function, true
		default:
			return true
		}
		if !seen[use] {
			seen[use], uses = true, append(uses, use)
		}
		return true
	})
	return uses
}

// localNames finds an expression's variables, and every name that it could give a column or measure of its own.
func localNames(tree dax.Expr) (variables, made map[string]bool) {
	variables, made = map[string]bool{}, map[string]bool{}
	declare := func(list []dax.Variable) {
		for _, v := range list {
			name := strings.ToLower(v.Name)
			if field, ok := strings.CutPrefix(name, "["); ok {
				made[strings.TrimSuffix(field, "]")] = true
			} else {
				variables[name] = true
			}
		}
	}
	dax.Walk(tree, func(e dax.Expr) bool {
		switch e := e.(type) {
		case *dax.Let:
			declare(e.Variables)
		case *dax.Function:
			declare(e.Parameters)
		case *dax.Literal:
			made[strings.ToLower(e.Value)] = true
		case *dax.Field:
			// Table constructors, GENERATESERIES and CALENDAR name their own columns.
			if name := strings.ToLower(e.Name); e.Table == "" && (strings.TrimRight(name, "0123456789") == "value" || name == "date") {
				made[name] = true
			}
		}
		return true
	})
	return variables, made
}
