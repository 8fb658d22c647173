package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/diagram"
	"github.com/headwater-bi/headwater/internal/impact"
	"github.com/headwater-bi/headwater/internal/render"
)

func drawLineage(w io.Writer, format string, a impact.Lineage, options render.Options) error {
	g := lineageGraph(a)
	if format != "table" {
		g.Notes = pictureNotes(a)
		draw := map[string]func(io.Writer, diagram.Graph) error{"svg": diagram.SVG, "mermaid": diagram.Mermaid, "dot": diagram.DOT}
		return draw[format](w, g)
	}
	fmt.Fprintf(w, "%s\n\n", render.Line(a.Summary.Sentence))
	if err := diagram.Tree(w, g, options.Color); err != nil {
		return err
	}
	fmt.Fprintln(w)
	return render.Footer(w, a.AsOf, a.Gaps, options)
}

func lineageGraph(a impact.Lineage) diagram.Graph {
	node := func(e catalog.Entry) diagram.Node {
		return diagram.Node{ID: e.ID, Kind: strings.ReplaceAll(string(e.Kind), "_", " "), Name: string(e.Name), Workspace: string(e.Workspace),
			Endorsement: string(e.Endorsement), URL: string(e.URL)}
	}
	g := diagram.Graph{Title: a.Summary.Sentence, Focus: a.Summary.Item.ID, Nodes: []diagram.Node{node(a.Summary.Item)}}
	for _, row := range a.Rows {
		n := node(row.Entry)
		n.CrossWorkspace, n.Missing = row.CrossWorkspace, row.Missing
		g.Nodes = append(g.Nodes, n)
	}
	for _, edge := range a.Summary.Edges {
		e := diagram.Edge{From: edge.From, To: edge.To}
		if len(edge.Tiles) > 0 {
			e.Label = answer.Plural(len(edge.Tiles), "tile") + ": " + strings.Join(edge.Tiles, ", ")
		}
		g.Edges = append(g.Edges, e)
	}
	return g
}

// pictureNotes carries the gaps into a picture, which travels without the rest of the answer.
func pictureNotes(a impact.Lineage) []string {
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
