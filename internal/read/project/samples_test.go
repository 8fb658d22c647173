package project

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/headwater-bi/headwater/internal/tabular"
	"github.com/headwater-bi/headwater/internal/testenv"
)

type modelCounts struct {
	Tables, Columns, Measures, Relationships, Functions, Roles int
	Items                                                      int `json:"calculation_items"`
}

func countModel(m *tabular.Model) modelCounts {
	size := m.Size()
	got := modelCounts{size.Tables, size.Columns, size.Measures, len(m.Relationships), len(m.Functions), len(m.Roles), 0}
	for _, table := range m.Tables {
		if table.CalculationGroup != nil {
			got.Items += len(table.CalculationGroup.Items)
		}
	}
	return got
}

type sample struct {
	Models     map[string]modelCounts
	Reports    map[string]struct{}
	Compressed bool `json:"has_compressed_model"`
}

func TestSampleCounts(t *testing.T) {
	root := testenv.Shared(t, "samples/models")
	data, err := os.ReadFile(filepath.Join(root, "expected.json"))
	if err != nil {
		t.Fatal(err)
	}
	var expected struct{ Projects, Packages map[string]sample }
	if err := json.Unmarshal(data, &expected); err != nil || len(expected.Projects) == 0 {
		t.Fatal("no projects are listed: ", err)
	}
	for folder, samples := range map[string]map[string]sample{"projects": expected.Projects, "packages": expected.Packages} {
		for name, want := range samples {
			t.Run(name, func(t *testing.T) { checkSample(t, filepath.Join(root, folder, name), want) })
		}
	}
}

func checkSample(t *testing.T, path string, want sample) {
	p, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	problems := p.AllProblems()
	if compressed := len(problems) == 1 && problems[0].Reason == CompressedModel; compressed != want.Compressed || !compressed && len(problems) > 0 {
		t.Errorf("the problems are %v", problems)
	}
	for _, r := range p.Reports {
		if (r.Model.Path != "") != (len(want.Models) > 0) {
			t.Errorf("%s is linked to %+v", r.Path, r.Model)
		}
	}
	if len(p.Reports) != len(want.Reports) {
		t.Errorf("%d reports, not %d", len(p.Reports), len(want.Reports))
	}
	models := map[string]modelCounts{}
	for _, m := range p.Models {
		models[strings.TrimPrefix(m.Path, filepath.Base(path)+"/")] = countModel(m.Model)
	}
	if diff := cmp.Diff(want.Models, models); diff != "" {
		t.Error(diff)
	}
}
