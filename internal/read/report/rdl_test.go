package report

import (
	"html"
	"os"
	"strings"
	"testing"

	"github.com/headwater-bi/headwater/internal/testenv"
)

func rdl(provider, query string) string {
	return `<?xml version="1.0" encoding="utf-16"?><Report>
<DataSources><DataSource Name="S"><ConnectionProperties><DataProvider>` + provider + `</DataProvider>
<ConnectString>Data Source=dw;Initial Catalog=Shop;Password=hunter2</ConnectString></ConnectionProperties></DataSource></DataSources>
<DataSets><DataSet Name="Rows"><Query><DataSourceName>S</DataSourceName><CommandText>` + html.EscapeString(query) + `</CommandText></Query>
<Fields><Field Name="Town"><DataField>Shop[Town]</DataField></Field></Fields></DataSet>
<DataSet Name="Years"><Query><DataSourceName>S</DataSourceName><CommandText>EVALUATE VALUES('Date'[Year])</CommandText></Query></DataSet></DataSets>
<Body><ReportItems><Tablix Name="Grid"><DataSetName>Rows</DataSetName><Textbox Name="Cell"><Value>=Fields!Town.Value</Value></Textbox></Tablix>
<Textbox Name="Heading"><Value>=First(Fields!Year.Value, "Years")</Value></Textbox><Textbox Name="Plain"><Value>Fields!Town</Value></Textbox></ReportItems></Body>
<ReportParameters><ReportParameter Name="Year"><DataSetReference><DataSetName>Years</DataSetName></DataSetReference></ReportParameter></ReportParameters></Report>`
}

func TestRDLWithDAX(t *testing.T) {
	r := ReadRDL([]byte(wide(rdl("PBIDATASET", `// totals
define VAR Few = FILTER(Sales, RSCustomDaxFilter(@Year, EqualToCondition, [Date].[Year], Int64))
MEASURE Sales[Twice] = VAR x = [Total] RETURN 2 * x
EVALUATE SUMMARIZECOLUMNS(Shop[Town], Few, "T", [Twice]) ORDER BY [T] DESC START AT @From`))), "a/Stock.rdl")
	if r.Problems != nil || r.Name != "Stock" || r.Model.Name != "Shop" || len(r.Pages[0].Visuals) != 2 {
		t.Fatalf("got %+v", r)
	}
	grid, heading := r.Pages[0].Visuals[0], r.Pages[0].Visuals[1]
	var required []string
	for i, u := range grid.Uses {
		if !u.Optional {
			required = append(required, spell(grid.Uses[i:i+1]))
		}
	}
	if got := strings.Join(required, "; "); got != "field field Shop.Town; query field Total; query field Shop.Town; query column Date.Year" {
		t.Errorf("the table uses %s", got)
	}
	if want := "query field Date.Year"; spell(heading.Uses) != want || spell(r.Uses) != want {
		t.Errorf("the heading uses %s, and the parameter %s", spell(heading.Uses), spell(r.Uses))
	}
}

func TestRDLThatCannotBeFollowedSaysSo(t *testing.T) {
	for text, want := range map[string]string{
		rdl("PBIDATASET", "SELECT {[Measures].[Total]} ON 0 FROM [Model]"): "MDX",
		rdl("PBIDATASET", `="EVALUATE " & Parameters!T.Value`):             "built when the report runs",
		rdl("PBIDATASET", "EVALUATE FILTER(Sales"):                         "not understood",
		rdl("", "EVALUATE Sales"):                                          "outside this file",
		rdl("PBIDATASET", "EVALUATE Sales")[:600]:                          "not valid XML",
		strings.Repeat("<a>", 1000):                                        "nested more than",
		"<html/>":                                                          "not a paginated report",
	} {
		if r := ReadRDL([]byte(text), "x.rdl"); len(r.Problems) == 0 || !strings.Contains(r.Problems[0].Reason, want) || r.Problems[0].Line == 0 {
			t.Errorf("got %v, want %q", r.Problems, want)
		}
	}
}

func TestRDLKeepsSQLWithoutThePassword(t *testing.T) {
	q := ReadRDL([]byte(rdl("SQL", "SELECT Town FROM Shop")), "x.rdl").Queries[0]
	if q.Text != "SELECT Town FROM Shop" || q.Connection != "Data Source=dw;Initial Catalog=Shop;Password=***" || strings.Join(q.Visuals, " ") != "Grid" {
		t.Errorf("got %+v", q)
	}
}

func TestRDLSamples(t *testing.T) {
	for name, want := range map[string]string{"ABC.rdl": "4febdc09-e283-4a4f-9658-38bab81bab2d", "Transcript.rdl": ""} {
		data, err := os.ReadFile(testenv.Shared(t, "samples/models/packages/paginated/"+name))
		if err != nil {
			t.Fatal(err)
		}
		r := ReadRDL(data, name)
		if r.Problems != nil || r.Model.ID != want || len(r.Pages[0].Visuals) == 0 {
			t.Fatalf("%s gave %+v", name, r)
		}
		if uses := spell(r.Pages[0].Visuals[0].Uses); (want != "") != (strings.Contains(uses, "field field Table.Column1") && strings.Contains(uses, "Table_2.Column1")) {
			t.Errorf("%s uses %s", name, uses)
		}
	}
}
