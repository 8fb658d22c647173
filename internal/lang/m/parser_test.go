package m

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// show writes a tree in prefix form.
func show(n Node) string {
	switch n := n.(type) {
	case nil:
		return "-"
	case *Bad:
		return "BAD"
	case *Literal:
		if n.Kind == Text || n.Kind == Verbatim {
			return fmt.Sprintf("%q", n.Value)
		}
		return n.Value
	case *Name:
		return mark(n.Inclusive, "@") + n.Name
	case *SectionAccess:
		return n.Section + "!" + n.Member
	case *List:
		return form("list", n.Items...)
	case *Record:
		return "[" + showBindings(n.Fields) + "]"
	case *LetExpr:
		return form("let "+showBindings(n.Steps), n.Body)
	case *IfExpr:
		return form("if", n.Condition, n.Then, n.Else)
	case *TryExpr:
		return form("try", n.Body, n.Otherwise, n.Catch)
	case *Function:
		return form("fn["+showBindings(n.Parameters)+"]", n.Returns, n.Body)
	case *Call:
		return form("call "+show(n.Function), n.Arguments...)
	case *FieldAccess:
		return form("field"+mark(n.Optional, "?")+" <"+n.Field+">", n.Target)
	case *Projection:
		return form("project"+mark(n.Optional, "?")+" <"+strings.Join(n.Fields, "|")+">", n.Target)
	case *ItemAccess:
		return form("item"+mark(n.Optional, "?"), n.Target, n.Selector)
	case *Unary:
		return form(spell(n.Operator), n.Operand)
	case *Binary:
		return form(spell(n.Operator), n.Left, n.Right)
	case *Type:
		return ":" + mark(n.Nullable, "?") + n.Name + mark(n.Open, "...") +
			mark(len(n.Fields) > 0, "["+showBindings(n.Fields)+"]") + mark(n.Of != nil, "<"+show(n.Of)+">")
	}
	return fmt.Sprintf("%T", n)
}

func mark(on bool, s string) string {
	if on {
		return s
	}
	return ""
}

func form(head string, parts ...Node) string {
	for _, part := range parts {
		head += " " + show(part)
	}
	return "(" + head + ")"
}

func showBindings(bindings []Binding) string {
	var parts []string
	for _, b := range bindings {
		parts = append(parts, b.Name+mark(b.Optional, "?")+mark(b.Value != nil, "="+show(b.Value)))
	}
	return strings.Join(parts, ", ")
}

func spell(k Kind) string {
	const operators = "?? or and is as = <> < <= > >= + - & * / meta not error .."
	for t := range Tokens(operators) {
		if t.Kind == k {
			return t.Value(operators)
		}
	}
	return "?"
}

var valid = []struct{ text, tree string }{
	{`{1, 1.5, .5, 2e-3, 0xFF, #nan, -#infinity}`, `(list 1 1.5 .5 2e-3 0xFF #nan (- #infinity))`},
	{`{true, false, null, ...}`, `(list true false null ...)`},
	{`"say ""hi""#(cr,lf)#(tab)#(#)(#(00e9)#(0001F600)"`, `"say \"hi\"\r\n\t#(é😀"`},
	{`"#(D83D)#(DE00) #(nonsense) # #("`, `"😀 #(nonsense) # #("`},
	{`#!"not ""code"""`, `"not \"code\""`},
	{"\ufeff/* a */ Größe\u00a0// b\r\n+ #\"Étape 1\"", `(+ Größe Étape 1)`},
	{`"// no comment" & "/* nor this */"`, `(& "// no comment" "/* nor this */")`},
	{`a ?? b or c and d = e < f + g * h meta i`, `(?? a (or b (and c (= d (< e (+ f (* g (meta h i))))))))`},
	{`a - b - c & d`, `(& (- (- a b) c) d)`},
	{`not a <> -b`, `(<> (not a) (- b))`},
	{`a as number is nullable number and b`, `(and (is (as a :number) :?number) b)`},
	{`((a))`, `a`},
	{`(a as text)`, `(as a :text)`},
	{`f((a), b)`, `(call f a b)`},
	{`{1..3, a..b, "a".."z"}`, `(list (.. 1 3) (.. a b) (.. "a" "z"))`},
	{`[]`, `[]`},
	{`[Unit Price = 1, if = 2, 2024 Q1.a = 3, #"a-b" = 4]`, `[Unit Price=1, if=2, 2024 Q1.a=3, a-b=4]`},
	{`[1st type of error]`, `(field <1st type of error> -)`},
	{`t[Column1.2]?{0}?[[a], [b c]]?`, `(project? <a|b c> (item? (field? <Column1.2> t) 0))`},
	{`[[a]]`, `(project <a> -)`},
	{`[a]? ?? 0`, `(?? (field? <a> -) 0)`},
	{`S{[Item="T"]}[Data]`, `(field <Data> (item S [Item="T"]))`},
	{`#date(2020, 1, 2)`, `(call #date 2020 1 2)`},
	{`Section1!#"My Query"`, `Section1!My Query`},
	{`let f = (n) => @f(n), #"a b" = 1 in f`, `(let f=(fn[n] - (call @f n)), a b=1 f)`},
	{`each [a] + _`, `(fn[_] - (+ (field <a> -) _))`},
	{`() => 1`, `(fn[] - 1)`},
	{`(a as text, optional b as nullable type, optional) as null => a`, `(fn[a=:text, b?=:?type, optional] :null a)`},
	{`if a then b else if c then d else error "x"`, `(if a b (if c d (error "x")))`},
	{`try a`, `(try a - -)`},
	{`try a otherwise b`, `(try a b -)`},
	{`try a catch (e) => e`, `(try a - (fn[e] - e))`},
	{`let catch = 1, nullable = 2 in catch`, `(let catch=1, nullable=2 catch)`},
	{`type {nullable Int64.Type}`, `:list<:?<Int64.Type>>`},
	{`type [a, optional b c = text, ...]`, `:record...[a, b c?=:text]`},
	{`type table [a = _t, b = (type text meta [x = 1]), c = type date]`, `:table[a=_t, b=(meta :text [x=1]), c=:date]`},
	{`{type table, type table Row, type type, type function}`, `(list :table :table<Row> :type :function)`},
	{`type function (a as {text}, optional b as text meta []) as table meta []`, `(meta :function[a=:list<:text>, b?=(meta :text [])]<:table> [])`},
}

func TestParse(t *testing.T) {
	for _, c := range valid {
		tree, errs := Parse(c.text)
		if got := show(tree); got != c.tree || len(errs) > 0 {
			t.Errorf("%s\n got %s %v\nwant %s", c.text, got, errs, c.tree)
		}
		checkSpans(t, c.text, tree)
	}
}

var faulty = []struct{ text, tree, errors string }{
	{``, `BAD`, `1:1`},
	{`1 2`, `1`, `1:3`},
	{`a $ b`, `a`, `1:3`},
	{`1 /* open`, `1`, `1:3`},
	{`x is Int64.Type`, `(is x :)`, `1:6`},
	{"let\n é = f(1),\n b = g(é, \"cut", `(let é=(call f 1), b=(call g é "cut") BAD)`, `3:11 3:15`},
	{`let a = 1, b = f(a,), c = 3 in c`, `(let a=1, b=(call f a BAD), c=3 c)`, `1:20`},
	{`let a = 1 b = 2 in b`, `(let a=1, b=2 b)`, `1:11`},
	{`let a = 1, in a`, `(let a=1 a)`, `1:12`},
	{`let a = ? [x = 1, y = 2], b = (let c = in c) in b`, `(let a=BAD, b=(let c=BAD c) b)`, `1:9 1:40`},
}

func TestFaultyTextKeepsWhatCanBeRead(t *testing.T) {
	for _, c := range faulty {
		tree, errs := Parse(c.text)
		var places []string
		for _, e := range errs {
			places = append(places, fmt.Sprintf("%d:%d", e.Line, e.Column))
		}
		if got := show(tree); got != c.tree || strings.Join(places, " ") != c.errors {
			t.Errorf("%s\n got %s %v\nwant %s at %s", c.text, got, errs, c.tree, c.errors)
		}
	}
}

const document = `[Version = "1"] section Flow;
[Description = "d"] shared #"A b" = 1 /* why */;
Broken = f(1 2);
shared NoEnd = 3
shared Last = Flow!Broken;`

func TestSectionGoesOnAfterAFaultyMember(t *testing.T) {
	s, errs := ParseSection(document)
	var got []string
	for _, member := range s.Members {
		got = append(got, fmt.Sprintf("%s %t %t %q", member.Name, member.Shared, member.Attributes != nil, document[member.Text.Start:member.Text.End]))
	}
	want := []string{`A b true true " 1 /* why */"`, `Broken false false " f(1 2)"`, `NoEnd true false " 3\n"`, `Last true false " Flow!Broken"`}
	if !slices.Equal(got, want) || s.Name != "Flow" || show(s.Attributes) != `[Version="1"]` {
		t.Errorf("section %s %s: %q", s.Name, show(s.Attributes), got)
	}
	if len(errs) != 2 || errs[0].Error() != "line 3, column 14: expected a comma or )" || errs[1].Line != 5 {
		t.Errorf("errors: %v", errs)
	}
}

func TestNestingAndErrorsAreBounded(t *testing.T) {
	for _, opener := range []string{"(", "{", "[a=", "-", "each ", "let a=", "type {", "try ", "f(", "if "} {
		_, errs := Parse(strings.Repeat(opener, 50_000))
		if len(errs) == 0 || len(errs) > maxErrors || !strings.Contains(errs[0].Reason, "too deeply") {
			t.Errorf("%q: %v", opener, errs)
		}
	}
	if _, errs := Parse("let " + strings.Repeat("a = ?, ", 1000)); len(errs) != maxErrors {
		t.Errorf("%d errors", len(errs))
	}
}

func TestWalkReachesEveryNode(t *testing.T) {
	section, _ := ParseSection(document)
	trees := []Node{section}
	for _, c := range valid {
		tree, _ := Parse(c.text)
		trees = append(trees, tree)
	}
	for _, tree := range trees {
		walked := 0
		Walk(tree, func(Node) bool { walked++; return true })
		if want := countNodes(reflect.ValueOf(tree)); walked != want {
			t.Errorf("%s: walked %d of %d nodes", show(tree), walked, want)
		}
	}
}

// countNodes counts pointers, which is how every node is held.
func countNodes(v reflect.Value) (n int) {
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			n = 1 + countNodes(v.Elem())
		}
	case reflect.Interface:
		n = countNodes(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			n += countNodes(v.Index(i))
		}
	case reflect.Struct:
		for _, field := range v.Fields() {
			n += countNodes(field)
		}
	}
	return n
}

func TestWalkGoesInSourceOrderAndCanSkip(t *testing.T) {
	const text = `f(a, each b, c + d)`
	tree, _ := Parse(text)
	var got string
	Walk(tree, func(n Node) bool {
		if _, ok := n.(*Name); ok {
			got += text[n.Bounds().Start:n.Bounds().End]
		}
		_, skip := n.(*Function)
		return !skip
	})
	if got != "facd" {
		t.Errorf("visited %q", got)
	}
}

func checkSpans(t *testing.T, text string, tree Node) {
	t.Helper()
	Walk(tree, func(n Node) bool {
		if s := n.Bounds(); s.Start < 0 || s.Start > s.End || s.End > len(text) {
			t.Errorf("%q: %T spans %v", text, n, s)
		}
		return true
	})
}

func FuzzParse(f *testing.F) {
	f.Add(document)
	for _, c := range valid {
		f.Add(c.text)
	}
	for _, c := range faulty {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for token := range Tokens(text) {
			if token.Start < end || token.End <= token.Start || len(token.Value(text)) > len(text) {
				t.Fatalf("token %v after %d", token, end)
			}
			end = token.End
		}
		tree, errs := Parse(text)
		checkSpans(t, text, tree)
		Walk(tree, func(n Node) bool {
			if _, bad := n.(*Bad); bad && len(errs) == 0 {
				t.Fatal("part of the text was lost without an error")
			}
			return true
		})
		section, _ := ParseSection(text)
		checkSpans(t, text, section)
		for _, member := range section.Members {
			checkSpans(t, text, member.Text)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	const text = `let
    Source = Sql.Database("sql.example", "Retail"),
    dbo_Orders = Source{[Schema="dbo",Item="Orders"]}[Data],
    #"Changed Type" = Table.TransformColumnTypes(dbo_Orders, {{"Order Date", type date}, {"Amount", Currency.Type},
        {"Quantity", Int64.Type}, {"Customer", type text}, {"Region", type text}, {"Shipped", type logical}}),
    #"Filtered Rows" = Table.SelectRows(#"Changed Type", each [Order Date] >= RangeStart and [Region] <> null),
    #"Added Custom" = Table.AddColumn(#"Filtered Rows", "Each", each try [Amount] / [Quantity] otherwise null),
    #"Merged Queries" = Table.NestedJoin(#"Added Custom", {"Customer"}, Customers, {"Name"}, "Customers", JoinKind.LeftOuter),
    #"Expanded Customers" = Table.ExpandTableColumn(#"Merged Queries", "Customers", {"City"}, {"Customer City"}),
    #"Renamed Columns" = Table.RenameColumns(#"Expanded Customers", {{"Amount", "Order Amount"}})
in
    #"Renamed Columns"`
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		if _, errs := Parse(text); len(errs) > 0 {
			b.Fatal(errs)
		}
	}
}
