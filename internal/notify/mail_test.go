package notify_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/notify"
	"github.com/headwater-bi/headwater/internal/notify/notifytest"
)

const owner = "owner@example.com"

type variables map[string]string

func (v variables) option() notify.Option {
	return notify.WithEnvironment(func(name string) string { return v[strings.TrimPrefix(name, "HEADWATER_NOTIFY_")] })
}

func defaults(t *testing.T) config.Settings {
	settings := config.Defaults()
	settings.Data = t.TempDir()
	return settings
}

func sender(t *testing.T, settings config.Settings, env variables, options ...notify.Option) *notify.Sender {
	t.Helper()
	s, err := notify.New(settings, append(options, env.option())...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func send(t *testing.T, s *notify.Sender, channel string, d notify.Digest) {
	t.Helper()
	if err := s.Send(t.Context(), channel, d); err != nil {
		t.Fatal(err)
	}
}

func single(subject string, lines ...string) notify.Digest {
	return notify.Digest{ID: "1", To: owner, Notices: []notify.Notice{{ID: "n", Subject: subject, Lines: lines}}}
}

// outcome says what a caller would do about err.
func outcome(err error) string {
	switch {
	case err == nil:
		return "sent"
	case notify.IsPermanent(err):
		return "give up"
	case notify.RetryAfter(err) > 0:
		return fmt.Sprint("wait ", notify.RetryAfter(err).Round(time.Minute))
	}
	return "retry"
}

// tokens hands out each of its list until that one is discarded.
type tokens struct {
	list  []string
	scope string
}

func (s *tokens) Token(_ context.Context, scope string) (string, error) {
	s.scope = scope
	return s.list[0], nil
}

func (s *tokens) Discard(_, _ string) bool {
	if len(s.list) > 1 {
		s.list = s.list[1:]
	}
	return true
}

func TestWithNothingSetUpEachDigestIsOneFile(t *testing.T) {
	settings := defaults(t)
	s := sender(t, settings, nil)
	if got := s.Channels(); !slices.Equal(got, []string{notify.File}) {
		t.Fatalf("the channels are %v", got)
	}
	for _, to := range []string{owner, owner, "../The Council"} {
		send(t, s, notify.File, notify.Sample(to))
	}
	folder := filepath.Join(settings.Data, "notices")
	mails := notifytest.ReadFolder(t, folder)
	if entries, _ := os.ReadDir(folder); len(entries) != 2 || len(mails) != 2 {
		t.Fatalf("the folder holds %v", entries)
	}
	if m := mails[0]; m.To != "" || !strings.Contains(m.Text, "Sent to ../The Council") {
		t.Errorf("someone with no address got %+v", m)
	}
	preview, err := s.Preview(notify.Sample(owner))
	m := mails[1]
	if err != nil || m.To != owner || m.Subject != "A test notice from Headwater (and 1 more)" || m.Attachments["sample.csv"] != "item,owner\r\n" ||
		m.Text != preview.Text || m.HTML != preview.HTML || m.Header.Get("Message-ID") != "<"+preview.MessageID+">" {
		t.Errorf("got %+v, previewed as %+v, %v", m, preview, err)
	}
}

func TestSMTPConnectsAndSignsIn(t *testing.T) {
	for _, c := range []struct{ security, offered, auth string }{
		{"", "", ""}, {"", "PLAIN", ""}, {"starttls", "LOGIN", ""}, {"tls", "PLAIN", ""}, {"tls", "LOGIN", "login"}, {"starttls", "XOAUTH2", "xoauth2"},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			options, env := notifytest.Options{Security: c.security}, variables{}
			if c.offered != "" {
				options.User, options.Secret, options.Mechanisms = "robot", "open-sesame", []string{c.offered}
				env["SMTP_PASSWORD"] = options.Secret
			}
			server, settings := notifytest.StartWith(t, options), defaults(t)
			server.Configure(&settings)
			settings.Notify.SMTP.Auth = c.auth
			s := sender(t, settings, env, notify.WithTokens(&tokens{list: []string{options.Secret}}))
			send(t, s, notify.SMTP, notify.Sample(owner))
			if m := server.MailsTo(owner); len(m) != 1 || m[0].Encrypted != (c.security != "") || m[0].Mechanism != c.offered {
				t.Errorf("got %+v", m)
			}
		})
	}
}

func TestARefusedTokenIsReplacedAndNeverShown(t *testing.T) {
	server := notifytest.StartWith(t, notifytest.Options{User: "robot", Secret: "second-token", Mechanisms: []string{"XOAUTH2"}})
	settings, source := defaults(t), &tokens{list: []string{"first-token", "second-token"}}
	server.Configure(&settings)
	settings.Notify.SMTP.Auth = "xoauth2"
	s := sender(t, settings, nil, notify.WithTokens(source))
	if err := s.Send(t.Context(), notify.SMTP, single("a")); outcome(err) != "wait 15m0s" || !strings.Contains(err.Error(), "Bearer [hidden]") {
		t.Errorf("got %v", err)
	}
	send(t, s, notify.SMTP, single("a"))
	if source.scope != "https://outlook.office365.com/.default" {
		t.Errorf("the token was for %s", source.scope)
	}
}

func TestSMTPFailuresSayWhatToDo(t *testing.T) {
	strict := notifytest.Options{Security: "starttls", User: "robot", Secret: "other", Mechanisms: []string{"PLAIN"}}
	for name, c := range map[string]struct {
		options    notifytest.Options
		change     func(*notifytest.Server, *config.Settings)
		want, says string
	}{
		"unknown person": {change: func(m *notifytest.Server, _ *config.Settings) { m.Refuse(owner, 550) }, want: "give up", says: "550"},
		"busy":           {change: func(m *notifytest.Server, _ *config.Settings) { m.Refuse(owner, 451) }, want: "retry", says: "451"},
		"no STARTTLS":    {change: func(_ *notifytest.Server, s *config.Settings) { s.Notify.SMTP.Security = "starttls" }, want: "wait 15m0s", says: "STARTTLS"},
		"wrong password": {strict, func(*notifytest.Server, *config.Settings) {}, "wait 15m0s", "robot [hidden]"},
		"not signed in":  {strict, func(_ *notifytest.Server, s *config.Settings) { s.Notify.SMTP.User = "" }, "wait 15m0s", "530"},
		"untrusted":      {strict, func(_ *notifytest.Server, s *config.Settings) { s.Network.CAFile = "" }, "wait 15m0s", "network.ca_file"},
	} {
		server, settings, env := notifytest.StartWith(t, c.options), defaults(t), variables{}
		server.Configure(&settings)
		if c.change(server, &settings); settings.Notify.SMTP.User != "" {
			env["SMTP_PASSWORD"] = "open-sesame"
		}
		err := sender(t, settings, env).Send(t.Context(), notify.SMTP, single("a"))
		if outcome(err) != c.want || !strings.Contains(err.Error(), c.says) || len(server.Mails()) > 0 {
			t.Errorf("%s: %s, since %v", name, outcome(err), err)
		}
	}
}

func TestCancellingHangsUpOnASilentServer(t *testing.T) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	settings := defaults(t)
	settings.Notify.From, settings.Notify.SMTP.Host, settings.Network.Timeout = notifytest.From, listener.Addr().String(), time.Hour
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if err := sender(t, settings, nil).Send(ctx, notify.SMTP, single("a")); outcome(err) != "retry" {
		t.Errorf("got %v", err)
	}
}

func TestTextStaysTextInMail(t *testing.T) {
	server, settings := notifytest.Start(t), defaults(t)
	server.Configure(&settings)
	s := sender(t, settings, nil)
	for i, c := range [][2]string{
		{"Sales\r\nBcc: other@example.com", "Sales Bcc: other@example.com"},
		{"=?utf-8?q?Approved?= für", "=?utf-8?q?Approved?= für"},
		{"Umsätze 売上 \u202egpj.exe", "Umsätze 売上 gpj.exe"},
		{strings.Repeat("x", 5000), strings.Repeat("x", 199) + "…"},
	} {
		d := single(c[0], "<b>R&D</b>\n.\n{{.To}}")
		d.Notices[0].Link = "javascript:alert(1)"
		d.Notices[0].Attachments = []notify.Attachment{{Name: "a\r\nb.csv", ContentType: "text/csv\r\nBcc: x", Content: []byte("1")}}
		send(t, s, notify.SMTP, d)
		m := server.Mails()[i]
		if m.Subject != c[1] || m.Header.Get("Bcc") != "" || !strings.Contains(m.Text, "<b>R&D</b>\n.\n{{.To}}") || m.Attachments["a b.csv"] != "1" ||
			!strings.Contains(m.HTML, "&lt;b&gt;R&amp;D&lt;/b&gt;<br>.<br>{{.To}}") || strings.Contains(m.HTML+m.Text, "javascript") {
			t.Errorf("%q gave %+v", c[0], m)
		}
	}
	d := single("a")
	d.To = owner + ", other@example.com"
	if err := s.Send(t.Context(), notify.SMTP, d); outcome(err) != "give up" {
		t.Errorf("two recipients gave %v", err)
	}
}

func TestOnlyTheSameDigestHasTheSameMessageID(t *testing.T) {
	server, settings := notifytest.Start(t), defaults(t)
	server.Configure(&settings)
	other := single("a")
	other.ID = "2"
	var ids []string
	for i, d := range []notify.Digest{single("a"), single("a"), other} {
		send(t, sender(t, settings, nil), notify.SMTP, d)
		ids = append(ids, server.Mails()[i].Header.Get("Message-ID"))
	}
	if ids[0] != ids[1] || ids[0] == ids[2] || !strings.HasSuffix(ids[0], "@example.com>") {
		t.Errorf("got %v", ids)
	}
}

func TestLimitsFollowTheSettings(t *testing.T) {
	settings := defaults(t)
	settings.Notify.From, settings.Notify.SMTP.Host, settings.Notify.SMTP.PerDay = notifytest.From, "mail.example", 0
	if got := sender(t, settings, nil).Limits(notify.SMTP).Rates; !reflect.DeepEqual(got, []notify.Rate{{Messages: 30, Per: time.Minute}}) {
		t.Errorf("got %v", got)
	}
}
