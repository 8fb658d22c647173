package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/headwater-bi/headwater/internal/app"
	"github.com/headwater-bi/headwater/internal/approval/approvaltest"
	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/ingest"
	"github.com/headwater-bi/headwater/internal/notify/notifytest"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/store/storetest"
)

// changeMailbox is a script's SMTP server, and how much of each person's mail it has read.
type changeMailbox struct {
	*notifytest.Server
	read map[string]int
}

// TestChangeScripts adds two commands. "mail NAME N" expects N new messages for NAME@example.com and
// prints them. "edit FROM TO OLD NEW…" copies a file with replacements.
func TestChangeScripts(t *testing.T) {
	folder := must(filepath.Abs("testdata/change"))
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		testscript.Run(t, testscript.Params{
			Dir: folder,
			Setup: func(env *testscript.Env) error {
				at, box := engine(t), changeMailbox{must(notifytest.Listen()), map[string]int{}}
				env.Defer(box.Close)
				env.Values["mail"] = box
				for name, value := range box.Environment() {
					env.Setenv(name, value)
				}
				env.Setenv("HEADWATER_DATA", at.Dir)
				env.Setenv("HEADWATER_DATABASE", at.URL)
				env.Setenv("SCAN", filepath.Join(folder, "scan.json"))
				return nil
			},
			Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "mail": readChangeMail, "edit": editChangeFile},
		})
	})
}

func readChangeMail(ts *testscript.TestScript, _ bool, args []string) {
	box := ts.Value("mail").(changeMailbox)
	mails := box.MailsTo(args[0] + "@example.com")[box.read[args[0]]:]
	box.read[args[0]] += len(mails)
	for _, m := range mails {
		must(ts.Stdout().Write([]byte(strings.Join(strings.Fields(m.Subject+" "+m.Text), " ") + "\n")))
	}
	if strconv.Itoa(len(mails)) != args[1] {
		ts.Fatalf("%s has %d new messages, not %s: %+v", args[0], len(mails), args[1], mails)
	}
}

func editChangeFile(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	for pairs := args[2:]; len(pairs) > 0; pairs = pairs[2:] {
		if !strings.Contains(text, pairs[0]) {
			ts.Fatalf("%s lacks %q", args[0], pairs[0])
		}
		text = strings.ReplaceAll(text, pairs[0], pairs[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(text), 0o600))
}

func TestAKilledChangeLosesNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("starts many processes")
	}
	const scan = "testdata/change/scan.json"
	declare := []string{"change", "declare", "Stock", "--plan", "Recount", "--when", "2099-01-01", "--by", "sam@example.com"}
	edited := func(old, replacement string) string {
		return writeTemp(t, "scan.json", []byte(strings.ReplaceAll(string(must(os.ReadFile(scan))), old, replacement)))
	}
	quietly := func(p program, path string) { // with no review after it
		settings := config.Defaults()
		settings.Data = p.at.Dir
		s := must(app.Open(p.t.Context(), settings))
		must(s.Import(p.t.Context(), ingest.Request{Paths: []string{path}, Full: true}))
		must(0, s.Close())
	}
	for name, c := range map[string]struct {
		before        func(program)
		command       []string
		words, events string
	}{
		"declare": {func(program) {}, declare, "Recount", ",opened,"},
		"alert": {func(p program) {
			p.ok("change", "subscribe", "--by", "olu@example.com")
			quietly(p, edited(`{"name": "Units"}`, `{"name": "Pieces", "dataType": "Int64"}`))
		}, []string{"work", "--once"}, "Undeclared", ",subscribed,"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			approvaltest.EachCommit(t, func(t *testing.T, crash *approvaltest.Crash) {
				p, mail := newProgram(t, storetest.SQLite), notifytest.Start(t)
				p.env = mail.Environment()
				p.ok("import", scan, "--full")
				c.before(p)
				crash.Run(t, p.at, func(at store.Location) *exec.Cmd { return program{t, at, p.env}.process(c.command...) })
				p.ok(c.command...) // as someone would who saw it die
				p.ok("work", "--once")
				p.says(exitDone, "0 queued, 1 sent", "notices", "--person", "olu@example.com")
				if got := mail.MailsTo("olu@example.com"); len(got) == 0 || !strings.Contains(got[0].Subject+got[0].Text, c.words) {
					t.Errorf("got %+v", got)
				}
				if log := p.ok("audit", "--format", "csv"); strings.Count(log, c.events) != 1 {
					t.Errorf("the log is\n%s", log)
				}
				p.ok("verify")
			})
		})
	}
}
