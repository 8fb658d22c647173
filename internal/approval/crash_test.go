package approval_test

import (
	"context"
	"os"
	"os/exec"
	"sync/atomic"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/approval"
	"github.com/headwater-bi/headwater/internal/approval/approvaltest"
	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/store/storetest"
)

const decideCommand = "decide"

func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == decideCommand {
		decide(store.Location{Dir: os.Args[2], URL: os.Args[3]})
		return
	}
	m.Run()
}

// decide is what a command does: commit a decision, then run the jobs.
func decide(at store.Location) {
	o := &office{store: must(store.Open(context.Background(), at)), settings: testSettings(), now: time.Now(), workflows: []approval.Workflow{loans}}
	o.settings.Notify = must(config.Load(os.DevNull, os.Getenv)).Notify
	must(0, o.approve(steward, o.fresh(&approval.Request{Number: 1}), "steward"))
	o.work()
}

func TestKillingTheProcessAroundEachCommitLosesNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("starts many processes")
	}
	t.Parallel()
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		t.Parallel()
		var repeats atomic.Int64
		approvaltest.EachCommitAtOnce(t, func(t *testing.T, crash *approvaltest.Crash) {
			o := newOffice(t, engine)
			r := o.open("ladder", approval.Step{Name: "steward", Kind: approval.AnyOf, People: []string{steward}})
			o.work()
			crash.Run(t, o.at, func(at store.Location) *exec.Cmd {
				command := exec.CommandContext(t.Context(), must(os.Executable()), decideCommand, at.Dir, at.URL)
				for name, value := range o.mail.Environment() {
					command.Env = append(command.Environ(), name+"="+value)
				}
				return command
			})
			o.now = time.Now()
			sentUnrecorded := o.heard(requester, "is completed") == 1 && o.notices().Summary.Queued == 1
			if undecided := o.fresh(r).State == approval.Open; undecided != (crash.Commit == 1 && !crash.After) {
				t.Fatalf("undecided: %v", undecided)
			} else if undecided {
				equal(t, []int{len(o.mail.MailsTo(requester))}, 0)
				must(0, o.approve(steward, r, "steward"))
			}
			o.work()
			equal(t, o.events(r), "opened", "approved", "completed")
			o.expectNotices(0, 2, 0)
			switch mails := o.mail.MailsTo(requester); {
			case len(mails) == 2 && sentUnrecorded && mails[0].Header.Get("Message-Id") == mails[1].Header.Get("Message-Id"):
				repeats.Add(1)
			case len(mails) != 1:
				t.Errorf("got %d mails", len(mails))
			}
			if lent := must(approval.Mark(t.Context(), o.scope().View.Records(), "loan/R-1")); lent != "lent" || o.damage() != "" {
				t.Errorf("got %q, %s", lent, o.damage())
			}
		})
		// On SQLite a kill that follows a commit can come late enough to fall during sending too.
		if n := repeats.Load(); n < 1 || n > 2 {
			t.Errorf("the mail was repeated after %d of the kills", n)
		}
	})
}
