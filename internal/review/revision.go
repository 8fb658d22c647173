package review

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/read/gittree"
	"github.com/headwater-bi/headwater/internal/read/jsondoc"
	"github.com/headwater-bi/headwater/internal/read/project"
	"github.com/headwater-bi/headwater/internal/tabular"
)

func (r *review) openRevision(ctx context.Context, a, other address) (*version, error) {
	dir, wanted := ".", a.path
	if wanted == "" && other.form == inGit {
		wanted = other.path
	}
	if a.path == "" && other.form == onDisk && exists(other.written) {
		dir = other.written
		if info, err := os.Stat(dir); err == nil && !info.IsDir() {
			dir, wanted = filepath.Dir(dir), "./"+filepath.Base(dir)
		}
	}
	tree, err := gittree.Open(ctx, dir, a.revision)
	switch {
	case err != nil && a.bare:
		return nil, answer.Refuse("cannot read %s: there is no such file or folder. As a Git revision: %w", a.written, err)
	case err != nil:
		return nil, answer.Refuse("cannot read %s: %w", a.written, err)
	}
	defer func() { _ = tree.Close() }()
	v, err := readAt(tree, findIn(tree, wanted))
	// The other version shows that the path is no mistake: the project is new, or has moved.
	if a.path == "" && other.form == onDisk && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, project.ErrNothing)) {
		r.gap(GapNotCompared, "there is no model, report or dataflow at %s in %s", other.written, a.written)
		v = &version{Project: &tabular.Project{}}
		v.elsewhere, _ = project.Read(tree) // it serves only to notice a move
		return v, nil
	}
	if err != nil {
		return nil, answer.Refuse("cannot read %s: %w", a.written, err)
	}
	return v, nil
}

// findIn reads a path as Git does: from the root, unless it starts with ./ or ../. One
// that is not found there is tried from the working folder.
func findIn(tree *gittree.Tree, written string) string {
	first, _, _ := strings.Cut(written, "/")
	if _, err := fs.Stat(tree, path.Clean(written)); written == "" || first == "." || first == ".." || err != nil {
		return path.Join(tree.Prefix, written)
	}
	return path.Clean(written)
}

// readAt reads what project.Open would read at the same path on disk.
func readAt(tree fs.FS, name string) (*version, error) {
	info, err := fs.Stat(tree, name)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrInvalid) {
		return nil, &fs.PathError{Op: "find", Path: name, Err: fs.ErrNotExist}
	} else if err != nil {
		return nil, err
	}
	base := strings.ToLower(path.Base(name))
	has := func(dir, file string) bool {
		_, err := fs.Stat(tree, path.Join(dir, file))
		return err == nil
	}
	switch dir := path.Dir(name); {
	case slices.Contains([]string{"definition.pbir", "definition.pbism", "definition.pbidataset", "report.json", "model.tmdl", "database.tmdl"}, base),
		base == "definition" && (has(dir, "definition.pbir") || has(dir, "definition.pbism") || has(dir, ".platform")):
		return readAt(tree, dir)
	case path.Ext(base) == ".pbip":
		reports, err := reportsOf(tree, name)
		if err != nil {
			return nil, err
		}
		return readReports(tree, dir, func(report string) bool { return slices.Contains(reports, strings.ToLower(report)) })
	case !info.IsDir():
		v, err := readFolder(oneFile{tree, name}, dir)
		if err == nil {
			v.excerpt = len(v.Reports)+len(v.Dataflows) == 0
		}
		return v, err
	case has(name, "definition.pbir") && name != ".":
		return readReports(tree, dir, func(report string) bool { return report == path.Base(name) })
	}
	return readFolder(tree, name)
}

// reportsOf lists, in lower case, the folders that a .pbip points to.
func reportsOf(tree fs.FS, name string) (reports []string, err error) {
	file, err := tree.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	err = jsondoc.Split(file, nil, func(record jsondoc.Record) error {
		doc, err := jsondoc.Parse(record.Data)
		if err != nil {
			return err
		}
		defer doc.Release()
		for _, artifact := range doc.Root().List("artifacts") {
			reports = append(reports, path.Clean(strings.ToLower(strings.ReplaceAll(artifact.Get("report").First("path"), `\`, "/"))))
		}
		return nil
	})
	return reports, err
}

func readFolder(tree fs.FS, dir string) (*version, error) {
	folder, err := fs.Sub(tree, dir)
	if err != nil {
		return nil, err
	}
	p, err := project.Read(folder)
	if err != nil {
		return nil, err
	}
	if len(p.Models)+len(p.Reports)+len(p.Dataflows)+len(p.Problems) == 0 {
		return nil, project.ErrNothing
	}
	for _, m := range p.Models {
		if m.Name == "" { // it is the folder itself, whose name the reader was not told
			m.Name = strings.TrimSuffix(strings.TrimSuffix(path.Base(dir), ".SemanticModel"), ".Dataset")
		}
	}
	v := &version{Project: p, base: dir}
	v.readLogic(folder)
	return v, nil
}

// readReports reads some of a folder's reports, and their models.
func readReports(tree fs.FS, dir string, wanted func(path string) bool) (*version, error) {
	v, err := readFolder(tree, dir)
	if err != nil {
		return nil, err
	}
	v.Reports = slices.DeleteFunc(v.Reports, func(r *tabular.Report) bool { return !wanted(r.Path) })
	v.Models = slices.DeleteFunc(v.Models, func(m *tabular.ModelDefinition) bool {
		return !slices.ContainsFunc(v.Reports, func(r *tabular.Report) bool { return r.Model.Path == m.Path })
	})
	v.Problems = slices.DeleteFunc(v.Problems, func(p tabular.Problem) bool { return !wanted(path.Dir(p.File)) })
	if v.Dataflows = nil; len(v.Reports) == 0 {
		return nil, project.ErrNothing
	}
	return v, nil
}

// oneFile is a tree whose folders list nothing but one file, and the .platform beside it.
type oneFile struct {
	fs.FS
	name string
}

func (o oneFile) ReadDir(dir string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(o.FS, dir)
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		return path.Join(dir, e.Name()) != o.name && e.Name() != ".platform"
	}), err
}
