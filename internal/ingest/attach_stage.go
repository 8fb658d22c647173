package ingest

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/read/admin"
	"github.com/headwater-bi/headwater/internal/read/files"
	"github.com/headwater-bi/headwater/internal/read/project"
	"github.com/headwater-bi/headwater/internal/tabular"
)

// definitionImport holds the definitions among an import's input until the scans are stored.
type definitionImport struct {
	at    time.Time
	found []*foundDefinition
	gaps  []answer.Gap
	// owned holds the absolute paths of the files and folders that belong to definitions, and projects the folders around them.
	owned, projects map[string]bool
}

// foundDefinition is one item's definition, and in time the item that it is attached to.
type foundDefinition struct {
	Definition
	identity  tabular.Identity
	paginated bool
	// link is how a report names its model, and model is that model's definition if it came with it.
	link  tabular.ModelLink
	model *foundDefinition
	// packed is set for a model or report, and export for a dataflow's model.json.
	packed   packedDefinition
	export   *savedBatch
	problems []tabular.Problem
	match
}

func newDefinitionImport(at time.Time) *definitionImport {
	return &definitionImport{at: at, owned: map[string]bool{}, projects: map[string]bool{}}
}

// stageRoots reads the definitions on disk, and sets the walk to leave them alone and to bring it those in zips.
func (d *definitionImport) stageRoots(ctx context.Context, set *files.Set) error {
	set.Leave = func(name string) bool { return within(d.owned, name) }
	set.OnZip = func(archive files.File, members *zip.Reader) error { return d.stageZip(ctx, archive.Path, members) }
	for _, root := range set.Roots {
		if err := d.stageRoot(ctx, root); err != nil {
			return err
		}
	}
	return nil
}

func absolute(name string) string {
	full, err := filepath.Abs(filepath.FromSlash(name))
	if err != nil {
		return name
	}
	return full
}

// within reports whether a path, or a folder above it, is in the set.
func within(set map[string]bool, name string) bool {
	if len(set) == 0 {
		return false
	}
	for name = absolute(name); !set[name]; name = filepath.Dir(name) {
		if name == filepath.Dir(name) {
			return false
		}
	}
	return true
}

// isBeside reports whether a file is one of the many that a repository holds besides its definitions.
// One that may be a lost scan or activity file is still worth a warning.
func (d *definitionImport) isBeside(name string) bool {
	return within(d.owned, name) || !isData(name) && within(d.projects, name)
}

func isData(name string) bool {
	return slices.Contains([]string{".json", ".jsonl", ".ndjson", ".csv", ".gz"}, strings.ToLower(path.Ext(name)))
}

func isProjectPart(name string) bool {
	return slices.Contains([]string{".pbir", ".pbism", ".tmdl"}, strings.ToLower(path.Ext(name)))
}

func namesDefinition(name string) bool {
	name = strings.ToLower(filepath.Base(name))
	return slices.Contains([]string{"model.tmdl", "database.tmdl"}, name) ||
		slices.Contains([]string{".pbip", ".pbir", ".pbism", ".pbit", ".pbix", ".rdl", ".bim", ".pq"}, filepath.Ext(name))
}

func (d *definitionImport) stageRoot(ctx context.Context, root string) error {
	resolved, err := filepath.EvalSymlinks(absolute(root))
	info, failure := os.Stat(root)
	if err != nil || failure != nil || !info.IsDir() && !namesDefinition(root) {
		return nil // the walk reports what cannot be read
	}
	tree, err := project.Locate(root)
	if err != nil {
		return &answer.Refusal{Reason: err}
	}
	defer func() { _ = tree.Close() }()
	up, err := filepath.Rel(resolved, tree.Root)
	if err != nil {
		return err
	}
	from := source{FS: tree.FS, path: filepath.ToSlash(filepath.Join(root, up)), dir: tree.Root}
	if !info.IsDir() {
		d.owned[absolute(root)], from.named = true, root
	}
	return d.stageTree(ctx, from, tree.Items, tree.Read())
}

// source is a tree of files that may hold definitions.
type source struct {
	fs.FS
	// path is the tree's root as the user would write it. dir is the same on disk, and empty inside an archive.
	path, dir string
	// named is the one file that the user gave, which must then be readable.
	named string
}

// stageZip minds where paths lead only if the archive holds definitions, whose meaning depends on their place.
func (d *definitionImport) stageZip(ctx context.Context, name string, archive *zip.Reader) error {
	before := len(d.found)
	if err := d.stageFS(ctx, source{FS: archive, path: name}); err != nil || len(d.found) == before {
		return err
	}
	for _, entry := range archive.File {
		if err := files.CheckInside(entry.Name); err != nil {
			return &files.Error{Path: name, Cause: err}
		}
	}
	return nil
}

func (d *definitionImport) stageFS(ctx context.Context, from source) error {
	items, err := project.Find(from.FS)
	if err != nil || len(items) == 0 {
		return nil //nolint:nilerr // an archive that is no tree is still walked member by member
	}
	p, err := project.Read(from.FS)
	if err != nil {
		return &files.Error{Path: from.path, Cause: err}
	}
	return d.stageTree(ctx, from, items, p)
}

// definitionEnding gives the usual ending of a file that starts like a one-file definition, or "".
func definitionEnding(head []byte) string {
	has := func(text string) bool { return bytes.Contains(head, []byte(text)) }
	switch head = bytes.TrimSpace(head); {
	case bytes.HasPrefix(head, []byte("<")) && has("<Report") && has("/reportdefinition"):
		return ".rdl"
	case bytes.HasPrefix(head, []byte("{")) && has(`"compatibilityLevel"`) && has(`"model"`) && !has(`"workspaces"`):
		return ".bim"
	}
	return ""
}

// stageStream takes a one-file definition that its name did not give away, or that came in a stream.
func (d *definitionImport) stageStream(ctx context.Context, file files.File, ending string) error {
	data, err := io.ReadAll(io.LimitReader(file, project.MaxFile+1))
	if err != nil {
		return &files.Error{Path: file.Path, Cause: err}
	}
	base := path.Base(file.Path)
	folder, err := DefinitionFiles{strings.TrimSuffix(base, path.Ext(base)) + ending: data}.FS()
	if err != nil {
		return &files.Error{Path: file.Path, Cause: err}
	}
	from, before := source{FS: folder, path: path.Dir(file.Path)}, len(d.found)
	if file.Named {
		from.named = file.Path
	}
	err = d.stageFS(ctx, from)
	for _, found := range d.found[before:] {
		found.Origin = file.Path
	}
	return err
}

// stagePackage is stageStream for a .pbit or .pbix.
func (d *definitionImport) stagePackage(ctx context.Context, file files.File) (claimed bool, err error) {
	document, isDocument := file.Reader.(*io.SectionReader)
	if !isDocument {
		return false, nil
	}
	slim, err := slimPackage(file.Path, document, document.Size(), estate.Model, estate.Report)
	if errors.Is(err, errNoPackage) {
		return false, nil
	}
	if err != nil {
		return true, err
	}
	file.Reader = bytes.NewReader(slim)
	return true, d.stageStream(ctx, file, ".pbit")
}

// adoptExports takes over the dataflow exports that only their name can place, and counts the files that held nothing else.
func (d *definitionImport) adoptExports(facts *factImport) int {
	if facts.item != "" {
		return 0
	}
	adopted := map[string]bool{}
	facts.batches = slices.DeleteFunc(facts.batches, func(b savedBatch) bool {
		if b.Stream != estate.DataflowDefinition || !b.anonymous() || len(b.Entries) != 1 {
			return false
		}
		found := &foundDefinition{Definition: Definition{Kind: estate.Dataflow, Origin: b.file.Path}, export: &b}
		found.identity.Name = exportName(b)
		d.found, adopted[b.file.Path] = append(d.found, found), true
		return true
	})
	for _, b := range facts.batches {
		delete(adopted, b.file.Path)
	}
	return len(adopted)
}

// exportName gives "" for an export that cannot be read, which then matches nothing.
func exportName(b savedBatch) string {
	listing := admin.NewListing(b.Stream)
	listing.Add(b.Entries...)
	evidence, _, _ := listing.Evidence()
	if models, _ := admin.Dataflow(evidence); len(models) > 0 {
		return models[0].Name
	}
	return ""
}
