package query

import "testing"

const merged = `Table.ExpandTableColumn(Table.NestedJoin(A, "k", B, {"bk"}, "n"), "n", {"x"}, {"bx"})`

var columnCases = []struct{ name, text, column, want string }{
	{"pass-through", `Table.Skip(A)`, "x", "A.x"},
	{"not selected", `Table.SelectColumns(A, "y")`, "x", ""},
	{"renamed and retyped", `Table.TransformColumnTypes(Table.RenameColumns(A, {{"x", "y"}, {"y", "x"}}), {"y", type text})`, "y", "A.x"},
	{"case matters", `Table.RemoveColumns(A, "X")`, "x", "A.x"},
	{"added", `Table.AddColumn(A, "z", (r) => if r[c] then Record.Field(r, "x") else 0)`, "z", "f(A.c) f(A.x)"},
	{"undecided branch", `Table.AddColumn(A, "z", each if Unknown then [x] else [y])`, "z", "A.x? A.y?"},
	{"a merge keeps only the left id", merged, "id", "A.id"},
	{"a merge brings only what is expanded", merged, "bx", "B.x"},
	{"either side of a join", `Table.Join(A, "k", B, "bk")`, "x", "A.x? B.x?"},
	{"the side of a join that names it", `Table.Join(A, "k", Table.ReorderColumns(B, {"x"}), "bk")`, "x", "B.x"},
	{"append", `A & Table.RenameColumns(B, {"y", "x"})`, "x", "A.x B.y"},
	{"group", `Table.Group(A, "k", {{"s", each List.Sum([x])}, {"n", Table.RowCount}})`, "s", "f(A.x)"},
	{"count", `Table.Group(A, "k", {"n", each Table.RowCount(_)})`, "n", ""},
	{"group and expand", `Table.ExpandTableColumn(Table.Group(A, "k", {"all", each Table.AddIndexColumn(_, "i")}), "all", {"x"})`, "x", "A.x"},
	{"aggregate", `Table.AggregateTableColumn(Table.NestedJoin(A, "k", B, "k", "n"), "n", {{"x", List.Sum, "s"}})`, "s", "f(B.x)"},
	{"split", `Table.SplitColumn(A, "x", Splitter.SplitTextByDelimiter(" "), 2)`, "x.2", "f(A.x)"},
	{"splitter called directly", `Table.AddColumn(A, "z", each Splitter.SplitTextByDelimiter(" ")([x]){0}?)`, "z", "f(A.x)"},
	{"merge of columns", `Table.CombineColumns(A, {"x", "y"}, Combiner.CombineTextByDelimiter(""), "z")`, "z", "f(A.x) f(A.y)"},
	{"unpivot", `Table.Unpivot(A, {"x", "y"}, "a", "v")`, "v", "f(A.x) f(A.y)"},
	{"computed names", `Table.RenameColumns(A, List.Zip({{"x"}, List.Transform({"x"}, Text.Upper)}))`, "X", "A.x"},
	{"lookup", `Table.AddColumn(A, "z", each B{[k = [k]]}[x])`, "z", "B.x"},
	{"SQL alias", `Value.NativeQuery(DB, "select x as y from A")`, "Y", "A.x"},
	{"SQL star", `Value.NativeQuery(DB, "select a.*, b.y + 1 z from A a join B b on a.k = b.k")`, "x", "A.x"},
	{"ambiguous SQL", `Value.NativeQuery(DB, "select x from A, B")`, "x", "A.x? B.x?"},
	{"SQL union", `Value.NativeQuery(DB, "select x from A union all select y from B")`, "x", "A.x B.y"},
	{"sheet", `Table.PromoteHeaders(Excel.Workbook(File.Contents("f")){[Item="S"]}[Data])`, "x", "S.x"},
	{"packed file", `Table.PromoteHeaders(Csv.Document(Binary.Decompress(File.Contents("f"), Compression.GZip)))`, "x", ".x"},
	{"field of JSON in a column", `Table.ExpandRecordColumn(Table.TransformColumns(A, {"j", Json.Document}), "j", {"x"})`, "x", "f(A.j)"},
	{"opaque step", `Table.TransformColumnNames(Table.SelectColumns(A, "x"), Text.Reverse)`, "X", "f(A.x)?"},
	{"names in upper case", `Table.TransformColumnNames(Table.RenameColumns(A, {"x", "y"}), Text.Upper)`, "Y", "A.x"},
	{"a name that a renaming cannot give", `Table.TransformColumnNames(A, Text.Upper)`, "x", ""},
	{"prefixed", `Table.PrefixColumns(A, "p")`, "p.x", "A.x"},
	{"either name before a replacement", `Table.TransformColumnNames(A, each Text.Replace(_, " ", "_"))`, "a_b", "A.a b? A.a_b?"},
	{"a name that cannot be worked back", `Table.TransformColumnNames(Table.PrefixColumns(A, "p"), Text.Upper)`, "P.X", "A.?"},
	{"prefixed, then expanded", `Table.ExpandTableColumn(Table.PrefixColumns(Table.NestedJoin(A, "k", B, "k", "n"), "p"), "p.n", {"x"})`, "x", "B.x"},
}

func TestColumnOrigins(t *testing.T) {
	for _, c := range columnCases {
		if got := showColumn(model(c.text).Trace("Q").ColumnOrigins(c.column)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

// In each case A.x is dropped.
var dropCases = []struct{ name, text, want string }{
	{"passes through", `Table.Skip(A)`, "-x"},
	{"another table", `Table.SelectColumns(B, "x")`, ""},
	{"not selected", `Table.SelectColumns(A, {"y"})`, ""},
	{"selected", `Table.SelectColumns(A, {"x"})`, "fails -x"},
	{"projected", `A[[x]]`, "fails -x"},
	{"selected if there", `Table.SelectColumns(A, {"x"}, MissingField.Ignore)`, "-x"},
	{"selected or null", `Table.Sort(Table.SelectColumns(A, {"x"}, MissingField.UseNull), "x")`, "rows ~x"},
	{"removed", `Table.RemoveColumns(A, "x")`, "fails"},
	{"removed if there", `Table.RemoveColumns(A, "x", MissingField.Ignore)`, ""},
	{"renamed, in another case", `Table.RenameColumns(A, {"X", "y"})`, "fails -y"},
	{"renamed if there", `Table.RenameColumns(A, {"x", "y"}, MissingField.Ignore)`, "-y"},
	{"renamed if there, then needed", `Table.ReorderColumns(Table.RenameColumns(A, {"x", "y"}, MissingField.Ignore), {"y"})`, "fails -y"},
	{"its name is reused", `Table.SelectColumns(Table.AddColumn(Table.SelectColumns(A, "y"), "x", each [y]), "x")`, ""},
	{"retyped", `Table.TransformColumnTypes(A, {{"x", type text}})`, "fails -x"},
	{"transformed", `Table.TransformColumns(A, {{"x", each 1}})`, "fails"},
	{"replaces a value", `Table.SelectColumns(Table.ReplaceValue(A, null, each [x], Replacer.ReplaceValue, {"y"}), "y")`, "fails ~y"},
	{"filter", `Table.SelectColumns(Table.SelectRows(A, each [x] > 0), "y")`, "fails rows"},
	{"sort", `Table.SelectColumns(Table.Sort(A, {{"x", Order.Descending}}), "y")`, "fails rows"},
	{"distinct rows", `Table.SelectColumns(Table.Distinct(A), "y")`, "rows"},
	{"join key", `Table.RemoveColumns(Table.NestedJoin(B, "k", A, "x", "n"), "n")`, "fails rows"},
	{"expanded", `Table.ExpandTableColumn(Table.NestedJoin(B, "k", A, "k", "n"), "n", {"x"}, {"ax"})`, "fails? ~ax"},
	{"not expanded", `Table.ExpandTableColumn(Table.NestedJoin(B, "k", A, "k", "n"), "n", {"y"})`, ""},
	{"group key", `Table.Group(A, {"x"}, {})`, "fails rows -x"},
	{"formula", `Table.AddColumn(A, "z", each [x] * 2)`, "fails ~z -x"},
	{"formula in try", `Table.AddColumn(A, "z", each try [x] * 2 otherwise 0)`, "~z -x"},
	{"optional field", `Table.AddColumn(A, "z", each [x]?)`, "~z -x"},
	{"step in try", `try Table.RemoveColumns(A, "x") otherwise B`, "fails?"},
	{"limit from another table", `Table.FirstN(B, List.Max(A[x]))`, "fails rows"},
	{"parameter of SQL", `Value.NativeQuery(DB, "select y from B where d > " & Number.ToText(List.Max(A[x])))`, "fails rows"},
	{"one branch", `if Unknown then Table.RemoveColumns(A, "x") else B`, "fails?"},
	{"both branches", `Table.SelectColumns(if Unknown then A else Table.Skip(A), "x")`, "fails -x"},
	{"other part of an append has it", `Table.SelectColumns(A & Table.SelectColumns(B, "x"), "x")`, "~x"},
	{"other part of an append may have it", `Table.SelectColumns(A & B, "x")`, "fails? ~x"},
	{"unpivoted unnamed", `Table.UnpivotOtherColumns(A, {"k"}, "a", "v")`, "rows ~a ~v"},
	{"pivoted", `Table.Pivot(Table.SelectColumns(A, {"k", "a", "x"}), {"p"}, "a", "x", each List.Sum(_))`, "fails ~p"},
	{"names from the table itself", `Table.RemoveColumns(A, Table.ColumnsOfType(A, {type table}))`, "-x"},
	{"names from data", `Table.SelectColumns(A, B[names])`, "fails? -x"},
	{"opaque step", `Table.SelectColumns(Table.Transpose(A), "y")`, "fails? rows? -y?"},
	{"opaque step that it never reaches", `Table.Transpose(Table.SelectColumns(A, "y"))`, ""},
	{"SQL names it", `Value.NativeQuery(DB, "select X as y from A")`, "fails -y"},
	{"SQL filters on it", `Value.NativeQuery(DB, "select y from A where x = 1")`, "fails rows"},
	{"SQL leaves it out", `Value.NativeQuery(DB, "select y from A")`, ""},
	{"SQL star", `Value.NativeQuery(DB, "select * from A")`, "-x"},
	{"SQL star, then renamed", `Table.RenameColumns(Value.NativeQuery(DB, "select * from A"), {"X", "y"})`, "fails -y"},
	{"ambiguous SQL", `Value.NativeQuery(DB, "select x from A, B")`, "fails? -x?"},
	{"procedure on the server", `Value.NativeQuery(DB, "exec p")`, "fails?"},
	{"undefined query", `Table.Combine({B, Nowhere})`, "fails?"},
	{"cut-off text", `let a = Table.SelectColumns(A, "y"), b = `, "fails?"},
}

func TestDrop(t *testing.T) {
	for _, c := range dropCases {
		if got := showEffect(model(c.text).Trace("Q").Drop(named("A"), "x")); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestDropThroughARenamingOfAllColumns(t *testing.T) {
	for _, c := range []struct{ step, dropped, name string }{
		{`Table.TransformColumnNames(A, Text.Upper)`, "Discount", "DISCOUNT"},
		{`Table.TransformColumnNames(A, Text.Lower)`, "Discount", "discount"},
		{`Table.TransformColumnNames(A, Text.Proper)`, "net_PRICE", "Net_Price"},
		{`Table.TransformColumnNames(A, Text.Trim)`, " Discount ", "Discount"},
		{`Table.TransformColumnNames(A, Text.Clean)`, "Dis\ncount", "Discount"},
		{`Table.TransformColumnNames(A, each Text.Replace(_, " ", "_"))`, "Net Price", "Net_Price"},
		{`Table.TransformColumnNames(A, (n) => Text.Upper(Text.Replace(n, " ", "")))`, "Net Price", "NETPRICE"},
		{`Table.TransformColumnNames(Table.RenameColumns(A, {"x", "y"}, MissingField.Ignore), Text.Upper)`, "x", "Y"},
		{`Table.PrefixColumns(A, "p")`, "Discount", "p.Discount"},
	} {
		r := model(`Table.SelectRows(` + c.step + `, each [` + c.name + `] > 0)`).Trace("Q")
		if got := showEffect(r.Drop(named("A"), c.dropped)); got != "fails rows -"+c.name || !r.Resolved || len(r.Gaps) > 0 {
			t.Errorf("%s: got %q, with gaps %v", c.step, got, r.Gaps)
		}
		if e := r.Drop(named("A"), "Other"); e.Fails != No || e.Rows != No {
			t.Errorf("%s: another column gives %q", c.step, showEffect(e))
		}
	}
}

func TestDropHeedsNoCaseBeforeARenaming(t *testing.T) {
	r := model(`Table.SelectColumns(Table.TransformColumnNames(A, each Text.Replace(_, " ", "")), "NetPrice")`).Trace("Q")
	if got := showEffect(r.Drop(named("A"), "net price")); got != "fails -NetPrice" {
		t.Error(got)
	}
}

func TestDropOfAWholeTable(t *testing.T) {
	if got := showEffect(model(merged).Trace("Q").Drop(named("B"), "")); got != "fails rows ~bx" {
		t.Error(got)
	}
}

func TestDropSaysWhereAndHow(t *testing.T) {
	d := model(`let a = Stage, b = Table.Skip(a), c = Table.SelectRows(b, each [y] > 0), d = Table.Skip(c) in d`,
		"Stage", `let first = Table.Skip(A), renamed = Table.RenameColumns(first, {"x", "y"}, MissingField.Ignore) in renamed`)
	e := d.Trace("Q").Drop(named("A"), "x")
	if e.At != (Step{"Q", "c"}) || showPath(e.Path) != "A > Stage/first > Stage/renamed > Q/b > Q/c" {
		t.Errorf("fails at %v by %s", e.At, showPath(e.Path))
	}
}

func TestDropKeepsApartWhatIsNotLoaded(t *testing.T) {
	r := NewDocument([]Query{{Name: "T", Columns: []string{"Price"}, Texts: []string{`Sql.Database("s", "d"){[Schema="dbo",Item="A"]}[Data]`}}}).Trace("T")
	if got := showEffect(r.Drop(named("A"), "PRICE")); got != "-Price" {
		t.Error(got)
	}
	if e := r.Drop(named("A"), "Cost"); e.Affected() != No || len(e.NotLoaded) != 1 || e.NotLoaded[0].Name != "Cost" {
		t.Errorf("%+v", e)
	}
}
