package project

import (
	"errors"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/headwater-bi/headwater/internal/read/jsondoc"
	"github.com/headwater-bi/headwater/internal/tabular"
)

const everyPart = `{"model": {
 "defaultMode": "directQuery",
 "dataSources": [{"name": "Old", "connectionString": "Data Source=s", "provider": "P"},
  {"name": "New", "type": "structured", "connectionDetails": {"protocol": "tds", "address": {"server": "s", "database": "d"}}}],
 "expressions": [{"name": "Lake", "expression": ["let", "in"], "lineageTag": "e"}],
 "functions": [{"name": "My.Twice", "expression": "(x) => 2 * x"}],
 "relationships": [{"name": "r", "fromTable": "Café", "fromColumn": "Day", "toTable": "Days", "toColumn": "Day", "isActive": false, "toCardinality": "many"}],
 "roles": [{"name": "North", "modelPermission": "read", "members": [{"memberName": "a@example.com"}], "tablePermissions": [
  {"name": "Café", "filterExpression": "[Day] > 0", "columnPermissions": [{"name": "Day", "metadataPermission": "none"}, {"name": "Twice"}]},
  {"name": "Days", "metadataPermission": "none"}]}],
 "tables": [{
  "name": "Café", "lineageTag": "t", "refreshPolicy": {"sourceExpression": "Policy", "pollingExpression": "Poll"},
  "defaultDetailRowsDefinition": {"expression": "Days"},
  "columns": [{"name": "RowNumber-1", "type": "rowNumber"},
   {"name": "Day", "dataType": "dateTime", "sourceColumn": "day", "sortByColumn": "Twice",
    "relatedColumnDetails": {"groupByColumns": [{"groupingColumn": "Twice"}]},
    "variations": [{"name": "V", "isDefault": true, "relationship": "r", "defaultHierarchy": {"table": "Days", "hierarchy": "H"}}]},
   {"name": "Twice", "type": "calculated", "expression": "2", "alternateOf": {"baseTable": "Days"}}],
  "measures": [{"name": "M", "expression": "1", "formatStringDefinition": {"expression": "2"}, "detailRowsDefinition": {"expression": "3"}, "kpi": {"targetExpression": "4"}}],
  "hierarchies": [{"name": "H", "levels": [{"name": "b", "ordinal": 1, "column": "Twice"}, {"name": "a", "ordinal": 0, "column": "Day"}]}],
  "calendars": [{"name": "C", "calendarColumnGroups": [{"primaryColumn": "Day", "associatedColumns": ["Twice"]}]}],
  "partitions": [{"name": "q", "source": {"query": "select 1", "dataSource": "Old"}, "dataCoverageDefinition": {"expression": "TRUE"}},
   {"name": "e", "mode": "directLake", "source": {"type": "entity", "entityName": "cafe", "schemaName": "dbo", "expressionSource": "Lake"}},
   {"name": "m", "source": {"type": "M", "expression": "Lake"}}]
 }, {
  "name": "Time", "calculationGroup": {"precedence": 2, "noSelectionExpression": {"expression": "5"},
   "calculationItems": [{"name": "I", "expression": "6", "formatStringDefinition": {"expression": "7"}}]}
 }]}}`

func everyPartModel() *tabular.Model {
	day := tabular.ColumnName{Table: "Café", Column: "Day"}
	return &tabular.Model{
		RelationshipsKnown: true,
		DataSources: []tabular.DataSource{
			{Name: "Old", ConnectionString: "Data Source=s", Provider: "P"}, {Name: "New", Protocol: "tds", Server: "s", Database: "d"},
		},
		Expressions: []tabular.Expression{{Name: "Lake", Text: "let\nin", LineageTag: "e"}},
		Functions:   []tabular.Function{{Name: "My.Twice", Expression: "(x) => 2 * x"}},
		Relationships: []tabular.Relationship{{
			Name: "r", From: day, To: tabular.ColumnName{Table: "Days", Column: "Day"},
			FromCardinality: "many", ToCardinality: "many", CrossFiltering: "oneDirection", SecurityFiltering: "oneDirection",
		}},
		Roles: []tabular.Role{{
			Name: "North", Permission: "read", Members: []string{"a@example.com"},
			Filters: []tabular.Filter{{Table: "Café", Expression: "[Day] > 0"}}, Denied: []tabular.ColumnName{day, {Table: "Days"}},
		}},
		Tables: []tabular.Table{{
			Name: "Café", LineageTag: "t", RefreshSource: "Policy", RefreshPolling: "Poll", DetailRows: "Days",
			StorageMode: "DirectQuery", Sources: []string{"cafe", "Lake", "Policy"},
			Columns: []tabular.Column{
				{
					Name: "Day", DataType: "DateTime", SourceColumn: "day", SortBy: "Twice", GroupBy: []string{"Twice"},
					Variations: []tabular.Variation{{Name: "V", Default: true, Relationship: "r", Table: "Days", Hierarchy: "H"}},
				},
				{Name: "Twice", Calculated: true, Expression: "2", AlternateOf: tabular.ColumnName{Table: "Days"}},
			},
			Measures:    []tabular.Measure{{Name: "M", Expression: "1", FormatExpression: "2", DetailRows: "3", KPI: tabular.KPI{Target: "4"}}},
			Hierarchies: []tabular.Hierarchy{{Name: "H", Levels: []tabular.Level{{Name: "a", Column: "Day"}, {Name: "b", Column: "Twice"}}}},
			Calendars:   []tabular.Calendar{{Name: "C", Columns: []string{"Day", "Twice"}}},
			Other:       []tabular.Property{{Name: "calendars/C/calendarColumnGroups/0/associatedColumns", Value: "Twice"}, {Name: "calendars/C/calendarColumnGroups/0/primaryColumn", Value: "Day"}},
			Partitions: []tabular.Partition{
				{Name: "q", Kind: tabular.QueryPartition, Mode: "directQuery", Expression: "select 1", DataSource: "Old", Coverage: "TRUE"},
				{Name: "e", Kind: tabular.EntityPartition, Mode: "directLake", Entity: "cafe", Schema: "dbo", ExpressionSource: "Lake"},
				{Name: "m", Kind: tabular.MPartition, Mode: "directQuery", Expression: "Lake"},
			},
		}, {
			Name: "Time", CalculationGroup: &tabular.CalculationGroup{
				Precedence: 2,
				Items:      []tabular.CalculationItem{{Name: "I", Expression: "6", FormatExpression: "7"}},
				Selections: []tabular.CalculationItem{{Name: "noSelectionExpression", Expression: "5"}},
			},
		}},
	}
}

// wide gives text as UTF-16 with no mark.
func wide(text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = append(data, byte(unit), byte(unit>>8))
	}
	return string(data)
}

func TestEveryPartIsReadInAnyEncodingOrWrapping(t *testing.T) {
	script := `{"createOrReplace": {"object": {"database": "D"}, "database": ` + everyPart + `}}`
	for name, file := range map[string]string{
		"UTF-8": everyPart, "marked": "\ufeff" + everyPart, "UTF-16": wide(everyPart),
		"Windows-1252": strings.ReplaceAll(everyPart, "é", "\xe9"),
		"script":       script, "sequence": `{"sequence": {"operations": [` + script + `, {"refresh": {}}]}}`,
	} {
		got, skipped, err := ReadBIM(strings.NewReader(file))
		if err != nil || skipped != nil {
			t.Fatalf("%s: %v, skipped %v", name, err, skipped)
		}
		if diff := cmp.Diff(everyPartModel(), got, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

const oddParts = `{"model": {"roles": 3, "relationships": [{"fromTable": "T"}], "tables": [7, {"name": "T",
 "columns": [{"dataType": "int64"}, {"name": "Kept"}], "measures": [{"name": "M", "expression": {"a": 1}}], "partitions": [{"name": "P"}]}]}}`

func TestOddPartsAreSkippedAndListed(t *testing.T) {
	m, skipped, err := ReadBIM(strings.NewReader(oddParts))
	if err != nil {
		t.Fatal(err)
	}
	want := []string{
		"model.bim, line 1: tables/0: it is not an object",
		`model.bim, line 2: tables/"T"/columns/0: it has no name`,
		`model.bim, line 2: tables/"T"/measures/"M"/expression: it is not text`,
		`model.bim, line 2: tables/"T"/partitions/"P"/source: it is missing or not an object`,
		"model.bim, line 1: roles: it is not a list",
		"model.bim, line 1: relationships/0: it does not name both of its columns",
	}
	if diff := cmp.Diff(want, words(skipped)); diff != "" {
		t.Error(diff)
	}
	if got := m.Size(); got != (tabular.Size{Tables: 1, Columns: 1, Measures: 1}) {
		t.Errorf("kept %+v", got)
	}
}

func TestBadFilesSayWhy(t *testing.T) {
	for _, c := range []struct {
		file  string
		cause error
		place string
	}{
		{"", jsondoc.ErrEmpty, ""},
		{"{\n\"model\": {\n\"tables\": [", jsondoc.ErrTruncated, "line 3"},
		{"{\n\"model\": {,}}", jsondoc.ErrSyntax, "line 2"},
		{`{"workspaces": []}`, ErrNoModel, ""},
		{`[{"model": {}}, {"model": {}}]`, ErrSeveralModels, ""},
	} {
		if _, _, err := ReadBIM(strings.NewReader(c.file)); !errors.Is(err, c.cause) || !strings.Contains(err.Error(), c.place) {
			t.Errorf("%q: got %v, want %v at %q", c.file, err, c.cause, c.place)
		}
	}
}

func words(problems []tabular.Problem) (all []string) {
	for _, p := range problems {
		all = append(all, p.String())
	}
	return all
}

func FuzzReadBIM(f *testing.F) {
	f.Add(everyPart)
	f.Add(oddParts)
	f.Fuzz(func(t *testing.T, file string) {
		m, _, err := ReadBIM(strings.NewReader(file))
		if (m == nil) == (err == nil) {
			t.Fatalf("model %v with error %v", m, err)
		}
		if m == nil {
			return
		}
		for part := range m.Parts() {
			if part.Name == "" {
				t.Fatalf("a %s has no name", part.Kind)
			}
		}
	})
}
