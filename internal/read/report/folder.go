package report

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/headwater-bi/headwater/internal/read/jsondoc"
	"github.com/headwater-bi/headwater/internal/tabular"
)

// folder reads a report's files. Their names match in any case, as on Windows.
type folder struct {
	*reader
	fsys fs.FS
}

// ReadFolder reads the report in dir: a project's report folder in either format, or the Report folder of a package.
func ReadFolder(fsys fs.FS, dir string) *tabular.Report {
	f := folder{newReader(dir, "pbir"), fsys}
	files := map[string]string{}
	for _, entry := range f.entries(dir) {
		files[strings.ToLower(entry.Name())] = path.Join(dir, entry.Name())
	}
	for _, name := range []string{"item.metadata.json", "item.config.json", ".platform"} {
		f.file(files[name], f.identity)
	}
	f.file(files["definition.pbir"], f.modelLink)
	switch layout := cmp.Or(files["report.json"], files["layout"]); {
	case files["definition"] != "" && (layout == "" || len(f.entries(files["definition"])) > 0):
		f.definition(files["definition"])
		if layout != "" {
			f.at = tabular.Place{File: layout}
			f.problem("the report is saved in two formats, and only its definition folder was read")
		}
	case layout != "":
		f.Format = "legacy"
		f.file(layout, f.layout)
	default:
		f.at = tabular.Place{File: dir}
		f.problem("it has neither a definition folder nor a report.json")
	}
	return f.Report
}

func (f folder) entries(dir string) []fs.DirEntry {
	entries, err := fs.ReadDir(f.fsys, dir)
	if err != nil {
		f.unreadable(dir, err)
	}
	return entries
}

// file reads a JSON file, unless name is empty.
func (f folder) file(name string, read func(jsondoc.Node)) {
	if name == "" {
		return
	}
	if info, err := fs.Stat(f.fsys, name); err == nil && info.Size() > MaxFile {
		f.unreadable(name, errTooLarge)
	} else if err == nil && !info.Mode().IsRegular() {
		f.unreadable(name, errors.New("it is not an ordinary file"))
	} else if data, err := fs.ReadFile(f.fsys, name); err != nil {
		f.unreadable(name, err)
	} else {
		f.document(data, name, read)
	}
}

func (f folder) unreadable(name string, err error) {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	f.at = tabular.Place{File: name}
	f.problem(err.Error())
}

// identity reads .platform, or one of the two files that came before it.
func (f folder) identity(n jsondoc.Node) {
	f.Name = cmp.Or(f.text(n.Get("metadata").Get("displayName")), f.text(n.Get("displayName")), f.Name)
	f.LogicalID = strings.ToLower(cmp.Or(f.text(n.Get("config").Get("logicalId")), f.text(n.Get("logicalId")), f.LogicalID))
}

func (f folder) modelLink(n jsondoc.Node) {
	reference := n.Get("datasetReference")
	connection := reference.Get("byConnection")
	f.Model = Connection(f.text(connection.Get("connectionString")))
	f.Model.ID = cmp.Or(f.Model.ID, modelID(f.text(connection.Get("pbiModelDatabaseName"))))
	if written := strings.ReplaceAll(f.text(reference.Get("byPath").Get("path")), `\`, "/"); written != "" {
		f.Model.Path = path.Clean(written)
		if !path.IsAbs(written) && !strings.Contains(written, ":") {
			f.Model.Path = path.Join(f.Path, written)
		}
	}
}
