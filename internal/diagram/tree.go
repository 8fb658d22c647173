package diagram

import (
	"io"
	"strings"
)

// deepestBranch is where a branch starts again at the margin, so that a long
// chain neither runs off the screen nor grows by the square of its length.
const deepestBranch = 16

// Tree writes the focus, what feeds it and what depends on it, for a terminal.
// Without a focus it writes a tree for each origin. Notes follow; the title is left to the caller.
func Tree(w io.Writer, g Graph, color bool) error {
	t := &tree{lineage: newLineage(g), color: color}
	if t.focus == none {
		t.forest()
	} else {
		t.text.WriteString(t.describe(t.focus) + "\n")
		t.side("Upstream", t.in)
		t.side("Downstream", t.out)
	}
	if len(t.notes) > 0 {
		t.text.WriteString("\n" + strings.Join(t.notes, "\n") + "\n")
	}
	_, err := io.WriteString(w, t.text.String())
	return err
}

type tree struct {
	lineage
	color bool
	text  strings.Builder

	next    [][]edge    // the direction being walked
	parents map[int]int // how each node shown so far was reached
	pending []int       // nodes whose branches continue at the margin
}

func (t *tree) side(heading string, next [][]edge) {
	t.next, t.parents = next, map[int]int{}
	t.text.WriteString("\n" + t.styled("1", heading) + "\n")
	if len(next[t.focus]) == 0 {
		t.text.WriteString("└── " + t.styled("2", "nothing found") + "\n")
	}
	t.grow(t.focus)
}

func (t *tree) forest() {
	t.next, t.parents = t.out, map[int]int{}
	// The second pass finds cycles that nothing feeds.
	for _, originsOnly := range []bool{true, false} {
		for i := range t.nodes {
			if _, shown := t.parents[i]; !shown && (!originsOnly || len(t.in[i]) == 0) {
				t.text.WriteString(t.describe(i) + "\n")
				t.grow(i)
			}
		}
	}
}

func (t *tree) grow(root int) {
	t.parents[root] = none
	t.branches(root, "", 1)
	for len(t.pending) > 0 {
		i := t.pending[0]
		t.pending = t.pending[1:]
		t.text.WriteString("\n" + t.describe(i) + t.mark("continued") + "\n")
		t.branches(i, "", 1)
	}
}

func (t *tree) branches(parent int, indent string, depth int) {
	for n, e := range t.next[parent] {
		fork, stem := "├── ", "│   "
		if n == len(t.next[parent])-1 {
			fork, stem = "└── ", "    "
		}
		child := e.across(parent)
		t.text.WriteString(indent + fork + t.describe(child))
		if e.label != "" {
			t.text.WriteString(t.styled("2", " via "+e.label))
		}
		if ending := t.visit(parent, child, depth); ending != "" {
			t.text.WriteString(t.mark(ending) + "\n")
			continue
		}
		t.text.WriteString("\n")
		t.branches(child, indent+stem, depth+1)
	}
}

// visit records that child is being shown, and says why its branch ends here, if it does.
func (t *tree) visit(parent, child, depth int) (ending string) {
	if _, shown := t.parents[child]; shown {
		for i := parent; i != none; i = t.parents[i] {
			if i == child {
				return "cycle"
			}
		}
		return "shown above"
	}
	t.parents[child] = parent
	if depth == deepestBranch && len(t.next[child]) > 0 {
		t.pending = append(t.pending, child)
		return "continued below"
	}
	return ""
}

func (t *tree) describe(i int) string {
	n := t.nodes[i]
	atHome := t.focus != none && i != t.focus && !n.CrossWorkspace && n.Workspace == t.nodes[t.focus].Workspace
	name := n.Name
	if i == t.focus {
		name = t.styled("1", name)
	} else if n.CrossWorkspace {
		name = t.styled("33", name)
	}
	return name + " " + t.styled("2", "["+n.facts(!atHome)+"]")
}

func (t *tree) mark(text string) string { return " " + t.styled("2", "("+text+")") }

// styled applies a terminal attribute: 1 is bold, 2 faint and 33 amber.
func (t *tree) styled(attribute, text string) string {
	if !t.color {
		return text
	}
	return "\x1b[" + attribute + "m" + text + "\x1b[0m"
}
