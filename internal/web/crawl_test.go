package web_test

import (
	"encoding/csv"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/net/html"

	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/viewer"
)

var anyID = regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f-]{27}`)

// shape is the same for addresses that differ only in their subject, order or page.
func shape(link *url.URL, everyItem bool) string {
	query, path := link.Query(), link.Path
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(query)), func(name string) bool { return strings.Contains(name, ".") })
	if !everyItem && query.Has("export") {
		return "export"
	}
	if !everyItem {
		path = anyID.ReplaceAllString(path, "ID")
	}
	return fmt.Sprint(path, names, query.Get("view"), query.Get("export"), query.Get("part"))
}

// crawl follows links from some pages, opening a few of each shape. None may lead to a refusal.
func (s *site) crawl(perShape int, everyItem bool, see func(path string, r reply), queue ...string) {
	s.t.Helper()
	home, _ := url.Parse(s.base)
	seen, shapes := map[string]string{}, map[string]int{}
	for ; len(queue) > 0; queue = queue[1:] {
		r := s.get(queue[0])
		if r.status == http.StatusSeeOther {
			r = s.get(strings.TrimPrefix(r.header.Get("Location"), home.Path))
		}
		if r.status != http.StatusOK {
			s.t.Errorf("%s, linked from %s, gives %d: %.300s", queue[0], seen[queue[0]], r.status, textOf(append(elements(r.page(), "main"), r.page())[0]))
			continue
		}
		see(queue[0], r)
		if !strings.HasPrefix(r.header.Get("Content-Type"), "text/html") {
			continue
		}
		if !strings.HasSuffix(r.body, "</html>\n") {
			s.t.Errorf("%s was not drawn", queue[0])
		}
		for _, a := range elements(r.page(), "a") {
			link, err := url.Parse(attribute(a, "href"))
			if err == nil && (link.Scheme == "https" || link.Path == "" && link.Fragment != "" && link.Fragment != "ZgotmplZ") {
				continue
			}
			if err != nil || link.Host != "" || !strings.HasPrefix(link.Path, home.Path+"/") {
				s.t.Errorf("%s has a link that leaves the site: %q", queue[0], attribute(a, "href"))
				continue
			}
			path := strings.TrimPrefix(link.RequestURI(), home.Path)
			if key := shape(link, everyItem); seen[path] == "" && shapes[key] < perShape {
				seen[path], shapes[key], queue = queue[0], shapes[key]+1, append(queue, path)
			}
		}
	}
}

func TestEveryLinkOfTheDemoLeadsToAPageForAReaderAndAnAdministrator(t *testing.T) {
	t.Parallel()
	demo := serve(t, true)
	for _, role := range []viewer.Role{viewer.Reader, viewer.Administrator} {
		t.Run(string(role), func(t *testing.T) {
			var opened []string
			demo.as(t, role).crawl(1, false, func(path string, r reply) {
				opened = append(opened, path)
				if role == viewer.Reader && (strings.Contains(r.body, "Sql.Database") || strings.Contains(r.body, "CALCULATE")) {
					t.Errorf("%s shows a reader an expression", path)
				}
			}, "/", "/search?q=sales", "/impact?source=dbo.FactSales&column=Discount")
			if got, want := slices.Contains(opened, "/sources"), role != viewer.Reader; got != want || len(opened) < 50 {
				t.Errorf("%d pages were opened; Sources among them: %v, want %v", len(opened), got, want)
			}
		})
	}
}

func TestAnEmptyStoreSaysWhatToDoUnderAPrefix(t *testing.T) {
	t.Parallel()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil || listener.Close() != nil {
		t.Fatal("no port is free", err)
	}
	s := serve(t, false, func(s *config.Settings) {
		s.Server.Listen, s.Server.PublicURL = listener.Addr().String(), "http://"+listener.Addr().String()+"/tools/headwater"
	})
	s.get("/").expect(t, http.StatusOK, "Nothing has been collected yet", "Get data in")
	s.crawl(1, false, func(path string, r reply) {
		for _, form := range elements(r.page(), "form") {
			if action := attribute(form, "action"); action != "" && !strings.HasPrefix(action, "/tools/headwater/") {
				t.Errorf("%s has a form that leaves the prefix: %s", path, action)
			}
		}
	}, "/")
}

const hostile = `=1+1 "q" 'a' </script></pre></title></option><marquee onstart=alert(1)> " onfocus="alert(2) &amp; {{.}} ] %s \`

func hostileScan(t *testing.T, version string) string {
	t.Helper()
	scan, err := os.ReadFile("testdata/hostile.json")
	if err != nil {
		t.Fatal(err)
	}
	inJSON := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace
	return strings.NewReplacer("NAME", inJSON(hostile), "TEXT", inJSON(strings.ReplaceAll(hostile, `"`, `""`)),
		"FIELD", inJSON(strings.ReplaceAll(hostile, "]", "]]")), "VERSION", version).Replace(string(scan))
}

func TestMarkupQuotesAndFormulasInNamesStayText(t *testing.T) {
	t.Parallel()
	s := serve(t, false)
	s.importScan(hostileScan(t, "1"), time.Now().Add(-48*time.Hour))
	s.importScan(hostileScan(t, "2"), time.Now().Add(-time.Hour))
	const report = "00000000-0000-4000-8000-0000000000c1"
	s.post("/feedback/"+report, url.Values{"score": {"4"}, "comment": {hostile}}).expect(t, http.StatusSeeOther)
	asText := map[string]int{}
	s.crawl(2, true, func(path string, r reply) {
		kind, _, _ := strings.Cut(r.header.Get("Content-Type"), ";")
		var texts []string
		switch kind {
		case "text/html", "image/svg+xml":
			texts = []string{inertText(t, path, r.page())}
		case "text/csv":
			texts = inertCSV(t, path, r.body)
		case "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet":
			texts = inertWorkbook(t, path, r.body)
		}
		if strings.Contains(strings.Join(texts, "\n"), hostile) {
			asText[kind]++
		}
	}, "/", "/search?q="+url.QueryEscape(hostile), "/catalog?owner="+url.QueryEscape(hostile))
	if len(asText) != 4 || asText["text/html"] < 50 {
		t.Errorf("the names were found whole in too few places: %v", asText)
	}
}

func inertText(t *testing.T, path string, page *html.Node) string {
	t.Helper()
	if len(elements(page, "marquee")) > 0 || len(elements(page, "script")) > 1 {
		t.Errorf("%s made an element of a name", path)
	}
	for n := range page.Descendants() {
		for _, a := range n.Attr {
			if strings.HasPrefix(a.Key, "on") || a.Key == "style" {
				t.Errorf("%s has the attribute %s", path, a.Key)
			}
		}
	}
	return textOf(page)
}

func inertCSV(t *testing.T, path, content string) []string {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(content, "\ufeff"))).ReadAll()
	cells := slices.Concat(records...)
	if err != nil || slices.ContainsFunc(cells, func(cell string) bool { return strings.HasPrefix(cell, "=") }) {
		t.Errorf("%s has a formula, or cannot be read: %v", path, err)
	}
	return cells
}

func inertWorkbook(t *testing.T, path, content string) (cells []string) {
	t.Helper()
	book, err := excelize.OpenReader(strings.NewReader(content))
	if err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	for _, sheet := range book.GetSheetList() {
		rows, _ := book.GetRows(sheet)
		for y, row := range rows {
			for x := range row {
				name, _ := excelize.CoordinatesToCellName(x+1, y+1)
				if formula, err := book.GetCellFormula(sheet, name); formula != "" || err != nil {
					t.Errorf("%s has a formula in %s: %v", path, name, err)
				}
			}
		}
		cells = append(cells, slices.Concat(rows...)...)
	}
	return cells
}
