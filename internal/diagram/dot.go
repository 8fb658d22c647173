package diagram

import (
	"fmt"
	"io"
	"strings"
)

// DOT writes the whole graph for Graphviz, with the title and notes as its caption.
func DOT(w io.Writer, g Graph) error {
	l := newLineage(g)
	// Graphviz reads backslash escapes and HTML entities even in a quoted string.
	text := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "<", "&lt;", ">", "&gt;").Replace
	var caption, b strings.Builder
	for _, line := range append([]string{l.title}, l.notes...) {
		if line != "" {
			caption.WriteString(text(line) + `\l`)
		}
	}
	b.WriteString("digraph lineage {\n")
	fmt.Fprintf(&b, `  graph [rankdir=LR, ranksep=0.9, fontname=Helvetica, fontsize=11, labeljust=l, label="%s"];`+"\n", caption.String())
	b.WriteString(`  node [shape=box, fontname=Helvetica, fontsize=11, margin="0.18,0.1"];` + "\n")
	fmt.Fprintf(&b, `  edge [color="%s", fontname=Helvetica, fontsize=9];`+"\n", wire)
	for i, n := range l.nodes {
		look, style := l.lookOf(i), "rounded,filled"
		if look.dashed {
			style += ",dashed"
		}
		fmt.Fprintf(&b, `  n%d [label="%s\n%s", style="%s", fillcolor="%s", color="%s", penwidth=%g];`+"\n",
			i, text(n.Name), text(n.facts(true)), style, look.fill, look.stroke, look.width)
	}
	for _, e := range l.edges {
		label := ""
		if e.label != "" {
			label = ` [label="` + text(e.label) + `"]`
		}
		fmt.Fprintf(&b, "  n%d -> n%d%s;\n", e.from, e.to, label)
	}
	b.WriteString("}\n")
	_, err := io.WriteString(w, b.String())
	return err
}
