package render

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"
)

func opened(t *testing.T, content string) *excelize.File {
	t.Helper()
	file, err := excelize.OpenReader(strings.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	return file
}

func sheetRows(t *testing.T, file *excelize.File, sheet string) [][]string {
	t.Helper()
	rows, err := file.GetRows(sheet)
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func firstSheetXML(t *testing.T, content string) string {
	t.Helper()
	archive, err := zip.NewReader(strings.NewReader(content), int64(len(content)))
	if err != nil {
		t.Fatal(err)
	}
	sheet, err := fs.ReadFile(archive, "xl/worksheets/sheet1.xml")
	if err != nil {
		t.Fatal(err)
	}
	return string(sheet)
}

func TestWorkbook(t *testing.T) {
	content := written(t, XLSX, sample(), Options{})
	file := opened(t, content)
	equal(t, file.GetSheetList(), []string{"Rows", "Summary", "Gaps"})
	equal(t, sheetRows(t, file, "Rows")[1], []string{"a", "Weekly margin", "-1200", "0.1", "TRUE", "", "2026-03-04 05:06:07", "direct; app", "Sales > Weekly margin"})
	equal(t, sheetRows(t, file, "Summary"), [][]string{{"As of (UTC)", "2026-03-04 05:06:07"}, {"", "2 reports depend on Sales."}, {"reports", "2"}})
	equal(t, sheetRows(t, file, "Gaps"), [][]string{{"kind", "subject", "reason"}, {"clients", "", "Excel is not in a scan."}})
	for _, want := range []string{`state="frozen"`, `<autoFilter ref="$A$1:$I$3"`, "<v>46085.2"} {
		if sheet := firstSheetXML(t, content); !strings.Contains(sheet, want) {
			t.Errorf("no %s in %s", want, sheet)
		}
	}
}

func TestWorkbookTextStaysText(t *testing.T) {
	content := written(t, XLSX, named("=1+1", "007", "_x0041_", "a\x00\uffff<b>\nc", strings.Repeat("😀", 20000)), Options{})
	rows := sheetRows(t, opened(t, content), "Rows")
	for i, want := range []string{"=1+1", "007", "_x0041_", `a\x00\uffff<b>` + "\nc"} {
		equal(t, rows[i+1][1], want)
	}
	if long := rows[5][1]; !strings.HasSuffix(long, "😀"+cutNotice) || len(utf16.Encode([]rune(long))) > excelize.TotalCellChars {
		t.Errorf("a long cell ends %q", long[len(long)-80:])
	}
	if sheet := firstSheetXML(t, content); strings.Contains(sheet, "<f>") || strings.Contains(sheet, "<v>") {
		t.Error("text became a formula or a number")
	}
}

func TestRowsContinueOnAnotherSheet(t *testing.T) {
	doc, err := newDocument(named("a", "b", "c").Parts())
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	if err := writeXLSX(&out, doc, 2); err != nil {
		t.Fatal(err)
	}
	file := opened(t, out.String())
	equal(t, file.GetSheetList(), []string{"Rows", "Rows 2", "Summary", "Gaps"})
	equal(t, sheetRows(t, file, "Rows 2"), [][]string{{"id", "name"}, {"id", "c"}})
}
