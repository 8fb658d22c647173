package project

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/read/jsondoc"
	"github.com/headwater-bi/headwater/internal/read/report"
	"github.com/headwater-bi/headwater/internal/tabular"
)

// follow resolves a path that a file in dir gives, in any case and with either slash.
func (t *Tree) follow(dir, written string) (string, error) {
	slashed := strings.ReplaceAll(written, `\`, "/")
	joined := path.Join(dir, slashed)
	if !fs.ValidPath(joined) || strings.HasPrefix(slashed, "/") || strings.Contains(slashed, ":") {
		return "", fmt.Errorf("the path %q leaves the project folder, so it is refused; give a folder that holds both", written)
	}
	found := "."
	for step := range strings.SplitSeq(joined, "/") {
		if _, err := fs.Stat(t.FS, path.Join(found, step)); err == nil {
			found = path.Join(found, step)
			continue
		}
		f, err := t.list(found)
		if err != nil || f.has(step) == "" {
			return "", fmt.Errorf("the path %q: %w", written, fs.ErrNotExist)
		}
		found = f.has(step)
		if _, err := fs.Stat(t.FS, found); err != nil {
			return "", fmt.Errorf("the path %q: %w", written, errLinkLeaves)
		}
	}
	return found, nil
}

// report reads a report folder or a paginated report.
func (t *Tree) report(item Item) *tabular.Report {
	var r *tabular.Report
	if item.main == "" {
		r = report.ReadFolder(t.guarded(), item.Path)
	} else if data, err := readBytes(t.guarded(), item.main); err != nil {
		r = &tabular.Report{Format: "paginated", Problems: []tabular.Problem{problem(item.main, err)}}
	} else {
		r = report.ReadRDL(data, item.main)
	}
	r.Identity = item.Identity
	for _, p := range item.Problems {
		r.Problems = append(slices.DeleteFunc(r.Problems, func(other tabular.Problem) bool { return other.File == p.File }), p)
	}
	return r
}

// reference is what a definition.pbir says of its model.
type reference struct{ file, path, catalog string }

// referenceOf leaves it to the report's reader to say if the file is malformed.
func (t *Tree) referenceOf(item Item) (ref reference) {
	at := slices.IndexFunc(item.Files, func(name string) bool { return strings.EqualFold(path.Base(name), "definition.pbir") })
	if at < 0 {
		return ref
	}
	ref.file = item.Files[at]
	err := t.readJSON(ref.file, func(root jsondoc.Node) {
		dataset := root.Get("datasetReference")
		ref.path = dataset.Get("byPath").First("path")
		ref.catalog = report.Connection(dataset.Get("byConnection").First("connectionString")).Name
	})
	if err != nil {
		ref.catalog = item.Name // a project's model has its report's name, and can still be read
	}
	return ref
}

// link sets a report's Model.Path to that of its model in the project, or else clears it.
func (t *Tree) link(p *tabular.Project, r *tabular.Report, item Item) {
	r.Model.Path = ""
	ref := t.referenceOf(item)
	if ref.path == "" {
		r.Model.Path = modelCalled(p.Models, r.Model.Name, r.Path)
		return
	}
	target, err := t.follow(item.Path, ref.path)
	if at := slices.IndexFunc(p.Models, func(m *tabular.ModelDefinition) bool { return m.Path == target }); at >= 0 {
		r.Model.Path = target
		return
	}
	r.Model.Name = cmp.Or(r.Model.Name, trimItemEnding(path.Base(strings.ReplaceAll(ref.path, `\`, "/"))))
	// A tree that is only the report cannot hold its model.
	if err != nil && !errors.Is(err, fs.ErrNotExist) && item.Path != "." {
		p.Problems = append(p.Problems, problem(ref.file, err))
	}
}

// modelCalled finds the one model with a name, or among several the one beside the report.
func modelCalled(models []*tabular.ModelDefinition, name, reportPath string) string {
	named := slices.DeleteFunc(slices.Clone(models), func(m *tabular.ModelDefinition) bool { return !isCalled(m.Identity, name) })
	if len(named) > 1 {
		named = slices.DeleteFunc(named, func(m *tabular.ModelDefinition) bool { return path.Dir(m.Path) != path.Dir(reportPath) })
	}
	if len(named) != 1 {
		return ""
	}
	return named[0].Path
}

func isCalled(item tabular.Identity, name string) bool {
	return name != "" && (strings.EqualFold(item.Name, name) || strings.EqualFold(trimItemEnding(path.Base(item.Path)), name))
}

// addModelOf adds the model that a report names, if it is in the tree and not yet among the items.
func (t *Tree) addModelOf(item Item) {
	ref := t.referenceOf(item)
	var folders []string
	if target, err := t.follow(item.Path, ref.path); ref.path != "" && err == nil {
		folders = []string{target}
	} else if beside, err := t.list(path.Dir(item.Path)); ref.catalog != "" && err == nil {
		for _, entry := range beside.entries {
			if oneOf(".semanticmodel", ".dataset")(extension(entry.Name())) || strings.EqualFold(entry.Name(), ref.catalog) {
				folders = append(folders, path.Join(beside.path, entry.Name()))
			}
		}
	}
	for _, dir := range folders {
		probe := &Tree{FS: t.FS, Root: t.Root, refused: t.refused}
		if f, err := probe.list(dir); err == nil {
			probe.claimFolder(f)
		}
		for _, found := range probe.Items {
			known := slices.ContainsFunc(t.Items, func(other Item) bool { return other.Kind == Model && other.Path == found.Path })
			if found.Kind == Model && !known && (ref.path != "" || isCalled(found.Identity, ref.catalog)) {
				t.Items, t.Problems = append(t.Items, found), append(t.Problems, probe.Problems...)
			}
		}
	}
}

// ReportsBeside reads the reports that lie next to a project's own and are on its models. There are some only if one report was opened.
func ReportsBeside(p *tabular.Project) (others []*tabular.Report) {
	t, err := openTree(p.Root, func(*Tree) error { return nil })
	if err != nil {
		return nil // an archive, which was read whole
	}
	defer func() { _ = t.Close() }()
	seen := map[string]bool{}
	for _, r := range p.Reports {
		seen[r.Path] = true
	}
	for _, r := range p.Reports {
		if parent := path.Dir(r.Path); r.Model.Path != "" && !seen[parent] {
			seen[parent] = true
			t.claimReportsIn(parent, seen)
		}
	}
	for _, item := range t.Items {
		if item.Kind == Report {
			r := t.report(item)
			if t.link(&tabular.Project{Models: p.Models}, r, item); r.Model.Path != "" {
				others = append(others, r)
			}
		}
	}
	return others
}

func (t *Tree) claimReportsIn(dir string, except map[string]bool) {
	parent, _ := t.list(dir) // what cannot be listed holds no report
	for _, entry := range parent.entries {
		if name := path.Join(dir, entry.Name()); entry.IsDir() && !except[name] {
			if f, _ := t.list(name); f.has("definition.pbir") != "" {
				t.claimFolder(f)
			}
		}
	}
}
