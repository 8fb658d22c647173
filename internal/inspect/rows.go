package inspect

import (
	"fmt"
	"slices"

	"github.com/headwater-bi/headwater/internal/tabular"
	"github.com/headwater-bi/headwater/internal/trace/fields"
)

func nodeOf(part tabular.Part) fields.Node {
	return fields.Node{Kind: fields.Kind(part.Kind), Table: part.Table, Name: part.Name}
}

// field starts a row with what the reports say of it.
func (s *subject) field(node fields.Node) Field {
	row := Field{InModel: s.InModel, Kind: string(node.Kind), Table: node.Table, Name: node.Name, ShownReferenced: Unknown, Uses: s.uses[node]}
	if named := slices.Compact(slices.Sorted(slices.Values(s.visuals[node]))); len(named) > 0 || !s.someUnread {
		row.Visuals = &named
		if len(s.reports) > 0 {
			row.ShownVisuals = new(len(named))
		}
	}
	return row
}

func (in *Inspection) addFields(s *subject) {
	unsure := len(s.Problems) > 0 || !s.model().RelationshipsKnown || slices.ContainsFunc(s.graph.Gaps, func(g fields.Gap) bool { return g.Open })
	doubt := ""
	if len(s.doubts) > 0 {
		doubt = s.doubts[0]
	}
	size := s.model().Size()
	in.Rows = slices.Grow(in.Rows, size.Tables+size.Columns+size.Measures)
	for part := range s.model().Parts() {
		node := nodeOf(part)
		row, referenced := s.field(node), s.graph.Referenced(node)
		if referenced {
			row.Referenced, row.ShownReferenced = new(true), "yes"
		} else if !unsure {
			row.Referenced, row.ShownReferenced = new(false), "no"
		}
		row.Declared, row.InFile = true, s.placeOf(node)
		row.DependsOn, row.UsedBy = spell(s.graph.DependsOn(node)), spell(s.graph.UsedBy(node))
		row.Verdict, row.Reason = s.needs.judge(node, referenced, doubt)
		in.Summary.countVerdict(row.Verdict)
		in.Rows = append(in.Rows, row)
	}
}

func (s *DefinitionSummary) countVerdict(verdict string) {
	switch verdict {
	case Used:
		s.Used++
	case Unused:
		s.Unused++
	default:
		s.Undecided++
	}
}

func spell(edges []fields.Edge) *[]string {
	names := make([]string, len(edges))
	for i, edge := range edges {
		names[i] = edge.Node.String()
	}
	return &names
}

// setOrigins shows a terminal only the first, since a measure can have dozens.
func (f *Field) setOrigins(origins *[]Origin) {
	if f.Origins = origins; origins == nil || len(*origins) == 0 {
		return
	}
	if f.ShownOrigins = (*origins)[0].String(); len(*origins) > 1 {
		f.ShownOrigins += fmt.Sprintf(" and %d more", len(*origins)-1)
	}
}
