package query

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/headwater-bi/headwater/internal/lang/m"
	"github.com/headwater-bi/headwater/internal/testenv"
)

func readSample(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return bytes.TrimPrefix(data, []byte("\ufeff"))
}

// sourceCase is a line of either file of cases.
type sourceCase struct {
	ID, Query, M        string
	Parameters, Queries map[string]string
	Expected            []sampleOrigin
	NotInText           []string `json:"not_in_text"`
	Columns             []struct {
		Column string
		Origin *sampleOrigin
	}
}

type sampleOrigin struct{ Connector, Server, Database, Schema, Table, Column string }

func readCases(t *testing.T, file string) []sourceCase {
	t.Helper()
	var cases []sourceCase
	for line := range bytes.Lines(readSample(t, testenv.Shared(t, "samples/models/m-sources/"+file))) {
		var c sourceCase
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		cases = append(cases, c)
	}
	return cases
}

func (c sourceCase) trace() *Result {
	name := cmp.Or(c.Query, c.ID)
	queries := []Query{{Name: name, Texts: []string{c.M}}}
	for other, text := range c.Queries {
		queries = append(queries, Query{Name: other, Texts: []string{text}, Shared: true})
	}
	for other, value := range c.Parameters {
		queries = append(queries, Query{Name: other, Texts: []string{`"` + value + `"`}, Shared: true})
	}
	return NewDocument(queries).Trace(name)
}

// staleCases are those in which the engine recorded the columns before the last step was added:
// it lists columns that the step renames or removes. They are checked at the step before.
var staleCases = map[string]string{
	"engine-column-origins/3":  `#"Renamed Columns"`,
	"engine-column-origins/63": `#"Removed Columns"`,
}

func TestColumnOriginsAgreeWithTheEngine(t *testing.T) {
	stated, certain := 0, 0
	for _, c := range readCases(t, "engine-column-origins.jsonl") {
		if last, stale := staleCases[c.ID]; stale {
			c.M = strings.TrimSuffix(c.M, last) + `#"Removed Other Columns"`
		}
		r := c.trace()
		for _, column := range c.Columns {
			if column.Origin == nil {
				continue
			}
			stated++
			got := r.ColumnOrigins(column.Column)
			i := slices.IndexFunc(got, func(o ColumnOrigin) bool {
				return !o.Computed && o.Origin.Connector == "sqlserver" &&
					*column.Origin == sampleOrigin{"SQL", o.Origin.Server, o.Origin.Database, o.Origin.Schema, o.Origin.Table, o.Column}
			})
			// Only a join leaves room for a second origin: the engine knows both tables' columns.
			if i < 0 || (len(got) > 1 || !got[i].Certain) && !strings.Contains(c.M, "Table.Join") {
				t.Errorf("%s %s: got %v, want %v", c.ID, column.Column, got, *column.Origin)
			} else if got[i].Certain {
				certain++
			}
		}
	}
	if t.Logf("%d columns, %d of them certain", stated, certain); stated == 0 {
		t.Error("no column was checked")
	}
}

// peerDifferences are the cases in which DataHub's answer is not ours.
var peerDifferences = map[string]struct{ why, want string }{
	"oracle_regular_case": {"it cuts the service name at the first dot", "oracle salesdb.domain.com.hr.employees"},
	"oracle_tns_alias_with_inline_query": {"its settings supply the schema",
		"oracle ps_cntrct_hdr; oracle ps_cor_cntrct_prim; oracle ps_cor_cntrct_proj; oracle ps_vendor"},
	"oracle_full_tns_descriptor_with_inline_query": {"its settings supply the schema, and it drops the service", "oracle mydb.example.com.employees"},
	"sqlglot_parser_2": {"it ignores the database that the query navigates to",
		"snowflake ordering.raw.deals; snowflake ordering.raw.price_modifications; snowflake ordering.raw.products; snowflake ordering.raw.promotions"},
	"mysql_odbc_query_with_dsn_to_database_mapping": {"its settings overrule the connection string's database", "mysql employees.transaction"},
	"mysql_odbc_query_without_dsn_mapping":          {"it ignores the connection string's database", "mysql employees.users"},
	"if_expression_walks_both_branches":             {"it follows the else of if true, which never runs", "sqlserver prod_db.dbo.employees"},
}

func dotted(connector string, parts ...string) string {
	return connector + " " + strings.ToLower(strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), "."))
}

func TestOriginsAgreeWithDataHub(t *testing.T) {
	ourNames := map[string]string{"mssql": "sqlserver", "postgres": "postgresql"}
	for _, c := range readCases(t, "datahub.jsonl") {
		var got, want []string
		for _, o := range c.trace().Origins {
			// For these platforms the peer keeps two parts.
			if slices.Contains([]string{"mysql", "hive", "athena"}, o.Connector) {
				o.Database = ""
			}
			got = append(got, dotted(o.Connector, o.Database, o.Schema, o.Table))
		}
		for _, o := range c.Expected {
			// A schema that the text does not name is the user's default, which we leave unknown.
			if slices.Contains(c.NotInText, o.Schema) {
				o.Schema = ""
			}
			want = append(want, dotted(cmp.Or(ourNames[o.Connector], o.Connector), o.Database, o.Schema, o.Table))
		}
		slices.Sort(got)
		slices.Sort(want)
		difference := peerDifferences[strings.TrimPrefix(c.ID, "datahub/")]
		if expected := cmp.Or(difference.want, strings.Join(want, "; ")); strings.Join(got, "; ") != expected {
			t.Errorf("%s: got %v, want %s %s", c.ID, got, expected, difference.why)
		}
	}
}

// lines is an expression, which model.bim writes as a string or a list of lines.
type lines string

func (l *lines) UnmarshalJSON(data []byte) error {
	var parts []string
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, (*string)(l))
	}
	*l = lines(strings.Join(parts, "\n"))
	return nil
}

// sampleFile has the fields that hold M in a model.bim, a dataflow or a scan.
type sampleFile struct {
	Mashup     struct{ Document string } `json:"pbi:mashup"`
	Model      sampleModel
	Workspaces []struct{ Datasets []sampleModel }
}

type sampleModel struct {
	Expressions []struct {
		Name       string
		Expression lines
	}
	Tables []struct {
		Name          string
		Source        []struct{ Expression string }
		RefreshPolicy struct{ SourceExpression, PollingExpression lines }
		Partitions    []struct {
			Source struct {
				Type       string
				Expression lines
			}
		}
	}
}

func (s sampleModel) each(visit func(name, text string)) {
	for _, e := range s.Expressions {
		visit(e.Name, string(e.Expression))
	}
	for _, table := range s.Tables {
		visit(table.Name, string(table.RefreshPolicy.SourceExpression))
		visit(table.Name, string(table.RefreshPolicy.PollingExpression))
		for _, p := range table.Partitions {
			visit(table.Name, when(p.Source.Type == "m", string(p.Source.Expression)))
		}
		for _, source := range table.Source {
			visit(table.Name, when(LanguageOf(source.Expression) == M, source.Expression))
		}
	}
}

// invalidSamples are the texts that are not M.
var invalidSamples = map[string]string{
	"datahub/databricks_catalog_pattern_1": "an argument list ends in a comma",
	"metaphor_workspace.json TB":           "a stray # follows the first step, and there is no in",
}

func TestEverySampleParses(t *testing.T) {
	failed, count := map[string]string{}, 0
	note := func(name string, errs []m.Error) {
		if count++; len(errs) > 0 {
			failed[name] = errs[0].Error()
		}
	}
	expression := func(name, text string) {
		if text != "" {
			_, errs := m.Parse(text)
			note(name, errs)
		}
	}
	for _, c := range append(readCases(t, "datahub.jsonl"), readCases(t, "engine-column-origins.jsonl")...) {
		expression(c.ID, c.M)
		for name, text := range c.Queries {
			expression(c.ID+" "+name, text)
		}
	}
	for _, path := range sampleFiles(t) {
		data, base := readSample(t, path), filepath.Base(path)
		var file sampleFile
		if filepath.Ext(path) == ".pq" {
			file.Mashup.Document = string(data)
		} else if err := json.Unmarshal(data, &file); err != nil {
			t.Fatal(path, err)
		}
		if file.Mashup.Document != "" {
			_, errs := m.ParseSection(file.Mashup.Document)
			note(base, errs)
		}
		models := []sampleModel{file.Model}
		for _, w := range file.Workspaces {
			models = append(models, w.Datasets...)
		}
		for _, model := range models {
			model.each(func(name, text string) { expression(base+" "+name, text) })
		}
	}
	if t.Logf("%d texts", count); !slices.Equal(slices.Sorted(maps.Keys(failed)), slices.Sorted(maps.Keys(invalidSamples))) {
		t.Errorf("these do not parse: %q", failed)
	}
}

func sampleFiles(t *testing.T) []string {
	t.Helper()
	var paths []string
	err := filepath.WalkDir(testenv.Shared(t, "samples"), func(path string, _ fs.DirEntry, err error) error {
		extension, folder := filepath.Ext(path), filepath.Base(filepath.Dir(path))
		if extension == ".bim" || extension == ".pq" ||
			extension == ".json" && (folder == "scans" || folder == "dataflow" || strings.HasPrefix(filepath.Base(path), "dataflow_")) {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

func TestGeneratedOutputQueriesAreNoSources(t *testing.T) {
	var file sampleFile
	if err := json.Unmarshal(readSample(t, testenv.Shared(t, "samples/tenant/admin/dataflow_gen2_lakehouse.json")), &file); err != nil {
		t.Fatal(err)
	}
	d := ParseSection(file.Mashup.Document)
	names := d.Names()
	if len(names) != 1 {
		t.Fatal(names)
	}
	if r := d.Trace(names[0]); len(r.Origins) != 1 || r.Origins[0].Connector != "sharepoint" || len(r.Gaps) > 0 {
		t.Error(showResult(r))
	}
	if got := showResult(d.Trace(names[0] + "_DataDestination")); got != "" {
		t.Error(got)
	}
}
