package drift_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/headwater-bi/headwater/internal/drift"
	"github.com/headwater-bi/headwater/internal/read/project"
	"github.com/headwater-bi/headwater/internal/tabular"
)

const shop = `{"model": {
 "expressions": [
  {"name": "Server", "expression": "\"sql1\" meta [IsParameterQuery=true]"},
  {"name": "Warehouse", "expression": "Sql.Database(Server, \"dw\")"}],
 "relationships": [
  {"name": "r1", "fromTable": "Sales", "fromColumn": "Ordered", "toTable": "Days", "toColumn": "Day"},
  {"name": "r2", "fromTable": "Sales", "fromColumn": "Store", "toTable": "Stores", "toColumn": "Id"}],
 "roles": [{"name": "North", "modelPermission": "read", "tablePermissions": [{"name": "Stores", "filterExpression": "[Region] = \"N\""}]}],
 "tables": [
  {"name": "Sales", "lineageTag": "t1",
   "columns": [
    {"name": "Ordered", "dataType": "dateTime", "sourceColumn": "ordered"},
    {"name": "Shipped", "dataType": "dateTime", "sourceColumn": "shipped"},
    {"name": "Store", "dataType": "int64", "sourceColumn": "store"},
    {"name": "Amount", "dataType": "double", "sourceColumn": "amount", "lineageTag": "c1"},
    {"name": "Cost", "dataType": "double", "sourceColumn": "cost"},
    {"name": "Note", "dataType": "string", "sourceColumn": "note"},
    {"name": "Gain", "type": "calculated", "dataType": "double", "expression": "[Amount] - Sales[Cost]"}],
   "measures": [
    {"name": "Revenue", "expression": "SUM(Sales[Amount])", "lineageTag": "m1"},
    {"name": "Profit", "expression": "SUM(Sales[Gain])"},
    {"name": "Margin", "expression": "DIVIDE([Profit], [Revenue])"}],
   "partitions": [{"name": "p1", "source": {"type": "m", "expression": "let A = Warehouse{[Item=\"sales\"]}[Data], B = Table.Distinct(A) in B"}}]},
  {"name": "Days", "columns": [{"name": "Day", "dataType": "dateTime", "sourceColumn": "day"}, {"name": "Year", "dataType": "int64", "sourceColumn": "year"}],
   "measures": [{"name": "Day Count", "expression": "COUNTROWS(Days)"}],
   "hierarchies": [{"name": "Calendar", "levels": [{"name": "Y", "column": "Year", "ordinal": 0}, {"name": "D", "column": "Day", "ordinal": 1}]}],
   "partitions": [{"name": "p2", "source": {"type": "m", "expression": "Csv.Document(File.Contents(\"days.csv\"))"}}]},
  {"name": "Stores", "columns": [{"name": "Id", "dataType": "int64", "sourceColumn": "id"}, {"name": "Region", "dataType": "string", "sourceColumn": "region"}],
   "measures": [{"name": "Store Count", "expression": "COUNTROWS(Stores)"}],
   "partitions": [{"name": "p3", "source": {"query": "SELECT id, region FROM stores"}}]}]}}`

// edited reads the shop after replacing each old text with the new one that follows it.
func edited(t testing.TB, edits ...string) *tabular.Model {
	t.Helper()
	text := shop
	for pair := range slices.Chunk(edits, 2) {
		if !strings.Contains(text, pair[0]) {
			t.Fatalf("the model has no %s", pair[0])
		}
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	model, skipped, err := project.ReadBIM(strings.NewReader(text))
	if err != nil || skipped != nil {
		t.Fatal(err, skipped)
	}
	return model
}

func lines(r drift.Result) (out []string) {
	for _, c := range r.Changes {
		line := fmt.Sprintf("%s %s %s %s", c.Severity, c.Change, c.Kind, c.Name)
		if c.NewName != "" {
			line += fmt.Sprintf(" > %s[%s]", c.NewTable, c.NewName)
		}
		if !c.Direct {
			line = "~" + line
		}
		out = append(out, line)
	}
	return out
}

func expect(t *testing.T, r drift.Result, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, lines(r), cmpopts.EquateEmpty(), cmpopts.SortSlices(strings.Compare)); diff != "" {
		t.Errorf("changes (-want +got):\n%s", diff)
	}
}

func following(names ...string) (out []string) {
	for _, name := range names {
		out = append(out, "~meaning changed "+name)
	}
	return out
}

func TestModelChanges(t *testing.T) {
	onSales := following("measure Revenue", "measure Profit", "measure Margin")
	for _, tt := range []struct {
		name        string
		edits, want []string
	}{
		{"pitfall 43: regenerated tags", []string{`"lineageTag": "`, `"lineageTag": "new-`}, nil},
		{"pitfall 44: layout and escapes", []string{
			"SUM(Sales[Amount])", `sum ( 'sales'[amount] ) // all of it\r\n`, `\"sales\"`, `\"s#(0061)les\"`,
			"SELECT id, region", `SELECT id , /* area */\n region`,
		}, nil},
		{"steps renamed and reordered", []string{`A = Warehouse{[Item=\"sales\"]}[Data], B = Table.Distinct(A) in B`,
			`Last = Table.Distinct(#\"a b\"), #\"a b\" = Warehouse{[Item=\"sales\"]}[Data] in Last`}, nil},
		{"relationship redrawn", []string{`"r1"`, `"r9"`}, nil},
		{"pitfall 45: only the source differs", []string{`\"sales\"`, `\"sales_old\"`},
			append(following("column Gain"), append(onSales, "meaning changed partition p1")...)},
		{"space inside a string", []string{`\"N\"`, `\"N \"`},
			append(following("measure Store Count"), append(onSales, "meaning changed role North")...)},
		{"parameter", []string{"sql1", "sql2"},
			append(following("expression Warehouse", "table Sales", "column Gain"), append(onSales, "meaning changed expression Server")...)},
		{"parameter renamed", []string{`"Server"`, `"Host"`, "(Server,", "(Host,"},
			[]string{"safe renamed expression Server > [Host]", "safe changed expression Warehouse"}},
		{"measure logic", []string{"SUM(Sales[Amount])", "MAX(Sales[Amount])"},
			[]string{"meaning changed measure Revenue", "~meaning changed measure Margin"}},
		{"date relationship moved", []string{`"fromColumn": "Ordered"`, `"fromColumn": "Shipped"`}, append(onSales, "meaning changed relationship r1")},
		{"relationship switched off", []string{`"name": "r1",`, `"name": "r1", "isActive": false,`}, append(onSales, "meaning changed relationship r1")},
		{"filters both ways", []string{`"name": "r1",`, `"name": "r1", "crossFilteringBehavior": "bothDirections",`},
			append(following("measure Day Count"), append(onSales, "meaning changed relationship r1")...)},
		{"renamed by tag and changed", []string{`"Revenue", "expression": "SUM`, `"Income", "expression": "MAX`, "[Revenue]", "[Income]"},
			[]string{"breaking renamed measure Revenue > Sales[Income]", "meaning changed measure Income", "safe changed measure Margin", "~meaning changed measure Margin"}},
		{"renamed in a chain, without tags", []string{"Gain", "Surplus", "Profit", "Earnings"}, []string{
			"breaking renamed column Gain > Sales[Surplus]", "breaking renamed measure Profit > Sales[Earnings]",
			"safe changed measure Earnings", "safe changed measure Margin"}},
		{"never a guess between equals", []string{`{"name": "Day Count", "expression": "COUNTROWS(Days)"}`,
			`{"name": "A", "expression": "COUNTROWS(Days)"}, {"name": "B", "expression": "COUNTROWS(Days)"}`},
			[]string{"breaking removed measure Day Count", "safe added measure A", "safe added measure B"}},
		{"table renamed", []string{"Stores", "Shops"}, []string{
			"breaking renamed table Stores > [Shops]", "safe changed relationship r2", "safe changed measure Store Count"}},
		{"rename not followed", []string{`"name": "Revenue"`, `"name": "Income"`},
			[]string{"breaking renamed measure Revenue > Sales[Income]", "~breaking changed measure Margin"}},
		{"retyped", []string{`"Note", "dataType": "string"`, `"Note", "dataType": "int64"`}, []string{"breaking changed column Note"}},
		{"level lost", []string{`, {"name": "D", "column": "Day", "ordinal": 1}`, ""}, []string{"breaking changed hierarchy Calendar"}},
		{"presentation", []string{`"name": "Margin",`, `"name": "Margin", "formatString": "0%", "description": "d", "isHidden": true,`},
			[]string{"safe changed measure Margin"}},
		{"new lookup table", []string{`"tables": [`, `"tables": [{"name": "Notes", "columns": [{"name": "Note"}]},`,
			`"relationships": [`, `"relationships": [{"name": "r3", "fromTable": "Sales", "fromColumn": "Note", "toTable": "Notes", "toColumn": "Note"},`},
			[]string{"safe added table Notes", "safe added column Note", "meaning added relationship r3"}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			before, after := edited(t), edited(t, tt.edits...)
			r := drift.Compare(drift.Side{Model: before}, drift.Side{Model: after})
			expect(t, r, tt.want...)
			harmless := !slices.ContainsFunc(r.Changes, func(c drift.Change) bool { return c.Change != drift.Changed || c.Severity != drift.Safe })
			if same := drift.Meaning(before) == drift.Meaning(after); same != harmless {
				t.Errorf("the hashes are the same: %v, want %v", same, harmless)
			}
		})
	}
}

// scanOf keeps what the Scanner API gives.
func scanOf(model *tabular.Model, expressions bool) *tabular.Model {
	text := func(s string) string {
		if expressions {
			return s
		}
		return ""
	}
	scan := &tabular.Model{}
	for _, t := range model.Tables {
		table := tabular.Table{Name: t.Name}
		for _, c := range t.Columns {
			table.Columns = append(table.Columns, tabular.Column{Name: c.Name, DataType: c.DataType, Calculated: c.Calculated, Expression: text(c.Expression)})
		}
		for _, m := range t.Measures {
			table.Measures = append(table.Measures, tabular.Measure{Name: m.Name, Expression: text(m.Expression)})
		}
		if expressions {
			table.Sources, scan.Expressions, scan.Roles = t.Sources, model.Expressions, model.Roles
		}
		scan.Tables = append(scan.Tables, table)
	}
	return scan
}

func blind(r drift.Result) bool {
	return slices.ContainsFunc(r.NotCompared, func(u drift.Unchecked) bool { return u.Blind })
}

func TestScans(t *testing.T) {
	compare := func(before, after *tabular.Model) drift.Result {
		return drift.Compare(drift.Side{Model: before}, drift.Side{Model: after})
	}
	model, changed := edited(t), edited(t, "SUM(Sales[Amount])", "MAX(Sales[Amount])")
	for _, before := range []*tabular.Model{model, scanOf(model, true)} {
		r := compare(before, scanOf(changed, true))
		expect(t, r, "meaning changed measure Revenue", "~meaning changed measure Margin")
		if blind(r) || !strings.Contains(r.NotCompared[0].Reason, "no relationships") {
			t.Errorf("not compared: %v", r.NotCompared)
		}
	}
	for name, after := range map[string]*tabular.Model{"no expressions": scanOf(changed, false), "no schema": {}} {
		for _, r := range []drift.Result{compare(scanOf(model, true), after), compare(after, model), compare(after, after)} {
			if expect(t, r); !blind(r) {
				t.Errorf("%s passed as the same: %v", name, r.NotCompared)
			}
		}
	}
	if hash := drift.Meaning(&tabular.Model{}); hash != "" {
		t.Errorf("an unknown schema has the hash %s", hash)
	}
}

func TestDataflow(t *testing.T) {
	const before = `section Section1; shared Host = "a"; shared Orders = Sql.Database(Host, "d"); shared Old = {1}; shared Fixed = {2};`
	after := strings.NewReplacer(`"a"`, `"b"`, "Old", "New", "{2}", "{ 2 } // two\n").Replace(before)
	expect(t, drift.Compare(drift.Side{Mashup: before}, drift.Side{Mashup: after}),
		"meaning changed query Host", "~meaning changed query Orders", "breaking renamed query Old > [New]")
}

func TestADataflowQueryThatLosesAColumn(t *testing.T) {
	flow := func(steps string) drift.Side {
		return drift.Side{Mashup: `section Section1; shared Orders = let T = Sql.Database("s", "d"){[Schema="dbo",Item="o"]}[Data] in ` + steps +
			`; shared Recent = Table.FirstN(Orders, 5);`}
	}
	const both, added = `Table.SelectColumns(T, {"A", "B"})`, `Table.AddColumn(T, "C", each 1)`
	for _, c := range [][2]string{
		{both, `Table.SelectColumns(T, {"A"})`}, {"T", `Table.RemoveColumns(T, {"B"})`}, {"T", both}, {added, "T"},
		{"T", `Table.RenameColumns(T, {{"B", "C"}})`}, {`Table.RenameColumns(T, {{"B", "C"}})`, "T"},
		{`#table({"A", "B"}, {})`, `#table({"A"}, {})`},
	} {
		t.Run(c[0]+" to "+c[1], func(t *testing.T) {
			expect(t, drift.Compare(flow(c[0]), flow(c[1])), "breaking changed query Orders", "~breaking changed query Recent")
		})
	}
	for _, c := range [][2]string{
		{"T", added}, {both, "T"}, {both, `Table.SelectColumns(T, {"A", "B", "C"})`}, {"T", `Table.SelectRows(T, each [A] > 1)`},
		{`Table.TransformColumnTypes(T, {{"A", type text}})`, "T"}, {"T", `Table.RemoveColumns(` + added + `, {"C"})`},
	} {
		t.Run(c[0]+" to "+c[1], func(t *testing.T) {
			expect(t, drift.Compare(flow(c[0]), flow(c[1])), "meaning changed query Orders", "~meaning changed query Recent")
		})
	}
}

func TestWhatOnlyFormatsOrSortsAFieldReachesItsVisuals(t *testing.T) {
	report := &tabular.Report{Pages: []tabular.Page{{Name: "p", Visuals: []tabular.Visual{
		{Name: "formatted", Uses: []tabular.Use{{Kind: "measure", Table: "Sales", Name: "Revenue"}}},
		{Name: "sorted", Uses: []tabular.Use{{Kind: "column", Table: "Sales", Name: "Note"}}},
	}}}}
	side := func(edits ...string) drift.Side {
		return drift.Side{Reports: []*tabular.Report{report}, Model: edited(t, append(edits,
			`"lineageTag": "m1"`, `"formatStringDefinition": {"expression": "IF([Day Count] > 1, \"0\", \"0.0\")"}`,
			`"sourceColumn": "note"`, `"sourceColumn": "note", "sortByColumn": "Gain"`)...)}
	}
	for want, edit := range map[string][]string{"formatted": {"COUNTROWS(Days)", "2"}, "sorted": {"[Amount] - ", "[Amount] + "}} {
		if got := drift.Compare(side(), side(edit...)).Changes[0]; len(got.Visuals) != 1 || got.Visuals[0].Name != want {
			t.Errorf("%s reaches %v, want %s", got.Label, got.Visuals, want)
		}
	}
}

func TestCredentialsAreMasked(t *testing.T) {
	with := func(secret string) drift.Side {
		return drift.Side{Model: edited(t, "sql1", secret, `Sql.Database(Server, \"dw\")`, `Web.Contents(\"https://a.example\", [Headers=[Authorization=Server]])`,
			"FROM stores", "FROM OPENROWSET('x', 'Server=s;Pwd="+secret+"', 'stores')", "SUM(Sales[Gain])", `\"https://a.example?api_key=`+secret+`\"`,
			`"roles":`, `"dataSources": [{"name": "S", "connectionString": "Server=s;Password=`+secret+`", "credential": {"Password": "`+secret+`"}}], "roles":`)}
	}
	r := drift.Compare(with("hunter2-one"), with("hunter2-two"))
	if text := fmt.Sprint(r); strings.Contains(text, "hunter2") {
		t.Errorf("a credential is shown: %s", text)
	}
	for _, want := range []string{"expression Server", "partition p3", "measure Profit", "data_source S"} {
		if !slices.Contains(lines(r), "meaning changed "+want) {
			t.Errorf("masking hid the change to %s", want)
		}
	}
}

func TestUnknownPropertyIsNeverSafe(t *testing.T) {
	after := edited(t)
	after.Tables[0].Measures[2].Other = []tabular.Property{{Name: "roundingMode", Value: "up"}}
	expect(t, drift.Compare(drift.Side{Model: edited(t)}, drift.Side{Model: after}), "meaning changed measure Margin")
}
