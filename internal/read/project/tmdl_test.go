package project

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/headwater-bi/headwater/internal/tabular"
)

func memory(files map[string]string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return fsys
}

func readFiles(t *testing.T, files map[string]string) *tabular.Project {
	t.Helper()
	p, err := Read(memory(files))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func onlyModel(t *testing.T, files map[string]string) *tabular.ModelDefinition {
	t.Helper()
	p := readFiles(t, files)
	if len(p.Models) != 1 || len(p.AllProblems()) > 0 {
		t.Fatalf("%d models, with %v", len(p.Models), p.AllProblems())
	}
	return p.Models[0]
}

// everyPartInTMDL is the model of everyPart. One table is declared in two files.
var everyPartInTMDL = map[string]string{
	"M/definition/database.tmdl": "database\n\tcompatibilityLevel: 1700\n",
	"M/definition/model.tmdl":    "model Model\n\tdefaultMode: directQuery\n\nannotation A = 1\n\nref table Time\nref table Gone\n",
	"M/definition/parts.tmdl": `dataSource Old = provider
	connectionString: Data Source=s
	provider: P
dataSource New
	connectionDetails =
			{"protocol": "tds", "address": {"server": "s", "database": "d"}}
expression Lake =
		let
		in
	lineageTag: e
function 'My.Twice' = (x) => 2 * x
relationship r
	isActive: false
	toCardinality: many
	fromColumn: Café.Day
	toColumn: 'Days'.'Day'
role North
	modelPermission: read
	member 'a@example.com'
	tablePermission Café = [Day] > 0
		columnPermission Day = none
		columnPermission Twice
	tablePermission Days
		metadataPermission: none
table Café
	measure M = 1
		formatStringDefinition = 2
		detailRowsDefinition = 3
		kpi
			targetExpression = 4
`,
	"M/definition/tables/Caf%C3%A9.tmdl": `table Café
	lineageTag: t
	defaultDetailRowsDefinition = Days
	refreshPolicy
		policyType: basic
		sourceExpression = Policy
		pollingExpression = Poll
	column Day
		dataType: dateTime
		sourceColumn: day
		sortByColumn: 'Twice'
		summarizeBy: default
		relatedColumnDetails
			groupByColumn: Twice
		variation V
			isDefault
			relationship: r
			defaultHierarchy: Days.H
	column Twice = 2
		alternateOf
			baseTable: Days
	hierarchy H
		level a
			column: Day
		level b
			column: Twice
	calendar C
		calendarColumnGroup
			primaryColumn: Day
			associatedColumn: Twice
	partition q = query
		dataCoverageDefinition = TRUE
		source
			query = select 1
			dataSource: Old
	partition e = entity
		mode: directLake
		source
			entityName: cafe
			schemaName: dbo
			expressionSource: Lake
	partition m = m
		source = Lake
`,
	"M/definition/tables/Time.tmdl": `table Time
	calculationGroup
		precedence: 2
		noSelectionExpression = 5
		calculationItem I = 6
			formatStringDefinition = 7
`,
}

func TestTMDLReadsAsModelBIMDoes(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"plain":  func(s string) string { return s },
		"edited": func(s string) string { return "\ufeff" + strings.NewReplacer("\n", "\r\n", "\t", "  ").Replace(s) },
		"UTF-16": wide,
	} {
		files := map[string]string{}
		for file, text := range everyPartInTMDL {
			files[file] = save(text)
		}
		d := onlyModel(t, files)
		if diff := cmp.Diff(everyPartModel(), d.Model, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
		for part, want := range map[tabular.PartName]tabular.Place{
			{Kind: "table", Table: "Café", Name: "Café"}:         {File: "M/definition/tables/Caf%C3%A9.tmdl", Line: 1},
			{Kind: "measure", Table: "Café", Name: "M"}:          {File: "M/definition/parts.tmdl", Line: 26},
			{Kind: "relationship", Name: "r"}:                    {File: "M/definition/parts.tmdl", Line: 12},
			{Kind: "calculation_item", Table: "Time", Name: "I"}: {File: "M/definition/tables/Time.tmdl", Line: 5},
		} {
			if got := d.Places[part]; got != want {
				t.Errorf("%s: %v is at %v, not %v", name, part, got, want)
			}
		}
	}
	if got := onlyModel(t, map[string]string{"model.bim": everyPart}).Places[tabular.PartName{Kind: "column", Table: "Café", Name: "Day"}]; got.Line != 15 {
		t.Errorf("in the model.bim, the column is at %v", got)
	}
}

func TestUnmodelledPropertiesAreKeptAlikeFromBothFormats(t *testing.T) {
	bim := onlyModel(t, map[string]string{"model.bim": `{"model": {"culture": "en-GB", "discourageImplicitMeasures": false,
	 "perspectives": [{"name": "P", "tables": [{"name": "T", "measures": [{"name": "M"}], "columns": [{"name": "C"}]}]}],
	 "cultures": [{"name": "fr-FR", "linguisticMetadata": {"content": {"a": 1}},
	  "translations": {"model": {"name": "Model", "tables": [{"name": "T", "translatedCaption": "Té"}]}}}],
	 "tables": [{"name": "T", "modifiedTime": "2020", "dataCategory": "Time", "annotations": [{"name": "A", "value": "1"}],
	  "refreshPolicy": {"rollingWindowPeriods": 5, "rollingWindowGranularity": "year", "mode": "hybrid"},
	  "hierarchies": [{"name": "H", "hideMembers": "hideBlankMembers"}],
	  "measures": [{"name": "M", "expression": "1", "dataType": "int64", "formatString": "0", "kpi": {"statusGraphic": "Light"}}],
	  "columns": [{"name": "C", "isAvailableInMdx": false, "isNullable": false, "isKey": true, "summarizeBy": "none", "brandNew": {"depth": 3},
	   "keepUniqueRows": false, "extendedProperties": [{"type": "json", "name": "E", "value": {"b": false, "a": 1}}]}]}]}}`}).Model
	tmdl := onlyModel(t, map[string]string{"model.tmdl": `model Model
	culture: en-GB
perspective P
	perspectiveTable T
		perspectiveColumn C
		perspectiveMeasure M
cultureInfo fr-FR
	translations
		model Model
			table T
				caption: Té
	linguisticMetadata =
			{"a": 2}
		contentType: json
table T
	dataCategory: Time
	refreshPolicy
		mode: hybrid
		rollingWindowGranularity: year
		rollingWindowPeriods: 5
	hierarchy H
		hideMembers: hideBlankMembers
	measure M = 1
		formatString: 0
		kpi
			statusGraphic: Light
	column C
		isAvailableInMdx: false
		isNullable: false
		isKey
		summarizeBy: none
		changedProperty = IsHidden
		brandNew
			depth: 3
		extendedProperty E =
				{ "a": 1,
				  "b": false }
`}).Model
	if diff := cmp.Diff(bim, tmdl); diff != "" {
		t.Error(diff)
	}
	want := tabular.Column{Name: "C", Key: true, NotNull: true, SummarizeBy: "none", Other: []tabular.Property{
		{Name: "brandNew/depth", Value: "3"}, {Name: "extendedProperties/E", Value: `{"a":1,"b":false}`}, {Name: "isAvailableInMdx", Value: "false"},
	}}
	if diff := cmp.Diff(want, tmdl.Tables[0].Columns[0]); diff != "" {
		t.Error(diff)
	}
	if len(tmdl.Other) != 4 || tmdl.Other[0].Cosmetic() || !tmdl.Other[1].Cosmetic() || len(tmdl.Tables[0].Other) != 2 {
		t.Errorf("the model has %v, and its table %v", tmdl.Other, tmdl.Tables[0].Other)
	}
}

func TestAMalformedFileIsNamedAndTheRestIsRead(t *testing.T) {
	p := readFiles(t, map[string]string{
		"M/definition/model.tmdl":    "model Model\nnonsense\n",
		"M/definition/tables/A.tmdl": "table A\n\tcolumn 'Open\n\tcolumn Kept\n\t\tmeasure Lost = 1\n\tcolumn Kept\nmeasure Loose = 1\n",
		"M/definition/tables/B.tmdl": "",
		"N/model.bim":                "{\n\"model\": {,}}",
	})
	var got []string
	for _, problem := range p.AllProblems() {
		got = append(got, strings.SplitAfter(problem.String(), ":")[0])
	}
	want := []string{
		"M/definition/model.tmdl, line 2:", "M/definition/tables/A.tmdl, line 2:", "M/definition/tables/B.tmdl:", "M/definition/tables/A.tmdl, line 6:",
		"M/definition/tables/A.tmdl, line 4:", "M/definition/tables/A.tmdl, line 5:", "N/model.bim, line 2:",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if got := p.Models[0].Model.Size(); got != (tabular.Size{Tables: 1, Columns: 1}) {
		t.Errorf("kept %+v", got)
	}
}

func FuzzReadTMDL(f *testing.F) {
	for _, text := range everyPartInTMDL {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d := readFiles(t, map[string]string{"M/model.tmdl": text}).Models[0]
		for _, p := range d.Problems {
			// The JSON that is written on the way must always be valid.
			if strings.Contains(p.Reason, "JSON") && p.File == "M" {
				t.Fatal(p)
			}
		}
		for part := range d.Model.Parts() {
			if place := d.Places[tabular.PartName{Kind: part.Kind, Table: part.Table, Name: part.Name}]; part.Name == "" || place.Line == 0 {
				t.Fatalf("%+v is at %v", part, place)
			}
		}
	})
}

func TestADataSourcesSettingsCanBeJSONAndPropertiesAtOnce(t *testing.T) {
	d := onlyModel(t, map[string]string{"model.tmdl": `dataSource 'SQL/s;d'
	connectionDetails =
			{"authentication": null}
		protocol: tds
		address
			server: s
	credential =
			{"Password": "hunter2"}
		authenticationKind: UsernamePassword
`})
	want := []tabular.DataSource{{Name: "SQL/s;d", Protocol: "tds", Server: "s",
		Other: []tabular.Property{{Name: "credential/authenticationKind", Value: "UsernamePassword"}}}}
	if diff := cmp.Diff(want, d.Model.DataSources); diff != "" || len(d.Problems) > 0 {
		t.Error(diff, d.Problems)
	}
}
