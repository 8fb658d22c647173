package api_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/headwater-bi/headwater/internal/api"
	"github.com/headwater-bi/headwater/internal/app"
	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/ingest"
	"github.com/headwater-bi/headwater/internal/viewer"
)

const prefix = "/governance"

// client calls the API on loopback. It names its role in a header, in place of signing in.
type client struct {
	*testing.T
	app  *app.App
	url  string
	role viewer.Role
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func settingsIn(t *testing.T) config.Settings {
	settings := config.Defaults()
	settings.Data = t.TempDir()
	return settings
}

// asOperator makes a client the viewer that the command line is.
const asOperator viewer.Role = "operator"

func serve(t *testing.T, a *app.App) client {
	mux := http.NewServeMux()
	for _, r := range api.New(a, prefix).Routes() {
		mux.Handle(r.Pattern, r.Handler)
	}
	server := httptest.NewServer(http.StripPrefix(prefix, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := viewer.Viewer{Person: "ada@fictional.example", Role: viewer.Role(r.Header.Get("Role"))}
		if v.Role == asOperator {
			v = viewer.Operator()
		}
		mux.ServeHTTP(w, r.WithContext(viewer.With(r.Context(), v)))
	})))
	t.Cleanup(server.Close)
	return client{t, a, server.URL, viewer.Administrator}
}

// serveModels serves one workspace with a model for each name.
func serveModels(t *testing.T, names ...string) client {
	a := must(app.Open(t.Context(), settingsIn(t)))
	t.Cleanup(func() { must(0, a.Close()) })
	c := serve(t, a)
	c.scan(1, names...)
	return c
}

func (c client) scan(dayOfMarch int, names ...string) {
	var models []map[string]string
	for i, name := range names {
		models = append(models, map[string]string{"id": strings.Repeat("m", i+1), "name": name})
	}
	scan := `{"workspaces":[{"id":"w","name":"Sales","datasets":` + string(must(json.Marshal(models))) + `}]}`
	must(c.app.Import(c.Context(), ingest.Request{Paths: []string{"-"}, Stdin: strings.NewReader(scan), At: time.Date(2026, 3, dayOfMarch, 0, 0, 0, 0, time.UTC)}))
}

type response struct {
	status int
	header http.Header
	body   string
}

func (c client) send(method, path, mediaType, body string) response {
	request := must(http.NewRequestWithContext(c.Context(), method, c.url+path, strings.NewReader(body)))
	request.Header.Set("Role", string(c.role))
	request.Header.Set("Content-Type", mediaType)
	r, err := http.DefaultClient.Do(request)
	if err != nil {
		c.Fatal(err)
	}
	defer func() { _ = r.Body.Close() }()
	return response{r.StatusCode, r.Header, string(must(io.ReadAll(r.Body)))}
}

func (c client) get(path string) response {
	return c.send(http.MethodGet, prefix+"/api/v1/"+path, "", "")
}

func (r response) names() string {
	var a struct {
		Rows []struct {
			Name string `json:"name"`
		} `json:"rows"`
	}
	must(0, json.Unmarshal([]byte(r.body), &a))
	var names strings.Builder
	for _, row := range a.Rows {
		names.WriteString(row.Name)
	}
	return names.String()
}

func (r response) next() string {
	link, _, _ := strings.Cut(strings.TrimPrefix(r.header.Get("Link"), "<"), `>; rel="next"`)
	return link
}
