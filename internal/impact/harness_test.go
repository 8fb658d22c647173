package impact

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/ingest"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/store/storetest"
)

var scanned = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

// tenant is one model with its reports.
type tenant struct {
	// tables, relationships and roles are JSON that serves both a scan and a model.bim.
	tables, relationships, roles []string
	scanOnly                     bool
	// reports gives each one's layout by its id. One with none has no definition.
	reports map[string]string
	// listed holds reports as a scan gives them, in place of any that reports would add under their ids.
	listed []string
	// more is added to the workspace, and chained to its models.
	more, chained string
	// server is the one that the model's definition names, if it is not the scan's.
	server string
}

func quoted(s string) string {
	data, _ := json.Marshal(s)
	return string(data)
}

func table(name, steps, columns string, measures ...string) string {
	m := quoted(fmt.Sprintf(`let T = Sql.Database("dw.fictional.example", "Retail"){[Schema="dbo",Item=%q]}[Data] in %s`, name, steps))
	var columnList, measureList []string
	for column := range strings.FieldsSeq(columns) {
		column, sortBy, _ := strings.Cut(column, "<")
		columnList = append(columnList, fmt.Sprintf(`{"name": %q, "sourceColumn": %[1]q, "sortByColumn": %q}`, column, sortBy))
	}
	for _, measure := range measures {
		name, expression, _ := strings.Cut(measure, "=")
		measureList = append(measureList, fmt.Sprintf(`{"name": %q, "expression": %q}`, name, expression))
	}
	return fmt.Sprintf(`{"name": %q, "columns": [%s], "measures": [%s], "source": [{"expression": %s}], "partitions": [{"name": "p", "source": {"type": "m", "expression": %[4]s}}]}`,
		name, strings.Join(columnList, ","), strings.Join(measureList, ","), m)
}

func relate(many, one, column string) string {
	return fmt.Sprintf(`{"name": %[3]q, "fromTable": %[1]q, "fromColumn": %[3]q, "toTable": %[2]q, "toColumn": %[3]q}`, many, one, column)
}

var reference = regexp.MustCompile(`(\w+)([.!])(\w+)`)

// layout writes a page with a visual for each list of fields, given as Table.Column and Table!Measure.
func layout(visuals ...string) string {
	var containers []string
	for i, uses := range visuals {
		var list []string
		for _, m := range reference.FindAllStringSubmatch(uses, -1) {
			kind := map[string]string{".": "Column", "!": "Measure"}[m[2]]
			list = append(list, fmt.Sprintf(`{%q: {"Expression": {"SourceRef": {"Entity": %q}}, "Property": %q}}`, kind, m[1], m[3]))
		}
		containers = append(containers, `{"config": `+quoted(fmt.Sprintf(
			`{"name": "v%d", "singleVisual": {"visualType": "card", "prototypeQuery": {"Select": [%s]}}}`, i, strings.Join(list, ",")))+`}`)
	}
	return `{"sections": [{"name": "p", "displayName": "Overview", "visualContainers": [` + strings.Join(containers, ",") + `]}]}`
}

func (e tenant) open(t *testing.T, at store.Location) catalog.Scope {
	t.Helper()
	s, settings := storetest.Open(t, at), config.Defaults()
	reports := slices.Clone(e.listed)
	for id, text := range e.reports {
		if slices.ContainsFunc(e.listed, func(r string) bool { return strings.HasPrefix(r, `{"id": "`+id+`"`) }) {
			continue
		}
		modified, source := "2026-02-01", `"datasetId": "m"`
		if id == "stale" {
			modified = "2026-03-01"
		}
		if strings.HasPrefix(text, "<") {
			source = `"reportType": "PaginatedReport", "datasourceUsages": [{"datasourceInstanceId": "dw"}]`
		}
		reports = append(reports, fmt.Sprintf(`{"id": %q, "name": %[1]q, %s, "createdBy": "sam@fictional.example", "modifiedDateTime": "%sT00:00:00Z"}`, id, source, modified))
	}
	parts := fmt.Sprintf(`"tables": [%s], "roles": [%s]`, strings.Join(e.tables, ","), strings.Join(e.roles, ","))
	scan := fmt.Sprintf(`{"workspaces": [{"id": "w", "name": "Sales", %s "reports": [%s], "datasets": [%s {"id": "m", "name": "Retail", %s}]}],
		"datasourceInstances": [{"datasourceId": "dw", "datasourceType": "Sql", "connectionDetails": {"server": "dw.fictional.example", "database": "Retail"}}]}`,
		e.more, strings.Join(reports, ","), e.chained, parts)
	request := ingest.Request{Tenant: settings.Tenant, Paths: []string{"-"}, Stdin: strings.NewReader(scan), At: scanned, Full: true, Watcher: ingest.Unwatched{}}
	if _, err := ingest.Import(t.Context(), s, request); err != nil {
		t.Fatal(err)
	}
	put := func(id string, kind estate.Kind, file, text string) {
		d := ingest.Definition{ItemID: id, Kind: kind, Files: ingest.DefinitionFiles{file: []byte(text)}, At: scanned.Add(time.Hour)}
		if id == "stale" {
			d.At = scanned.AddDate(0, 0, -7)
		}
		if _, err := ingest.PutDefinition(t.Context(), s, settings.Tenant, d); err != nil {
			t.Fatal(id, err)
		}
	}
	for id, text := range e.reports {
		if strings.HasPrefix(text, "<") {
			put(id, estate.Report, "r.rdl", text)
		} else if text != "" {
			put(id, estate.Report, "report.json", text)
		}
	}
	if !e.scanOnly {
		parts = strings.ReplaceAll(parts, "dw.", cmp.Or(e.server, "dw")+".")
		put("m", estate.Model, "model.bim", fmt.Sprintf(`{"model": {%s, "relationships": [%s]}}`, parts, strings.Join(e.relationships, ",")))
	}
	view, err := s.View(t.Context(), settings.Tenant, time.Time{})
	if err != nil {
		t.Fatal(err)
	}
	return catalog.Scope{View: view, Settings: settings, Now: scanned.Add(2 * time.Hour)}
}

func field(name string) Params { return Params{ItemParams: catalog.ItemParams{Item: "m"}, Field: name} }

// expect compares the rows, written as "id effect visuals" with ? after what is not certain.
func expect(t *testing.T, s catalog.Scope, p Params, want ...string) Impact {
	t.Helper()
	got, err := Assess(t.Context(), s, p)
	if err != nil {
		t.Fatal(err)
	}
	compare(t, p.Field+p.Column, got, want...)
	return got
}

func compare(t *testing.T, what string, got Impact, want ...string) {
	t.Helper()
	mark := map[string]string{Unknown: "?"}
	var rows []string
	for _, row := range got.Rows {
		words := []string{row.ID, string(row.Effect) + mark[row.Verdict]}
		for _, v := range row.Visuals {
			words = append(words, string(v.Name)+mark[v.Verdict])
		}
		rows = append(rows, strings.Join(words, " "))
	}
	slices.Sort(rows)
	if slices.Sort(want); !slices.Equal(rows, want) {
		t.Errorf("%s:\n got %q\nwant %q", what, rows, want)
	}
}

func expectGap(t *testing.T, got Impact, words string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got.Gaps), words) {
		t.Errorf("no gap says %q: %v", words, got.Gaps)
	}
}
