package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/headwater-bi/headwater/internal/approval/approvaltest"
	sample "github.com/headwater-bi/headwater/internal/certify/certifytest"
	"github.com/headwater-bi/headwater/internal/notify/notifytest"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/store/storetest"
)

func mailsWith(server *notifytest.Server, person, words string) int {
	return len(slices.DeleteFunc(server.MailsTo(person), func(m notifytest.Mail) bool { return !strings.Contains(m.Text, words) }))
}

// TestCertificationScript adds "mailed PERSON WORDS", which looks in a real mail server.
func TestCertificationScript(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		server := notifytest.Start(t)
		testscript.Run(t, testscript.Params{
			Dir: "testdata/certify",
			Setup: func(env *testscript.Env) error {
				at := engine(t)
				env.Setenv("HEADWATER_DATA", at.Dir)
				env.Setenv("HEADWATER_DATABASE", at.URL)
				for name, value := range server.Environment() {
					env.Setenv(name, value)
				}
				for name, content := range map[string]string{
					"scan": sample.Scan, "refreshes": sample.Refreshes, "badged": sample.Edit(sample.Badge...),
					"tidied":    sample.Edit(append([]string{"[Revenue] - [Cost]", "[Revenue]-[Cost] // net"}, sample.Badge...)...),
					"redefined": sample.Edit(slices.Concat(sample.Badge, sample.Redefined)...),
				} {
					must(0, os.WriteFile(filepath.Join(env.WorkDir, name+".json"), []byte(content), 0o600))
				}
				return nil
			},
			Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "mailed": func(ts *testscript.TestScript, not bool, args []string) {
				if (mailsWith(server, args[0], args[1]) == 0) != not {
					ts.Fatalf("the mail to %s is %+v", args[0], server.MailsTo(args[0]))
				}
			}},
		})
	})
}

// Each step is killed around each commit, and then repeated as its person would. A repeat of what was committed is refused.
func TestAKilledCertificationLosesNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("starts many processes")
	}
	steps := [][]string{
		{"certify", "request", "ledger", "--by", sample.Requester},
		{"certify", "validate", "R-1", "--by", sample.Steward, "--measure", sample.Measures[0], "--measure", sample.Measures[1], "--measure", sample.Measures[2]},
		{"certify", "confirm", "R-1", "--by", sample.Council, "--personal-data", "none", "--label-suits", "--security-reviewed", "--no-conflict"},
	}
	settings := writeTemp(t, "settings.yaml", []byte("certify: {monthly_report: false, checks: {owner: false, refresh: false}}\n"+
		"approvals: {roles: {steward: ["+sample.Steward+"], certifier: ["+sample.Council+"]}}"))
	scan := writeTemp(t, "scan.json", []byte(sample.Scan))
	for i, killed := range steps {
		t.Run(killed[1], func(t *testing.T) {
			approvaltest.EachCommit(t, func(t *testing.T, crash *approvaltest.Crash) {
				p, server := newProgram(t, storetest.SQLite), notifytest.Start(t)
				p.env = server.Environment()
				with := func(args ...string) []string { return slices.Concat(args, []string{"--config", settings}) }
				p.ok("import", scan)
				for j, step := range steps {
					if j != i {
						p.ok(with(step...)...)
						continue
					}
					crash.Run(t, p.at, func(at store.Location) *exec.Cmd { return program{t, at, p.env}.process(with(step...)...) })
					if crash.Commit == 1 && !crash.After {
						p.ok(with(step...)...)
					}
					p.ok(with("work", "--once")...)
				}
				p.says(exitDone, "1 certificate in force", "certify", "list")
				p.says(exitDone, "0 queued, 4 sent", "notices")
				if mailsWith(server, sample.Steward, "Business check") == 0 || mailsWith(server, sample.Council, "Governance review") == 0 || mailsWith(server, sample.Council, "Set the badge") == 0 {
					t.Errorf("a notice is lost from %+v", server.Mails())
				}
				p.ok("verify")
			})
		})
	}
}
