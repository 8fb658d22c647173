package project

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/headwater-bi/headwater/internal/tabular"
)

const (
	onePage  = `{"sections": [{"name": "p", "visualContainers": []}]}`
	oneTable = `{"model": {"tables": [{"name": "T"}]}}`
	oneFlow  = `{"name": "Orders", "pbi:mashup": {"document": "section S; shared A = 1;"}, "entities": [{"name": "A"}]}`
)

func byPath(path string) string {
	return fmt.Sprintf(`{"datasetReference": {"byPath": {"path": %q}}}`, path)
}

func workspace() map[string]string {
	return map[string]string{
		"Sales.pbip":                                   `{"artifacts": [{"report": {"path": "Daily.Report"}}]}`,
		"Sales.SemanticModel/.platform":                `{"metadata": {"displayName": "Sales EU"}, "config": {"logicalId": "AB-1"}}`,
		"Sales.SemanticModel/definition.pbism":         `{}`,
		"Sales.SemanticModel/definition/model.tmdl":    "model Model\n",
		"Sales.SemanticModel/definition/tables/T.tmdl": "table T\n",
		"Sales.SemanticModel/TMDLScripts/Draft.tmdl":   "createOrReplace\n\ttable Draft\n",
		"Sales.SemanticModel/.pbi/cache.abf":           "data",
		"Daily.Report/definition.pbir":                 byPath(`..\sales.semanticmodel`),
		"Daily.Report/report.json":                     onePage,
		"Daily.Report/StaticResources/logo.png":        "picture",
		"Live/Definition.pbir":                         `{"datasetReference": {"byConnection": {"connectionString": "Initial Catalog=sales eu"}}}`,
		"Live/report.json":                             onePage,
		"Old.Dataset/Model.bim":                        oneTable,
		"flows/export.json":                            oneFlow,
		"flows/notes.json":                             `{}`,
		"flows/Load.Dataflow/mashup.pq":                "section S; shared A = 1;",
		"data/tables/rows.csv":                         "a,b",
		".git/x.bim":                                   oneTable,
	}
}

func onDisk(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "project")
	if err := os.CopyFS(dir, memory(files)); err != nil {
		t.Fatal(err)
	}
	return dir
}

func zipped(t *testing.T, files map[string]string, edit ...func(*zip.FileHeader)) string {
	t.Helper()
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		header := &zip.FileHeader{Name: name, CompressedSize64: uint64(len(files[name])), UncompressedSize64: uint64(len(files[name]))}
		create := archive.CreateHeader
		for _, change := range edit {
			change(header)
			create = archive.CreateRaw
		}
		w, err := create(header)
		if err == nil {
			_, err = w.Write([]byte(files[name]))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return data.String()
}

// contents names each item, and after a report its model's path.
func contents(p *tabular.Project) string {
	var names []string
	for _, m := range p.Models {
		names = append(names, fmt.Sprintf("%s(%d)", m.Name, len(m.Model.Tables)))
	}
	for _, r := range p.Reports {
		names = append(names, r.Name+">"+r.Model.Path)
	}
	for _, d := range p.Dataflows {
		names = append(names, d.Name)
	}
	return strings.Join(slices.Concat(names, words(p.AllProblems())), "; ")
}

func TestAPathMeansWhatItsUserExpects(t *testing.T) {
	const (
		all   = "Old(1); Sales EU(1); Daily>Sales.SemanticModel; Live>Sales.SemanticModel; Load; Orders"
		daily = "Sales EU(1); Daily>Sales.SemanticModel"
	)
	files := workspace()
	files["all.zip"] = zipped(t, workspace())
	dir := onDisk(t, files)
	for path, want := range map[string]string{
		".": all, "all.zip": all, "Sales.pbip": daily, "Daily.Report": daily, "Daily.Report/definition.pbir": daily,
		"Live":                "Sales EU(1); Live>Sales.SemanticModel",
		"Sales.SemanticModel": "Sales EU(1)", "Sales.SemanticModel/definition": "Sales EU(1)", "Sales.SemanticModel/definition/model.tmdl": "Sales EU(1)",
		"Sales.SemanticModel/TMDLScripts/Draft.tmdl": "Draft(1)", "Old.Dataset/Model.bim": "Old(1)",
		"flows/export.json": "Orders", "flows/Load.Dataflow/mashup.pq": "Load",
	} {
		p, err := Open(filepath.Join(dir, path))
		if err != nil {
			t.Errorf("%s: %v", path, err)
		} else if got := contents(p); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}

func TestAnItemsFilesAreEnoughToReadItAgain(t *testing.T) {
	fsys := memory(workspace())
	items, err := Find(fsys)
	if err != nil || len(items) != 6 {
		t.Fatalf("%d items: %v", len(items), err)
	}
	kept := fstest.MapFS{}
	for _, item := range items {
		for _, name := range item.Files {
			kept[name] = fsys[name]
		}
	}
	read := func(fsys fs.FS) *tabular.Project {
		p, err := Read(fsys)
		if err != nil {
			t.Fatal(err)
		}
		return p
	}
	if diff := cmp.Diff(read(fsys), read(kept)); diff != "" || len(kept) != 11 {
		t.Errorf("from %d files: %s", len(kept), diff)
	}
	if got := read(fsys).Models[1].Identity; got != (tabular.Identity{Path: "Sales.SemanticModel", Name: "Sales EU", LogicalID: "ab-1"}) {
		t.Errorf("the model is %+v", got)
	}
}

func TestPackages(t *testing.T) {
	const id = "11111111-2222-3333-4444-555555555555"
	section := zipped(t, map[string]string{"Formulas/Section1.m": `section Section1; shared Server = "s"; shared #"A]" = Sql.Databases(Server);`})
	p := readFiles(t, map[string]string{
		"old.pbit": zipped(t, map[string]string{
			"Report/Layout": wide(onePage),
			"DataMashup":    string(binary.LittleEndian.AppendUint32(make([]byte, 4), uint32(len(section)))) + section + "<xml/>",
			"DataModelSchema": wide(`{"model": {"dataSources": [{"name": "d", "connectionString": "provider=Microsoft.PowerBI.OleDb"}],
				"tables": [{"name": "A]", "partitions": [{"name": "p", "source": {"query": "SELECT * FROM [A]]]", "dataSource": "d"}}]}]}}`),
		}),
		"full.pbix": zipped(t, map[string]string{`Report\Layout`: wide(onePage), "DataModel": "packed"}),
		"thin.pbix": zipped(t, map[string]string{"Report/Layout": wide(onePage), "Connections": `{"Connections": [{"PbiModelDatabaseName": "` + id + `"}]}`}),
	})
	if got, want := contents(p), "old(1); full>; old>old.pbit/DataModelSchema; thin>; full.pbix: "+CompressedModel; got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
	if got := p.Reports[2].Model.ID; got != id {
		t.Errorf("the thin report's model is %q", got)
	}
	m := p.Models[0].Model
	if got := fmt.Sprint(m.Tables[0].Sources, len(m.DataSources), len(m.Expressions), m.Expressions[0].Text); got != `[Sql.Databases(Server)] 0 1"s"` {
		t.Errorf("the old template has %s", got)
	}
}

func TestBadInputIsRefusedWithItsCause(t *testing.T) {
	parts := map[string]string{"Report/Layout": onePage}
	files := map[string]string{
		"labelled.pbix": "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "noise.pbit": "\x01\x02\x03", "cut.pbix": zipped(t, parts)[:40], "empty.pbix": "",
		"pointer.pbix":  "version https://git-lfs.github.com/spec/v1\n",
		"password.pbix": zipped(t, parts, func(h *zip.FileHeader) { h.Flags |= 1 }),
		"bomb.pbit":     zipped(t, parts, func(h *zip.FileHeader) { h.UncompressedSize64 = 1 << 30 }),
		"bomb.zip":      zipped(t, map[string]string{"model.bim": "x"}, func(h *zip.FileHeader) { h.UncompressedSize64 = 1 << 30 }),
		"slip.zip":      zipped(t, map[string]string{"../model.bim": oneTable}),
		"sheet.xlsx":    zipped(t, map[string]string{"[Content_Types].xml": ""}),
		"up.pbip":       `{"artifacts": [{"report": {"path": "../Other.Report"}}]}`,
		"cut.bim":       "{\n\"model\": [", "none/readme.md": "", "split/database.json": "{}", "split/tables/T/T.json": "{}",
	}
	dir := onDisk(t, files)
	for path, want := range map[string]string{
		"labelled.pbix": "it is encrypted", "noise.pbit": "not a zip", "cut.pbix": "damaged or cut off", "empty.pbix": "it is empty",
		"pointer.pbix": "Git LFS", "password.pbix": "encrypted with a password", "bomb.pbit": "zip bomb", "bomb.zip": "zip bomb",
		"slip.zip": "leaves the archive", "sheet.xlsx": "neither a report nor a model", "up.pbip": "leaves the project folder",
		"cut.bim": "line 2", "none": "holds no model", "split": "split into JSON", "absent": "absent",
	} {
		if _, err := Open(filepath.Join(dir, path)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}

func TestNothingOutsideTheProjectIsRead(t *testing.T) {
	outside := onDisk(t, map[string]string{"Secret.tmdl": "table Secret\n", "M/model.bim": oneTable, "report.json": onePage})
	dir := onDisk(t, map[string]string{
		"A.SemanticModel/definition/tables/T.tmdl": "table T\n", "shared/U.txt": "table U\n",
		"R.Report/definition.pbir": byPath("../../" + filepath.Base(outside) + "/M"), "R.Report/report.json": onePage,
		"S.Report/definition.pbir": byPath("../B.SemanticModel"),
	})
	for link, target := range map[string]string{
		"A.SemanticModel/definition/tables/Secret.tmdl": filepath.Join(outside, "Secret.tmdl"),
		"A.SemanticModel/definition/tables/U.tmdl":      "../../../shared/U.txt",
		"B.SemanticModel":      filepath.Join(outside, "M"),
		"S.Report/report.json": filepath.Join(outside, "report.json"),
	} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Skip("links cannot be made here: ", err)
		}
	}
	p, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	var refused []string
	for _, problem := range p.AllProblems() {
		if strings.Contains(problem.Reason, "leaves the project folder") {
			refused = append(refused, problem.File)
		}
	}
	want := []string{"B.SemanticModel", "R.Report/definition.pbir", "S.Report/definition.pbir", "A.SemanticModel/definition/tables/Secret.tmdl", "S.Report/report.json"}
	if got := contents(p); !strings.HasPrefix(got, "A(2); R>; S>; B") || !slices.Equal(refused, want) || len(p.Reports[1].Pages) > 0 {
		t.Errorf("got %s", got)
	}
}

func TestNoPartOfAModelIsPassedOver(t *testing.T) {
	p := readFiles(t, map[string]string{
		".Sales.SemanticModel/model.tmdl":            "model Model\n",
		".Sales.SemanticModel/tables/.Measures.tmdl": "table '.Measures'\n",
		".Sales.SemanticModel/tables/._Sums.tmdl":    "table '._Sums'\n",
		".Sales.SemanticModel/tables/T.tmdl":         "table T\n",
		".Sales.SemanticModel/tables/._T.tmdl":       "\x00\x05\x16\x07",
		".Sales.SemanticModel/expressions/P.tmdl":    "expression P = 1\n",
	})
	if got := contents(p); got != ".Sales(3)" || len(p.Models[0].Model.Expressions) != 1 {
		t.Errorf("got %s with %v", got, p.Models[0].Model.Expressions)
	}
}

func TestOpeningPartOfAProject(t *testing.T) {
	files := workspace()
	files["Sales.Report/definition.pbir"], files["Sales.Report/report.json"] = "{,", onePage
	files["all.tar.gz"] = "\x1f\x8b"
	dir := onDisk(t, files)
	open := func(name string) *tabular.Project {
		p, err := Open(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		return p
	}
	if got := ReportsBeside(open("Sales.pbip")); len(got) != 1 || got[0].Name != "Live" || ReportsBeside(open(".")) != nil {
		t.Errorf("beside the project's report are %v", got)
	}
	if got := contents(open("Sales.Report")); !strings.HasPrefix(got, "Sales EU(1); Sales>; Sales.Report/definition.pbir") {
		t.Errorf("with a malformed pointer, got %s", got)
	}
	if open("Sales.SemanticModel/definition/tables").Models[0].Model.RelationshipsKnown {
		t.Error("a folder of tables passes for a whole model")
	}
	if _, err := Open(filepath.Join(dir, "all.tar.gz")); !errors.Is(err, errTar) {
		t.Errorf("a tar archive gives %v", err)
	}
}
