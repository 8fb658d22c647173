package signin

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/headwater-bi/headwater/internal/microsoft"
)

const (
	authority = "https://login.test"
	scope     = "https://api.test/.default"
)

// TestMain removes whatever could give a test this machine's identity.
func TestMain(m *testing.M) {
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		for _, prefix := range []string{"AZURE_", "MSAL_", "IDENTITY_", "MSI_", "IMDS_", "PBI_"} {
			if strings.HasPrefix(name, prefix) {
				_ = os.Unsetenv(name)
			}
		}
	}
	m.Run()
}

// entra is an in-process sign-in service. Sign-ins go one at a time, so it needs no lock.
type entra struct {
	tokenHost string
	// refuse, if set, answers in place of the token endpoint.
	refuse func(http.ResponseWriter)

	hosts map[string]bool
	forms []url.Values
}

func newEntra() *entra { return &entra{tokenHost: authority, hosts: map[string]bool{}} }

func (e *entra) RoundTrip(r *http.Request) (*http.Response, error) {
	e.hosts[r.URL.Host] = true
	w := httptest.NewRecorder()
	switch {
	case strings.HasSuffix(r.URL.Path, "/openid-configuration"):
		fmt.Fprintf(w, `{"issuer":"%s/tenant/v2.0","authorization_endpoint":"%[1]s/tenant/authorize","token_endpoint":"%s/tenant/oauth2/v2.0/token"}`, authority, e.tokenHost)
	case strings.HasSuffix(r.URL.Path, "/devicecode"):
		fmt.Fprint(w, `{"user_code":"ABC","device_code":"d","verification_uri":"https://login.test/device","expires_in":900,"interval":1}`)
	case e.refuse != nil:
		e.refuse(w)
	default:
		if err := r.ParseForm(); err != nil {
			return nil, err
		}
		e.forms = append(e.forms, r.PostForm)
		user := ""
		if r.PostForm.Get("grant_type") != "client_credentials" {
			user = fmt.Sprintf(`,"refresh_token":"r","client_info":"%s","id_token":"%s"`, encoded(`{"uid":"u","utid":"tenant"}`), jwt(`{"tid":"tenant","oid":"u","preferred_username":"ana"}`))
		}
		fmt.Fprintf(w, `{"access_token":"token-%d","expires_in":3600,"token_type":"Bearer"%s}`, len(e.forms), user)
	}
	response := w.Result()
	response.Request = r
	return response, nil
}

func encoded(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }
func jwt(claims string) string   { return encoded(`{"alg":"none"}`) + "." + encoded(claims) + ".x" }

func signIn(t *testing.T, s Settings, opts Options) microsoft.TokenSource {
	t.Helper()
	s.TenantID, s.ClientID = "tenant", "client"
	source, err := New(microsoft.Cloud{Authority: authority}, s, opts)
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func gives(t *testing.T, source microsoft.TokenSource, want string) {
	t.Helper()
	if got, err := source.Token(t.Context(), scope); got != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

// renews checks that a source keeps its first token until that is discarded.
func renews(t *testing.T, source microsoft.TokenSource) {
	t.Helper()
	gives(t, source, "token-1")
	gives(t, source, "token-1")
	for range 2 {
		if !source.Discard(scope, "token-1") {
			t.Error("the source says that it cannot renew")
		}
		gives(t, source, "token-2")
	}
}

func file(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
