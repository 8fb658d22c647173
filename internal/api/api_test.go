package api_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/xuri/excelize/v2"

	"github.com/headwater-bi/headwater/internal/viewer"
)

func TestPagesStayThoseOfOneAnswerThroughAnImport(t *testing.T) {
	c := serveModels(t, "B", "C", "D", "E", "F")
	first := c.get("items?kind=model&limit=2")
	c.scan(2, "B", "C", "D", "E", "F", "A")
	pages := []string{first.names()}
	for page := first; page.next() != ""; pages = append(pages, page.names()) {
		if page = c.send(http.MethodGet, page.next(), "", ""); page.header.Get("X-Total-Count") != "5" {
			t.Fatalf("got %+v", page)
		}
	}
	if names := strings.Join(pages, "|"); names != "BC|DE|F" {
		t.Errorf("got the pages %s", names)
	}
	for query, want := range map[string]string{"": "ABCDEF", "&offset=4": "EF", "&offset=1&limit=2": "BC", "&offset=9": "", "&as_of=2026-03-01": "BCDEF",
		"&offset=1&limit=9223372036854775807": "BCDEF"} {
		if got := c.get("items?kind=model" + query).names(); got != want {
			t.Errorf("%q gives %s, want %s", query, got, want)
		}
	}
}

func TestACursorWorksOnAnotherServerOnlyForTheSameRows(t *testing.T) {
	c := serveModels(t, "B", "C", "D")
	next := c.get("items?kind=model&limit=2").next()
	if got := serve(t, c.app).send(http.MethodGet, next, "", "").names(); got != "D" {
		t.Errorf("got %s", got)
	}
	reader := c
	reader.role = viewer.Reader
	if got := reader.send(http.MethodGet, next, "", ""); got.status != http.StatusGone {
		t.Errorf("another's cursor gives %+v", got)
	}
	c.scan(2, "B", "C", "D", "A")
	if got := serve(t, c.app).send(http.MethodGet, next, "", ""); got.status != http.StatusGone {
		t.Errorf("got %+v", got)
	}
}

func TestExportsAreWholeAndStayText(t *testing.T) {
	c := serveModels(t, "=1+1", "B", "C")
	csv := c.get("items?kind=model&format=csv")
	if strings.Count(csv.body, "\n") != 4 || !strings.Contains(csv.body, ",'=1+1,") || csv.header.Get("Content-Disposition") != "attachment; filename=items.csv" {
		t.Errorf("got %+v", csv)
	}
	book := must(excelize.OpenReader(strings.NewReader(c.get("items?kind=model&format=XLSX").body)))
	found := false
	for _, sheet := range book.GetSheetList() {
		rows := must(book.GetRows(sheet))
		found = found || len(rows) == 4 && rows[0][0] == "id" && rows[1][2] == "=1+1"
	}
	if !found {
		t.Error("no sheet has the rows")
	}
}

func TestErrorsAreProblemDetails(t *testing.T) {
	c := serveModels(t, "Twin", "Twin")
	expect := func(what string, got response, status int, words string) {
		var p struct {
			Title  string `json:"title"`
			Status int    `json:"status"`
		}
		err := json.Unmarshal([]byte(got.body), &p)
		if err != nil || got.status != status || p.Status != status || p.Title == "" ||
			got.header.Get("Content-Type") != "application/problem+json" || !strings.Contains(got.body, words) {
			t.Errorf("%s: got %d %s, want %d and %s", what, got.status, got.body, status, words)
		}
	}
	for path, words := range map[string]string{
		"items?ownr=x": "no parameter", "items?kind=a&kind=b": "more than once", "items?all=maybe": "true or false", "items?kind=%zz": "cannot be read",
		"items?limit=0": "1 or more", "items?offset=-1": "0 or more", "items?cursor=x": "cursor", "items?format=table": "json, csv or xlsx",
		"items?format=csv&limit=1": "in full", "items?as_of=soon": "as_of", "usage?days=0": "1 or more", "show": "item is needed", "items?order=size": "place or",
	} {
		expect(path, c.get(path), http.StatusBadRequest, words)
	}
	expect("no item", c.get("show?item=<b>"), http.StatusNotFound, `\u003cb\u003e`)
	expect("no question", c.get("nothing"), http.StatusNotFound, prefix+"/api/v1/openapi.json")
	expect("twins", c.get("show?item=twin"), http.StatusConflict, `{"id":"mm","kind":"model","label":"Sales/Twin"}`)
	c.role = viewer.Steward
	expect("status", c.get("status"), http.StatusForbidden, "role")
	must(0, c.app.Close())
	expect("a closed store", c.get("items"), http.StatusInternalServerError, "log says why")
}
