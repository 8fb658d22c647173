package signin

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/headwater-bi/headwater/internal/microsoft"
)

func refusal(status int, body string) func(http.ResponseWriter) {
	return func(w http.ResponseWriter) {
		w.Header().Set("Retry-After", "7")
		w.Header().Set("Location", authority+"/moved")
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func TestFailuresAreExplainedWithoutSecrets(t *testing.T) {
	t.Setenv("AZURE_CLIENT_SECRET", "sesame")
	for _, c := range []struct {
		status     int
		body, says string
		temporary  bool
	}{
		{401, `{"error":"invalid_client","error_description":"AADSTS7000215: no"}`, "the client secret is wrong (AADSTS7000215). Use the secret's Value", false},
		{400, `{"error":"x","error_description":"AADSTS700016: no"}`, "no application with this client id", false},
		{400, `{"error":"x","error_description":"AADSTS1: sesame is odd.\r\nTrace ID: 1"}`, "[hidden] is odd. Trace ID: 1 (AADSTS1)", false},
		{307, "", "HTTP 307", false},
		{503, "sesame", "HTTP 503", true},
		{429, "", "HTTP 429", true},
		{200, `{"access_token":"leaked","expi`, "sign-in failed", true},
		{200, `{"access_token":"leaked","expires_in":"soon"}`, "sign-in failed", true},
	} {
		e := newEntra()
		e.refuse = refusal(c.status, c.body)
		_, err := signIn(t, Settings{Method: ClientSecret}, Options{Transport: e}).Token(t.Context(), scope)
		failure, ok := errors.AsType[*microsoft.SignInError](err)
		if !ok || failure.Temporary != c.temporary || !strings.Contains(err.Error(), c.says) {
			t.Fatalf("%d %s: got %#v", c.status, c.body, err)
		}
		if strings.Contains(err.Error(), "sesame") || strings.Contains(err.Error(), "leaked") {
			t.Errorf("a secret is in %q", err)
		}
		if c.status == http.StatusTooManyRequests && failure.RetryAfter != 7*time.Second {
			t.Errorf("told to wait %v", failure.RetryAfter)
		}
	}
}

func TestARotatedSecretIsPickedUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e, path := newEntra(), file(t, "old")
		e.refuse = refusal(401, `{"error":"invalid_client","error_description":"AADSTS7000222: expired"}`)
		source := signIn(t, Settings{Method: ClientSecret, SecretFile: path}, Options{Transport: e})
		for range 2 {
			if _, err := source.Token(t.Context(), scope); err == nil {
				t.Fatal("a refusal was not remembered")
			}
			e.refuse = nil
		}
		if err := os.WriteFile(path, []byte("new"), 0o600); err != nil {
			t.Fatal(err)
		}
		time.Sleep(rememberRefusal)
		gives(t, source, "token-1")
		if got := e.forms[0].Get("client_secret"); got != "new" {
			t.Errorf("sent %q", got)
		}
	})
}

// The regions here are plain names: should the guard break, they change a host but ask no metadata address.
func TestTheEnvironmentCannotMoveTheAuthority(t *testing.T) {
	t.Setenv("AZURE_CLIENT_SECRET", "secret")
	t.Setenv("AZURE_AUTHORITY_HOST", "https://elsewhere.test")
	t.Setenv("AZURE_REGIONAL_AUTHORITY_NAME", "north")
	t.Setenv("MSAL_FORCE_REGION", "south")
	e := newEntra()
	renews(t, signIn(t, Settings{Method: ClientSecret}, Options{Transport: e}))
	if len(e.hosts) != 1 || !e.hosts["login.test"] {
		t.Errorf("contacted %v", e.hosts)
	}
}

func TestDiscoveryCannotMoveTheSecret(t *testing.T) {
	t.Setenv("AZURE_CLIENT_SECRET", "secret")
	e := newEntra()
	e.tokenHost = "https://elsewhere.test"
	_, err := signIn(t, Settings{Method: ClientSecret}, Options{Transport: e}).Token(t.Context(), scope)
	if failure, ok := errors.AsType[*microsoft.SignInError](err); !ok || failure.Temporary || e.hosts["elsewhere.test"] {
		t.Errorf("contacted %v: %v", e.hosts, err)
	}
}
