package notifytest

import (
	"io"
	"strings"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

type session struct {
	server        *Server
	conn          *smtp.Conn
	mechanism, to string
}

func (s *session) AuthMechanisms() []string { return s.server.options.Mechanisms }

func (s *session) Auth(mechanism string) (sasl.Server, error) {
	return &signIn{session: s, mechanism: mechanism}, nil
}

func (s *session) Mail(string, *smtp.MailOptions) error {
	if s.server.options.User != "" && s.mechanism == "" {
		return &smtp.SMTPError{Code: 530, Message: "sign in first"}
	}
	return nil
}

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	s.server.mu.Lock()
	defer s.server.mu.Unlock()
	if refusal := s.server.refusals[to]; refusal != nil {
		return refusal
	}
	s.to = to
	return nil
}

func (s *session) Data(r io.Reader) error {
	raw, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	m, err := Parse(raw)
	if err != nil {
		return err
	}
	m.To, m.Mechanism = s.to, s.mechanism
	_, m.Encrypted = s.conn.TLSConnectionState()
	s.server.mu.Lock()
	defer s.server.mu.Unlock()
	s.server.mails = append(s.server.mails, m)
	return nil
}

func (*session) Reset()        {}
func (*session) Logout() error { return nil }

// signIn is the server's side of PLAIN, LOGIN and XOAUTH2.
type signIn struct {
	session   *session
	mechanism string
	said      []string
}

func (a *signIn) Next(response []byte) (challenge []byte, done bool, err error) {
	if response != nil {
		a.said = append(a.said, string(response))
	}
	if a.mechanism == "LOGIN" && len(a.said) < 2 {
		return []byte([]string{"Username:", "Password:"}[len(a.said)]), false, nil
	}
	user, secret := a.session.server.options.User, a.session.server.options.Secret
	want := map[string]string{
		"PLAIN":   "\x00" + user + "\x00" + secret,
		"LOGIN":   user + " " + secret,
		"XOAUTH2": "user=" + user + "\x01auth=Bearer " + secret + "\x01\x01",
	}
	if said := strings.Join(a.said, " "); said != want[a.mechanism] {
		// Quoting it lets a test see that the sender hides its secret.
		return nil, true, &smtp.SMTPError{Code: 535, Message: "refused: " + strings.NewReplacer("\x00", " ", "\x01", " ").Replace(said)}
	}
	a.session.mechanism = a.mechanism
	return nil, true, nil
}
