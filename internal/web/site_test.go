package web_test

import (
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"

	"github.com/headwater-bi/headwater/internal/app"
	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/ingest"
	"github.com/headwater-bi/headwater/internal/server"
	"github.com/headwater-bi/headwater/internal/server/servertest"
	"github.com/headwater-bi/headwater/internal/viewer"
)

// site is a server, and a client that is signed in to it.
type site struct {
	servertest.Server
	t      *testing.T
	app    *app.App
	client *http.Client
	// base is the home page's address, without its last slash.
	base string
}

func person(role viewer.Role) viewer.Viewer {
	p, _ := app.DemoPersona(string(role))
	return p.Viewer
}

func serve(t *testing.T, demo bool, adjust ...func(*config.Settings)) *site {
	t.Helper()
	settings, open := config.Defaults(), app.Open
	settings.Data, settings.Server.RequestsPerSecond = t.TempDir(), 100_000
	for _, change := range adjust {
		change(&settings)
	}
	if demo {
		open = app.OpenDemo
	}
	a, err := open(t.Context(), settings)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := a.Close(); err != nil {
			t.Error(err)
		}
	})
	s := &site{Server: servertest.Start(t, a, server.Options{Demo: demo}), t: t, app: a}
	s.base, _, _ = strings.Cut(s.Link(viewer.Operator()), "/?")
	return s.as(t, viewer.Administrator)
}

func (s *site) as(t *testing.T, role viewer.Role) *site {
	other := *s
	other.t, other.client = t, s.Client(person(role))
	return &other
}

func (s *site) importScan(scan string, at time.Time) {
	s.t.Helper()
	if _, err := s.app.Import(s.t.Context(), ingest.Request{Paths: []string{"-"}, Stdin: strings.NewReader(scan), At: at, Full: true}); err != nil {
		s.t.Fatal(err)
	}
}

// reply is a response, read whole.
type reply struct {
	status int
	header http.Header
	body   string
}

func (s *site) send(method, path, contentType string, body io.Reader) reply {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.base+path, body)
	if err != nil {
		s.t.Fatal(err)
	}
	request.Header.Set("Content-Type", contentType)
	response, err := s.client.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		s.t.Fatal(err)
	}
	return reply{response.StatusCode, response.Header, string(content)}
}

func (s *site) get(path string) reply { return s.send(http.MethodGet, path, "", nil) }

func (s *site) post(path string, form url.Values) reply {
	return s.send(http.MethodPost, path, "application/x-www-form-urlencoded", strings.NewReader(form.Encode()))
}

func (r reply) page() *html.Node {
	page, _ := html.Parse(strings.NewReader(r.body)) // only reading can fail
	return page
}

func (r reply) expect(t *testing.T, status int, texts ...string) {
	t.Helper()
	shown := textOf(r.page())
	if r.status != status {
		t.Fatalf("the status is %d, not %d:\n%s", r.status, status, shown)
	}
	for _, text := range texts {
		if !strings.Contains(shown, text) {
			t.Errorf("the page does not say %q:\n%s", text, shown)
		}
	}
}

// column gives the text in one column of a table.
func (r reply) column(tableID string, index int) (texts []string) {
	for _, section := range elements(r.page(), "section") {
		for _, row := range elements(section, "tr") {
			if cells := elements(row, "td"); attribute(section, "id") == tableID && len(cells) > index {
				texts = append(texts, textOf(cells[index]))
			}
		}
	}
	return texts
}

func elements(under *html.Node, tag string) (found []*html.Node) {
	for n := range under.Descendants() {
		if n.Type == html.ElementNode && n.Data == tag {
			found = append(found, n)
		}
	}
	return found
}

func attribute(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func textOf(under *html.Node) string {
	var words []string
	for n := range under.Descendants() {
		if n.Type == html.TextNode {
			words = append(words, strings.Fields(n.Data)...)
		}
	}
	return strings.Join(words, " ")
}
