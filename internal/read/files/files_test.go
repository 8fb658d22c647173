package files

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func gzipped(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	must(w.Write(data))
	must(0, w.Close())
	return out.Bytes()
}

func zipped(name string, data []byte) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	must(must(w.Create(name)).Write(data))
	must(0, w.Close())
	return out.Bytes()
}

func tarred(name string, data []byte) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	must(0, w.WriteHeader(&tar.Header{Name: name, Size: int64(len(data))}))
	must(w.Write(data))
	must(0, w.Close())
	return out.Bytes()
}

// contents lists "path=content" for every stream.
func contents(stdin []byte, paths ...string) (found []string, err error) {
	set, err := Find(paths, bytes.NewReader(stdin))
	if err != nil {
		return nil, err
	}
	err = set.Walk(func(f File) error {
		head, err := io.ReadAll(io.LimitReader(f, 2))
		found = append(found, f.Path+"="+string(head))
		if err == nil {
			_, err = io.Copy(io.Discard, f)
		}
		return err
	})
	return found, err
}

func TestWalkOpensFoldersAndArchives(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, data := range map[string][]byte{
		"in/b.json":      []byte("b"),
		"in/a/gz-no-ext": gzipped([]byte("g")),
		"in/c.zip":       zipped(`day\x.gz`, gzipped([]byte("x"))),
		"in/d.tgz":       gzipped(tarred("./t.json", []byte("t"))),
		"in/e.xlsx":      zipped("[Content_Types].xml", []byte("<Types/>")),
		"in/.git/HEAD":   []byte("no"),
	} {
		must(0, os.MkdirAll(filepath.Dir(name), 0o750))
		must(0, os.WriteFile(name, data, 0o600))
	}
	_ = os.Symlink("..", "in/a/loop") // Windows may not allow links, and the result is the same
	got, err := contents(zipped("z.zip", zipped("s", []byte("s"))), "in", "in/*.json", "-")
	want := []string{"standard input/z.zip/s=s", "in/a/gz-no-ext=g", "in/b.json=b", "in/c.zip/day/x.gz=x", "in/d.tgz/t.json=t", "in/e.xlsx=PK"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestBadArchivesAreRefused(t *testing.T) {
	text := []byte(strings.Repeat("some text, ", 500))
	zeros := make([]byte, ratioFloor+1<<20)
	for name, c := range map[string]struct {
		data  []byte
		cause error
	}{
		"cut gzip":  {gzipped(text)[:40], ErrDamaged},
		"cut zip":   {zipped("a", text)[:60], ErrDamaged},
		"cut tar":   {tarred("a", text)[:900], ErrDamaged},
		"gzip bomb": {gzipped(zeros), ErrLimit},
		"zip bomb":  {zipped("a", zeros), ErrLimit},
		"nesting":   {gzipped(gzipped(gzipped(gzipped(gzipped(text))))), ErrLimit},
	} {
		if _, err := contents(c.data, "-"); !errors.Is(err, c.cause) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAMissingPathIsNamed(t *testing.T) {
	if _, err := contents(nil, "nowhere.json"); err == nil || err.Error() != "nowhere.json: there is no such file or folder" {
		t.Errorf("got %v", err)
	}
}
