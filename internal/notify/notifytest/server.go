// Package notifytest is a real SMTP server on loopback, and a reader of what it receives.
package notifytest

import (
	"crypto/tls"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/emersion/go-smtp"

	"github.com/headwater-bi/headwater/internal/config"
)

// From is the sender that Configure and Environment set.
const From = "headwater@example.com"

// Options makes a server stricter. With none it takes mail from anyone, unencrypted.
type Options struct {
	// Security is starttls or tls.
	Security string
	// User and Secret must be given, by one of Mechanisms: PLAIN, LOGIN or XOAUTH2.
	User, Secret string
	Mechanisms   []string
}

// Server keeps the mail that it accepts.
type Server struct {
	// Address is its host and port.
	Address string
	// CAFile holds its certificate, if it has one.
	CAFile string

	options  Options
	server   *smtp.Server
	mu       sync.Mutex
	mails    []Mail
	refusals map[string]*smtp.SMTPError
}

// Start runs a plain server until the test ends.
func Start(t testing.TB) *Server { return StartWith(t, Options{}) }

// StartWith runs a server until the test ends.
func StartWith(t testing.TB, options Options) *Server {
	t.Helper()
	s := newServer(options)
	if options.Security != "" {
		s.server.TLSConfig, s.CAFile = certificate(t)
	}
	if err := s.listen(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// Listen runs a plain server until it is closed, for where there is no testing.TB, as in a script's set-up.
func Listen() (*Server, error) {
	s := newServer(Options{})
	return s, s.listen()
}

func newServer(options Options) *Server {
	s := &Server{options: options, refusals: map[string]*smtp.SMTPError{}}
	s.server = smtp.NewServer(smtp.BackendFunc(func(conn *smtp.Conn) (smtp.Session, error) { return &session{server: s, conn: conn}, nil }))
	s.server.Domain, s.server.AllowInsecureAuth, s.server.ErrorLog = "localhost", true, log.New(io.Discard, "", 0)
	return s
}

func (s *Server) listen() error {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return err
	}
	s.Address = listener.Addr().String()
	var accepting net.Listener = listener
	if s.options.Security == "tls" {
		accepting = tls.NewListener(listener, s.server.TLSConfig)
	}
	go func() { _ = s.server.Serve(accepting) }()
	return nil
}

// certificate borrows the one for 127.0.0.1 that httptest carries.
func certificate(t testing.TB) (_ *tls.Config, file string) {
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	file = filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	return &tls.Config{Certificates: lender.TLS.Certificates}, file
}

// Close stops the server.
func (s *Server) Close() { _ = s.server.Close() }

// Configure sends the settings' mail here, with no limit on its rate.
func (s *Server) Configure(settings *config.Settings) {
	settings.Notify.From, settings.Network.CAFile = From, s.CAFile
	settings.Notify.SMTP = config.SMTP{Host: s.Address, Security: s.options.Security, User: s.options.User}
}

// Environment is the variables that send another process's mail to a plain server.
func (s *Server) Environment() map[string]string {
	return map[string]string{"HEADWATER_NOTIFY_FROM": From, "HEADWATER_NOTIFY_SMTP_HOST": s.Address, "HEADWATER_NOTIFY_SMTP_PER_MINUTE": "0"}
}

// Mails returns what has been accepted, oldest first.
func (s *Server) Mails() []Mail {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.mails)
}

// MailsTo returns what has been accepted for one address.
func (s *Server) MailsTo(address string) []Mail {
	return slices.DeleteFunc(s.Mails(), func(m Mail) bool { return m.To != address })
}

// Refuse answers mail for an address with an SMTP code, such as 451 or 550. The code 0 accepts it again.
func (s *Server) Refuse(address string, code int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.refusals, address)
	if code != 0 {
		s.refusals[address] = &smtp.SMTPError{Code: code, Message: "not for this recipient"}
	}
}
