package query

import (
	"slices"
	"strings"
	"testing"
)

type originCase struct {
	name, text, want string
	others           []string
}

const tableA, tableB = "sqlserver srv db.dbo.A", "sqlserver srv db.dbo.B"

var connectorCases = []originCase{
	{name: "SQL Server by database list", text: `Sql.Databases("TCP:Srv,1433"){[Name="d"]}[Data]{[Schema="s",Item="t"]}[Data]`, want: "sqlserver srv d.s.t"},
	{name: "SQL Server by hierarchy", text: `DB{[Name="s"]}[Data]{[Name="t"]}[Data]`, want: "sqlserver srv db.s.t"},
	{name: "SQL Server by flat name", text: `DB{[Name="s.t"]}[Data]`, want: "sqlserver srv db.s.t"},
	{name: "navigation by filter", text: `Table.SelectRows(DB, each [Schema] = "s" and [Item] = "t"){0}[Data]`, want: "sqlserver srv db.s.t"},
	{name: "database function", text: `DB{[Schema="s",Item="f"]}[Data](1)`, want: "sqlserver srv db.s.f procedure; !procedure"},
	{name: "stored procedure", text: `Sql.Database("srv", "db", [Query="EXEC s.p 1"])`, want: "sqlserver srv db.s.p procedure native; !procedure"},
	{name: "linked server", text: `Value.NativeQuery(DB, "select 1 x from Far.d.s.t")`, want: "sqlserver far d.s.t native"},
	{name: "related table", text: `Table.ExpandRecordColumn(A, "B", {"x"})`, want: "sqlserver srv db..B; " + tableA + "; !source"},
	{name: "lakehouse", text: `Lakehouse.Contents(null){[workspaceId="W"]}[Data]{[lakehouseId="L"]}[Data]{[Id="t",ItemKind="Table"]}[Data]`, want: "lakehouse w l t"},
	{name: "lakehouse file", text: `Csv.Document(Lakehouse.Contents(){[lakehouseId="l"]}[Data]{[Id="Files",ItemKind="Folder"]}[Data]{[Name="a.csv"]}[Content])`, want: "lakehouse Files/a.csv l"},
	{name: "warehouse", text: `Fabric.Warehouse(){[workspaceId="w"]}[Data]{[warehouseId="h"]}[Data]{[Schema="s",Item="t"]}[Data]`, want: "warehouse w h s.t"},
	{name: "older dataflow connector", text: `PowerBI.Dataflows(){[workspaceId="w"]}[Data]{[dataflowId="D"]}[Data]{[entity="e"]}[Data]`, want: "dataflow w d e"},
	{name: "Databricks query", text: `Databricks.Query("h", "/p", [Catalog="c"])("select * from s.t")`, want: "databricks h c.s.t native"},
	{name: "MySQL across databases", text: `MySQL.Database("h:3306", "d", [Query="select * from other.t"])`, want: "mysql h other.other.t native"},
	{name: "SAP HANA", text: `SapHana.Database("h:30015"){[Name="Contents"]}[Data]{[Name="p"]}[Data]{[Name="v"]}[Data]`, want: "saphana h:30015 p.v"},
	{name: "Kusto table", text: `AzureDataExplorer.Contents("https://c.example", "d", "Events", [])`, want: "kusto c.example d..Events"},
	{name: "Kusto query", text: `Kusto.Contents("c", "d", "Events | take 5")`, want: "kusto c d..Events native; !native"},
	{name: "Dataverse", text: `CommonDataService.Database("org.example"){[Schema="dbo",Item="account"]}[Data]`, want: "dataverse org.example dbo.account"},
	{name: "ODBC driver", text: `Odbc.Query("Driver={Teradata Database ODBC Driver};DBCName=TD;PWD={a;b}", "sel * from s.t")`, want: "teradata td s.t native"},
	{name: "OLE DB", text: `OleDb.DataSource("Provider=MSOLEDBSQL;Data Source=h;Initial Catalog=d", [Query="select * from s.t"])`, want: "sqlserver h d.s.t native"},
	{name: "Analysis Services query", text: `AnalysisServices.Database("h", "d", [Query="EVALUATE T"])`, want: "analysisservices h d native partial; !native"},
	{name: "OData", text: `OData.Feed("https://h/svc"){[Name="Orders",Signature="table"]}[Data]`, want: "odata https://h/svc Orders"},
	{name: "SharePoint list", text: `SharePoint.Tables("https://h/s"){[Title="Risks"]}[Items]`, want: "sharepoint https://h/s Risks"},
	{name: "lake", text: `Parquet.Document(AzureStorage.DataLake("https://h/c"){[#"Folder Path"="https://h/c/d/",Name="f"]}[Content])`, want: "adls https://h/c/d/f"},
	{name: "blob", text: `AzureStorage.Blobs("account"){[Name="c"]}[Data]`, want: "blob account/c"},
	{name: "workbook", text: `Excel.Workbook(File.Contents("C:\a.xlsx")){[Item="S",Kind="Sheet"]}[Data]`, want: `file C:\a.xlsx S`},
	{name: "web", text: `Json.Document(Web.Contents("https://h/", [RelativePath="p/" & Text.From(Unknown), Query=[a="b"]]))[value]`, want: "web https://h/p/*"},
	{name: "unknown connector", text: `Acme.Contents("acme.example"){[Name="t"]}[Data]`, want: "acme acme.example t; !connector"},
}

var evaluationCases = []originCase{
	{name: "typed-in table", text: `Table.FromRows(Json.Document(Binary.Decompress(Binary.FromText("AA=="))), type table [a = text])`},
	{name: "generated table", text: `Table.FromList(List.Dates(#date(2020, 1, 1), 9, #duration(1, 0, 0, 0)), Splitter.SplitByNothing())`},
	{name: "unused step", text: `let x = B, y = A in y`, want: tableA},
	{name: "step hides query", text: `let A = A, B = A in B`, want: tableA},
	{name: "decided condition", text: `if Env = "prod" and not false then A else B`, others: []string{"Env", `"prod"`}, want: tableA},
	{name: "undecided condition", text: `if Unknown then A else B`, want: tableA + "; " + tableB},
	{name: "undecided server", text: `Sql.Database(if Unknown then "x" else "y", "d"){[Schema="s",Item="t"]}[Data]`, want: "sqlserver x d.s.t; sqlserver y d.s.t"},
	{name: "fallback", text: `try A otherwise B`, want: tableA + "; " + tableB},
	{name: "record of settings", text: `DB{[Schema=C[s],Item=Record.Field(C, "t")]}[Data]`, others: []string{"C", `[s = "dbo", t = Text.Upper("a")]`}, want: tableA},
	{name: "user function", text: `Get("A")`, others: []string{"Get", `(t) => DB{[Schema="dbo",Item=t]}[Data]`}, want: tableA},
	{name: "function over a list", text: `Table.Combine(List.Transform({1..2}, each DB{[Schema="s",Item="t" & Number.ToText(_)]}[Data]))`, want: "sqlserver srv db.s.t1; sqlserver srv db.s.t2"},
	{name: "source inside a callback", text: `Table.SelectRows(A, each List.MatchesAny({1, 2}, (n) => n = Table.RowCount(B)))`, want: tableA + "; " + tableB},
	{name: "paging loop", text: `Table.FromRecords(List.Generate(() => 0, each _ < 9, each _ + 1, each Json.Document(Web.Contents("https://h/" & Text.From(_)))))`, want: "web https://h/*; web https://h/0"},
	{name: "date in SQL", text: `Value.NativeQuery(DB, "select a from s.t where d > '" & Text.From(Unknown) & "' and n = " & Number.ToText(Number.Random()))`, want: "sqlserver srv db.s.t native"},
	{name: "formatted SQL", text: `Value.NativeQuery(DB, Text.Format("select a from #{0}", {Text.Combine({"s", "t"}, ".")}))`, want: "sqlserver srv db.s.t native"},
	{name: "unknown clause in SQL", text: `Value.NativeQuery(DB, "select a from s.t where " & B{0}[c])`, want: tableB + "; sqlserver srv db.s.t native; !native"},
	{name: "unknown table in SQL", text: `Value.NativeQuery(DB, "select a from s.t_" & Text.From(Unknown))`, want: "sqlserver srv db.s native partial; !source"},
	{name: "unknown server", text: `Sql.Database(Missing, "d"){[Schema="s",Item="t"]}[Data]`, want: "sqlserver d.s.t partial; !reference; !source"},
	{name: "whole database", text: `let x = DB in x`, want: "sqlserver srv db partial; !source"},
	{name: "undefined function", text: `Clean(A)`, want: tableA + "; !reference"},
	{name: "code as text", text: `Expression.Evaluate("A", #shared)`, want: "!code"},
	{name: "unknown step", text: `Table.Transpose(A)`, want: tableA + "; !step"},
	{name: "cut-off text", text: `let a = A, b = Table.SelectRows(a, each [x] = "cu`, want: tableA + "; !syntax"},
	{name: "faulty step", text: `let a = A, b = ?, c = Table.Distinct(b) in c`, want: tableA + "; !syntax"},
	{name: "misspelt step", text: `let first = A, b = Table.Distinct(First) in b`, want: tableA + "; !reference"},
	{name: "steps in a circle", text: `let a = b & A, b = a in a`, want: tableA + "; !cycle"},
	{name: "recursion", text: `let f = (n) => if n > 99 then A else @f(n + 1) & @f(n + 2) in f(0)`, want: tableA + "; !cycle"},
}

// These are faults that have been reported in other products.
var reportedCases = []originCase{
	{name: "an escaped line break ends a SQL comment", want: "sqlserver srv db.s.a native; sqlserver srv db.s.c native",
		text: `Value.NativeQuery(DB, "select a.x from s.a#(lf)-- join s.b on 1 = 1#(lf)join s.c on c.k = a.k")`},
	{name: "dashes in a SQL string are data", want: "sqlserver srv db.s.a native; sqlserver srv db.s.b native",
		text: `Value.NativeQuery(DB, "select x from s.a where x <> '--' union select x from s.b")`},
	{name: "a parameter has its current value", want: "sqlserver srv live.s.t", text: `Sql.Database("srv", P){[Schema="s",Item="t"]}[Data]`,
		others: []string{"P", `"live" meta [IsParameterQuery=true, DefaultValue="trial"]`}},
	{name: "accents and an incremental filter hide nothing", want: "postgresql pg d.public.t", others: []string{"Hôte", `"PG:5432"`, "RangeStart", `#datetime(2020, 1, 1, 0, 0, 0)`},
		text: `let #"Données" = PostgreSQL.Database(Hôte, "d"){[Schema="public",Item="t"]}[Data], #"Renommées" = Table.RenameColumns(#"Données", {"a", "é"})
			in Table.SelectRows(#"Renommées", each [é] >= RangeStart)`},
	{name: "a shared catalogue qualifies native SQL", want: "databricks h main.s.t native", others: []string{"Cat", `"main"`},
		text: `Value.NativeQuery(DatabricksMultiCloud.Catalogs("h", "/p"){[Name=Cat,Kind="Database"]}[Data], "select * from s.t")`},
	{name: "spare brackets and missing kinds change nothing", want: "databricks h c.s.t",
		text: `((Databricks.Catalogs("h", "/p"){[Name="c"]})[Data]){[Name="s"]}[Data]{([Name="t"])}[Data]`},
	{name: "Databricks flavours are alike", want: "databricks h c.s.t native",
		text: `Value.NativeQuery(Databricks.Catalogs("h", "/p", [Catalog="c"]), "select * from s.t")`},
	{name: "SQL through ODBC is read in its dialect", want: "bigquery p.d.t native",
		text: "Odbc.Query(\"driver={Simba ODBC Driver for Google BigQuery}\", \"select a from `p.d.t` # note\")"},
	{name: "a staging query is followed and counts once", want: tableA, text: `Table.Combine({Stage, A})`, others: []string{"Stage", `Table.Distinct(A)`}},
	{name: "a cycle of queries is reported", want: tableA + "; !cycle", text: `Table.Combine({Other, A})`, others: []string{"Other", `Table.Distinct(Q)`}},
	{name: "an Oracle alias leaves the schema unknown", want: "oracle erp t native", text: `Oracle.Database("ERP", [Query="select * from t"])`},
	{name: "an Oracle descriptor gives host and service", want: "oracle db.example svc..t native",
		text: `Oracle.Database("(DESCRIPTION=(ADDRESS=(HOST=DB.example)(PORT=1521))(CONNECT_DATA=(SERVICE_NAME=svc)))", [Query="select * from t"])`},
	{name: "SQL Server queries are T-SQL", want: "sqlserver srv db.my s.Order Lines native",
		text: `Sql.Database("srv", "db", [Query="select top 5 [a b] from [my s].[Order Lines]"])`},
	{name: "a common table expression is no table", want: "odbc dsn:Desk s.t native", text: `Odbc.Query("dsn=Desk", "with c as (select * from s.t) select * from c")`},
	{name: "the name comes from the query, not the model", want: "databricks h c.s.other",
		text: `DatabricksMultiCloud.Catalogs("h", "/p"){[Item="other",Schema="s",Catalog="c"]}[Data]`},
}

var originCases = slices.Concat(connectorCases, evaluationCases, reportedCases)

func TestOrigins(t *testing.T) {
	for _, c := range originCases {
		t.Run(c.name, func(t *testing.T) {
			r := model(c.text, c.others...).Trace("Q")
			if got := showResult(r); got != c.want {
				t.Errorf("got  %s\nwant %s\n%v", got, c.want, r.Gaps)
			}
			if want := !strings.Contains(strings.ReplaceAll(c.want, "!step", ""), "!"); r.Resolved != want {
				t.Errorf("resolved is %t", r.Resolved)
			}
		})
	}
}

func TestAppendOfFilteredTablesKeepsTheTablesItReads(t *testing.T) {
	r := model(`Table.Combine({North, South})`, "North", `Table.SelectRows(A, each [r] = 1)`, "South", `Table.SelectRows(A, each [r] = 2)`).Trace("Q")
	if showResult(r) != tableA || !slices.Equal(r.Reads, []string{"North", "South", "A", "DB"}) {
		t.Errorf("%s, reading %v", showResult(r), r.Reads)
	}
}

func TestGapsSayWhere(t *testing.T) {
	d := ParseSection("section S;\nshared Good = 1;\nshared Bad = let\n  a = Good,\n  b = Nowhere(a),\n  c = (b b)\nin c;\nshared User = Bad;")
	want := []Gap{{GapSyntax, "Bad", "c", 4, 10, "expected )"}, {GapReference, "Bad", "b", 3, 7, "a name is not defined"}}
	if got := d.Trace("User").Gaps; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	if !d.Trace("Good").Resolved || d.Trace("Absent").Resolved {
		t.Error("a gap belongs to the queries that it touches")
	}
}

func TestPartitionsAreAppended(t *testing.T) {
	r := NewDocument([]Query{{Name: "T", Texts: []string{
		`Sql.Database("srv", "db"){[Schema="dbo",Item="A"]}[Data]`, `SELECT x FROM dbo.Old`,
	}}}).Trace("T")
	if got := showResult(r); got != "dbo.Old native partial; "+tableA+"; !source" {
		t.Error(got)
	}
}

func TestEntitiesFindTheirConnection(t *testing.T) {
	shared := func(name, text string) Query { return Query{Name: name, Texts: []string{text}, Shared: true} }
	cube := func(name string) Query {
		return shared("Connexion "+name, `Table.Combine(AnalysisServices.Database("powerbi://h/W", "`+name+`")[Data]){[Id="Model",Kind="Cube"]}[Data]`)
	}
	lake, staging := shared("DatabaseQuery", `Sql.Database("h", "id")`), shared("Staging", `Sql.Database("other", "d")`)
	bare := Query{Name: "T", Texts: []string{"order lines"}}
	for _, c := range []struct {
		queries []Query
		want    string
	}{
		{[]Query{bare, staging, lake}, "sqlserver h id..order lines"},
		{[]Query{bare, staging}, "sqlserver other d..order lines"},
		{[]Query{bare, shared("Lake", `AzureStorage.DataLake("https://onelake.example/W/L")`)}, "onelake w l order lines"},
		{[]Query{bare, cube("X"), cube("Y")}, "analysisservices powerbi://h/W X..order lines; analysisservices powerbi://h/W Y..order lines; !source"},
		{[]Query{{Name: "T", Entity: &Entity{"e", "s", "Connexion Y"}}, cube("X"), cube("Y")}, "analysisservices powerbi://h/W Y.s.e"},
		{[]Query{{Name: "T", Texts: []string{"U"}}, {Name: "U", Texts: []string{`Web.Contents("u")`}}}, "web u"},
		{[]Query{{Name: "T", Texts: []string{"U & U"}}, lake, shared("U", `Web.Contents("u")`)}, "sqlserver h id..U & U; web u; !source"},
		{[]Query{bare}, "!source"},
	} {
		if got := showResult(NewDocument(c.queries).Trace("T")); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

func TestLanguageIsDecidedByTokens(t *testing.T) {
	for want, texts := range map[Language][]string{
		M: {"// note\nlet a = 1 in a", `Table.Combine({a, b})`, `fx("a")`, `fx(a)`, `#"Other Query"`, `"a" meta [b=1]`, `(a) => a`,
			`5 meta [IsParameterQuery=true]`, `if a then b else c`, `#table({"a"}, {})`, `S{[Name="it's"]}[Data]`},
		DAX:      {`FILTER(Outlet, Outlet[let] = "in")`, `calendar ( 1, 2 )`, `'Sales'`, "-- let\nSales", `VAR x = 1 RETURN {x}`, `{("a", 1)}`, `My.Function('T'[c])`},
		BareName: {"Sales", "Order Lines", "Outlet", "Sales (EU)", "P&L", "2024 plan", "dbo.Sales", "Customer's Orders", "Select Items", "Var Costs", "Table meta"},
		SQL:      {"select * from t", "-- note\nWITH c AS (SELECT 1 a) SELECT a FROM c", "EXEC p"},
	} {
		for _, text := range texts {
			if got := LanguageOf(text); got != want {
				t.Errorf("%q: got %d, want %d", text, got, want)
			}
		}
	}
}

func TestRunawayQueriesEndWithAGap(t *testing.T) {
	for name, text := range map[string]string{
		"doubling text":   chain(`"x"`, `$ & $`, 80),
		"doubling lists":  chain(`{A}`, `{$, $}`, 80),
		"doubling calls":  chain(`each _`, `each $($(_))`, 80),
		"very many steps": chain(`A`, `Table.Distinct($)`, 8000),
		"endless value":   `let f = () => @f in f`,
	} {
		d := model(text)
		if e := d.Trace("Q").Drop(named("A"), "x"); e.Affected() == No || len(e.Gaps) == 0 {
			t.Errorf("%s: %s %v", name, showEffect(e), e.Gaps)
		}
		if got := showResult(d.Trace("A")); got != tableA {
			t.Errorf("%s spoilt another query: %s", name, got)
		}
	}
}

func TestSharedStepsAreFollowedOnce(t *testing.T) {
	r := model(chain(`A`, `Table.Combine({$, if Unknown then $ else Table.Skip($)})`, 200)).Trace("Q")
	if got := showEffect(r.Drop(named("A"), "x")); got != "-x" || showResult(r) != tableA {
		t.Errorf("%s: %s", showResult(r), got)
	}
}

func TestAnUndefinedNameIsReportedWhereItStands(t *testing.T) {
	want := Gap{GapReference, "Stage", "S", 2, 7, "Nowhere is not defined"}
	for _, text := range []string{`let a = Stage in a`, `let a = Stage in Table.Skip(a)`, `let a = Stage(1) in a`} {
		if got := model(text, "Stage", "let\n  S = Nowhere\nin S").Trace("Q").Gaps; len(got) != 1 || got[0] != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}
