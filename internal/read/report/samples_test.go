package report

import (
	"archive/zip"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/headwater-bi/headwater/internal/tabular"
	"github.com/headwater-bi/headwater/internal/testenv"
)

type counts struct {
	Format                 string
	Pages, Visuals, Groups int
	Measures               int `json:"report_measures"`
}

type sample struct {
	Reports  map[string]counts
	Bindings []struct {
		Table, Measure string
		Projected      map[string][]string
		Elsewhere      map[string][]string `json:"elsewhere_only"`
	}
}

func TestSamples(t *testing.T) {
	root := testenv.Shared(t, "samples/models")
	data, err := os.ReadFile(filepath.Join(root, "expected.json"))
	if err != nil {
		t.Fatal(err)
	}
	var expected struct{ Projects, Packages map[string]sample }
	if err := json.Unmarshal(data, &expected); err != nil || len(expected.Projects) == 0 {
		t.Fatal(err)
	}
	for name, want := range expected.Projects {
		t.Run(name, func(t *testing.T) { checkSample(t, os.DirFS(filepath.Join(root, "projects", name)), want) })
	}
	for name, want := range expected.Packages {
		if len(want.Reports) == 0 || !strings.Contains(name, ".pbi") {
			continue
		}
		t.Run(name, func(t *testing.T) {
			archive, err := zip.OpenReader(filepath.Join(root, "packages", name))
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _ = archive.Close() }()
			checkSample(t, archive, want)
		})
	}
}

func checkSample(t *testing.T, fsys fs.FS, want sample) {
	for dir, size := range want.Reports {
		r := ReadFolder(fsys, dir)
		got := counts{Format: r.Format, Pages: len(r.Pages), Groups: r.Groups, Measures: len(r.Measures)}
		for _, page := range r.Pages {
			got.Visuals += len(page.Visuals)
		}
		if size.Format = strings.ToLower(size.Format); got != size || r.Problems != nil {
			t.Errorf("%s: got %+v, want %+v; problems: %v", dir, got, size, r.Problems)
		}
		for _, b := range want.Bindings {
			projected, elsewhere := visualsWith(r, b.Table, b.Measure)
			if !slices.Equal(projected, b.Projected[dir]) || !slices.Equal(elsewhere, b.Elsewhere[dir]) {
				t.Errorf("%s: [%s] is in %v and %v, want %v and %v", dir, b.Measure, projected, elsewhere, b.Projected[dir], b.Elsewhere[dir])
			}
		}
		var stored *tabular.Report
		if data, err := json.Marshal(r); err != nil || json.Unmarshal(data, &stored) != nil || !reflect.DeepEqual(r, stored) {
			t.Errorf("%s is not the same after it is stored: %v", dir, err)
		}
	}
}

func visualsWith(r *tabular.Report, table, measure string) (projected, elsewhere []string) {
	for _, page := range r.Pages {
		for _, v := range page.Visuals {
			var ways []string
			for _, u := range v.Uses {
				if u.Kind == "measure" && u.Table == table && u.Name == measure && !u.ReportLevel && u.As != tabular.AsMobile {
					ways = append(ways, u.As)
				}
			}
			if slices.Contains(ways, tabular.AsField) {
				projected = append(projected, page.Name+"/"+v.Name)
			} else if ways != nil {
				elsewhere = append(elsewhere, page.Name+"/"+v.Name)
			}
		}
	}
	slices.Sort(projected)
	slices.Sort(elsewhere)
	return projected, elsewhere
}

// BenchmarkFolder compares reading a large report with only validating its files.
func BenchmarkFolder(b *testing.B) {
	const dir = "Finance app.Report"
	fsys := os.DirFS(testenv.Shared(b, "samples/models/projects/bc-finance"))
	b.Run("read", func(b *testing.B) {
		for b.Loop() {
			ReadFolder(fsys, dir)
		}
	})
	b.Run("validate", func(b *testing.B) {
		for b.Loop() {
			_ = fs.WalkDir(fsys, dir+"/definition", func(name string, _ fs.DirEntry, _ error) error {
				data, _ := fs.ReadFile(fsys, name)
				json.Valid(data)
				return nil
			})
		}
	})
}
