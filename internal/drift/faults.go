package drift

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/lang/dax"
	"github.com/headwater-bi/headwater/internal/lang/m"
	"github.com/headwater-bi/headwater/internal/tabular"
	"github.com/headwater-bi/headwater/internal/trace"
	"github.com/headwater-bi/headwater/internal/trace/fields"
	"github.com/headwater-bi/headwater/internal/trace/query"
)

// fault is a reason why a part cannot be deployed, refreshed or evaluated.
type fault struct {
	part *part
	// node is where the graph has it, and is zero for a query.
	node   fields.Node
	reason string
}

// findBreaks marks what worked and now cannot, and what depends on that.
func (c *comparison) findBreaks() {
	if len(c.changes) == 0 || c.after.Unread != nil {
		return
	}
	known := map[*part][]string{}
	for _, old := range c.before.faults(c.after) {
		known[old.part.other] = append(known[old.part.other], fold(old.reason))
	}
	for _, found := range c.after.faults(c.before) {
		p := found.part
		if slices.Contains(known[p], fold(found.reason)) || p.other == nil && c.before.Unread != nil {
			continue
		}
		if f := c.follow(p, Breaking, found.reason); f != nil && found.node != (fields.Node{}) {
			c.breakDependants(f, found.node)
		}
	}
}

func (c *comparison) breakDependants(f *finding, node fields.Node) {
	broken := c.after.breaksWith([]fields.Node{node})
	f.Visuals, f.Loses = c.after.shows.visuals(broken), append(f.Loses, c.earlierNames([]fields.Node{node})...)
	c.after.broken = append(c.after.broken, broken...)
	for _, n := range broken[1:] {
		if user := c.after.partOf(n); user != nil && user.computed() {
			if follows := c.follow(user, Breaking, "It depends on "+f.part.phrase()+", which is broken."); follows != nil {
				follows.Visuals = c.after.shows.visuals(c.after.breaksWith([]fields.Node{n}))
			}
		}
	}
}

func notInModel(reference string) string {
	return "It refers to " + reference + ", which the model does not have."
}

// faults lists what is wrong with a version. The other one shows which names were the model's own.
func (v *version) faults(other *version) (found []fault) {
	for _, b := range v.graph.Broken {
		if p := v.owner(b.Node); p != nil {
			found = append(found, fault{p, b.Node, notInModel(b.Reference)})
		}
	}
	if v.scanned() { // the service accepted it, and a scan may cut a text short
		return found
	}
	for _, p := range v.parts {
		for _, q := range p.properties {
			if q.empty() {
				continue
			}
			if q.language == inDAX {
				if reason := v.faultInDAX(q.text, other); reason != "" {
					found = append(found, fault{p, cmp.Or(q.node, p.node()), reason})
				}
			} else if q.language == inM && q.name != "attributes" {
				for _, reason := range v.faultsInM(q.text, other) {
					found = append(found, fault{part: p, reason: reason})
				}
			}
		}
		if p.Kind == kindMeasure {
			if reason := v.faultOfMeasure(p); reason != "" {
				found = append(found, fault{p, p.node(), reason})
			}
		}
	}
	return append(found, v.unfilledColumns()...)
}

func (v *version) faultInDAX(text string, other *version) (reason string) {
	tree, problems := dax.Parse(text)
	if problems != nil {
		return "Its DAX does not parse."
	}
	dax.Walk(tree, func(e dax.Expr) bool {
		call, ok := e.(*dax.Call)
		switch {
		case !ok:
		case other.find(kindFunction, "", call.Function) != nil && v.find(kindFunction, "", call.Function) == nil:
			reason = notInModel("the function " + call.Function)
		case v.lacksRelationship(call):
			reason = "Its " + strings.ToUpper(call.Function) + " names two columns that no relationship joins."
		}
		return true
	})
	return reason
}

func (v *version) lacksRelationship(call *dax.Call) bool {
	if !slices.Contains([]string{"userelationship", "crossfilter"}, fold(call.Function)) || len(call.Args) < 2 {
		return false
	}
	var ends []tabular.ColumnName
	for _, arg := range call.Args[:2] {
		field, ok := arg.(*dax.Field)
		if !ok || field.Variation != "" || v.find(kindColumn, field.Table, field.Name) == nil {
			return false
		}
		ends = append(ends, tabular.ColumnName{Table: fold(field.Table), Column: fold(field.Name)})
	}
	named := func(c tabular.ColumnName) bool {
		return slices.Contains(ends, tabular.ColumnName{Table: fold(c.Table), Column: fold(c.Column)})
	}
	return !slices.ContainsFunc(v.Model.Relationships, func(r tabular.Relationship) bool { return named(r.From) && named(r.To) })
}

func (v *version) faultsInM(text string, other *version) (reasons []string) {
	if _, faults := m.Parse(text); faults != nil {
		return []string{"Its Power Query does not parse."}
	}
	for _, name := range namesInM(text) {
		mayBeBuiltIn := strings.ContainsAny(name, ".#") || name == "_"
		if v.query(name) == nil && (!mayBeBuiltIn || other.query(name) != nil) {
			reasons = append(reasons, fmt.Sprintf("It reads %q, which is no step, query or parameter.", name))
		}
	}
	return reasons
}

func (v *version) faultOfMeasure(p *part) string {
	if len(v.graph.Called(fields.Measure, p.Name)) > 1 {
		return "Another table has a measure of the same name."
	}
	seen := map[fields.Node]bool{}
	for queue := []fields.Node{p.node()}; len(queue) > 0; queue = queue[1:] {
		for _, edge := range v.graph.DependsOn(queue[0]) {
			if edge.Node.Kind == fields.Measure && edge.Link == fields.Names && !seen[edge.Node] {
				seen[edge.Node], queue = true, append(queue, edge.Node)
			}
		}
	}
	tree, _ := dax.Parse(p.property("expression").text)
	namesItself := slices.ContainsFunc(tabular.UsesOf(tree, ""), func(u tabular.Use) bool {
		return u.Kind == "field" && !u.Optional && strings.EqualFold(u.Name, p.Name) && v.graph.Called(fields.Column, p.Name) == nil
	})
	if namesItself || seen[p.node()] {
		return "It depends on itself."
	}
	return ""
}

// unfilledColumns finds the columns that their table's query is certain not to give.
func (v *version) unfilledColumns() (found []fault) {
	var queries *query.Document
	for i := range v.Model.Tables {
		table := &v.Model.Tables[i]
		if len(table.Partitions) != 1 || table.Partitions[0].Kind != tabular.MPartition {
			continue
		}
		if queries == nil {
			queries = trace.Queries(v.Model)
		}
		result := queries.Trace(table.Name)
		for j := range table.Columns {
			column := &table.Columns[j]
			if p := v.find(kindColumn, table.Name, column.Name); p != nil && trace.Stored(column) && result.Lacks(trace.SourceName(column)) {
				found = append(found, fault{p, p.node(), "Its table's query gives no such column, so a refresh fails."})
			}
		}
	}
	return found
}
