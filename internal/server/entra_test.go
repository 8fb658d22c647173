package server_test

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"github.com/go-json-experiment/json"
	"golang.org/x/oauth2"

	"github.com/headwater-bi/headwater/internal/store/storetest"
	"github.com/headwater-bi/headwater/internal/viewer"
)

const (
	tenantID     = "0f1c7100-0000-4000-8000-000000000001"
	stewardsID   = "0f1c7100-0000-4000-8000-0000000000aa"
	clientSecret = "fictional~client-secret"
)

type claims = map[string]any

// directory is an OpenID provider on loopback, at the addresses that Entra ID uses.
type directory struct {
	*httptest.Server
	issuer string
	key    *ecdsa.PrivateKey
	grants sync.Map
}

// grant is what a code stands for.
type grant struct {
	asked   url.Values
	idToken string
}

func newDirectory(t *testing.T) *directory {
	d := &directory{key: must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))}
	provider := &oidctest.Server{Algorithms: []string{oidc.ES256}, PublicKeys: []oidctest.PublicKey{{PublicKey: d.key.Public(), KeyID: "key", Algorithm: oidc.ES256}}}
	const base = "/" + tenantID + "/v2.0"
	mux := http.NewServeMux()
	mux.Handle(base+"/", http.StripPrefix(base, provider))
	mux.HandleFunc("POST "+base+"/token", d.redeem)
	d.Server = httptest.NewServer(mux)
	t.Cleanup(d.Close)
	d.issuer = d.URL + base
	provider.SetIssuer(d.issuer)
	return d
}

func (d *directory) redeem(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	held, _ := d.grants.LoadAndDelete(r.PostFormValue("code"))
	g, _ := held.(grant)
	body := map[string]string{"access_token": "opaque", "token_type": "Bearer", "id_token": g.idToken}
	if r.PostFormValue("client_secret") != clientSecret || r.PostFormValue("redirect_uri") != g.asked.Get("redirect_uri") ||
		g.asked.Get("code_challenge_method") != "S256" || oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier")) != g.asked.Get("code_challenge") {
		w.WriteHeader(http.StatusBadRequest)
		body = map[string]string{"error": "invalid_grant", "error_description": "no good with " + r.PostFormValue("client_secret")}
	}
	must(0, json.MarshalWrite(w, body))
}

// authorise stands for the person's signing in at the address, and returns where they are sent back to.
func (d *directory) authorise(address string, differences claims) string {
	asked := must(url.Parse(address)).Query()
	all := claims{
		"iss": d.issuer, "aud": asked.Get("client_id"), "exp": time.Now().Add(time.Hour).Unix(), "nonce": asked.Get("nonce"), "sub": "pairwise",
		"tid": tenantID, "oid": "OBJECT-ID", "preferred_username": "Ada@Fictional.example", "name": "Ada Fictional",
	}
	maps.Copy(all, differences)
	code := rand.Text()
	d.grants.Store(code, grant{asked, oidctest.SignIDToken(d.key, "key", oidc.ES256, string(must(json.Marshal(all))))})
	return asked.Get("redirect_uri") + "?" + url.Values{"code": {code}, "state": {asked.Get("state")}}.Encode()
}

// team sets up a server for the directory. Its secret is saved as Windows PowerShell would.
func (d *directory) team(t *testing.T, more map[string]string) setUp {
	var content []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + clientSecret + "\r\n")) {
		content = append(content, byte(unit), byte(unit>>8))
	}
	secretFile := filepath.Join(t.TempDir(), "secret.txt")
	must(0, os.WriteFile(secretFile, content, 0o600))
	settings := map[string]string{
		"network.authority": d.URL, "server.oidc.tenant_id": strings.ToUpper(tenantID), "server.oidc.client_id": "app",
		"server.oidc.secret_file": secretFile, "server.oidc.groups.steward": strings.ToUpper(stewardsID),
	}
	maps.Copy(settings, more)
	return setUp{settings: settings}
}

func (s running) leave(browser *http.Client) string {
	return s.expect(http.StatusSeeOther, browser, "GET "+s.URL()+"/signin?next=/search%3Fq=a").header.Get("Location")
}

func (s running) signIn(d *directory, differences claims) reply {
	browser := stranger()
	return s.send(browser, "GET "+d.authorise(s.leave(browser), differences))
}

func TestEntraSignIn(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		d, browser := newDirectory(t), stranger()
		u := d.team(t, nil)
		u.at = engine(t)
		s := start(t, u)
		first, secondTab := s.leave(browser), s.leave(browser)
		back := d.authorise(first, claims{"groups": []string{"OTHER", stewardsID}})
		s.expect(http.StatusUnauthorized, stranger(), "GET "+back)
		got := s.expect(http.StatusSeeOther, browser, "GET "+back)
		want := viewer.Viewer{Person: "ada@fictional.example", Name: "Ada Fictional", Role: viewer.Steward, Principals: []string{"object-id", "other", stewardsID}}
		if v := s.viewerOf(got); !reflect.DeepEqual(v, want) || got.header.Get("Location") != "/search?q=a" {
			t.Errorf("got %+v, %v", v, got.header)
		}
		s.expect(http.StatusOK, browser, "GET "+s.URL()+"/api/v1/items")
		s.expect(http.StatusUnauthorized, browser, "GET "+back)
		s.expect(http.StatusSeeOther, browser, "GET "+d.authorise(secondTab, claims{"roles": []string{"reader"}}))

		// A code is good only with the verifier of its own attempt.
		stray := must(url.Parse(d.authorise(s.leave(stranger()), claims{"roles": []string{"reader"}}))).Query().Get("code")
		state := must(url.Parse(s.leave(browser))).Query().Get("state")
		s.expect(http.StatusUnauthorized, browser, "GET "+s.URL()+"/signin/callback?code="+stray+"&state="+state)
		if log := s.log.String(); !strings.Contains(log, "invalid_grant") || strings.Contains(log, clientSecret) || strings.Contains(log, stray) {
			t.Errorf("got %s", log)
		}
	})
}

func TestEntraDecidesTheRole(t *testing.T) {
	d := newDirectory(t)
	s, open := start(t, d.team(t, nil)), start(t, d.team(t, map[string]string{"server.oidc.default_role": "reader"}))
	overage, sources := claims{"groups": "src1"}, claims{"src1": claims{"endpoint": d.URL + "/getMemberObjects"}}
	for name, c := range map[string]struct {
		claims claims
		role   viewer.Role
		says   string
	}{
		"an app role":            {claims{"roles": []string{"Certifier"}}, viewer.Certifier, ""},
		"the highest":            {claims{"roles": []string{"Headwater.Administrator", "reader"}, "groups": []string{stewardsID}}, viewer.Administrator, ""},
		"a group above the role": {claims{"roles": []string{"reader"}, "groups": []string{stewardsID}}, viewer.Steward, ""},
		"overage with a role":    {claims{"roles": []string{"steward"}, "_claim_names": overage, "_claim_sources": sources}, viewer.Steward, ""},
		"overage":                {claims{"_claim_names": overage, "_claim_sources": sources}, "", "too many groups"},
		"the short overage":      {claims{"hasgroups": true}, "", "too many groups"},
		"nothing":                {nil, "", "has no role"},
		"roles not for people":   {claims{"roles": []string{"anyone", "metrics"}, "groups": []string{"administrator"}}, "", "has no role"},
	} {
		got := s.signIn(d, c.claims)
		if role := s.viewerOf(got).Role; role != c.role || !strings.Contains(got.body, c.says) || (role == "") != (got.status == http.StatusForbidden) {
			t.Errorf("%s: got %d as %q", name, got.status, role)
		}
		if role := open.viewerOf(open.signIn(d, c.claims)).Role; role != cmp.Or(c.role, viewer.Reader) {
			t.Errorf("%s, with a default role: got %q", name, role)
		}
	}
}

func TestEntraTokensAreChecked(t *testing.T) {
	d := newDirectory(t)
	s := start(t, d.team(t, map[string]string{"server.oidc.default_role": "reader"}))
	refused := func(name string, got reply, status int) {
		if got.status != status || s.viewerOf(got).Role != "" {
			t.Errorf("%s: got %d, %v", name, got.status, got.header)
		}
	}
	for name, value := range (claims{"iss": d.URL + "/other/v2.0", "tid": stewardsID, "aud": "other", "nonce": "other", "exp": 1, "oid": ""}) {
		refused(name, s.signIn(d, claims{name: value}), http.StatusUnauthorized)
	}
	d.key = must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	refused("an unpublished key", s.signIn(d, nil), http.StatusUnauthorized)
	browser := stranger()
	refused("declined", s.send(browser, "GET "+d.authorise(s.leave(browser), nil)+"&error=access_denied"), http.StatusUnauthorized)
	refused("a local link", s.send(browser, "GET "+must(s.app.SignInLink(t.Context(), s.URL(), viewer.Operator()))), http.StatusUnauthorized)
	d.Close()
	refused("no service", s.signIn(d, nil), http.StatusBadGateway)
}

func TestBehindAProxyWithAPrefix(t *testing.T) {
	d := newDirectory(t)
	s := start(t, d.team(t, map[string]string{"server.public_url": "https://BI.example:443/tools/hw/", "server.trusted_proxies": "127.0.0.1"}))
	// The requests go to the listener, as the proxy would send them.
	proxied := func(status int, line, cookie string) reply {
		t.Helper()
		client := stranger()
		client.Jar = nil
		return s.expect(status, client, line, "Host", "upstream:8470", "X-Forwarded-Host", "bi.example", "Origin", "https://bi.example", "Cookie", cookie)
	}
	left := proxied(http.StatusSeeOther, "GET /tools/hw/signin", "")
	attempt, _, _ := strings.Cut(left.header.Get("Set-Cookie"), ";")
	back, isPublic := strings.CutPrefix(d.authorise(left.header.Get("Location"), claims{"roles": []string{"steward"}}), "https://bi.example")
	if !isPublic {
		t.Fatalf("sent back to %s", back)
	}
	got := proxied(http.StatusSeeOther, "GET "+back, attempt)
	cookie := must(http.ParseSetCookie(got.header.Values("Set-Cookie")[1]))
	if !cookie.Secure || cookie.Path != "/tools/hw/" || got.header.Get("Location") != "/tools/hw/" || got.header.Get("Strict-Transport-Security") == "" {
		t.Errorf("got %v", got.header)
	}
	session := cookie.Name + "=" + cookie.Value
	if page := proxied(http.StatusOK, "GET /tools/hw/", session).body; !strings.Contains(page, `"/tools/hw/static/`) {
		t.Errorf("got %s", page)
	}
	proxied(http.StatusOK, "GET /tools/hw/api/v1/items", session)
	proxied(http.StatusFound, "GET /tools/hw", session)
	proxied(http.StatusNotFound, "GET /api/v1/items", session)
	proxied(http.StatusNotFound, "GET /tools/hwx/", session)
	proxied(http.StatusOK, "GET /healthz", "")
	proxied(http.StatusSeeOther, "POST /tools/hw/signout", session)
	s.expect(http.StatusMisdirectedRequest, stranger(), "GET /tools/hw/", "X-Forwarded-Host", "other.example")
}
