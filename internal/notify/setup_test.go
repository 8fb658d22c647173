package notify_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/notify"
)

func write(t *testing.T, folder, name, content string) string {
	t.Helper()
	path := filepath.Join(folder, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestMistakesInTheSettingsNameTheFixAndNoSecret(t *testing.T) {
	const host = "from: a@example.com\n  smtp:\n    host: mail.example\n    "
	for _, c := range []struct {
		yaml string
		env  variables
		want string
	}{
		{"smtp: {host: mail.example}", nil, "notify.from is needed"},
		{"from: nobody", nil, `notify.from: "nobody" is not an address`},
		{"from: a@example.com\n  smtp: {host: 'smtp://u:hunter2@mail.example'}", nil, "must be only a name"},
		{host + "user: robot", nil, "HEADWATER_NOTIFY_SMTP_PASSWORD"},
		{host + "password_file: hunter2", nil, "notify.smtp.password_file: the file cannot be read"},
		{host + "auth: xoauth2", nil, "set sign_in.method"},
		{host + "port: 25\n  graph: {mailbox: a@example.com}", nil, "remove one"},
		{"", variables{"SLACK_URL": "http://chat.example/hunter2"}, "starts with https://"},
		{"", variables{"TEAMS_URL": "https://a.webhook.office.com/hunter2"}, "create a workflow"},
		{"", variables{"WEBHOOK_URL": "https://hook.example/hunter2", "WEBHOOK_KEY": "hunter2"}, "16 bytes or more"},
		{"templates: absent", nil, "notify.templates"},
	} {
		settings, err := config.Load(write(t, t.TempDir(), "settings.yaml", "notify:\n  "+c.yaml), func(string) string { return "" })
		if err == nil {
			_, err = notify.New(settings, c.env.option())
		}
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gave %v, want %q", c.yaml, err, c.want)
		}
	}
}

func TestMistakesInATemplateNameTheFileAndLine(t *testing.T) {
	for _, c := range [][3]string{
		{"body.txt", "Hello\n{{range .Notices}}\n{{.Subjct}}{{end}}", "body.txt:3:"},
		{"body.html", "<p>\n{{.To}\n", "body.html:2:"},
		{"subject.txt", "\n{{.Name}}", "a digest has .To"},
		{"subject.txt", " ", "subject.txt: it gives no text"},
		{"body.html.txt", "<p>", "body.html.txt would not be used"},
		{"body.txt", strings.Repeat("x", 2<<20), "limit of 1 MiB"},
	} {
		settings := defaults(t)
		settings.Notify.Templates = t.TempDir()
		write(t, settings.Notify.Templates, c[0], c[1])
		if _, err := notify.New(settings, variables{}.option()); err == nil || !strings.Contains(err.Error(), c[2]) || !strings.Contains(err.Error(), settings.Notify.Templates) {
			t.Errorf("%.40q gave %v, want %q", c[1], err, c[2])
		}
	}
}

func TestFilesMayBeSavedAsWindowsSavesThem(t *testing.T) {
	utf16 := func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text + "\r\n")
		return encoded
	}
	r, settings, folder := receive(t), defaults(t), t.TempDir()
	settings.Notify.Templates, settings.Notify.Slack.URLFile = folder, write(t, folder, "slack.txt", utf16(r.URL+"/hook"))
	write(t, folder, "subject.txt", utf16("Für {{.To}}"))
	if written, err := notify.WriteTemplates(folder); err != nil || len(written) != 2 {
		t.Fatalf("wrote %v, %v", written, err)
	}
	s := sender(t, settings, nil)
	send(t, s, notify.Slack, single("a"))
	letter, err := s.Preview(single("Sales"))
	if err != nil || letter.Subject != "Für "+owner || !strings.HasPrefix(letter.Text, "Sales\n") || r.all()[0].path != "/hook" {
		t.Errorf("got %+v, %v", letter, err)
	}
}
