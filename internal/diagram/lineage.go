package diagram

import (
	"fmt"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/impact"
)

// Of gives the graph of an answer.
func Of(a impact.Lineage) Graph {
	node := func(e catalog.Entry) Node {
		return Node{ID: e.ID, Kind: strings.ReplaceAll(string(e.Kind), "_", " "), Name: string(e.Name), Workspace: string(e.Workspace), WorkspaceID: string(e.WorkspaceID),
			Endorsement: string(e.Endorsement), URL: string(e.URL)}
	}
	g := Graph{Title: a.Summary.Sentence, Focus: a.Summary.Item.ID, Nodes: []Node{node(a.Summary.Item)}}
	for _, row := range a.Rows {
		n := node(row.Entry)
		n.CrossWorkspace, n.Missing = row.CrossWorkspace, row.Missing
		g.Nodes = append(g.Nodes, n)
	}
	for _, edge := range a.Summary.Edges {
		e := Edge{From: edge.From, To: edge.To}
		if len(edge.Tiles) > 0 {
			e.Label = answer.Plural(len(edge.Tiles), "tile") + ": " + strings.Join(edge.Tiles, ", ")
		}
		g.Edges = append(g.Edges, e)
	}
	return g
}

// Notes carries the gaps into a picture, which travels without the rest of the answer.
func Notes(a impact.Lineage) []string {
	const most = 12
	notes := []string{"As of " + a.AsOf.Short() + " UTC."}
	for _, gap := range a.Gaps[:min(most, len(a.Gaps))] {
		notes = append(notes, gap.Reason)
	}
	if rest := len(a.Gaps) - most; rest > 0 {
		notes = append(notes, fmt.Sprintf("And %s; --format json lists them all.", answer.Count(rest, "more gap")))
	}
	return notes
}
