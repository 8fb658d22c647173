// Package testenv finds the outside parts that tests use. A missing part skips
// the test with the reason, except under CI, where it fails it.
package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// Shared returns the path of a file or folder in the "shared" folder beside the repository.
func Shared(t testing.TB, path string) string {
	t.Helper()
	full := filepath.Join(Root(t), "..", "shared", filepath.FromSlash(path))
	if _, err := os.Stat(full); err != nil {
		Missing(t, "needs ../shared/"+path+" beside the repository")
	}
	return full
}

// Root returns the folder that holds go.mod.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			t.Fatal("no go.mod above the test's folder")
		}
		dir = parent
	}
}

// Missing ends a test that lacks something it needs.
func Missing(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}
