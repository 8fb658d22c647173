// Package servertest runs a real server for a test. The site and the API can use it from their _test packages.
package servertest

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"testing"

	"github.com/headwater-bi/headwater/internal/app"
	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/server"
	"github.com/headwater-bi/headwater/internal/viewer"
)

// Server is a server on a free loopback port.
type Server struct {
	*server.Server
	t testing.TB
}

// Start serves the App until the test ends, with collection switched off. Without a log, errors go to the test's.
func Start(t testing.TB, a *app.App, options server.Options) Server {
	t.Helper()
	if options.Log == nil {
		options.Log = slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError}))
	}
	settings := &a.Settings.Server
	if settings.Listen == config.DefaultListen {
		settings.Listen = "127.0.0.1:0"
	}
	settings.Schedule.Inventory, settings.Schedule.Activity = config.ScheduleOff, config.ScheduleOff
	s, err := server.Listen(t.Context(), a.Settings, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	if err := s.Attach(t.Context(), a); err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.WithoutCancel(t.Context()))
	stopped := make(chan error)
	go func() { stopped <- s.Serve(ctx) }()
	t.Cleanup(func() {
		stop()
		if err := <-stopped; err != nil {
			t.Error(err)
		}
	})
	return Server{s, t}
}

// Link returns an address that signs a browser in as the viewer, once.
func (s Server) Link(v viewer.Viewer) string {
	s.t.Helper()
	link, err := s.SignInAddress(s.t.Context(), v)
	if err != nil {
		s.t.Fatal(err)
	}
	return link
}

// Client returns an HTTP client that is signed in as the viewer, and follows no redirect.
func (s Server) Client(v viewer.Viewer) *http.Client {
	s.t.Helper()
	jar, _ := cookiejar.New(nil) // it has no way to fail
	client := &http.Client{Jar: jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, s.Link(v), nil)
	if err != nil {
		s.t.Fatal(err)
	}
	response, err := client.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	if err := response.Body.Close(); err != nil || response.StatusCode != http.StatusSeeOther {
		s.t.Fatalf("signing in gave %s (%v)", response.Status, err)
	}
	return client
}
