package diagram

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func plainTree(w io.Writer, g Graph) error { return Tree(w, g, false) }

var formats = map[string]func(io.Writer, Graph) error{"svg": SVG, "mermaid": Mermaid, "dot": DOT, "tree": plainTree}

func drawn(t *testing.T, draw func(io.Writer, Graph) error, g Graph) string {
	t.Helper()
	var out strings.Builder
	if err := draw(&out, g); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func holds(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%.3000s", want, got)
		}
	}
}

// small has a diamond, a cycle and a reference to nothing.
func small() Graph {
	return Graph{
		Title: "Lineage of Sales", Focus: "m", Notes: []string{"Excel is not in a scan."},
		Nodes: []Node{
			{ID: "s", Kind: "source", Name: "sql01/dw"},
			{ID: "m", Kind: "model", Name: "Sales", Workspace: "Finance", Endorsement: "Certified"},
			{ID: "c", Kind: "model", Name: "Margin", Workspace: "Retail", CrossWorkspace: true},
			{ID: "r", Kind: "report", Name: "Weekly", Workspace: "Finance", URL: "https://example.com/r?a=1&b=2"},
			{ID: "d", Kind: "dashboard", Name: "Board", Workspace: "Finance"},
		},
		Edges: []Edge{{"s", "m", ""}, {"gone", "m", ""}, {"m", "c", ""}, {"c", "m", ""}, {"m", "r", ""}, {"m", "d", ""}, {"r", "d", "Units"}, {"r", "d", "Revenue"}},
	}
}

// hub is a model with some depth upstream and reports spread unevenly over workspaces.
func hub(reports, workspaces int) Graph {
	g := small()
	random := rand.New(rand.NewPCG(1, 2))
	add := func(n Node, from ...string) {
		n.CrossWorkspace = n.Workspace != "" && n.Workspace != "Finance"
		g.Nodes = append(g.Nodes, n)
		for _, id := range from {
			g.Edges = append(g.Edges, Edge{From: id, To: n.ID})
		}
	}
	add(Node{ID: "s2", Kind: "source", Name: "https://contoso.example/sites/finance/budget.xlsx"})
	add(Node{ID: "l", Kind: "lakehouse", Name: "Silver", Workspace: "Platform"}, "s")
	add(Node{ID: "f", Kind: "dataflow", Name: "Customers", Workspace: "Platform", Endorsement: "Promoted"}, "l", "s2")
	add(Node{ID: "c2", Kind: "model", Name: "売上分析モデル", Workspace: "Tokyo"}, "m")
	g.Edges = append(g.Edges, Edge{From: "f", To: "m"})
	for i := range reports {
		id, workspace := fmt.Sprint("r", i), fmt.Sprint("Region ", random.IntN(1+random.IntN(workspaces)))
		add(Node{ID: id, Kind: "report", Name: fmt.Sprint("Monthly revenue review ", i), Workspace: workspace}, []string{"m", "m", "m", "c", "c2"}[random.IntN(5)])
		if i%6 == 0 {
			add(Node{ID: "d" + id, Kind: "dashboard", Name: fmt.Sprint("Overview ", i), Workspace: workspace}, id)
		}
	}
	return g
}

func chain(length int) Graph {
	g := Graph{Focus: "0"}
	for i := range length {
		g.Nodes = append(g.Nodes, Node{ID: fmt.Sprint(i), Kind: "model", Workspace: "W"})
		g.Edges = append(g.Edges, Edge{From: fmt.Sprint(i), To: fmt.Sprint((i + 1) % length)})
	}
	return g
}

// tangle has edges between any kinds in any direction.
func tangle(seed uint64) Graph {
	random := rand.New(rand.NewPCG(seed, 0))
	kinds := []string{"source", "dataflow", "model", "report", "dashboard", "notebook", ""}
	var g Graph
	for i := range 20 {
		g.Nodes = append(g.Nodes, Node{ID: fmt.Sprint(i), Kind: kinds[random.IntN(len(kinds))]})
	}
	for range 30 {
		g.Edges = append(g.Edges, Edge{From: fmt.Sprint(random.IntN(22)), To: fmt.Sprint(random.IntN(22))})
	}
	return g
}

func TestTree(t *testing.T) {
	want := `Sales [Model, Certified, in Finance]

Upstream
├── sql01/dw [Source]
├── gone [Item, not found]
└── Margin [Model, in Retail]
    └── Sales [Model, Certified, in Finance] (cycle)

Downstream
├── Margin [Model, in Retail]
│   └── Sales [Model, Certified, in Finance] (cycle)
├── Weekly [Report]
│   └── Board [Dashboard] via Revenue, Units
└── Board [Dashboard] (shown above)

Excel is not in a scan.
`
	if diff := cmp.Diff(want, drawn(t, plainTree, small())); diff != "" {
		t.Error(diff)
	}
	holds(t, drawn(t, func(w io.Writer, g Graph) error { return Tree(w, g, true) }, small()), "\x1b[33mMargin\x1b[0m")
}

func TestTreeWithoutAFocusShowsEveryNode(t *testing.T) {
	g := chain(2)
	g.Focus, g.Nodes = "", append(g.Nodes, Node{ID: "alone", Kind: "report"})
	holds(t, drawn(t, plainTree, g), "alone [Report]\n0 [Model, in W]\n└── 1 [Model, in W]\n    └── 0 [Model, in W] (cycle)\n")
}

func TestLongChainsStaySmall(t *testing.T) {
	g := chain(10_000)
	text := drawn(t, plainTree, g)
	holds(t, text, "9999 [Model]", "(continued below)", "(cycle)")
	if len(text) > 2<<20 {
		t.Errorf("the tree takes %d bytes", len(text))
	}
	holds(t, drawn(t, SVG, g), "9,940 more models")
}

func TestOrderDoesNotMatter(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, g := range []Graph{{}, hub(25, 5), hub(600, 400), tangle(1)} {
		mixed := g
		mixed.Nodes, mixed.Edges = slices.Concat(g.Nodes, g.Nodes), slices.Concat(g.Edges, g.Edges)
		random.Shuffle(len(mixed.Nodes), func(i, j int) { mixed.Nodes[i], mixed.Nodes[j] = mixed.Nodes[j], mixed.Nodes[i] })
		random.Shuffle(len(mixed.Edges), func(i, j int) { mixed.Edges[i], mixed.Edges[j] = mixed.Edges[j], mixed.Edges[i] })
		for name, draw := range formats {
			if drawn(t, draw, g) != drawn(t, draw, mixed) {
				t.Errorf("%s of %d nodes depends on their order", name, len(g.Nodes))
			}
		}
	}
}

func TestNothingOverlapsAndNoEdgeSkipsAColumn(t *testing.T) {
	for seed := range uint64(200) {
		p := newLayout(newLineage(tangle(seed)))
		columnOf := map[*slot]int{}
		for c, column := range p.columns {
			for i, s := range column {
				columnOf[s] = c
				if i > 0 && s.y-column[i-1].y < (s.height()+column[i-1].height())/2 || math.IsNaN(s.y) {
					t.Fatalf("seed %d: slots overlap in column %d", seed, c)
				}
			}
		}
		for _, r := range p.routes {
			for i, s := range r.slots[1:] {
				if columnOf[s] != columnOf[r.slots[i]]+1 {
					t.Fatalf("seed %d: edge %v goes from column %d to %d", seed, r.edge, columnOf[r.slots[i]], columnOf[s])
				}
			}
		}
	}
}

func TestReportsAndDashboardsComeLast(t *testing.T) {
	l := newLineage(hub(25, 5))
	layers := l.layers()
	last := slices.Max(layers)
	for i, n := range l.nodes {
		if (n.Kind == "dashboard") != (layers[i] == last) || (n.Kind == "report") != (layers[i] == last-1) {
			t.Errorf("%s %s is in column %d of %d", n.Kind, n.Name, layers[i], last)
		}
	}
}

func TestFoldingAccountsForEveryItem(t *testing.T) {
	for _, g := range []Graph{hub(1200, 20), hub(1200, 400)} {
		whole := newLineage(g)
		l, items := whole.folded(), 0
		for _, n := range l.nodes {
			items += len(n.items())
		}
		if len(l.nodes) > mostCards || items != len(whole.nodes) || l.nodes[l.focus].Name != "Sales" {
			t.Errorf("%d cards stand for %d of %d items", len(l.nodes), items, len(whole.nodes))
		}
		holds(t, drawn(t, SVG, g), "1,410 items are too many", ">Silver<", " reports<")
		holds(t, drawn(t, Mermaid, g), "review 1199")
		holds(t, drawn(t, DOT, g), "review 1199")
	}
}

func TestEdgesAndLooks(t *testing.T) {
	holds(t, drawn(t, Mermaid, small()), "flowchart LR\n", `n2("Sales<br>Model, Certified, in Finance"):::focus`, "n0 --> n2\n", `n4 -->|"Revenue, Units"| n5`)
	holds(t, drawn(t, DOT, small()), `n2 [label="Sales\nModel, Certified, in Finance"`, "n0 -> n2;", `n4 -> n5 [label="Revenue, Units"];`, "dashed")
	holds(t, drawn(t, SVG, small()), `<a href="https://example.com/r?a=1&amp;b=2">`, "card focus", "card cross", "card missing", "edge cycle", ">Certified<", ">Excel is not in a scan.<")
}

func TestNamesStayText(t *testing.T) {
	const name = "\"]<script>&`\\\x1b\n\x00\xff\u202e%%{ direction TB"
	g := Graph{
		Title: name, Focus: name, Notes: []string{name}, Edges: []Edge{{name, name, name}},
		Nodes: []Node{{ID: name, Kind: name, Name: name, Workspace: name, Endorsement: name, URL: "javascript:alert(1)"}},
	}
	for format, draw := range formats {
		if got := drawn(t, draw, g); strings.ContainsAny(got, "\x1b\x00\ufffd\u202e") || format != "tree" && strings.Contains(got, "<script") {
			t.Errorf("%s lets a name through:\n%s", format, got)
		}
	}
	holds(t, drawn(t, Mermaid, g), `n0("#34;#93;#60;script#62;#38;#96;#92;`, "#37;#37;#123; direction#32;TB")
	holds(t, drawn(t, DOT, g), `n0 [label="\"]&lt;script&gt;&amp;`+"`"+`\\\\x1b\\n`)

	decoder := xml.NewDecoder(strings.NewReader(drawn(t, SVG, g)))
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		element, ok := token.(xml.StartElement)
		styled := slices.ContainsFunc(element.Attr, func(a xml.Attr) bool { return a.Name.Local == "style" })
		if ok && (styled || !slices.Contains(strings.Fields("svg title defs marker g rect path text"), element.Name.Local)) {
			t.Errorf("unexpected %v", element)
		}
	}
}
