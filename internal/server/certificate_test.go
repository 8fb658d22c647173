package server_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"math/big"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/viewer"
)

// writeCertificate saves a new pair as Notepad would, and returns a browser that trusts it alone.
func writeCertificate(dir string, modified time.Time) *http.Client {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	der := must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
	for name, block := range map[string]*pem.Block{"cert": {Type: "CERTIFICATE", Bytes: der}, "key": {Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))}} {
		path := filepath.Join(dir, name)
		must(0, os.WriteFile(path, []byte("\ufeff"+strings.ReplaceAll(string(pem.EncodeToMemory(block)), "\n", "\r\n")), 0o600))
		must(0, os.Chtimes(path, modified, modified))
	}
	roots, browser := x509.NewCertPool(), stranger()
	roots.AddCert(must(x509.ParseCertificate(der)))
	browser.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}
	return browser
}

func TestTLSTakesUpARenewedCertificate(t *testing.T) {
	dir := t.TempDir()
	browser := writeCertificate(dir, time.Now().Add(-time.Hour))
	s := start(t, setUp{settings: map[string]string{"server.tls.certificate_file": filepath.Join(dir, "cert"), "server.tls.key_file": filepath.Join(dir, "key")}})
	cookie := s.expect(http.StatusSeeOther, browser, "GET "+s.Link(viewer.Operator())).header.Get("Set-Cookie")
	if !strings.HasPrefix(s.URL(), "https://") || !strings.HasPrefix(cookie, "__Host-") || !strings.Contains(cookie, "Secure") {
		t.Errorf("got %s, %s", s.URL(), cookie)
	}
	must(0, os.WriteFile(filepath.Join(dir, "key"), []byte("half written"), 0o600))
	s.expect(http.StatusOK, browser, "GET "+s.URL()+"/api/v1/items")
	s.expect(http.StatusOK, writeCertificate(dir, time.Now().Add(-time.Minute)), "GET "+s.URL()+"/healthz")
}
