package review

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	salesTable = "Sales.SemanticModel/definition/tables/Sales.tmdl"
	timeTable  = "Sales.SemanticModel/definition/tables/Time.tmdl"
	binding    = "Daily.Report/definition.pbir"
	layout     = "Daily.Report/report.json"
	thinLayout = "Thin.Report/report.json"
)

// twoModels has a legacy report on one of its models.
var twoModels = map[string]string{
	"Sales.SemanticModel/definition.pbism":          "{}",
	"Sales.SemanticModel/definition/functions.tmdl": "function Half = (x) => x / 2\n",
	salesTable: "table Sales\n\tmeasure Total = Half(SUM(Sales[Net]))\n\tmeasure Prior = CALCULATE([Total], 'Time'[Period] = \"Last\")\n" +
		"\tcolumn Net\n\t\tsourceColumn: net\n\tcolumn Units\n\t\tsourceColumn: units\n",
	timeTable:                     "table Time\n\tcalculationGroup\n\t\tcalculationItem Last = SELECTEDMEASURE() - 1\n\tcolumn Period\n",
	"Stock/model.bim":             `{"model": {"tables": [{"name": "Stock", "measures": [{"name": "Level", "expression": "1"}]}]}}`,
	binding:                       `{"datasetReference": {"byPath": {"path": "../Sales.SemanticModel"}}}`,
	"Thin.Report/definition.pbir": `{"datasetReference": {"byConnection": {"connectionString": "Data Source=powerbi://api.powerbi.com/v1.0/myorg/W;Initial Catalog=Far"}}}`,
	thinLayout: `{"config": {"modelExtensions": [{"name": "extension", "entities": [{"name": "T", "measures": [
		{"name": "Base", "expression": "41"}, {"name": "Top", "expression": "[Base] + 1"}]}]}]},
		"sections": [{"name": "p", "visualContainers": [{"config": {"name": "w", "singleVisual": {"prototypeQuery": {"Select": [
		{"Measure": {"Expression": {"SourceRef": {"Schema": "extension", "Entity": "T"}}, "Property": "Top"}}]}}}}]}]}`,
	layout: `{"config": {"bookmarks": [{"name": "b", "explorationState": {"filters": {"byExpr": [{"filter": {"Where": [{"Condition": {"Literal": {"Value": "7L"}}}]}}]}}}]},
		"sections": [{"name": "p", "visualContainers": [{"config": {"name": "v", "singleVisual": {"visualType": "card",
		"projections": {"Values": [{"queryRef": "q"}]}, "prototypeQuery": {"From": [{"Name": "s", "Entity": "Sales"}], "Select": [{"Name": "q",
		"Aggregation": {"Function": 0, "Expression": {"Column": {"Expression": {"SourceRef": {"Source": "s"}}, "Property": "Units"}}}}]}}}}]}]}`,
}

// written saves the project after edits, each a file with an old and a new text. With no old text the file goes.
func written(t *testing.T, edits ...[3]string) string {
	t.Helper()
	files, dir := maps.Clone(twoModels), t.TempDir()
	for _, e := range edits {
		if files[e[0]] = strings.ReplaceAll(files[e[0]], e[1], e[2]); e[1] == "" {
			delete(files, e[0])
		}
	}
	for name, text := range files {
		name = filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestProjects(t *testing.T) {
	for name, tt := range map[string]struct {
		edits     [][3]string
		want      []string
		unchecked bool
	}{
		"each model with its own": {edits: [][3]string{{"Stock/model.bim", `"1"`, `"2"`}}, want: []string{"Stock: meaning changed Level"}},
		"model removed":           {edits: [][3]string{{"Stock/model.bim"}}, want: []string{"Stock: breaking removed Stock"}},
		"function": {edits: [][3]string{{"Sales.SemanticModel/definition/functions.tmdl", "2", "3"}},
			want: []string{"Sales: meaning changed Half", "Sales: meaning follows Prior", "Sales: meaning follows Total"}},
		"calculation item": {edits: [][3]string{{timeTable, "- 1", "- 2"}}, want: []string{"Sales: meaning changed Last", "Sales: meaning follows Prior"}},
		"aggregation":      {edits: [][3]string{{layout, `"Function": 0`, `"Function": 1`}}, want: []string{"Daily: meaning changed v"}},
		"field swapped":    {edits: [][3]string{{layout, "Units", "Net"}}, want: []string{"Daily: meaning changed v"}},
		"rename followed": {edits: [][3]string{{salesTable, "column Units", "column Pieces"}, {layout, "Units", "Pieces"}},
			want: []string{"Sales: breaking renamed Units", "Daily: safe changed v"}},
		"rebound to a model without the field": {edits: [][3]string{{binding, "Sales.SemanticModel", "Stock"}},
			want: []string{"Daily: breaking follows v", "Daily: meaning changed Daily"}},
		"function removed": {edits: [][3]string{{"Sales.SemanticModel/definition/functions.tmdl"}},
			want: []string{"Sales: breaking removed Half", "Sales: breaking follows Prior", "Sales: breaking follows Total"}},
		"filter card with nothing chosen": {
			edits: [][3]string{{layout, `[{"config"`, `[{"filters": [{"expression": {"Column": {"Expression": {"SourceRef": {"Entity": "Sales"}}, "Property": "Net"}}}], "config"`}},
			want:  []string{"Daily: safe changed v"}},
		"interaction": {edits: [][3]string{{layout, `"name": "p",`, `"name": "p", "config": {"relationships": [{"source": "s", "target": "v", "type": 3}]},`}},
			want: []string{"Daily: meaning changed v"}},
		"slicers synced": {edits: [][3]string{{layout, `"card",`, `"card", "syncGroup": {"groupName": "g", "filterChanges": true},`}},
			want: []string{"Daily: meaning changed v"}},
		"bookmark's filter": {edits: [][3]string{{layout, "7L", "8L"}}, want: []string{"Daily: meaning changed b"}},
		"measure under a thin report's measure": {edits: [][3]string{{thinLayout, "41", "42"}},
			want: []string{"Thin: meaning changed Base", "Thin: meaning follows w"}},
		"thin report's measure removed": {edits: [][3]string{{thinLayout, `{"name": "Base", "expression": "41"},`, ""}},
			want: []string{"Thin: breaking removed Base"}},
		"malformed table beside a real removal": {
			edits: [][3]string{{timeTable, "table Time", "table 'Time"}, {salesTable, "\tcolumn Units\n\t\tsourceColumn: units\n", ""}},
			want:  []string{"Sales: breaking removed Units"}, unchecked: true},
	} {
		t.Run(name, func(t *testing.T) {
			d, err := Compare(t.Context(), nil, Params{Before: written(t), After: written(t, tt.edits...)})
			if err != nil || d.Summary.Unchecked > 0 != tt.unchecked {
				t.Fatal(err, d.Gaps)
			}
			var got []string
			for _, r := range d.Rows {
				verb := map[bool]string{true: string(r.Change.Change), false: "follows"}[r.Direct]
				got = append(got, fmt.Sprintf("%s: %s %s %s", r.Item, r.Severity, verb, r.Name))
			}
			if diff := cmp.Diff(tt.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
