package project

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/read/text"
	"github.com/headwater-bi/headwater/internal/tabular"
)

// Kind is what an Item defines.
type Kind string

// The kinds of item. A Package is a .pbit or .pbix, which holds a report and perhaps a model.
const (
	Model    Kind = "model"
	Report   Kind = "report"
	Dataflow Kind = "dataflow"
	Package  Kind = "package"
)

// Item is a definition that has been found but not parsed.
type Item struct {
	Kind Kind
	tabular.Identity
	// Files are from the tree's root. Read gives the same item from a tree that holds only these.
	Files []string
	// Problems name what belongs to the item and is left out of Files, such as a link that leads outside.
	Problems []tabular.Problem

	// main is the file that holds the definition. It is empty where a folder does.
	main string
}

// Find lists the items in a tree.
func Find(fsys fs.FS) ([]Item, error) {
	t, err := newTree(fsys)
	if err != nil {
		return nil, err
	}
	return t.Items, nil
}

const maxFolderDepth = 64

// folder holds the entries that no item has claimed yet.
type folder struct {
	path    string
	entries []fs.DirEntry
}

// has gives the path of an entry, whatever its case, or "".
func (f *folder) has(name string) string {
	for _, entry := range f.entries {
		if strings.EqualFold(entry.Name(), name) {
			return path.Join(f.path, entry.Name())
		}
	}
	return ""
}

// take removes and returns the entries that match, given their names in lower case.
func (f *folder) take(match func(name string) bool) (taken []fs.DirEntry) {
	f.entries = slices.DeleteFunc(f.entries, func(entry fs.DirEntry) bool {
		if !match(strings.ToLower(entry.Name())) {
			return false
		}
		taken = append(taken, entry)
		return true
	})
	return taken
}

func oneOf(names ...string) func(string) bool {
	return func(name string) bool { return slices.Contains(names, name) }
}

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

func (t *Tree) list(dir string) (*folder, error) {
	if strings.Count(dir, "/") > maxFolderDepth {
		return nil, errTooDeep
	}
	entries, err := fs.ReadDir(t.FS, dir)
	all := &folder{dir, entries}
	return &folder{dir, slices.DeleteFunc(slices.Clone(entries), all.isClutter)}, err
}

// isClutter knows what tools leave in a folder. A leading dot does not suffice, since it is a way to sort a table or an item first.
func (f *folder) isClutter(entry fs.DirEntry) bool {
	name := entry.Name()
	if name[0] != '.' {
		return name == "__MACOSX" || name == "node_modules"
	}
	// A Mac shadows each file with one that starts with "._".
	if original, ok := strings.CutPrefix(name, "._"); ok && f.has(original) != "" {
		return true
	}
	return !oneOf(".platform", ".tmdl")(extension(name)) && kindByExtension[extension(name)] == "" && trimItemEnding(name) == name
}

// search adds the items in a folder and below it.
func (t *Tree) search(f *folder) {
	t.claimFolder(f)
	for _, entry := range f.entries {
		name := path.Join(f.path, entry.Name())
		if !entry.IsDir() {
			t.claimFile(name, entry)
		} else if below, err := t.list(name); err != nil {
			t.Problems = append(t.Problems, problem(name, err))
		} else {
			t.search(below)
		}
	}
}

// claimFolder adds the item that the folder itself defines, if any.
func (t *Tree) claimFolder(f *folder) {
	inside := &folder{}
	if definition := f.has("definition"); definition != "" {
		if listed, err := t.list(definition); err == nil {
			inside = listed
		}
	}
	if f.has("definition.pbir") != "" || inside.has("report.json") != "" && inside.has("pages") != "" ||
		f.has("report.json") != "" && extension(f.path) == ".report" {
		f.take(oneOf("staticresources", "customvisuals"))
		t.claim(Report, f, "", oneOf("definition.pbir", "definition", "report.json"))
		inside = &folder{}
	}
	bim := f.has("model.bim")
	switch {
	case inside.holdsTMDL(), bim == "" && cmp.Or(f.has("definition.pbism"), f.has("definition.pbidataset")) != "":
		f.take(oneOf("tmdlscripts", "daxqueries"))
		t.claim(Model, f, "", oneOf("definition.pbism", "definition.pbidataset", "definition"))
	case bim != "":
		f.take(oneOf("tmdlscripts", "daxqueries"))
		t.claim(Model, f, bim, oneOf("definition.pbism", "definition.pbidataset", "model.bim"))
	case f.holdsTMDL() && t.anyTMDL(f):
		t.claim(Model, f, "", isTMDLEntry)
	case f.has("mashup.pq") != "":
		t.claim(Dataflow, f, f.has("mashup.pq"), oneOf("mashup.pq", "querymetadata.json"))
	case f.has("database.json") != "" && f.has("tables") != "":
		f.take(oneOf("tables"))
		t.Problems = append(t.Problems, problem(f.has("database.json"), errSplitJSON))
	}
}

func isTMDLEntry(name string) bool {
	return extension(name) == ".tmdl" || oneOf("tables", "roles", "perspectives", "cultures", "expressions", "functions", "relationships", "datasources")(name)
}

func (f *folder) holdsTMDL() bool {
	return slices.ContainsFunc(f.entries, func(entry fs.DirEntry) bool {
		return extension(entry.Name()) == ".tmdl" || strings.EqualFold(entry.Name(), "tables")
	})
}

// anyTMDL tells a model from a folder that merely has one called "tables".
func (t *Tree) anyTMDL(f *folder) bool {
	entries := f.entries
	if tables := f.has("tables"); tables != "" {
		inner, _ := fs.ReadDir(t.FS, tables) // the search reports a folder that cannot be listed
		entries = slices.Concat(entries, inner)
	}
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return extension(entry.Name()) == ".tmdl" })
}

func (t *Tree) claim(kind Kind, f *folder, main string, match func(string) bool) {
	item := Item{Kind: kind, main: main}
	item.Path, item.Name = f.path, t.nameOf(f.path)
	t.gather(&item, f.path, append(f.take(match), f.take(oneOf(identityFiles...))...))
	t.identify(&item)
	t.Items = append(t.Items, item)
}

// gather adds entries, and all that is below them, to an item's files.
func (t *Tree) gather(item *Item, dir string, entries []fs.DirEntry) {
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if entry.IsDir() {
			if below, err := t.list(name); err != nil {
				item.Problems = append(item.Problems, problem(name, err))
			} else {
				t.gather(item, name, below.entries)
			}
		} else if err := t.admit(name, entry); err != nil {
			item.Problems = append(item.Problems, problem(name, err))
		} else {
			item.Files = append(item.Files, name)
		}
	}
}

// admit says why an entry is no plain file inside the tree, and then keeps every reader from it.
func (t *Tree) admit(name string, entry fs.DirEntry) error {
	if entry.Type().IsRegular() {
		return nil
	}
	info, err := fs.Stat(t.FS, name)
	switch {
	case err != nil:
		err = errLinkLeaves
	case info.IsDir():
		err = errFolderLink
	case !info.Mode().IsRegular():
		err = errNotPlain
	default:
		return nil
	}
	t.refused[name] = err
	return err
}

var kindByExtension = map[string]Kind{".bim": Model, ".pbit": Package, ".pbix": Package, ".rdl": Report, ".pq": Dataflow}

// claimFile adds the item that one file defines, if any.
func (t *Tree) claimFile(name string, entry fs.DirEntry) {
	kind := kindByExtension[extension(name)]
	if err := t.admit(name, entry); err != nil {
		// A link with no ending, or an item's, may stand for a folder of definitions.
		if kind != "" || errors.Is(err, errFolderLink) || extension(name) == "" || trimItemEnding(name) != name {
			t.Problems = append(t.Problems, problem(name, err))
		}
		return
	}
	if extension(name) == ".json" && isDataflow(t.head(name, text.Decode)) {
		kind = Dataflow
	}
	if kind == "" {
		return
	}
	item := fileItem(kind, name)
	if platform := path.Join(path.Dir(name), ".platform"); extension(path.Dir(name)) == ".paginatedreport" {
		if info, err := fs.Stat(t.FS, platform); err == nil && info.Mode().IsRegular() {
			item.Files = append(item.Files, platform)
			t.identify(&item)
		}
	}
	t.Items = append(t.Items, item)
}

func fileItem(kind Kind, name string) Item {
	base := path.Base(name)
	identity := tabular.Identity{Path: name, Name: strings.TrimSuffix(base, path.Ext(base))}
	return Item{Kind: kind, Identity: identity, Files: []string{name}, main: name}
}

// head gives the start of a file through a decoder, or nothing if it cannot be read.
func (t *Tree) head(name string, decode func(io.Reader) io.Reader) []byte {
	file, err := t.FS.Open(name)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	head, _ := io.ReadAll(io.LimitReader(decode(file), text.HeadSize))
	return head
}

func isDataflow(head []byte) bool {
	return bytes.Contains(head, []byte(`"pbi:mashup"`)) || bytes.Contains(head, []byte(`"LocalEntity"`))
}
