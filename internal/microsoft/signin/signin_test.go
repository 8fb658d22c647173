package signin

import (
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/headwater-bi/headwater/internal/microsoft"
)

func TestClientSecretFromWindowsFiles(t *testing.T) {
	t.Setenv("AZURE_CLIENT_SECRET", "the file wins")
	for _, content := range []string{"s~c\n", "\ufeffs~c\r\n", "\xff\xfes\x00~\x00c\x00\r\x00\n\x00"} {
		e := newEntra()
		renews(t, signIn(t, Settings{Method: ClientSecret, SecretFile: file(t, content)}, Options{Transport: e}))
		if got := e.forms[0].Get("client_secret"); got != "s~c" {
			t.Errorf("%q was sent as %q", content, got)
		}
	}
}

func TestCallersShareOneTokenUntilItIsNearlyDue(t *testing.T) {
	t.Setenv("AZURE_CLIENT_SECRET", "secret")
	synctest.Test(t, func(t *testing.T) {
		source := signIn(t, Settings{Method: ClientSecret}, Options{Transport: newEntra()})
		for _, want := range []string{"token-1", "token-2"} {
			var callers sync.WaitGroup
			for range 16 {
				callers.Go(func() { gives(t, source, want) })
			}
			callers.Wait()
			time.Sleep(56 * time.Minute)
		}
	})
}

func TestCertificate(t *testing.T) {
	t.Setenv("AZURE_CLIENT_CERTIFICATE_PASSWORD", "sesame")
	chain, key, err := readCertificate("testdata/triple-des.pfx", "sesame")
	if err != nil {
		t.Fatal(err)
	}
	der, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		t.Fatal(err)
	}
	asPEM := fmt.Sprintf("\ufeff%s%s", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: chain[0].Raw}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
	for _, path := range []string{"testdata/triple-des.pfx", file(t, asPEM)} {
		e := newEntra()
		renews(t, signIn(t, Settings{Method: Certificate, CertificateFile: path}, Options{Transport: e}))
		if claims, err := ReadClaims(e.forms[0].Get("client_assertion")); err != nil || !strings.HasPrefix(claims.Audience, authority) {
			t.Errorf("%s: asserted %v, %v", path, claims, err)
		}
	}
}

func TestWorkloadIdentity(t *testing.T) {
	t.Setenv("AZURE_FEDERATED_TOKEN_FILE", file(t, "federated"))
	e := newEntra()
	renews(t, signIn(t, Settings{Method: WorkloadIdentity}, Options{Transport: e}))
	if got := e.forms[0].Get("client_assertion"); got != "federated" {
		t.Errorf("asserted %q", got)
	}
}

func TestDeviceCodePromptsOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var prompts []string
		prompt := func(message string) { prompts = append(prompts, message) }
		renews(t, signIn(t, Settings{Method: DeviceCode}, Options{Transport: newEntra(), Prompt: prompt}))
		if len(prompts) != 1 || !strings.Contains(prompts[0], "https://login.test/device and enter the code ABC") {
			t.Errorf("prompts: %q", prompts)
		}
	})
}

func TestManagedIdentityAvoidsTheProxy(t *testing.T) {
	var issued atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"access_token":"token-%d","expires_on":"%d","resource":%q}`, issued.Add(1), time.Now().Add(time.Hour).Unix(), r.FormValue("resource"))
	}))
	defer server.Close()
	t.Setenv("IDENTITY_ENDPOINT", server.URL)
	t.Setenv("IDENTITY_HEADER", "header")
	proxied := &http.Transport{Proxy: func(*http.Request) (*url.URL, error) { return nil, errors.New("the proxy was consulted") }}
	source := signIn(t, Settings{Method: ManagedIdentity}, Options{Transport: proxied})
	source.Discard(scope, "") // The library's cache outlives a test.
	renews(t, source)
}

func TestAzureCLI(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for az is a shell script")
	}
	dir := t.TempDir()
	script := `#!/bin/sh
n=1; [ -e "$0.ran" ] && n=2; : > "$0.ran"
[ -n "$SIGNED_OUT" ] && { echo "Please run 'az login'" >&2; exit 1; }
echo "{\"accessToken\":\"token-$n\",\"expires_on\":4102444800}"
`
	if err := os.WriteFile(filepath.Join(dir, "az"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	source := signIn(t, Settings{Method: AzureCLI}, Options{Transport: newEntra()})
	renews(t, source)

	t.Setenv("SIGNED_OUT", "1")
	source.Discard(scope, "token-2")
	if _, err := source.Token(t.Context(), scope); err == nil || !strings.Contains(err.Error(), "az login --allow-no-subscriptions") {
		t.Errorf("signed out: %v", err)
	}
}

func TestReadyToken(t *testing.T) {
	cloud, _ := microsoft.CloudNamed("public")
	for _, text := range []string{"a.b.c", " Bearer a.b.c\n", `"bearer a.b.c"`, "Bearer 'a.b\r\n.c'"} {
		t.Setenv("PBI_TOKEN", text)
		source, err := New(cloud, Settings{Method: ReadyToken}, Options{})
		if err != nil {
			t.Fatal(err)
		}
		gives(t, source, "a.b.c")
		if _, err := source.Token(t.Context(), cloud.Graph.Scope); err == nil || source.Discard(scope, "a.b.c") {
			t.Error("a ready token was offered to Graph, or claimed to be renewable")
		}
	}
}

func TestSettingsThatCannotWork(t *testing.T) {
	ids := func(s Settings) Settings {
		s.TenantID, s.ClientID = "tenant", "client"
		return s
	}
	for want, s := range map[string]Settings{
		"no sign-in method":          {},
		"no such method":             {Method: "default"},
		"AZURE_TENANT_ID":            {Method: ClientSecret},
		"AZURE_CLIENT_ID":            {Method: Certificate, TenantID: "tenant"},
		"PBI_TOKEN is not set":       {Method: ReadyToken},
		"ready token is empty":       {Method: ReadyToken, SecretFile: file(t, "Bearer ")},
		"needs a person":             {Method: DeviceCode},
		"AZURE_CLIENT_SECRET":        ids(Settings{Method: ClientSecret}),
		"cannot be read":             ids(Settings{Method: ClientSecret, SecretFile: "sesame"}),
		"AZURE_FEDERATED_TOKEN_FILE": ids(Settings{Method: WorkloadIdentity}),
		"TripleDES-SHA1":             ids(Settings{Method: Certificate, CertificateFile: "testdata/aes.pfx", SecretFile: file(t, "sesame")}),
	} {
		_, err := New(microsoft.Cloud{Authority: authority}, s, Options{Transport: newEntra()})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "sesame") {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestReadClaims(t *testing.T) {
	got, err := ReadClaims(jwt(`{"tid":"t","azp":"a","oid":"o","upn":"u","aud":"x","roles":["Tenant.Read.All"],"scp":"A B","exp":86400}`))
	want := Claims{"t", "a", "o", "u", "x", []string{"Tenant.Read.All"}, []string{"A", "B"}, time.Unix(86400, 0)}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
	for _, token := range []string{"opaque", "a.!.c", jwt("[]")} {
		if _, err := ReadClaims(token); !errors.Is(err, ErrOpaque) {
			t.Errorf("%s: %v", token, err)
		}
	}
}
