package project

import (
	"bytes"
	"cmp"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/read/jsondoc"
	"github.com/headwater-bi/headwater/internal/read/text"
)

// Locate finds the items that a user means by a path: all those in a folder or a zipped
// project, the one in a file, or a report and the model beside it. Close the tree after use.
func Locate(name string) (*Tree, error) {
	t, err := locate(name)
	if err != nil {
		return nil, cannotRead(name, err)
	}
	return t, nil
}

func locate(name string) (*Tree, error) {
	name, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	// The user chose this path, so it may be a link to anywhere.
	if name, err = filepath.EvalSymlinks(name); err != nil {
		return nil, err
	}
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return locateFolder(name)
	case !info.Mode().IsRegular():
		return nil, errNotPlain
	}
	dir, base := filepath.Dir(name), filepath.Base(name)
	switch lower := strings.ToLower(base); {
	case oneOf("definition.pbir", "definition.pbism", "definition.pbidataset", "report.json", "model.tmdl", "database.tmdl")(lower):
		return locateFolder(dir)
	case extension(base) == ".pbip":
		return openTree(dir, func(t *Tree) error { return t.searchShortcut(base) })
	}
	return openTree(dir, func(t *Tree) error { return t.searchFile(base) })
}

// openTree confines a search to a folder, which no path or link can then leave.
func openTree(dir string, search func(*Tree) error) (*Tree, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	t := &Tree{FS: root.FS(), Root: dir, refused: map[string]error{}, open: []io.Closer{root}}
	if err := search(t); err != nil {
		_ = t.Close()
		return nil, err
	}
	return t, nil
}

func locateFolder(dir string) (*Tree, error) {
	holds := func(dir string, names ...string) bool {
		entries, _ := os.ReadDir(dir) // the search reports a folder that cannot be listed
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return oneOf(names...)(strings.ToLower(entry.Name())) })
	}
	if strings.EqualFold(filepath.Base(dir), "definition") && holds(filepath.Dir(dir), "definition.pbir", "definition.pbism", ".platform") {
		dir = filepath.Dir(dir)
	}
	if holds(dir, "definition.pbir") {
		return openTree(filepath.Dir(dir), func(t *Tree) error { return t.searchReport(filepath.Base(dir)) })
	}
	return openTree(dir, func(t *Tree) error { return t.searchFrom(".") })
}

// searchShortcut finds the reports that a .pbip points to, and their models.
func (t *Tree) searchShortcut(name string) error {
	var reports []string
	err := t.readJSON(name, func(root jsondoc.Node) {
		for _, artifact := range root.List("artifacts") {
			if written := artifact.Get("report").First("path"); written != "" {
				reports = append(reports, written)
			}
		}
	})
	for _, written := range reports {
		dir, failure := t.follow(".", written)
		if failure == nil {
			failure = t.searchReport(dir)
		}
		err = cmp.Or(err, failure)
	}
	return err
}

// searchReport finds a report and the model that it names, if that lies beside it.
func (t *Tree) searchReport(dir string) error {
	if err := t.searchFrom(dir); err != nil {
		return err
	}
	at := slices.IndexFunc(t.Items, func(item Item) bool { return item.Path == dir })
	if at < 0 {
		return nil
	}
	t.addModelOf(t.Items[at])
	return nil
}

// searchFile recognises one file by its ending or else its content.
func (t *Tree) searchFile(name string) error {
	kind := kindByExtension[extension(name)]
	if oneOf("model.bim", "mashup.pq")(strings.ToLower(name)) {
		f, err := t.list(".")
		t.claim(kind, f, name, oneOf(strings.ToLower(name)))
		return err
	}
	switch head := t.head(name, func(r io.Reader) io.Reader { return r }); {
	case kind == Package, isProtected(head):
		kind = Package
	case isZip(head), extension(name) == ".zip":
		if isProject, err := t.searchArchive(name); isProject || err != nil {
			return err
		}
		kind = Package
	case isTar(head):
		return errTar
	case kind == "":
		kind = kindOfText(t.head(name, text.Decode))
	}
	t.Items = append(t.Items, fileItem(kind, name))
	return nil
}

func kindOfText(head []byte) Kind {
	switch {
	case bytes.HasPrefix(bytes.TrimSpace(head), []byte("<")):
		return Report
	case bytes.HasPrefix(bytes.TrimSpace(head), []byte("{")) && isDataflow(head):
		return Dataflow
	}
	return Model
}
