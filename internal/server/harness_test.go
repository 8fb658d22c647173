package server_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"sync"
	"testing"

	"github.com/headwater-bi/headwater/internal/app"
	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/server"
	"github.com/headwater-bi/headwater/internal/server/servertest"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/store/storetest"
	"github.com/headwater-bi/headwater/internal/viewer"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// logBook is a log that a test can read while the server writes it.
type logBook struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *logBook) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *logBook) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

// setUp is how a test's server differs from the default.
type setUp struct {
	// settings are dotted keys and their values.
	settings map[string]string
	at       store.Location
	demo     bool
}

func (u setUp) read() config.Settings {
	settings := config.Defaults()
	settings.Data, settings.Database = u.at.Dir, u.at.URL
	settings.Server.LogLevel, settings.Server.LogFormat = "debug", "json"
	for key, value := range u.settings {
		must(0, settings.Set(key, value))
	}
	return settings
}

type running struct {
	servertest.Server
	t   *testing.T
	app *app.App
	log *logBook
}

func start(t *testing.T, u setUp) running {
	t.Helper()
	t.Setenv("PBI_TOKEN", "")
	if u.at == (store.Location{}) {
		u.at = storetest.SQLite(t)
	}
	a, log := must(app.Open(t.Context(), u.read())), &logBook{}
	t.Cleanup(func() { _ = a.Close() })
	return running{servertest.Start(t, a, server.Options{Demo: u.demo, Log: server.NewLog(log, a.Settings.Server)}), t, a, log}
}

func person(role viewer.Role) viewer.Viewer {
	return viewer.Viewer{Person: string(role) + "@fictional.example", Name: "A " + string(role), Role: role}
}

// stranger is a browser that has not signed in.
func stranger() *http.Client {
	return &http.Client{Jar: must(cookiejar.New(nil)), CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

func (s running) token(r app.TokenRequest) string {
	r.Name, r.Days = "test", 1
	return "Bearer " + string(must(s.app.CreateToken(s.t.Context(), r)).Summary.Token)
}

type reply struct {
	status int
	header http.Header
	body   string
}

// send takes "METHOD target [body]", where a target that is a path is on the server's listener, and pairs of headers.
func (s running) send(client *http.Client, line string, headers ...string) reply {
	s.t.Helper()
	method, rest, _ := strings.Cut(line, " ")
	target, body, _ := strings.Cut(rest, " ")
	if strings.HasPrefix(target, "/") {
		target = "http://" + s.Addr().String() + target
	}
	request := must(http.NewRequestWithContext(s.t.Context(), method, target, strings.NewReader(body)))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	if host := request.Header.Get("Host"); host != "" {
		request.Host = host
	}
	response, err := client.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	return reply{response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))}
}

func (s running) expect(status int, client *http.Client, line string, headers ...string) reply {
	s.t.Helper()
	got := s.send(client, line, headers...)
	if got.status != status {
		s.t.Errorf("%.80s %q: got %d, want %d\n%.300s", line, headers, got.status, status, got.body)
	}
	return got
}

// viewerOf returns whom the session cookie that a reply sets stands for.
func (s running) viewerOf(r reply) viewer.Viewer {
	for _, line := range r.header.Values("Set-Cookie") {
		if c := must(http.ParseSetCookie(line)); strings.Contains(c.Name, "session") {
			return must(s.app.SessionViewer(s.t.Context(), c.Value))
		}
	}
	return viewer.Viewer{}
}
