package tmdl

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// outline writes a tree on one line: word<name>=value{children}.
func outline(nodes []*Node) string {
	var parts []string
	for _, n := range nodes {
		s := n.Word
		if n.Ref {
			s = "ref " + s
		}
		if n.Name != "" {
			s += "<" + n.Name + ">"
		}
		if n.Description != "" {
			s += fmt.Sprintf("(%q)", n.Description)
		}
		if n.Form != Bare {
			s += fmt.Sprintf("=%q", n.Value())
		}
		if len(n.Children) > 0 {
			s += "{" + outline(n.Children) + "}"
		}
		parts = append(parts, s)
	}
	return strings.Join(parts, " ")
}

// Fences are written as ~~~ here, since Go's raw strings cannot hold backticks.
var documents = []struct{ name, src, want string }{
	{"names and values", "/// One\n/// Two\ntable 'Bob''s = T'\n\tisHidden\n\tformatString: \"\"\"a\"\"; b\"\n\tf: \"$\"0;\"-\"0\n\tmeasure M=1\nref table X\n",
		`table<Bob's = T>("One\nTwo"){isHidden formatString="\"a\"; b" f="\"$\"0;\"-\"0" measure<M>="1"} ref table<X>`},
	{"an indented expression", "table T\n\tmeasure M =\n\t\t\tVAR a = 1\n\n\t\t\tisHidden\n\t\t\tRETURN a\n\n\t\tformatString: 0\n",
		`table<T>{measure<M>="VAR a = 1\n\nisHidden\nRETURN a"{formatString="0"}}`},
	{"a first line further in", "table T\n\tmeasure M =\n\t\t\t\ta +\n\t\t\tb\n\t\tisHidden\n", `table<T>{measure<M>="<tab>a +\nb"{isHidden}}`},
	{"an expression only one step in", "table T\n\tmeasure M =\n\t\tSUM(a)\n\t\tlineageTag: x\n", `table<T>{measure<M>="SUM(a)"{lineageTag="x"}}`},
	{"an expression that runs on", "table T\n\tmeasure M = 1 +\n\t\t\t2\n\t\tisHidden\n", `table<T>{measure<M>="1 +\n2"{isHidden}}`},
	{"no expression", "table T\n\tmeasure M =\n\t\tisHidden\n\tmeasure N =\n", `table<T>{measure<M>=""{isHidden} measure<N>=""}`},
	{"parameters that look like properties", "function F =\n\t\t(\n\t\tdataType: STRING\n\t\t) => 1\n\tlineageTag: x\n",
		`function<F>="(\ndataType: STRING\n) => 1"{lineageTag="x"}`},
	{"a property's expression", "table T\n\tpartition P = m\n\t\tsource =\n\t\t\tlet\n\t\t\ta = 1\n\t\t\tin a\n\t\tmode: import\n",
		`table<T>{partition<P>="m"{source="let\na = 1\nin a" mode="import"}}`},
	{"a fence", "table T\n\tmeasure M = ~~~\n\t\t\ta  \ntable Not\n\t\t\t~~~\n\t\tisHidden\n", `table<T>{measure<M>="a  \ntable Not"{isHidden}}`},
	{"a script", "createOrReplace\n\n\tref table T\n\t\t// a note\n\t\tmeasure M = 1\n", `createOrReplace{ref table<T>{measure<M>="1"}}`},
}

func source(src string) string { return strings.ReplaceAll(src, "~~~", fence) }

func TestDocumentsReadTheSameHoweverTheyAreSaved(t *testing.T) {
	for _, d := range documents {
		for _, saved := range []struct{ indent, ending string }{{"\t", "\n"}, {"\t", "\r\n"}, {"\t", "\r"}, {"    ", "\n"}, {"  ", "\r\n"}} {
			nodes, faults := Parse(strings.NewReplacer("\t", saved.indent, "\n", saved.ending).Replace(source(d.src)))
			want := strings.ReplaceAll(d.want, "<tab>", strings.ReplaceAll(saved.indent, "\t", `\t`))
			if got := outline(nodes); got != want || faults != nil {
				t.Errorf("%s with %q:\n got %s %v\nwant %s", d.name, saved, got, faults, want)
			}
		}
	}
}

func TestAFaultCostsOnlyItsOwnPart(t *testing.T) {
	for _, c := range []struct {
		src, want string
		lines     []int
	}{
		{"table T\n\tcolumn 'Open\n\t\tisHidden\n\tcolumn B\n", "table<T>{column<B>}", []int{2}},
		{"table Two Words\n\tcolumn A\ntable B\n", "table<B>", []int{1}},
		{"table T\n<<<<<<< ours\n\tcolumn A\n=======\n\tcolumn B\n>>>>>>> theirs\n", "table<T>{column<A> column<B>}", []int{2, 4, 6}},
		{"table T\n\tlineageTag: x\n\t\tcolumn A\n", `table<T>{lineageTag="x"}`, []int{3}},
		{"table T\n\tmeasure A = ~~~\n\t\t\t1\n\tmeasure B = ~~~\n\t\t\t2\n\t\t\t~~~\n", `table<T>{measure<A>="1" measure<B>="2"}`, []int{2}},
		{"{\n}\n", "", []int{1, 2}},
	} {
		nodes, faults := Parse(source(c.src))
		var lines []int
		for _, fault := range faults {
			lines = append(lines, fault.Line)
		}
		if got := outline(nodes); got != c.want || !slices.Equal(lines, c.lines) {
			t.Errorf("%q: got %s with %v, want %s with faults on %v", c.src, got, faults, c.want, c.lines)
		}
	}
}

func TestNames(t *testing.T) {
	for reference, want := range map[string][]string{
		"Sales.Amount": {"Sales", "Amount"}, "'A.B'.'It''s'": {"A.B", "It's"}, "Day": {"Day"}, "T . 'x y'": {"T", "x y"},
	} {
		if diff := cmp.Diff(want, Names(reference)); diff != "" {
			t.Errorf("%s: %s", reference, diff)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, d := range documents {
		f.Add(source(d.src))
	}
	f.Fuzz(func(t *testing.T, src string) {
		nodes, faults := Parse(src)
		last, lines := 0, strings.Count(src, "\n")+strings.Count(src, "\r")+1
		var check func(nodes []*Node, depth int)
		check = func(nodes []*Node, depth int) {
			for _, n := range nodes {
				if n.Word == "" || n.Line <= last || n.Line > lines || depth > MaxDepth || len(n.Value()) > len(src) {
					t.Fatalf("%+v at depth %d, after line %d of %d", n, depth, last, lines)
				}
				last = n.Line
				Names(n.Value())
				check(n.Children, depth+1)
			}
		}
		check(nodes, 1)
		if len(faults) > maxErrors+1 {
			t.Fatalf("%d faults", len(faults))
		}
	})
}
