package server_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/app"
	"github.com/headwater-bi/headwater/internal/route"
	"github.com/headwater-bi/headwater/internal/server"
	"github.com/headwater-bi/headwater/internal/store/storetest"
	"github.com/headwater-bi/headwater/internal/viewer"
)

// TestBadSettingsAreRefused binds nothing, since each is refused first.
func TestBadSettingsAreRefused(t *testing.T) {
	t.Setenv("HEADWATER_OIDC_CLIENT_SECRET", "")
	const team = " oidc.tenant_id=" + tenantID + " oidc.client_id=app"
	for given, want := range map[string]string{
		"listen=0.0.0.0:0": "needs sign-in through Entra ID", "listen=:0": ":0 is not a loopback", "listen=[::]:0": "not a loopback",
		"listen=127.0.0.1.example:0": "not a loopback", "public_url=https://bi.example": "bi.example is not a loopback", "hosts=bi.example": "not a loopback",
		"listen=localhost": "not an address to listen on", "listen=127.0.0.1:99999": "not an address to listen on",
		"public_url=bi.example": "must be the address", "public_url=http://localhost/a{b}c": "may hold only", "trusted_proxies=proxy": "not an IP address",
		"tls.key_file=k.pem": "needs both", "tls.key_file=k.pem tls.certificate_file=c.pem": "c.pem",
		"listen=:0" + team: "needs server.public_url", "public_url=http://bi.example" + team: "must start with https",
		team: "client secret", "oidc.secret_file=none" + team: "cannot be read", "oidc.groups.reader=Sales" + team: "object id",
		"oidc.tenant_id=common": "GUID", "oidc.tenant_id=" + tenantID: "client_id",
	} {
		u := setUp{settings: map[string]string{}}
		for pair := range strings.FieldsSeq(given) {
			key, value, _ := strings.Cut(pair, "=")
			u.settings["server."+key] = value
		}
		_, err := server.Listen(t.Context(), u.read(), server.Options{})
		if _, refused := errors.AsType[*answer.Refusal](err); !refused || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", given, err, want)
		}
	}
}

func TestTheHostIsChecked(t *testing.T) {
	s := start(t, setUp{})
	browser := s.Client(viewer.Operator())
	for _, path := range []string{"/", "/api/v1/items", "/healthz"} {
		s.expect(http.StatusMisdirectedRequest, browser, "GET "+path, "Host", "other.example")
		s.expect(http.StatusMisdirectedRequest, browser, "GET "+path, "Host", "localhost.other.example", "X-Forwarded-Host", "localhost")
	}
	s.expect(http.StatusOK, stranger(), "GET /healthz", "Host", "LocalHost:1")
	s.expect(http.StatusOK, stranger(), "GET /readyz", "Host", "192.0.2.7:8470")
	s.expect(http.StatusMisdirectedRequest, stranger(), "GET /", "Host", "192.0.2.7:8470")
}

func TestRefusalsComeFromTheRightFace(t *testing.T) {
	s := start(t, setUp{settings: map[string]string{"server.upload_mb": "2"}})
	count := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n, err := io.Copy(io.Discard, r.Body)
		fmt.Fprint(w, n, err)
	})
	s.AddRoutes(
		route.Route{Pattern: "GET /forgotten", Handler: count},
		route.Route{Pattern: "POST /form", Role: viewer.Reader, Handler: count},
		route.Route{Pattern: "POST /file", Role: viewer.Reader, Handler: count, Upload: true},
		route.Route{Pattern: "GET /faulty", Role: viewer.Reader, Handler: http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic("the cause") })},
	)
	browser, megabyte := s.Client(viewer.Operator()), strings.Repeat("x", 1<<20)
	for line, status := range map[string]int{
		"GET /forgotten": 403, "GET /nothing": 404, "GET //search": 404, "GET /form": 405, "GET /faulty": 500, "DELETE /api/v1/items": 405, "GET /api/v1/nothing": 404,
	} {
		got, want := s.expect(status, browser, line), "text/html"
		if strings.Contains(line, "/api/") {
			want = "application/problem+json"
		}
		if !strings.HasPrefix(got.header.Get("Content-Type"), want) || strings.Contains(got.body, "the cause") || (status == 405) != (got.header.Get("Allow") != "") ||
			!strings.HasPrefix(got.header.Get("Content-Security-Policy"), "default-src 'none'; script-src 'self'") {
			t.Errorf("%s: got %v", line, got.header)
		}
	}
	if !strings.Contains(s.log.String(), "the cause") {
		t.Error("the panic was not logged")
	}
	s.expect(http.StatusOK, browser, "POST /form "+megabyte)
	s.expect(http.StatusRequestEntityTooLarge, browser, "POST /form x"+megabyte, "Expect", "100-continue")
	s.expect(http.StatusOK, browser, "POST /file "+megabyte+megabyte)
	s.expect(http.StatusRequestEntityTooLarge, browser, "POST /file x"+megabyte+megabyte, "Expect", "100-continue")
	s.expect(http.StatusForbidden, browser, "POST /form", "Origin", "https://other.example")
	s.expect(http.StatusOK, browser, "POST /form", "Origin", s.URL())

	// A body of unstated length is cut off at the limit.
	response, err := browser.Do(must(http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL()+"/form", io.MultiReader(strings.NewReader(megabyte+"x")))))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	if got := string(must(io.ReadAll(response.Body))); got != "1048576 http: request body too large" {
		t.Errorf("got %q", got)
	}
	if got := s.send(browser, "GET /", "Accept-Encoding", "gzip"); got.header.Get("Content-Encoding") != "gzip" {
		t.Errorf("got %v", got.header)
	}
}

func TestRatesAreLimitedPerClient(t *testing.T) {
	s := start(t, setUp{settings: map[string]string{"server.requests_per_second": "1", "server.trusted_proxies": "127.0.0.1, 10.0.0.0/8"}})
	statuses := make(chan int, 30)
	hasty, calm := s.Client(person(viewer.Administrator)), s.Client(person(viewer.Certifier))
	var group sync.WaitGroup
	for range cap(statuses) {
		group.Go(func() { statuses <- s.send(hasty, "GET /api/v1/items").status })
	}
	group.Wait()
	counts := map[int]int{}
	for range cap(statuses) {
		counts[<-statuses]++
	}
	if counts[http.StatusOK] < 6 || counts[http.StatusTooManyRequests] == 0 || len(counts) != 2 {
		t.Errorf("got %v", counts)
	}
	s.expect(http.StatusOK, calm, "GET /api/v1/items")

	// A client cannot shed its failures by what it puts before the proxy's word.
	var last reply
	for i := range 30 {
		last = s.send(stranger(), "GET /api/v1/items", "Authorization", "Bearer old", "X-Forwarded-For", fmt.Sprintf("198.51.100.%d, 192.0.2.1, 10.1.1.1", i))
		if last.status == http.StatusTooManyRequests {
			break
		}
	}
	if last.status != http.StatusTooManyRequests || last.header.Get("Retry-After") == "" {
		t.Errorf("got %+v", last)
	}
	s.expect(http.StatusUnauthorized, stranger(), "GET /api/v1/items", "Authorization", "Bearer old", "X-Forwarded-For", "192.0.2.2")
	s.expect(http.StatusOK, stranger(), "GET /api/v1/items", "Authorization", s.token(app.TokenRequest{Role: viewer.Steward}), "X-Forwarded-For", "192.0.2.1")
}

func TestProbesTellAliveFromReady(t *testing.T) {
	s := start(t, setUp{})
	browser := s.Client(viewer.Operator())
	got := s.expect(http.StatusOK, browser, "GET /metrics").body
	if strings.Contains(got, "headwater_data_age_seconds") || !strings.Contains(got, "headwater_store_up 1") {
		t.Errorf("an empty store has no age:\n%s", got)
	}
	s.expect(http.StatusOK, stranger(), "GET /readyz")
	must(0, s.app.Close())
	s.expect(http.StatusOK, browser, "GET /healthz")
	s.expect(http.StatusServiceUnavailable, stranger(), "GET /readyz")
	s.expect(http.StatusServiceUnavailable, browser, "GET /api/v1/items")
}

func TestStoppingLetsARequestFinish(t *testing.T) {
	t.Setenv("PBI_TOKEN", "")
	settings := setUp{at: storetest.SQLite(t), settings: map[string]string{"server.listen": "0"}}.read()
	a, log := must(app.Open(t.Context(), settings)), &logBook{}
	defer func() { _ = a.Close() }()
	s := must(server.Listen(t.Context(), settings, server.Options{Log: server.NewLog(log, settings.Server)}))
	must(0, s.Attach(t.Context(), a))
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	s.AddRoutes(route.Route{Pattern: "GET /slow", Role: viewer.Anyone, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for stop(); !strings.Contains(log.String(), "stopping"); {
			time.Sleep(time.Millisecond)
		}
		time.Sleep(50 * time.Millisecond)
		fmt.Fprint(w, "whole ", r.Context().Err())
	})})
	stopped := make(chan error)
	go func() { stopped <- s.Serve(ctx) }()
	got := running{t: t}.send(stranger(), "GET "+s.URL()+"/slow")
	if err := <-stopped; err != nil || got.body != "whole <nil>" || strings.Count(log.String(), "no way to sign in") != 1 {
		t.Errorf("got %v, %+v\n%s", err, got, log)
	}
}
