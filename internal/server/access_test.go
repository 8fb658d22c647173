package server_test

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/headwater-bi/headwater/internal/app"
	"github.com/headwater-bi/headwater/internal/store/storetest"
	"github.com/headwater-bi/headwater/internal/viewer"
)

// TestEveryRouteAdmitsOnlyItsRoles takes the routes from the faces, so that a new one is covered.
func TestEveryRouteAdmitsOnlyItsRoles(t *testing.T) {
	s := start(t, setUp{demo: true, settings: map[string]string{"server.requests_per_second": "0"}})
	// What needs no sign-in is named here, so that a face cannot open a route unnoticed.
	public := []string{"GET /healthz", "GET /readyz", "GET /signin", "POST /signout", "GET /static/{name}"}
	ranks := []viewer.Role{viewer.Anyone, viewer.Reader, viewer.Steward, viewer.Certifier, viewer.Administrator}
	wildcards := regexp.MustCompile(`\{\w[^}]*\}`)
	clients, tokens := map[viewer.Role]*http.Client{viewer.Anyone: stranger()}, map[viewer.Role]string{}
	for _, role := range ranks[1:] {
		clients[role], tokens[role] = s.Client(person(role)), s.token(app.TokenRequest{Role: role, Person: person(role).Person, Write: true})
	}
	readOnly, metricsOnly := s.token(app.TokenRequest{Role: viewer.Administrator}), s.token(app.TokenRequest{Role: app.MetricsScope})
	if len(s.Routes()) < 30 {
		t.Fatalf("only %d routes", len(s.Routes()))
	}
	for _, r := range s.Routes() {
		line := wildcards.ReplaceAllString(strings.TrimSuffix(r.Pattern, "{$}"), "x")
		need := slices.Index(ranks, r.Role)
		if need < 0 || (need == 0) != slices.Contains(public, r.Pattern) {
			t.Errorf("%s is for %q", r.Pattern, r.Role)
		}
		check := func(who string, got reply, admitted bool, refusal int) {
			// Without Entra ID, /signin can only say how to get a link.
			refused := got.status == http.StatusUnauthorized && r.Pattern != "GET /signin" || got.status == http.StatusForbidden
			if admitted && (refused || got.status >= 500) || !admitted && got.status != refusal {
				t.Errorf("%s as %s: got %d, and being let in should be %t", line, who, got.status, admitted)
			}
			if need > 0 && !strings.Contains(got.header.Get("Cache-Control"), "no-store") {
				t.Errorf("%s may be cached", line)
			}
		}
		check("a stranger", s.send(clients[viewer.Anyone], line), need == 0, http.StatusUnauthorized)
		takesTokens := strings.Contains(line, " /api/") || line == "GET /metrics"
		for rank, role := range ranks {
			if rank == 0 {
				continue
			}
			check(string(role), s.send(clients[role], line), rank >= need, http.StatusForbidden)
			if line == "POST /signout" {
				clients[role] = s.Client(person(role))
			}
			if got := s.send(stranger(), line, "Authorization", tokens[role]); takesTokens {
				check(string(role)+"'s token", got, rank >= need, http.StatusForbidden)
			} else {
				check("a token, on the site", got, need == 0, http.StatusUnauthorized)
			}
		}
		if takesTokens {
			check("a read-only token", s.send(stranger(), line, "Authorization", readOnly), strings.HasPrefix(line, "GET "), http.StatusForbidden)
			check("a metrics token", s.send(stranger(), line, "Authorization", metricsOnly), line == "GET /metrics", http.StatusForbidden)
		}
		if !strings.HasPrefix(line, "GET ") {
			s.expect(http.StatusForbidden, clients[viewer.Administrator], line, "Sec-Fetch-Site", "cross-site")
		}
	}
}

func TestALinkSignsInOnceAndTheSessionIsShared(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		at := engine(t)
		// The replicas are one site to a browser.
		same := setUp{at: at, settings: map[string]string{"server.public_url": "http://localhost"}}
		s, replica, browser := start(t, same), start(t, same), stranger()
		link := strings.TrimPrefix(s.Link(person(viewer.Steward)), s.URL())
		s.expect(http.StatusUnauthorized, browser, "GET /api/v1/items")
		s.expect(http.StatusUnauthorized, browser, "HEAD "+link)
		got := s.expect(http.StatusSeeOther, browser, "GET "+link)
		cookie := must(http.ParseSetCookie(got.header.Get("Set-Cookie")))
		if got.header.Get("Location") != "/" || !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode || s.viewerOf(got).Role != viewer.Steward {
			t.Errorf("got %v", got.header)
		}
		s.expect(http.StatusUnauthorized, stranger(), "GET "+link)
		s.expect(http.StatusSeeOther, browser, "GET "+link)
		replica.expect(http.StatusOK, browser, "GET /api/v1/items")
		s.send(browser, "GET /search?q=private-word")
		token := s.token(app.TokenRequest{Role: viewer.Steward})
		s.expect(http.StatusOK, stranger(), "GET /api/v1/items", "Authorization", token)
		s.expect(http.StatusUnauthorized, browser, "GET /api/v1/items", "Authorization", "Bearer "+cookie.Value)

		replica.expect(http.StatusSeeOther, browser, "POST /signout")
		s.expect(http.StatusUnauthorized, stranger(), "GET /api/v1/items", "Cookie", cookie.Name+"="+cookie.Value)
		written := s.log.String() + folderText(at.Dir)
		for _, secret := range []string{strings.TrimPrefix(link, "/?token="), cookie.Value, strings.TrimPrefix(token, "Bearer hw_"), "private-word"} {
			if strings.Contains(written, secret) || !strings.Contains(written, `"path":"/search"`) {
				t.Errorf("%s was written down, or nothing was", secret)
			}
		}
	})
}

func folderText(dir string) string {
	var text strings.Builder
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			content, _ := os.ReadFile(path) // Windows will not read a file that is locked
			text.Write(content)
		}
		return nil
	})
	return text.String()
}

func TestASessionExpires(t *testing.T) {
	s := start(t, setUp{settings: map[string]string{"server.session_life": "1ns"}})
	s.expect(http.StatusUnauthorized, s.Client(viewer.Operator()), "GET /api/v1/items")
}

func TestOnlyTheDemoSwitchesRoles(t *testing.T) {
	ordinary := start(t, setUp{})
	ordinary.expect(http.StatusNotFound, ordinary.Client(person(viewer.Reader)), "POST /demo/role role=administrator")

	s := start(t, setUp{demo: true})
	browser, people := s.Client(person(viewer.Reader)), map[string]bool{}
	for i, p := range app.DemoPersonas() {
		got := s.expect(http.StatusSeeOther, browser, "POST /demo/role role="+p.ID+"&next=/search%3Fq=a")
		v := s.viewerOf(got)
		people[v.Person] = true
		if v.Name != p.Viewer.Name || len(v.Principals) == 0 || got.header.Get("Location") != "/search?q=a" || i < 4 && (v.Role != viewer.Roles()[i] || p.ID != string(v.Role)) {
			t.Errorf("%s: got %+v, %v", p.ID, v, got.header)
		}
	}
	if len(people) < 6 {
		t.Errorf("got %v", people)
	}
	s.expect(http.StatusBadRequest, browser, "POST /demo/role role=emperor")
}

func TestNextStaysOnThisSite(t *testing.T) {
	for _, prefix := range []string{"", "/bi"} {
		s := start(t, setUp{settings: map[string]string{"server.public_url": "http://localhost" + prefix}})
		browser := stranger()
		s.expect(http.StatusSeeOther, browser, "GET "+strings.TrimPrefix(s.Link(viewer.Operator()), "http://localhost"))
		for next, want := range map[string]string{
			"/items/a%3Fview=b": "/items/a?view=b", prefix + "/items/a": "/items/a", "/bills": "/bills", "": "/", "items": "/",
			"https://other.example/": "/", "//other.example": "/", "/%5Cother.example": "/", "/%09/other.example": "/", "/.//other.example": "/",
			"/a/../../other": "/", "/%252Fother.example": "/", "javascript:x": "/", "/signin/callback%3Fcode=1": "/", prefix + "/signin": "/",
		} {
			if got := s.expect(http.StatusSeeOther, browser, "GET "+prefix+"/signin?next="+next).header.Get("Location"); got != prefix+want {
				t.Errorf("%q under %q: got %q, want %q", next, prefix, got, prefix+want)
			}
		}
	}
}
