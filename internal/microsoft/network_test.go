package microsoft

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestBaseURL(t *testing.T) {
	for address, want := range map[string]string{
		"https://API.test/":           "https://api.test",
		"http://127.0.0.1:8080":       "http://127.0.0.1:8080",
		"http://[::1]:1":              "http://[::1]:1",
		"http://localhost":            "http://localhost",
		"http://api.test":             "",
		"http://localhost.api.test":   "",
		"http://127.0.0.1@api.test":   "",
		"https://ana:hunter2@a.test":  "",
		"https://api.test/v1.0/myorg": "",
		"https://api.test?x=1":        "",
		"api.test":                    "",
		"ftp://api.test":              "",
	} {
		got, err := BaseURL(address)
		if got != want || (err == nil) != (want != "") || err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %q, %v", address, got, err)
		}
	}
}

func TestClouds(t *testing.T) {
	high, err := CloudNamed("GCC-High")
	if err != nil || high.Authority != "https://login.microsoftonline.us" || high.PowerBI.URL != "https://api.high.powerbigov.us" {
		t.Errorf("got %v, %v", high, err)
	}
	if _, err := CloudNamed("moon"); err == nil || !strings.Contains(err.Error(), "china") {
		t.Errorf("got %v", err)
	}
	public, _ := CloudNamed("")
	const local = "http://127.0.0.1:1"
	moved, err := public.WithAPIURL(local)
	if err != nil || moved.PowerBI.URL != local || moved.Fabric.URL != local || moved.Graph != (Service{local, public.Graph.Scope}) {
		t.Errorf("got %v, %v", moved, err)
	}
}

func TestExplicitProxySparesLoopback(t *testing.T) {
	transport, err := Network{Proxy: "proxy.test:3128"}.Transport()
	if err != nil {
		t.Fatal(err)
	}
	far, _ := transport.Proxy(&http.Request{URL: &url.URL{Scheme: "https", Host: "api.test"}})
	near, _ := transport.Proxy(&http.Request{URL: &url.URL{Scheme: "http", Host: "127.0.0.1:1"}})
	if far.String() != "http://proxy.test:3128" || near != nil {
		t.Errorf("got %v and %v", far, near)
	}
	if _, err := (Network{Proxy: "ftp://ana:hunter2@proxy.test"}).Transport(); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}

func TestCAFile(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, goodBody) }))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	opts := Options{Cloud: Cloud{PowerBI: Service{URL: server.URL}}}
	if _, err := newClient(t, nil, opts).Do(t.Context(), listCall()); err == nil || !strings.Contains(err.Error(), "CA file") {
		t.Errorf("with an unknown certificate: %v", err)
	}

	file := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	transport, err := Network{CAFile: file}.Transport()
	if err != nil {
		t.Fatal(err)
	}
	succeeds(t, newClient(t, transport, opts), listCall())
}
