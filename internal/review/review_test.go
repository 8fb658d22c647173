package review

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/headwater-bi/headwater/internal/testenv"
)

func TestVersionPairs(t *testing.T) {
	type change struct {
		Change, Kind, Table, Name string
		NewTable                  string `json:"new_table"`
		NewName                   string `json:"new_name"`
	}
	listed := []string{"table", "column", "measure", "relationship", "partition", "calculation_item", "function", "role"}
	files, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "samples/models/pairs"), "*", "changes.json"))
	if len(files) != 7 {
		t.Fatalf("found %d pairs", len(files))
	}
	for _, file := range files {
		dir := filepath.Dir(file)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			var want struct{ Changes []change }
			data, err := os.ReadFile(file)
			if err != nil || json.Unmarshal(data, &want) != nil {
				t.Fatal("cannot read", file, err)
			}
			d, err := Compare(t.Context(), nil, Params{Before: filepath.Join(dir, "before"), After: filepath.Join(dir, "after")})
			if err != nil || d.Summary.Unchecked > 0 {
				t.Fatal(err, d.Gaps)
			}
			var got []change
			for _, r := range d.Rows {
				if r.Direct && slices.Contains(listed, r.Kind) {
					got = append(got, change{string(r.Change.Change), r.Kind, string(r.Table), r.Name, string(r.NewTable), string(r.NewName)})
				}
				if _, err := os.Stat(string(r.File)); err != nil || r.Line == nil {
					t.Errorf("%s is placed at %q, line %v", r.Label, r.File, r.Line)
				}
			}
			key := func(c change) string { return c.Change + c.Kind + c.Table + c.Name }
			if diff := cmp.Diff(want.Changes, got, cmpopts.SortSlices(func(a, b change) int { return strings.Compare(key(a), key(b)) })); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestSampleProjectsEqualThemselves(t *testing.T) {
	dirs, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "samples/models/projects"), "*"))
	if len(dirs) == 0 {
		t.Fatal("no projects")
	}
	for _, dir := range dirs {
		d, err := Compare(t.Context(), nil, Params{Before: dir, After: dir})
		if err != nil || len(d.Rows) > 0 || d.Summary.Unchecked > 0 {
			t.Errorf("%s: %v %v %v", dir, err, d.Rows, d.Gaps)
		}
		for _, gap := range d.Gaps {
			if strings.Contains(gap.Reason, "values of filters") {
				t.Errorf("%s: %s", dir, gap.Reason)
			}
		}
	}
}

func TestParseVersion(t *testing.T) {
	for written, want := range map[string]address{
		`C:\work\Sales`:                {form: onDisk},
		"c:/work/Sales":                {form: onDisk},
		`\\files\bi\a@2026-01-01`:      {form: onDisk},
		"review.go":                    {form: onDisk},
		`main:models\Sales`:            {form: inGit, revision: "main", path: "models/Sales"},
		"git:origin/main":              {form: inGit, revision: "origin/main"},
		"git:c:/x":                     {form: inGit, revision: "c", path: "/x"},
		"main@{10:30}:a:b":             {form: inGit, revision: "main@{10:30}", path: "a:b"},
		"HEAD~1":                       {form: inGit, revision: "HEAD~1", bare: true},
		"Finance/Sales@latest":         {form: inStore, item: "Finance/Sales"},
		"Q1: a@b@2026-03-01T10:00:00Z": {form: inStore, item: "Q1: a@b"},
	} {
		got := parseVersion(written)
		want.written, want.at = written, got.at
		if got != want {
			t.Errorf("%s: got %+v, want %+v", written, got, want)
		}
	}
}
