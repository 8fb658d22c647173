package fields_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/lang/dax"
	"github.com/headwater-bi/headwater/internal/read/jsondoc"
	"github.com/headwater-bi/headwater/internal/read/project"
	"github.com/headwater-bi/headwater/internal/read/scan"
	"github.com/headwater-bi/headwater/internal/simulator/company"
	"github.com/headwater-bi/headwater/internal/tabular"
	"github.com/headwater-bi/headwater/internal/testenv"
	"github.com/headwater-bi/headwater/internal/trace/fields"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return data
}

func samples(t *testing.T, folder, pattern string) []string {
	t.Helper()
	paths, err := fs.Glob(os.DirFS(testenv.Shared(t, folder)), pattern)
	if err != nil || paths == nil {
		t.Fatalf("nothing in %s matches %s: %v", folder, pattern, err)
	}
	for i, path := range paths {
		paths[i] = filepath.Join(testenv.Shared(t, folder), path)
	}
	return paths
}

func readBIM(t *testing.T, path string) *tabular.Model {
	t.Helper()
	m, skipped, err := project.ReadBIM(bytes.NewReader(readFile(t, path)))
	if err != nil || skipped != nil {
		t.Fatalf("%s: %v, skipped %v", path, err, skipped)
	}
	return m
}

func scannedModels(t testing.TB, data []byte) (models []*tabular.Model) {
	t.Helper()
	err := jsondoc.Split(bytes.NewReader(data), []string{scan.Workspaces}, func(r jsondoc.Record) error {
		if r.List == "" {
			return nil
		}
		doc, err := jsondoc.Parse(r.Data)
		check(t, err)
		_, schemas, err := scan.CutWorkspace(doc.Root())
		for _, s := range schemas {
			m, _ := s.Model()
			models = append(models, m)
		}
		return err
	})
	check(t, err)
	return models
}

// isDAX is enough for these tests: a call whose name has no dot is not M.
func isDAX(text string) bool {
	tree, problems := dax.Parse(text)
	call, isCall := tree.(*dax.Call)
	_, isName := tree.(*dax.Name)
	return problems == nil && !isName && (!isCall || !strings.Contains(call.Function, "."))
}

func TestSampleDefinitionsParseAndResolve(t *testing.T) {
	root := testenv.Shared(t, "samples/models")
	expressions := 0
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.EqualFold(filepath.Ext(path), ".bim") {
			return err
		}
		g := fields.Build(readBIM(t, path), fields.Options{})
		expressions += g.Parsed
		for _, gap := range g.Gaps {
			// The one invalid expression: this calculation item has no text at all.
			if filepath.Base(path) != "AllProperties.bim" || gap.Node.Name != "CalcItem" {
				t.Errorf("%s: %+v", path, gap)
			}
		}
		for _, broken := range g.Broken {
			t.Errorf("%s: %+v", path, broken)
		}
		return nil
	})
	if t.Logf("%d expressions", expressions); err != nil || expressions == 0 {
		t.Fatalf("no expression was read: %v", err)
	}
}

func TestSampleScansParse(t *testing.T) {
	for _, path := range samples(t, "samples/tenant/scans", "*.json") {
		for _, m := range scannedModels(t, readFile(t, path)) {
			for _, gap := range fields.Build(m, fields.Options{IsDAX: isDAX}).Gaps {
				t.Errorf("%s: %+v", path, gap)
			}
		}
	}
}

func TestReferencedAgreesWithTheEngine(t *testing.T) {
	kinds := map[string]fields.Kind{"TABLE": fields.Table, "COLUMN": fields.Column, "MEASURE": fields.Measure}
	agreed, total := 0, 0
	for _, path := range samples(t, "samples/models/dax-dependencies", "*/referenced.tsv") {
		g := fields.Build(readBIM(t, filepath.Join(filepath.Dir(path), "model.bim")), fields.Options{})
		for _, line := range strings.Split(strings.TrimSpace(string(readFile(t, path))), "\n")[1:] {
			cells := strings.Split(strings.TrimSpace(line), "\t")
			n := fields.Node{Kind: kinds[cells[0]], Table: cells[1], Name: cells[2]}
			if total++; g.Referenced(n) == (cells[3] == "true") {
				agreed++
			} else {
				t.Errorf("%s: the engine says %s for %v, used by %v", path, cells[3], n, g.UsedBy(n))
			}
		}
	}
	if t.Logf("%d of %d agree", agreed, total); total == 0 {
		t.Error("nothing was compared")
	}
}

func demoModels(t testing.TB) []*tabular.Model {
	tenant := company.Demo(time.Date(2026, 3, 31, 12, 0, 0, 0, time.UTC))
	data, err := tenant.Scan(tenant.WorkspaceIDs(), company.AllDetail)
	check(t, err)
	return scannedModels(t, data)
}

func TestDemoModelsHaveNoBrokenReferences(t *testing.T) {
	parsed := 0
	for _, m := range demoModels(t) {
		g := fields.Build(m, fields.Options{IsDAX: isDAX})
		if parsed += g.Parsed; g.Broken != nil || g.Gaps != nil {
			t.Errorf("broken %+v, gaps %+v", g.Broken, g.Gaps)
		}
	}
	if parsed == 0 {
		t.Error("the demo has no DAX")
	}
}

func BenchmarkBuild(b *testing.B) {
	models := demoModels(b)
	for i := 0; b.Loop(); i++ {
		fields.Build(models[i%len(models)], fields.Options{})
	}
}
