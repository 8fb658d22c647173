package inspect

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/headwater-bi/headwater/internal/lang/dax"
	"github.com/headwater-bi/headwater/internal/lang/m"
	"github.com/headwater-bi/headwater/internal/read/project"
	"github.com/headwater-bi/headwater/internal/tabular"
	"github.com/headwater-bi/headwater/internal/testenv"
	"github.com/headwater-bi/headwater/internal/trace"
)

// showing gives a report.json that shows one measure of the table T.
func showing(measure string) string {
	visual := fmt.Sprintf(`{"name": "v", "singleVisual": {"projections": {"Values": [{"queryRef": "q"}]}, "prototypeQuery": {"Select": [
		{"Name": "q", "Measure": {"Expression": {"SourceRef": {"Entity": "T"}}, "Property": %q}}]}}}`, measure)
	return fmt.Sprintf(`{"sections": [{"name": "p", "visualContainers": [{"config": %q}]}]}`, visual)
}

const onM = `{"datasetReference": {"byPath": {"path": "../M"}}}`

// inspected inspects a path in a folder with the model M, in TMDL, and the report R that shows one of its measures.
func inspected(t *testing.T, path, model, measure string, more map[string]string) *Inspection {
	t.Helper()
	files := fstest.MapFS{
		"M/model.tmdl":      {Data: []byte(model)},
		"R/definition.pbir": {Data: []byte(onM)},
		"R/report.json":     {Data: []byte(showing(measure))},
	}
	for name, text := range more {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	found, err := Files(t.Context(), filepath.Join(dir, path))
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func verdicts(found *Inspection) map[string]string {
	got := map[string]string{}
	for _, row := range found.Rows {
		if row.Model == "M" {
			got[row.Name] = row.Verdict
		}
	}
	return got
}

func TestOnlyWhatProvablyNothingNeedsIsUnused(t *testing.T) {
	const plain = "table T\n\tmeasure Shown = 1\n\tcolumn X\n"
	const queried = "table U\n\tcolumn X\n\tpartition p = m\n\t\tsource = #table({\"X\"}, {})\ntable T\n\tmeasure Shown = 1\n\tpartition p = m\n\t\tsource = "
	thin := func(measure string) map[string]string {
		return map[string]string{"S/report.json": showing(measure),
			"S/definition.pbir": `{"datasetReference": {"byConnection": {"connectionString": "Initial Catalog=Live"}}}`}
	}
	for name, c := range map[string]struct {
		model, measure, want string
		more                 map[string]string
	}{
		"nothing":                {model: plain, want: Unused},
		"an unused measure":      {model: plain + "\tmeasure Idle = SUM(T[X])\n", want: Unused},
		"an unused hierarchy":    {model: plain + "\thierarchy H\n\t\tlevel L\n\t\t\tcolumn: X\n", want: Unused},
		"an unused fault":        {model: plain + "\tmeasure Idle = SUM(\n", want: Unused},
		"a count of rows":        {model: "table T\n\tmeasure Shown = COUNTROWS(T)\n\tcolumn X\n", want: Unused},
		"distinct rows":          {model: "table T\n\tmeasure Shown = COUNTROWS(DISTINCT(T))\n\tcolumn X\n", want: Unknown},
		"a used fault":           {model: "table T\n\tmeasure Shown = SUM(\n\tcolumn X\n", want: Unknown},
		"a sort order":           {model: "table T\n\tmeasure Shown = MAX(T[C])\n\tcolumn C\n\t\tsortByColumn: X\n\tcolumn X\n", want: Used},
		"a format string":        {model: "table T\n\tmeasure Shown = 1\n\t\tformatStringDefinition = MAX(T[X])\n\tcolumn X\n", want: Used},
		"a KPI's status":         {model: "table T\n\tmeasure X = 1\n\t\tkpi\n\t\t\tstatusExpression = 1\n", measure: "_X Status", want: Used},
		"a relationship":         {model: plain + "table U\n\tcolumn K\nrelationship r\n\tfromColumn: T.X\n\ttoColumn: U.K\n", want: Used},
		"a role":                 {model: plain + "role R\n\ttablePermission T = [X] = 1\n", want: Used},
		"a parameter":            {model: plain + "expression P = 1\n\tparameterValuesColumn: T.X\n", want: Used},
		"an aggregation":         {model: plain + "\t\talternateOf\n\t\t\tbaseTable: T\n", want: Used},
		"a default calculation":  {model: plain + "table G\n\tcalculationGroup\n\t\tnoSelectionExpression = MAX(T[X])\n", want: Used},
		"another table's query":  {model: "table T\n\tmeasure Shown = 1\n\tpartition p = m\n\t\tsource = X\ntable X\n\tpartition p = m\n\t\tsource = #table({}, {})\n", want: Used},
		"a query that names it":  {model: queried + "Table.Distinct(U, \"X\")\n", want: Unknown},
		"a query between":        {model: queried + "Between\nexpression Between = Table.Distinct(U, \"X\")\n", want: Unknown},
		"a query that does not":  {model: queried + "Table.Distinct(U, \"Y\")\n", want: Unused},
		"a report that fits":     {model: plain, more: thin("Shown"), want: Unknown},
		"a report that does not": {model: plain, more: thin("Other"), want: Unused},
		"a dataflow": {model: plain, want: Unknown, more: map[string]string{
			"F/mashup.pq": `section S; shared A = AnalysisServices.Database("powerbi://h/v1.0/o/W", "M", [Query = "EVALUATE T"]);`}},
		"a malformed file":      {model: plain, more: map[string]string{"M/tables/U.tmdl": "table 'U"}, want: Unknown},
		"an encrypted report":   {model: plain, more: map[string]string{"Other.pbix": "\xd0\xcf\x11\xe0"}, want: Unknown},
		"a report with no link": {model: plain, more: map[string]string{"S/definition.pbir": "{}", "S/report.json": `{"sections": []}`}, want: Unknown},
		"a chained model": {model: plain, want: Unknown, more: map[string]string{"N/model.tmdl": "expression Up = AnalysisServices.Database(\"powerbi://h/v1.0/o/W\", \"M\")\n" +
			"table T\n\tpartition p = entity\n\t\tsource\n\t\t\tentityName: T\n\t\t\texpressionSource: Up\n"}},
	} {
		if c.measure == "" {
			c.measure = "Shown"
		}
		if got := verdicts(inspected(t, ".", c.model, c.measure, c.more))["X"]; got != c.want {
			t.Errorf("with %s, X is %q, not %q", name, got, c.want)
		}
	}
}

func TestAReportBesideTheOneGivenKeepsItsFieldsInUse(t *testing.T) {
	found := inspected(t, "R", "table T\n\tmeasure A = 1\n\tmeasure B = 1\n\tmeasure C = 1\n", "A",
		map[string]string{"S/definition.pbir": onM, "S/report.json": showing("B")})
	if got := verdicts(found); got["B"] != Used || got["C"] != Unused || found.Summary.Visuals != 1 {
		t.Errorf("got %v with %d visuals", got, found.Summary.Visuals)
	}
}

func TestAllTheSamplesDAXAndMParses(t *testing.T) {
	for _, folder := range []string{"projects", "packages", "pairs"} {
		p, err := project.Open(testenv.Shared(t, filepath.Join("samples/models", folder)))
		if err != nil || len(p.Models) == 0 {
			t.Fatal(folder, " has no models: ", err)
		}
		for _, d := range p.Models {
			checkParses(t, d)
		}
		for _, d := range p.Dataflows {
			if _, faults := m.ParseSection(d.Mashup); len(faults)+len(d.Problems) > 0 {
				t.Errorf("%s: %v %v", d.Path, faults, d.Problems)
			}
		}
		for _, r := range p.Reports {
			for _, measure := range r.Measures {
				if _, faults := dax.Parse(measure.Expression); len(faults) > 0 {
					t.Errorf("%s, [%s]: %v", r.Path, measure.Name, faults)
				}
			}
		}
	}
}

// checkParses passes over the expressions that their authors left empty.
func checkParses(t *testing.T, d *tabular.ModelDefinition) {
	graph, empty := trace.Fields(d.Model), 0
	for _, gap := range graph.Gaps {
		if gap.Reason == "the expression is empty" {
			empty++
		}
	}
	if graph.Parsed+empty < graph.Expressions || len(d.Problems) > 0 {
		t.Errorf("%s: %d of %d DAX expressions parse: %v %v", d.Path, graph.Parsed, graph.Expressions, graph.Gaps, d.Problems)
	}
	var texts []string
	for _, e := range d.Model.Expressions {
		texts = append(texts, e.Text)
	}
	for i := range d.Model.Tables {
		if table := &d.Model.Tables[i]; trace.Loaded(table) {
			texts = append(texts, table.RefreshSource, table.RefreshPolling)
			for _, p := range table.Partitions {
				if p.Kind == tabular.MPartition {
					texts = append(texts, p.Expression)
				}
			}
		}
	}
	for _, text := range texts {
		if _, faults := m.Parse(text); len(faults) > 0 && strings.TrimSpace(text) != "" {
			t.Errorf("%s: %v in %.60q", d.Path, faults, text)
		}
	}
}
