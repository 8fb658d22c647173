package cli

import (
	"fmt"
	"io"

	"github.com/headwater-bi/headwater/internal/diagram"
	"github.com/headwater-bi/headwater/internal/impact"
	"github.com/headwater-bi/headwater/internal/render"
)

func drawLineage(w io.Writer, format string, a impact.Lineage, options render.Options) error {
	g := diagram.Of(a)
	if format != "table" {
		g.Notes = diagram.Notes(a)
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
