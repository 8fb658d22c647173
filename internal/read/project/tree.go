package project

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/headwater-bi/headwater/internal/tabular"
)

// ErrNothing is the cause of the error for a path that holds no definition.
var ErrNothing = errors.New("it holds no model, report or dataflow. Give a Power BI project (.pbip or its folder), " +
	"TMDL, a model.bim, a .pbit, a .pbix, an .rdl or a dataflow's definition")

// Tree is a set of files and the items found among them.
type Tree struct {
	FS fs.FS
	// Root is the folder on disk, or the archive, that FS shows.
	Root  string
	Items []Item
	// Problems belong to no one item.
	Problems []tabular.Problem

	refused map[string]error
	open    []io.Closer
	// packed is true inside an archive, and unpacked then counts the bytes that archives have held so far.
	packed   bool
	unpacked uint64
}

func newTree(fsys fs.FS) (*Tree, error) {
	t := &Tree{FS: fsys, refused: map[string]error{}}
	return t, t.searchFrom(".")
}

func (t *Tree) searchFrom(dir string) error {
	f, err := t.list(dir)
	if err == nil {
		t.search(f)
	}
	return err
}

// Close releases the files of a tree from Locate.
func (t *Tree) Close() (err error) {
	for _, file := range t.open {
		err = errors.Join(err, file.Close())
	}
	return err
}

// Read parses all the items in a tree. What is malformed goes into Problems, and a tree
// with no items gives an empty project. Files are opened from several goroutines.
func Read(fsys fs.FS) (*tabular.Project, error) {
	t, err := newTree(fsys)
	if err != nil {
		return nil, err
	}
	return t.Read(), nil
}

// Open reads what Locate finds. It fails if nothing at all can be read.
func Open(path string) (*tabular.Project, error) {
	t, err := Locate(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = t.Close() }()
	p := t.Read()
	if err := unreadable(p); err != nil {
		return nil, cannotRead(path, err)
	}
	return p, nil
}

func cannotRead(path string, err error) error {
	return fmt.Errorf("cannot read %s: %w", path, withoutPath(err))
}

// unreadable says why a project has nothing in it, unless it is truly empty.
func unreadable(p *tabular.Project) error {
	switch problems := p.AllProblems(); {
	case slices.ContainsFunc(p.Models, func(m *tabular.ModelDefinition) bool { return len(m.Problems) == 0 || len(m.Model.Tables) > 0 }),
		slices.ContainsFunc(p.Reports, func(r *tabular.Report) bool { return len(r.Problems) == 0 || len(r.Pages) > 0 }),
		slices.ContainsFunc(p.Dataflows, func(d *tabular.Dataflow) bool { return len(d.Problems) == 0 || d.Mashup != "" }):
		return nil
	case len(problems) > 0:
		return errors.New(problems[0].String())
	}
	return ErrNothing
}

// Read parses the tree's items.
func (t *Tree) Read() *tabular.Project {
	models, reports := make([]*tabular.ModelDefinition, len(t.Items)), make([]*tabular.Report, len(t.Items))
	inParallel(len(t.Items), func(i int) {
		switch t.Items[i].Kind {
		case Model:
			models[i] = t.model(t.Items[i])
		case Report:
			reports[i] = t.report(t.Items[i])
		}
	})
	p := &tabular.Project{Root: t.Root, Problems: slices.Clone(t.Problems)}
	for i, item := range t.Items {
		switch item.Kind {
		case Model:
			p.Models = append(p.Models, models[i])
		case Report:
			p.Reports = append(p.Reports, reports[i])
		case Dataflow:
			p.Dataflows = append(p.Dataflows, t.dataflow(item))
		case Package:
			if err := t.readPackage(p, item); err != nil {
				p.Problems = append(p.Problems, problem(item.main, err))
			}
		}
	}
	for i, r := range reports {
		if r != nil {
			t.link(p, r, t.Items[i])
		}
	}
	return p
}

// inParallel does each of n jobs, on every core.
func inParallel(n int, do func(i int)) {
	var (
		next atomic.Int64
		wg   sync.WaitGroup
	)
	for range min(n, runtime.GOMAXPROCS(0)) {
		wg.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				do(i)
			}
		})
	}
	wg.Wait()
}

func (t *Tree) model(item Item) *tabular.ModelDefinition {
	d := &tabular.ModelDefinition{Identity: item.Identity, Format: "model.bim", Model: &tabular.Model{}, Problems: slices.Clone(item.Problems)}
	if item.main == "" || extension(item.main) == ".tmdl" {
		d.Format = "tmdl"
		t.readTMDL(d, item)
		return d
	}
	data, err := readBytes(t.guarded(), item.main)
	if err == nil {
		err = readBIM(d, data, item.main)
	}
	if err != nil {
		d.Problems = append(d.Problems, problem(item.main, err))
	}
	return d
}
