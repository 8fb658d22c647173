package store

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Earlier versions can corrupt a database in WAL mode that two processes write.
func TestSQLiteHasTheWALResetFix(t *testing.T) {
	s, err := OpenExisting(t.Context(), Location{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = s.Close() }()
	var version string
	if err := s.row(t.Context(), `SELECT sqlite_version()`).Scan(&version); err != nil {
		t.Fatal(err)
	}
	var parts []int
	for part := range strings.SplitSeq(version, ".") {
		n, _ := strconv.Atoi(part)
		parts = append(parts, n)
	}
	if slices.Compare(parts, []int{3, 51, 3}) < 0 {
		t.Errorf("SQLite is %s", version)
	}
}

func TestAFolderWithAwkwardCharactersHoldsTheStore(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "50% #1 & Zürich")
	s, err := Open(t.Context(), Location{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(filepath.Join(dir, FileName)); err != nil || info.Size() == 0 {
		t.Errorf("the database is not in its folder: %v", err)
	}
}

func TestAPasswordIsNeverQuoted(t *testing.T) {
	_, err := Open(t.Context(), Location{URL: "postgres://ann:hunter2@127.0.0.1:port/db"})
	if !errors.Is(err, ErrBadURL) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
	s, err := openPostgres("postgres://ann:hunter2@127.0.0.1:5432/db?password=hunter2")
	if err != nil || s.Place() != "postgres://ann@127.0.0.1:5432/db" {
		t.Errorf("got %q, %v", s.Place(), err)
	}
}
