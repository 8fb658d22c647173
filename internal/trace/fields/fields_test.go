package fields

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/headwater-bi/headwater/internal/tabular"
)

func newTable(name string, columns ...string) tabular.Table {
	t := tabular.Table{Name: name}
	for _, c := range columns {
		name, expression, _ := strings.Cut(c, " := ")
		t.Columns = append(t.Columns, tabular.Column{Name: name, Expression: expression})
	}
	return t
}

// shop is a scanned model with extra measures, each written "Name := expression".
func shop(measures ...string) *tabular.Model {
	sales := newTable("Sales", "Amount", "Discount", "Key", "Day")
	for _, m := range append([]string{"Total := SUM(Sales[Amount])"}, measures...) {
		name, expression, _ := strings.Cut(m, " := ")
		sales.Measures = append(sales.Measures, tabular.Measure{Name: name, Expression: expression})
	}
	return &tabular.Model{Tables: []tabular.Table{sales, newTable("Outlet", "Key", "City", "Total"), newTable("Month", "Key", "It's [odd]")}}
}

func withCalculatedTable(m *tabular.Model, expression string, columns ...string) *tabular.Model {
	t := newTable("Made", columns...)
	t.Sources = []string{expression}
	m.Tables = append(m.Tables, t)
	return m
}

func build(m *tabular.Model) *Graph {
	return Build(m, Options{IsDAX: func(string) bool { return true }})
}

func one(t *testing.T, g *Graph, text string) Node {
	t.Helper()
	found := g.Lookup(text)
	if len(found) != 1 {
		t.Fatalf("%s finds %v", text, found)
	}
	return found[0]
}

func short(n Node) string {
	if n.Kind == Column {
		return n.Table + "." + n.Name
	}
	return n.Name
}

// spellEdges marks each link but Names with a sign.
func spellEdges(edges []Edge) string {
	var all []string
	for _, e := range edges {
		all = append(all, short(e.Node)+map[Link]string{Carries: "=", BelongsTo: "^", Reads: "*", MayName: "?", Arranges: "~"}[e.Link])
	}
	return strings.Join(all, " ")
}

func spellDependants(all []Dependant) string {
	var spelled []string
	for _, d := range all {
		spelled = append(spelled, short(d.Node)+":"+string(d.Effect))
	}
	return strings.Join(spelled, " ")
}

func equal(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func references() []struct{ name, expression, want string } {
	return []struct{ name, expression, want string }{
		{"case and quotes make no difference", `sum('SALES'[amount]) + [total] + Sales[Total] + MAX(month[it's [ODD]]])`, "Sales.Amount Total Month.It's [odd]"},
		{"comments and strings name nothing", "\"--\" & [Total] -- Sales[Key]\n & \"Sales[Day]\" /* Outlet */ & MAX(Outlet[City])", "Total Outlet.City"},
		{"a bare name is a column of the iterated table", `SUMX(Outlet, [Key])`, "Outlet* Outlet.Key"},
		{"the innermost row comes first", `SUMX(Month, SUMX(FILTER(Outlet, TRUE), [Key]))`, "Outlet* Outlet.Key Month*"},
		{"a row context ends with its iterator", `SUMX(Outlet, 1) + SUM([Key])`, "Sales.Key Outlet*"},
		{"a filter of CALCULATE is no row context", `CALCULATE(1, Outlet, [Key] = 1)`, "Sales.Key Outlet*"},
		{"a column made in the expression hides the model's", `SUMX(SELECTCOLUMNS(Outlet, "Amount", 1), [Amount])`, "Outlet*"},
		{"made columns pass through variables", `VAR t = ADDCOLUMNS(VALUES(Outlet[City]), "Day", 1) RETURN MAXX(TOPN(1, t, [Day]), [City])`, "Outlet.City"},
		{"constructors and series have columns", `SUMX({1}, [Value]) + SUMX({(1, 2)}, [Value2]) + SUMX(CALENDAR(1, 2), [Date])`, ""},
		{"a name that is both measure and column may be either", `SUMX(Outlet, [Total])`, "Total? Outlet* Outlet.Total?"},
		{"an aggregate takes a column, never a measure", `SUM([Total])`, "Outlet.Total"},
		{"a variable hides a table", `VAR Outlet = 1 RETURN Outlet`, ""},
		{"but not in its own definition, nor after its RETURN", `(VAR Outlet = Outlet VAR Month = 1 RETURN Month) + COUNTROWS(Month)`, "Outlet* Month*"},
		{"a keyword is not the table of that name", `CALCULATE(1, DATEADD(Sales[Day], -1, MONTH))`, "Sales.Day"},
		{"a variation uses its column", `MAX(Sales[Day].[Year])`, "Sales.Day"},
		{"a union counts off every column", `COUNTROWS(UNION(Month, ALL(Outlet[Key], Outlet[City])))`, "Outlet.Key Outlet.City Month* Month.Key? Month.It's [odd]?"},
		{"groups keep their made columns", `SUMX(GROUPBY(ADDCOLUMNS(Month, "n", 1), "s", SUMX(CURRENTGROUP(), [n])), [s])`, "Month*"},
		{"window functions order their table", `MAXX(OFFSET(-1, ALL(Outlet), ORDERBY([Key], DESC)), 1)`, "Outlet* Outlet.Key"},
	}
}

func TestReferences(t *testing.T) {
	for _, c := range references() {
		t.Run(c.name, func(t *testing.T) {
			g := build(shop("M := " + c.expression))
			equal(t, spellEdges(g.DependsOn(one(t, g, "[M]"))), c.want)
			if g.Gaps != nil || g.Broken != nil {
				t.Errorf("gaps %v, broken %v", g.Gaps, g.Broken)
			}
		})
	}
}

func TestBareNameInACalculatedColumnIsAMeasureOrItsOwnTablesColumn(t *testing.T) {
	m := shop("Count := 1")
	m.Tables[2] = newTable("Month", "Key", "C := [Key] + [Count] + RELATED(Outlet[City])")
	g := build(m)
	equal(t, spellEdges(g.DependsOn(one(t, g, "Month[C]"))), "Count Outlet.City Month.Key")
}

func TestCalculatedTableColumnsHaveTheirOwnLineage(t *testing.T) {
	for expression, want := range map[string]string{
		`SUMMARIZE(Sales, Outlet[City], "N", SUM(Sales[Discount]))`:                       "Outlet.City Made^ | Sales.Discount Made^",
		`VAR x = [Total] VAR y = MAX(Month[Key]) RETURN ADDCOLUMNS(Outlet, "N", x)`:       "Outlet.City= Made^ | Total Made^",
		`UNION(SELECTCOLUMNS(Outlet, "City", [City], "N", 1), ROW("a", 1, "b", [Total]))`: "Outlet.City Made^ | Total Made^",
		`ALL(Outlet[City], Outlet[Key])`:                                                  "Outlet.City Made^ | Outlet.Key? Made^",
	} {
		g := build(withCalculatedTable(shop(), expression, "City", "N"))
		equal(t, spellEdges(g.DependsOn(one(t, g, "Made[City]")))+" | "+spellEdges(g.DependsOn(one(t, g, "Made[N]"))), want)
	}
}

func TestTheCallerSaysWhichSourcesAreDAX(t *testing.T) {
	m := withCalculatedTable(shop(), "FILTER(Outlet, TRUE)", "City")
	m.Tables[0].Sources = []string{`let Source = Sql.Database("s", "d") in Source`}
	g := Build(m, Options{IsDAX: func(text string) bool { return text == "FILTER(Outlet, TRUE)" }})
	equal(t, spellEdges(g.UsedBy(one(t, g, "Outlet"))), "Made*")
	equal(t, fmt.Sprint(g.Expressions, g.Parsed, g.Gaps), "2 2 []")
}

func TestDependantsTellBreakingFromReading(t *testing.T) {
	m := shop("Off := SUM(Sales[Discount])", "Net := [Total] - [Off]", "Both := [Net] + [Off]", "Rows := COUNTROWS(Sales)", "Copy := SUM(Made[Discount])")
	m.Roles = []tabular.Role{{Name: "North", Filters: []tabular.Filter{{Table: "Sales", Expression: "[Discount] > 0"}}}}
	g := build(withCalculatedTable(m, "FILTER(Sales, TRUE)", "Discount"))
	found := g.Dependants(one(t, g, "Sales[Discount]"))
	equal(t, spellDependants(found), "Off:breaks Made.Discount:lost North:breaks Net:breaks Both:breaks Copy:breaks Rows:touched Made:touched")
	equal(t, fmt.Sprint(found[4].Path), "['Sales'[Discount] 'Sales'[Off] 'Sales'[Both]]")
	equal(t, spellDependants(g.Dependants(one(t, g, "Outlet[City]"))), "")
}

func TestABrokenCalculatedTableTakesAllItsColumns(t *testing.T) {
	g := build(withCalculatedTable(shop("M := MAX(Made[City])"), "FILTER(Outlet, [Key] > 0)", "City"))
	equal(t, spellDependants(g.Dependants(one(t, g, "Outlet[Key]"))), "Made:breaks Made.City:breaks M:breaks")
}

func TestRemovingATableTakesItsFields(t *testing.T) {
	g := build(shop("One := 1"))
	equal(t, spellDependants(g.Dependants(one(t, g, "Sales"))),
		"Sales.Amount:breaks Sales.Discount:breaks Sales.Key:breaks Sales.Day:breaks Total:breaks One:possibly")
}

func TestWhatIsNotUnderstoodMayDependOnAnything(t *testing.T) {
	for expression, want := range map[string]string{
		"":                         "0:0 the expression was withheld or is empty",
		"1 +\n  * MAX(Month[Key])": "2:3 expected a value",
		"2 * Rates.Today()":        "1:5 the function Rates.Today is not known",
		"TOTALYTD(1, 'Fiscal')":    "1:13 the name may be a calendar, which a scan leaves out",
		"DETAILROWS([Total])":      "1:1 the expression that DETAILROWS runs is not known",
	} {
		g := build(shop("M := "+expression, "Above := [M]"))
		if len(g.Gaps) != 1 || !g.Gaps[0].Open || g.Gaps[0].Node.Name != "M" {
			t.Fatalf("%q: gaps %v", expression, g.Gaps)
		}
		equal(t, fmt.Sprintf("%d:%d %s", g.Gaps[0].Line, g.Gaps[0].Column, g.Gaps[0].Reason), want)
		equal(t, spellDependants(g.Dependants(one(t, g, "Outlet[City]"))), "M:unknown Above:unknown")
	}
}

func TestAnExpressionThatDoesNotParseKeepsItsReferences(t *testing.T) {
	g := build(shop("M := IF([Total]; MAX(Outlet[City]"))
	equal(t, spellDependants(g.Dependants(one(t, g, "Outlet[City]"))), "M:breaks")
	equal(t, fmt.Sprint(g.Expressions, g.Parsed), "2 1")
}

func TestBrokenReferencesSayWhere(t *testing.T) {
	g := build(shop("M := [Gone] + Sales[Gone]\n + COUNTROWS(Gone) + Outlet[M]"))
	var got []string
	for _, b := range g.Broken {
		got = append(got, fmt.Sprintf("%s %d:%d %s", b.Node.Name, b.Line, b.Column, b.Reference))
	}
	equal(t, strings.Join(got, ", "), "M 1:1 [Gone], M 1:10 'Sales'[Gone], M 2:14 'Gone', M 2:22 'Outlet'[M]")
}

func TestExternalMeasuresNameTheirUpstream(t *testing.T) {
	g := build(shop(`Here := EXTERNALMEASURE("There", CURRENCY, "Hub")`))
	if want := []External{{Node{Measure, "Sales", "Here"}, "There", "Hub"}}; !slices.Equal(g.Externals, want) || g.Broken != nil {
		t.Errorf("externals %v, broken %v", g.Externals, g.Broken)
	}
}

func TestPartsOfADefinition(t *testing.T) {
	m := shop("Call := My.Cities(Outlet)", "Shown := 1", "Rows := COUNTROWS(DETAILROWS([Shown]))", "YTD := TOTALYTD(1, 'Fiscal')", "Year := MAX(Sales[Day].[Key])")
	m.RelationshipsKnown = true
	m.Functions = []tabular.Function{{Name: "My.Cities", Expression: "(Sales : TABLE) => MAXX(Sales, [City])"}}
	m.Relationships = []tabular.Relationship{{Active: true, From: tabular.ColumnName{Table: "Sales", Column: "Key"}, To: tabular.ColumnName{Table: "Outlet", Column: "Key"}}}
	m.Roles = []tabular.Role{{Name: "Guest", Denied: []tabular.ColumnName{{Table: "Sales", Column: "Discount"}}}}
	sales := &m.Tables[0]
	sales.Columns[0].SortBy = "Discount"
	sales.Columns[3].Variations = []tabular.Variation{{Table: "Month"}}
	sales.Columns = append(sales.Columns, tabular.Column{Name: "Size", Expression: "RELATED(Outlet[Total])"})
	sales.Measures[2].DetailRows = "VALUES(Sales[Discount])"
	sales.Hierarchies = []tabular.Hierarchy{{Name: "Levels", Levels: []tabular.Level{{Column: "Discount"}}}}
	sales.Calendars = []tabular.Calendar{{Name: "Fiscal", Columns: []string{"Day"}}}
	group := newTable("Group", "Name")
	group.CalculationGroup = &tabular.CalculationGroup{Items: []tabular.CalculationItem{{Name: "Item", Expression: "SELECTEDMEASURE() * [Total]"}}}
	m.Tables = append(m.Tables, group)
	g := Build(m, Options{})
	for field, want := range map[string]string{
		"Outlet[City]":    "My.Cities:possibly Call:possibly",
		"Sales[Key]":      "'Sales'[Key] to 'Outlet'[Key]:breaks Sales.Size:breaks",
		"Sales[Discount]": "Shown:breaks Levels:breaks Rows:breaks Sales.Amount:touched Guest:touched Shown:touched",
		"Sales[Day]":      "Year:breaks Fiscal:breaks YTD:breaks",
		"Month[Key]":      "Year:breaks",
		"[Total]":         "Item:breaks Group.Name:possibly",
	} {
		equal(t, spellDependants(g.Dependants(one(t, g, field))), want)
	}
	if g.Gaps != nil || g.Broken != nil {
		t.Errorf("gaps %v, broken %v", g.Gaps, g.Broken)
	}
}

func TestLookup(t *testing.T) {
	m := shop("Net Revenue := 1")
	m.Tables = append(m.Tables, newTable("Bob's Orders", "Due"))
	g := build(m)
	for text, want := range map[string]string{
		" sales[AMOUNT] ": "['Sales'[Amount]]", "Bob's Orders[Due]": "['Bob''s Orders'[Due]]", "'Bob''s Orders'[Due]": "['Bob''s Orders'[Due]]",
		"[Total]": "['Sales'[Total]]", "Outlet[Total]": "['Outlet'[Total]]", "net revenue": "['Sales'[Net Revenue]]",
		"Bob's Orders": "['Bob''s Orders']", "'month'": "['Month']", "Month[It's [odd]]": "['Month'[It's [odd]]]]",
		"[Key]": "['Sales'[Key] 'Outlet'[Key] 'Month'[Key]]", "Sales[City]": "[]", "": "[]",
	} {
		equal(t, fmt.Sprint(g.Lookup(text)), want)
	}
}

func meaningOfM(m *tabular.Model) string {
	hash, _ := build(m).Meaning(Node{Measure, "Sales", "M"})
	return hash
}

func TestMeaningIgnoresSpellingButNotDefinitions(t *testing.T) {
	const above, base = "M := VAR x = [Base] RETURN x * 2", "Base := SUM(Sales[Discount])"
	want := meaningOfM(shop(above, base))
	for _, c := range []struct {
		same     bool
		measures []string
	}{
		{true, []string{"M := var Y = ( Sales[Other] ) // why\n return y*2", "Other := sum([discount])"}},
		{true, []string{"M := [Alias]", "Alias := VAR x = [Base] RETURN x * 2", base}},
		{false, []string{above, "Base := SUM(Sales[Amount])"}},
		{false, []string{"M := VAR x = [Base] RETURN x * 3", base}},
	} {
		if got := meaningOfM(shop(c.measures...)); got == "" || (got == want) != c.same {
			t.Errorf("%q: meaning %q against %q", c.measures, got, want)
		}
	}
}

func TestMeaningFollowsColumnsTablesAndConnections(t *testing.T) {
	for name, model := range map[string]func(variant string) *tabular.Model{
		"column": func(v string) *tabular.Model {
			m := shop("M := SUM(Month[C])")
			m.Tables[2] = newTable("Month", "C := "+v)
			return m
		},
		"table": func(v string) *tabular.Model {
			return withCalculatedTable(shop("M := SUM(Made[Value])"), "{"+v+"}", "Value")
		},
		"connection": func(v string) *tabular.Model {
			m := shop(`M := EXTERNALMEASURE("There", INTEGER, "Hub")`)
			m.Expressions = []tabular.Expression{{Name: "Hub", Text: v}}
			return m
		},
	} {
		if a, b := meaningOfM(model("1")), meaningOfM(model("2")); a == "" || a == b {
			t.Errorf("a changed %s gives %q and %q", name, a, b)
		}
	}
}

func TestMeaningIsUnknownAboveAGapOrCycle(t *testing.T) {
	for _, base := range []string{"Base := ", "Base := 1 +", "Base := [M] + 1", "Base := [Base]", "Other := 1"} {
		equal(t, meaningOfM(shop("M := [Base] * 2", base)), "")
	}
}

func TestHostileModelsEnd(t *testing.T) {
	doubling := "M := VAR a = Sales" + strings.Repeat(" VAR a = CROSSJOIN(a, a)", 80) + " RETURN SUMX(a, [Key])"
	if g := build(shop(doubling)); len(g.Gaps) != 1 || !g.Gaps[0].Open {
		t.Errorf("a doubling table gives gaps %v", g.Gaps)
	}
	chain := []string{"M0 := [Total]"}
	for i := range 3000 {
		chain = append(chain, fmt.Sprintf("M%d := [M%d] + [M%d]", i+1, i, i))
	}
	g := build(shop(chain...))
	found := g.Dependants(one(t, g, "[Total]"))
	last := found[len(found)-1]
	if _, known := g.Meaning(last.Node); !known || len(last.Path) != maxPath || last.Path[0].Name != "Total" {
		t.Errorf("the end of a long chain: meaning known %v, path of %d from %v", known, len(last.Path), last.Path[0])
	}
}

func FuzzBuild(f *testing.F) {
	for _, c := range references() {
		f.Add(c.expression)
	}
	f.Add(`ADDCOLUMNS(TREATAS(DETAILROWS([M]), Outlet[Key]), "N", RELATED(Outlet[City]) & EXTERNALMEASURE("a", STRING, "b"))`)
	f.Fuzz(func(t *testing.T, text string) {
		m := withCalculatedTable(shop("M := "+text), text, "City", "N", "C := "+text)
		m.Functions = []tabular.Function{{Name: "F", Expression: text}}
		m.Relationships = []tabular.Relationship{{Active: true, From: tabular.ColumnName{Table: "Made", Column: "N"}, To: tabular.ColumnName{Table: "Outlet", Column: "Key"}}}
		m.RelationshipsKnown = len(text)%2 == 0
		g := build(m)
		if g.Parsed < g.Expressions && g.Gaps == nil {
			t.Fatal("an expression did not parse and left no gap")
		}
		g.Meaning(Node{Measure, "Sales", "M"})
		for _, d := range g.Dependants(Node{Column, "Sales", "Amount"}, Node{Table, "Outlet", "Outlet"}) {
			if d.Path[len(d.Path)-1] != d.Node {
				t.Fatalf("the path of %v is %v", d.Node, d.Path)
			}
		}
	})
}
