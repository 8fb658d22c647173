package drift

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/headwater-bi/headwater/internal/read/project"
	"github.com/headwater-bi/headwater/internal/testenv"
)

// Real models work, so a fault found in one would be a false alarm. References are left to inspect's tests.
func TestSampleModelsHaveNoFaults(t *testing.T) {
	root, models := testenv.Shared(t, "samples/models"), 0
	for _, pattern := range []string{"projects/*", "pairs/*/after", "packages/*.pbit", "packages/bim/*"} {
		paths, _ := filepath.Glob(filepath.Join(root, pattern))
		for _, path := range paths {
			p, err := project.Open(path)
			if err != nil {
				t.Fatal(err)
			}
			for _, model := range p.Models {
				models++
				v := newVersion(Side{Model: model.Model})
				for _, f := range v.faults(v) {
					if !strings.HasPrefix(f.reason, "It refers to") {
						t.Errorf("%s: %s: %s", path, f.part.phrase(), f.reason)
					}
				}
			}
		}
	}
	if models == 0 {
		t.Fatal("no models")
	}
}
