package cli

import (
	"archive/zip"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/store/storetest"
	"github.com/headwater-bi/headwater/internal/testenv"
)

type fieldRow struct {
	Kind       string   `json:"kind"`
	Table      string   `json:"table"`
	Name       string   `json:"name"`
	Referenced *bool    `json:"referenced"`
	Visuals    []string `json:"visuals"`
}

type definitionCounts struct {
	Tables        int `json:"tables"`
	Columns       int `json:"columns"`
	Measures      int `json:"measures"`
	Relationships int `json:"relationships"`
	Pages         int `json:"pages"`
	Visuals       int `json:"visuals"`
}

type expectedSample struct {
	Models   map[string]definitionCounts `json:"models"`
	Reports  map[string]definitionCounts `json:"reports"`
	Bindings []struct {
		Table     string              `json:"table"`
		Measure   string              `json:"measure"`
		Projected map[string][]string `json:"projected"`
		Elsewhere map[string][]string `json:"elsewhere_only"`
	} `json:"bindings"`
}

func (s expectedSample) counts() (sum definitionCounts) {
	for _, m := range s.Models {
		sum.Tables, sum.Columns, sum.Measures, sum.Relationships = sum.Tables+m.Tables, sum.Columns+m.Columns, sum.Measures+m.Measures, sum.Relationships+m.Relationships
	}
	for _, r := range s.Reports {
		sum.Pages, sum.Visuals = sum.Pages+r.Pages, sum.Visuals+r.Visuals
	}
	return sum
}

func TestInspectGivesTheExpectedCountsAndBindings(t *testing.T) {
	var expected struct {
		Projects map[string]expectedSample `json:"projects"`
		Packages map[string]expectedSample `json:"packages"`
	}
	must(0, json.Unmarshal(must(os.ReadFile(testenv.Shared(t, "samples/models/expected.json"))), &expected))
	p, checked := newProgram(t, storetest.SQLite), 0
	for folder, samples := range map[string]map[string]expectedSample{"projects": expected.Projects, "packages": expected.Packages} {
		for name, want := range samples {
			var got definitionCounts
			r := ask[fieldRow](p, "inspect", testenv.Shared(t, filepath.Join("samples/models", folder, name)))
			must(0, json.Unmarshal(r.Summary, &got))
			if got != want.counts() || len(want.Models) > 0 && len(r.Rows) != got.Tables+got.Columns+got.Measures {
				t.Errorf("%s: got %+v in %d rows, want %+v", name, got, len(r.Rows), want.counts())
			}
			for _, b := range want.Bindings {
				visuals := slices.Concat(slices.Concat(slices.Collect(maps.Values(b.Projected)), slices.Collect(maps.Values(b.Elsewhere)))...)
				slices.Sort(visuals)
				at := slices.IndexFunc(r.Rows, func(row fieldRow) bool { return row.Kind == "measure" && row.Table == b.Table && row.Name == b.Measure })
				if checked++; at < 0 {
					t.Errorf("%s: no row for %s[%s]", name, b.Table, b.Measure)
				} else if visuals = slices.Compact(visuals); !slices.Equal(r.Rows[at].Visuals, visuals) {
					t.Errorf("%s: [%s] is in %v, not %v", name, b.Measure, r.Rows[at].Visuals, visuals)
				}
			}
		}
	}
	if checked == 0 {
		t.Error("no binding is listed")
	}
}

func TestInspectAgreesWithTheEngine(t *testing.T) {
	p := newProgram(t, storetest.SQLite)
	for _, name := range []string{"contoso", "vaccini", "auto-date", "no-auto-date"} {
		folder := testenv.Shared(t, "samples/models/dax-dependencies/"+name)
		ours := map[string]bool{}
		for _, row := range ask[fieldRow](p, "inspect", folder).Rows {
			if row.Referenced != nil {
				ours[fmt.Sprintf("%s\t%s\t%s\t%t", strings.ToUpper(row.Kind), row.Table, row.Name, *row.Referenced)] = true
			}
		}
		lines := strings.Split(strings.TrimSpace(string(must(os.ReadFile(filepath.Join(folder, "referenced.tsv"))))), "\n")[1:]
		lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, "TABLE") })
		differing := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return ours[line] })
		if len(lines) == 0 || len(differing)*100 > len(lines) {
			t.Errorf("%s: %d of %d differ: %q", name, len(differing), len(lines), differing)
		}
	}
}

func TestTheDemoCompanyHasDuplicates(t *testing.T) {
	type variant struct {
		Keep    bool   `json:"keep"`
		Readers *int   `json:"readers"`
		Differs string `json:"differs"`
		Models  []struct {
			Name string `json:"name"`
		} `json:"models"`
	}
	p := program{t: t, at: store.Location{Dir: t.TempDir()}}
	p.ok("demo", "--no-serve")
	rows := ask[variant](p, "duplicates", "Net Sales").Rows
	want := "[{true  [{Enterprise Sales} {Regional Sales}]} {false text [{Outlet Sales}]} {false text [{Regional Sales v2 FINAL}]}]"
	var got []string
	for _, v := range rows {
		got = append(got, fmt.Sprintf("{%t %s %v}", v.Keep, v.Differs, v.Models))
	}
	if fmt.Sprint(got) != want {
		t.Fatalf("got %v", got)
	}
	type use struct {
		Viewers int `json:"viewers"`
	}
	outlet := ask[use](p, "usage", "Outlet Sales", "--kind", "model").Rows[0].Viewers
	if outlet == 0 || *rows[1].Readers != outlet || *rows[2].Readers != 0 {
		t.Errorf("got %d and %d readers, want %d and 0", *rows[1].Readers, *rows[2].Readers, outlet)
	}
	if out := p.ok("duplicates", "--models"); !strings.Contains(out, "keep: most readers") || strings.Contains(out, "Sales vs Budget") {
		t.Errorf("got\n%s", out)
	}
}

// planted begins every credential below.
const planted = "Zq7x"

var (
	plantedM = []string{
		`let S = Sql.Database("sql01", "dw", [Password = "Zq7x-record"]) in S`,
		`let S = Odbc.Query("Driver={X};Server=s;Uid=u;Pwd=Zq7x-odbc", "select a from t") in S`,
		`let S = Web.Contents("https://u:Zq7x-user@api.example/v1?apikey=Zq7x-url") in Json.Document(S)`,
		`let S = Web.Contents("https://api.example", [Headers = [Authorization = "Bearer " & Hidden]]) in Json.Document(S)`,
		`let S = AzureStorage.Blobs("https://a.blob.core.windows.net/c?sv=1&sig=Zq7x-signature") in S`,
		`let S = 1 /* password=Zq7x-comment */ in S`,
		`let S = Odbc.DataSource("dsn=Desk;Password=Zq7x-cut`,
	}
	plantedDAX = []string{
		`"https://api.example/v1?token=Zq7x-link" & IF ( MAX ( T0[Key] ) = "plain", 1 )`,
		"1 -- pwd=Zq7x-dashes\n+ 1",
		`VAR ApiKey = "Zq7x-variable" RETURN ApiKey`,
		`1 "Server=s;Password=Zq7x-faulty`,
	}
)

// plant writes a scan, a dataflow's export and a model.bim that hold the credentials.
func plant(t *testing.T) (scan, dataflow, bim string) {
	quote := func(text string) string { return string(must(json.Marshal(text))) }
	var measures, rivals, scanned, defined, queries []string
	for i, dax := range plantedDAX {
		measures = append(measures, fmt.Sprintf(`{"name": "M%d", "expression": %s}`, i, quote(dax)))
		rivals = append(rivals, fmt.Sprintf(`{"name": "M%d", "expression": "%[1]d"}`, i))
	}
	for i, m := range plantedM {
		table := fmt.Sprintf(`{"name": "T%d", "columns": [{"name": "Key"}], "measures": [%s], `, i, strings.Join(measures, ","))
		measures = nil
		scanned = append(scanned, table+`"source": [{"expression": `+quote(m)+`}]}`)
		defined = append(defined, table+`"partitions": [{"name": "p", "source": {"type": "m", "expression": `+quote(m)+`}}]}`)
		queries = append(queries, fmt.Sprintf("shared T%d = %s;", i, m))
	}
	const shared = `"expressions": [{"name": "Hidden", "expression": "\"Zq7x-parameter\" meta [IsParameterQuery = true]"}]`
	scan = `{"workspaces": [{"id": "w", "name": "W", "dataflows": [{"objectId": "f", "name": "Flow"}], "datasets": [
		{"id": "m", "name": "Model", ` + shared + `, "tables": [` + strings.Join(scanned, ",") + `], "datasourceUsages": [{"datasourceInstanceId": "s"}]},
		{"id": "n", "name": "Rival", "tables": [{"name": "T", "measures": [` + strings.Join(rivals, ",") + `]}]}]}],
		"datasourceInstances": [{"datasourceId": "s", "connectionDetails": {"connectionString": "dsn=Desk;AccountKey=Zq7x-source"}}]}`
	dataflow = `{"name": "Flow", "entities": [{"name": "T3"}], "pbi:mashup": {"document": ` +
		quote("section Section1;\nshared Hidden = \"Zq7x-parameter\";\n"+strings.Join(queries, "\n")) + `}}`
	bim = `{"model": {` + shared + `, "dataSources": [{"name": "Old", "connectionString": "Data Source=s;Password=Zq7x-legacy"}],
		"tables": [` + strings.Join(defined, ",") + `]}}`
	return writeTemp(t, "scan.json", []byte(scan)), writeTemp(t, "flow.json", []byte(dataflow)), writeTemp(t, "model.bim", []byte(bim))
}

func unzipped(archive string) string {
	var text strings.Builder
	for _, file := range must(zip.NewReader(strings.NewReader(archive), int64(len(archive)))).File {
		must(io.Copy(&text, must(file.Open())))
	}
	return text.String()
}

func TestNoAnswerShowsACredential(t *testing.T) {
	eachEngine(t, func(t *testing.T, p program) {
		scan, dataflow, bim := plant(t)
		p.ok("import", scan)
		p.ok("import", dataflow, "--item", "Flow")
		for _, args := range [][]string{
			{"show", "Model"}, {"show", "Flow"}, {"show", "s"}, {"search", "t"}, {"search", "desk"}, {"coverage"}, {"coverage", "--secrets"},
			{"duplicates"}, {"duplicates", "--definitions"}, {"duplicates", "--models"}, {"inspect", bim}, {"inspect", dataflow}, {"fields", "Model"},
		} {
			for _, format := range tabularFormats {
				o := p.expect(exitDone, append(args, "--format", format)...)
				if format == "xlsx" {
					o.stdout = unzipped(o.stdout)
				}
				if _, rest, found := strings.Cut(strings.ToLower(o.stdout+o.stderr), strings.ToLower(planted)); found {
					t.Errorf("%q as %s shows %.20q", args, format, rest)
				}
			}
		}
		// Each is reported. The line with an address holds two kinds.
		for item, want := range map[string]int{"Model": len(plantedM) + len(plantedDAX) + 1, "Flow": len(plantedM) + 1} {
			if got := strings.Count(strings.Join(ask[fieldRow](p, "show", item).gapKinds(), " "), "secret_in_query"); got != want {
				t.Errorf("%s has %d findings, not %d", item, got, want)
			}
		}
		shown := p.ok("show", "Model", "--format", "json") + p.ok("show", "Flow", "--format", "json")
		if strings.Count(shown, `Uid=u;Pwd=***\", \"select a from t`) != 2 || !strings.Contains(shown, `token=***\" & IF ( MAX ( T0[Key] ) = \"plain\"`) {
			t.Errorf("the text around the credentials is not shown:\n%s", shown)
		}
	})
}
