package cli

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/headwater-bi/headwater/internal/read/jsondoc"
	"github.com/headwater-bi/headwater/internal/store/storetest"
)

func rawList(scan []byte, key string) (entries []string) {
	for _, n := range must(jsondoc.Parse(must(jsondoc.Check(scan)))).Root().List(key) {
		entries = append(entries, strings.ReplaceAll(n.Raw(), "\n", ""))
	}
	return entries
}

func TestEveryWayOfSavingAScanGivesTheSameAnswers(t *testing.T) {
	clean := must(os.ReadFile("testdata/estate.json"))
	workspaces, sources := rawList(clean, "workspaces"), "["+strings.Join(rawList(clean, "datasourceInstances"), ",")+"]"
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	var gzipped, zipped bytes.Buffer
	gz := gzip.NewWriter(&gzipped)
	must(gz.Write(clean))
	must(0, gz.Close())
	archive := zip.NewWriter(&zipped)
	must(must(archive.Create("scans/scan.json")).Write(must(utf16.Bytes(clean))))
	must(must(archive.Create("readme.txt")).Write([]byte("hello")))
	must(0, archive.Close())
	forms := map[string][]byte{
		"byte-order mark": append([]byte("\xef\xbb\xbf"), clean...),
		"powershell":      must(utf16.Bytes(bytes.ReplaceAll(clean, []byte("\n"), []byte("\r\n")))),
		"ansi":            must(charmap.Windows1252.NewEncoder().Bytes(clean)),
		"gzip":            gzipped.Bytes(),
		"zip":             zipped.Bytes(),
		"array":           []byte(`[{"workspaces":[` + strings.Join(workspaces, `]},{"workspaces":[`) + `],"datasourceInstances":` + sources + `}]`),
		"json lines":      []byte(strings.Join(workspaces, "\n") + "\n" + `{"type":"datasourceInstances","instances":` + sources + "}\n"),
		"repeated keys":   []byte(`{"datasourceInstances":` + sources + `,"workspaces":[` + strings.Join(workspaces, `],"workspaces":[`) + `],"datasourceInstances":[]}`),
		"quoted":          must(jsontext.AppendQuote(nil, clean)),
	}
	p := newProgram(t, storetest.SQLite)
	answers := func(tenant string, scan []byte) string {
		p.env["HEADWATER_TENANT"] = tenant
		if o := p.pipe(scan, "import", "-", "--at", "2026-03-01"); o.code != exitDone {
			t.Fatalf("%s: %s", tenant, o.stderr)
		}
		return p.ok("list", "--all", "--format", "json") + p.ok("show", "hub", "--format", "json") + p.ok("impact", "src-sql", "--format", "json")
	}
	want := answers("clean", clean)
	for name, scan := range forms {
		if answers(name, scan) != want {
			t.Errorf("%s gives other answers", name)
		}
	}
}

func TestNamesStayTextInEveryOutput(t *testing.T) {
	const hostile = "=cmd|'/c calc'!A1 \x1b]0;x\x07\x1b[31m\u009b\u202e <script>alert(1)</script> \"]; --> %s ' OR 1=1\r\n@x"
	name := string(must(jsontext.AppendQuote(nil, hostile+"\x00")))
	scan := strings.ReplaceAll(`{"workspaces":[{"id":"w","name":N,"users":[{"groupUserAccessRight":"Admin","displayName":N}],
		"datasets":[{"id":"m","name":N,"description":N,"configuredBy":N,"endorsementDetails":{"endorsement":N},
			"tables":[{"name":N,"columns":[{"name":N}],"measures":[{"name":N,"expression":N}]}]}],
		"reports":[{"id":N,"name":N,"datasetId":"m"},{"id":"r2","name":N,"datasetId":N},{"name":N}],N:[{"id":"x","name":N}],
		"dashboards":[{"id":"d","displayName":N,"tiles":[{"title":N,"datasetId":"m"}]}]}]}`, "N:", name+":")
	scan = strings.ReplaceAll(scan, ":N", ":"+name)
	questions := [][]string{
		{"list"}, {"show", "m"}, {"show", "w"}, {"search", "calc"}, {"impact", "m"}, {"impact", "m", "--people"}, {"impact", "m", "--summary"},
		{"lineage", "m"}, {"hotspots"}, {"hotspots", "--matrix"}, {"status"},
	}
	eachEngine(t, func(t *testing.T, p program) {
		harmless := func(what string, o outcome) {
			if strings.ContainsAny(o.stdout+o.stderr, "\x00\x07\x1b\u009b\u202e") {
				t.Errorf("%s lets a control character through: %q", what, o.stdout+o.stderr)
			}
		}
		harmless("import", p.pipe([]byte(scan), "import", "-"))
		harmless("a refusal", p.expect(exitUsage, "impact", "calc"))
		for _, q := range questions {
			in := func(format string) outcome {
				return p.expect(exitDone, slices.Concat(q, []string{"--format", format})...)
			}
			for _, format := range []string{"table", "json", "csv"} {
				harmless(q[0]+" as "+format, in(format))
			}
			for _, cell := range slices.Concat(must(csv.NewReader(strings.NewReader(in("csv").stdout)).ReadAll())...) {
				if strings.HasPrefix(cell, "=") {
					t.Errorf("%s has the formula %q in CSV", q, cell)
				}
			}
			if formula := firstFormula(in("xlsx").stdout); formula != "" {
				t.Errorf("%s has the formula %q in Excel", q, formula)
			}
		}
		for _, format := range pictureFormats {
			harmless(format, p.expect(exitDone, "lineage", "m", "--format", format))
		}
		if elements := xmlElements(t, p.ok("lineage", "m", "--format", "svg")); slices.Contains(elements, "script") {
			t.Error("a name became markup in the SVG")
		}
		if got := ask[itemRow](p, "list", "model").Rows[0].Name; got != hostile+"\ufffd" {
			t.Errorf("JSON has the name as %q", got)
		}
	})
}

func firstFormula(workbook string) string {
	book := must(excelize.OpenReader(strings.NewReader(workbook)))
	for _, sheet := range book.GetSheetList() {
		for r, row := range must(book.GetRows(sheet)) {
			for c := range row {
				if formula := must(book.GetCellFormula(sheet, must(excelize.CoordinatesToCellName(c+1, r+1)))); formula != "" {
					return formula
				}
			}
		}
	}
	return ""
}

func xmlElements(t *testing.T, document string) (names []string) {
	for decoder := xml.NewDecoder(strings.NewReader(document)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return names
		}
		if err != nil {
			t.Fatal(err)
		}
		if element, ok := token.(xml.StartElement); ok {
			names = append(names, element.Name.Local)
		}
	}
}
