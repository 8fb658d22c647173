package diagram

import (
	"fmt"
	"io"
	"strings"
	"unicode"
)

// Mermaid writes the whole graph as a Mermaid flowchart, with the title and notes as comments.
func Mermaid(w io.Writer, g Graph) error {
	l := newLineage(g)
	var b strings.Builder
	b.WriteString("flowchart LR\n")
	for _, comment := range append([]string{l.title}, l.notes...) {
		if comment != "" {
			fmt.Fprintf(&b, "  %%%% %s\n", mermaidText(comment))
		}
	}
	for i, n := range l.nodes {
		fmt.Fprintf(&b, "  n%d(\"%s<br>%s\"):::%s\n", i, mermaidText(n.Name), mermaidText(n.facts(true)), l.lookOf(i).class)
	}
	for _, e := range l.edges {
		label := ""
		if e.label != "" {
			label = `|"` + mermaidText(e.label) + `"|`
		}
		fmt.Fprintf(&b, "  n%d -->%s n%d\n", e.from, label, e.to)
	}
	for _, look := range []look{plainLook, focusLook, crossLook, missingLook} {
		dashes := ""
		if look.dashed {
			dashes = ",stroke-dasharray:5 4"
		}
		fmt.Fprintf(&b, "  classDef %s fill:%s,stroke:%s,stroke-width:%gpx,color:%s%s\n", look.class, look.fill, look.stroke, look.width, ink, dashes)
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// mermaidText writes nearly all punctuation as entities, since a label may
// otherwise be read as HTML, Markdown, mathematics, an icon or a directive.
func mermaidText(s string) string {
	var b strings.Builder
	for _, r := range s {
		if r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" ,.-/'?", r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	// Mermaid takes "direction TB" for a statement even inside quotes.
	return strings.ReplaceAll(b.String(), "direction ", "direction#32;")
}
