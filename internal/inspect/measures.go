package inspect

import (
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/lang/dax"
	"github.com/headwater-bi/headwater/internal/tabular"
	"github.com/headwater-bi/headwater/internal/trace"
	"github.com/headwater-bi/headwater/internal/trace/fields"
)

// measure is what comparing needs of one. It holds no part of its schema's text.
type measure struct {
	name, key, dax string
	// meaning is empty if it cannot be told.
	meaning string
	// inherited marks a measure that is defined in another model.
	inherited bool
	// uses are the measures that it names.
	uses []*measure
	// shape hashes its own text without layout. It is 0 until it is needed.
	shape uint64
}

func readMeasures(schema *tabular.Model) []*measure {
	graph := trace.Fields(schema)
	var measures []*measure
	byNode := map[fields.Node]*measure{}
	for i := range schema.Tables {
		for _, m := range schema.Tables[i].Measures {
			name, node := strings.Clone(m.Name), fields.Node{Kind: fields.Measure, Table: schema.Tables[i].Name, Name: m.Name}
			read := &measure{name: name, key: nameKey(name), dax: strings.Clone(m.Expression), inherited: isInherited(m.Expression)}
			read.meaning, _ = graph.Meaning(node)
			measures, byNode[node] = append(measures, read), read
		}
	}
	for node, m := range byNode {
		for _, edge := range graph.DependsOn(node) {
			if used := byNode[edge.Node]; used != nil {
				m.uses = append(m.uses, used)
			}
		}
	}
	return measures
}

func isInherited(expression string) bool {
	const function = "EXTERNALMEASURE"
	if !strings.Contains(strings.ToUpper(expression), function) {
		return false
	}
	tree, _ := dax.Parse(expression)
	call, isCall := tree.(*dax.Call)
	return isCall && strings.EqualFold(call.Function, function)
}

func (m *measure) ownShape() uint64 {
	if m.shape == 0 {
		tree, _ := dax.Parse(m.dax)
		m.shape = hash(dax.Canonical(tree, nil))
	}
	return m.shape
}

func (m *measure) sameText(other *measure) bool {
	return m.dax == other.dax || m.ownShape() == other.ownShape()
}

// changedBeneath names the measures under m, at any depth, where its difference from other begins.
func (m *measure) changedBeneath(other *measure) (names []string) {
	if len(m.uses) == 0 || len(other.uses) == 0 {
		return nil
	}
	seen := map[*measure]bool{}
	var descend func(ours, theirs *measure) bool
	descend = func(ours, theirs *measure) (differs bool) {
		for _, used := range ours.uses {
			at := slices.IndexFunc(theirs.uses, func(u *measure) bool { return u.key == used.key })
			if at < 0 || used.meaning == theirs.uses[at].meaning {
				continue
			}
			if differs = true; seen[used] {
				continue
			}
			seen[used] = true
			if deeper := descend(used, theirs.uses[at]); !deeper || !used.sameText(theirs.uses[at]) {
				names = append(names, used.name)
			}
		}
		return differs
	}
	descend(m, other)
	slices.Sort(names)
	return names
}
