package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/headwater-bi/headwater/internal/testenv"
)

type inventory struct {
	Workspaces    int `json:"workspaces"`
	Models        int `json:"semantic_models"`
	Reports       int `json:"reports"`
	Dashboards    int `json:"dashboards"`
	Dataflows     int `json:"dataflows"`
	Datamarts     int `json:"datamarts"`
	Others        int `json:"other_items"`
	Tables        int `json:"tables"`
	Columns       int `json:"columns"`
	Measures      int `json:"measures"`
	Sources       int `json:"datasource_instances"`
	Misconfigured int `json:"misconfigured_datasource_instances"`
}

func count(rows []itemRow) (n inventory) {
	counters := map[string]*int{"workspace": &n.Workspaces, "model": &n.Models, "report": &n.Reports,
		"dashboard": &n.Dashboards, "dataflow": &n.Dataflows, "datamart": &n.Datamarts, "source": &n.Sources}
	for _, row := range rows {
		switch counter, known := counters[row.Kind]; {
		case row.Misconfigured:
			n.Misconfigured++
		case known:
			*counter++
		default:
			n.Others++
		}
		n.Tables, n.Columns, n.Measures = n.Tables+row.Tables, n.Columns+row.Columns, n.Measures+row.Measures
	}
	return n
}

type downstream struct {
	Models     []string `json:"models"`
	Reports    []string `json:"reports"`
	Dashboards []string `json:"dashboards"`
}

type expectedScan struct {
	inventory
	Files      []string              `json:"files"`
	Downstream map[string]downstream `json:"downstream"`
	Dangling   struct {
		Reports int `json:"report_to_model"`
	} `json:"dangling"`
}

func TestPublicScansGiveTheExpectedAnswers(t *testing.T) {
	dir := testenv.Shared(t, "samples/tenant")
	var expected struct {
		Scans    map[string]expectedScan `json:"scans"`
		Together []expectedScan          `json:"together"`
	}
	must(0, json.Unmarshal(must(os.ReadFile(filepath.Join(dir, "expected.json"))), &expected))
	cases := slices.DeleteFunc(expected.Together, func(e expectedScan) bool { return e.Workspaces == 0 })
	for file, e := range expected.Scans {
		e.Files = []string{file}
		cases = append(cases, e)
	}
	if len(cases) < 15 {
		t.Fatalf("found only %d cases", len(cases))
	}
	t.Chdir(dir)
	eachEngine(t, func(t *testing.T, p program) {
		for i, e := range cases {
			p.env["HEADWATER_TENANT"] = strconv.Itoa(i)
			p.ok(append([]string{"import"}, e.Files...)...)
			if diff := cmp.Diff(e.inventory, count(ask[itemRow](p, "list", "--all").Rows)); diff != "" {
				t.Errorf("%s: %s", e.Files, diff)
			}
			if got := len(ask[itemRow](p, "list", "--all", "--missing-model").Rows); got != e.Dangling.Reports {
				t.Errorf("%s: %d reports lack a model, want %d", e.Files, got, e.Dangling.Reports)
			}
			for model, want := range e.Downstream {
				rows := ask[itemRow](p, "impact", model).Rows
				if diff := cmp.Diff(want, downstream{ids(rows, "model"), ids(rows, "report"), ids(rows, "dashboard")}); diff != "" {
					t.Errorf("%s, downstream of %s: %s", e.Files, model, diff)
				}
			}
		}
		p.ok("verify")
	})
}

func TestLookAlikesAreNotScans(t *testing.T) {
	dir := testenv.Shared(t, "samples/tenant/admin")
	eachEngine(t, func(t *testing.T, p program) {
		for _, name := range []string{"scan_summary_not_a_scan.json", "ms_modified_workspaces.json"} {
			if o := p.expect(exitUsage, "import", filepath.Join(dir, name)); !strings.Contains(o.stderr, name+" is not a scan result") {
				t.Errorf("got %q", o.stderr)
			}
		}
	})
}

// generated is a smaller tenant from the generator of the benchmark's, with its known answers.
type generated struct {
	dir    string
	Counts struct {
		Workspaces int `json:"workspaces"`
		Datasets   int `json:"datasets"`
		Reports    int `json:"reports"`
		Dashboards int `json:"dashboards"`
		Dataflows  int `json:"dataflows"`
		Tables     int `json:"tables"`
		Columns    int `json:"columns"`
		Measures   int `json:"measures"`
	} `json:"counts"`
	Hubs []struct {
		ID      string   `json:"datasetId"`
		Reports []string `json:"downstreamReportIds"`
	} `json:"hubs"`
	Edited []string `json:"editedOnDay2"`
}

func generate(t *testing.T, workspaces, events int) (g generated) {
	t.Helper()
	if testing.Short() {
		t.Skip("takes several seconds")
	}
	script := testenv.Shared(t, "bench/gen_tenant.py")
	if _, err := exec.LookPath("python3"); err != nil {
		testenv.Missing(t, "needs python3")
	}
	g.dir = t.TempDir()
	command := exec.CommandContext(t.Context(), "python3", script,
		"--workspaces", strconv.Itoa(workspaces), "--events", strconv.Itoa(events), "--changed", "0.02", "--out", g.dir)
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	must(0, json.Unmarshal(must(os.ReadFile(filepath.Join(g.dir, "truth.json"))), &g))
	return g
}

func TestAGeneratedTenantGivesItsTruth(t *testing.T) {
	g := generate(t, 250, 0)
	eachEngine(t, func(t *testing.T, p program) {
		p.ok("import", filepath.Join(g.dir, "scans"), "--full", "--at", "2026-09-01")
		got, c := count(ask[itemRow](p, "list").Rows), g.Counts
		want := inventory{Workspaces: c.Workspaces, Models: c.Datasets, Reports: c.Reports, Dashboards: c.Dashboards,
			Dataflows: c.Dataflows, Tables: c.Tables, Columns: c.Columns, Measures: c.Measures, Sources: got.Sources}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
		hotspots := ask[itemRow](p, "hotspots").Rows
		for i, hub := range g.Hubs {
			if !slices.Equal(ids(ask[itemRow](p, "impact", hub.ID).Rows, "report"), hub.Reports) || hotspots[i].Reports != len(hub.Reports) {
				t.Errorf("the reports downstream of %s are wrong", hub.ID)
			}
		}
		type change struct {
			Added   int `json:"added"`
			Changed int `json:"changed"`
			Deleted int `json:"deleted"`
		}
		dayTwo := ask[change](p, "import", filepath.Join(g.dir, "scans-day2"), "--full", "--at", "2026-09-02").Rows
		if !slices.Equal(dayTwo, []change{{Changed: len(g.Edited)}}) {
			t.Errorf("day 2 edited %d models, but the import says %+v", len(g.Edited), dayTwo)
		}
		p.ok("verify")
	})
}
