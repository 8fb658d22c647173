package gittree

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/headwater-bi/headwater/internal/testenv"
)

func git(t *testing.T, dir string, args ...string) {
	t.Helper()
	settings := []string{"-c", "user.name=Test", "-c", "user.email=test@fictional.example", "-c", "commit.gpgsign=false"}
	if out, err := command(t.Context(), dir, append(settings, args...)...).CombinedOutput(); err != nil {
		t.Fatalf("git %v: %v: %s", args, err, out)
	}
}

func commit(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		name = filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	git(t, dir, "add", ".")
	git(t, dir, "commit", "-m", "Change")
}

func TestRevisions(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		testenv.Missing(t, "git is not installed")
	}
	dir := t.TempDir()
	git(t, dir, "init")
	commit(t, dir, map[string]string{"bi/Café 1.tmdl": "old", "bi.txt": ""})
	commit(t, dir, map[string]string{"bi/Café 1.tmdl": "new", "big.pbit": "version https://git-lfs.github.com/spec/v1\n"})
	open := func(revision string) *Tree {
		tree, err := Open(t.Context(), filepath.Join(dir, "bi"), revision)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = tree.Close() })
		return tree
	}
	tree := open("HEAD~1")
	if data, err := fs.ReadFile(tree, "bi/Café 1.tmdl"); string(data) != "old" || tree.Prefix != "bi" {
		t.Errorf("read %q under %q: %v", data, tree.Prefix, err)
	}
	if err := fstest.TestFS(tree, "bi/Café 1.tmdl", "bi.txt"); err != nil {
		t.Error(err)
	}
	if _, err := fs.ReadFile(open("HEAD"), "big.pbit"); !errors.Is(err, errLFS) {
		t.Errorf("a pointer to LFS gave %v", err)
	}

	shallow := filepath.Join(t.TempDir(), "shallow")
	git(t, dir, "clone", "--depth=1", "--no-local", ".", shallow)
	for _, tt := range []struct{ dir, revision, want string }{
		{dir, "--all", "not a Git revision"},
		{dir, "absent", "origin/main"},
		{dir, "^HEAD", "no such revision"},
		{shallow, "HEAD~1", "shallow clone"},
		{t.TempDir(), "HEAD", "not inside a Git repository"},
	} {
		if _, err := Open(t.Context(), tt.dir, tt.revision); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%s gave %v, want %q", tt.revision, err, tt.want)
		}
	}
}
