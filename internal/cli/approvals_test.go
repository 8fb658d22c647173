package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/approval"
	"github.com/headwater-bi/headwater/internal/approval/approvaltest"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/notify/notifytest"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/store/storetest"
)

// withLoanRequest imports a tenant, and opens R-1 from rita to stan with its notice still queued.
func (p program) withLoanRequest(t *testing.T) {
	p.ok("import", "testdata/estate.json")
	d := approval.Desk{Workflows: []approval.Workflow{{Kind: "loan"}}}
	d.Scope = catalog.Scope{View: must(storetest.Open(t, p.at).View(t.Context(), "default", time.Time{})), Now: time.Now()}
	d.Actor.Person = "rita@example.com"
	must(0, d.Write(t.Context(), func(tx *approval.Tx) error {
		return tx.Open(&approval.Request{Kind: "loan", Subject: answer.Ref{ID: "hub"}, Title: "Lend the hub",
			Steps: []approval.Step{{Name: "steward", Kind: approval.AnyOf, People: []string{"stan@example.com"}}}}, "")
	}))
}

func (p program) says(code int, words string, args ...string) {
	p.t.Helper()
	if o := p.expect(code, args...); !strings.Contains(o.stdout+o.stderr, words) {
		p.t.Fatalf("%q did not say %q:\n%s%s", args, words, o.stdout, o.stderr)
	}
}

func TestARequestOnTheCommandLine(t *testing.T) {
	eachEngine(t, func(t *testing.T, p program) {
		mail := notifytest.Start(t)
		p.withLoanRequest(t)
		p.env = mail.Environment()
		p.says(exitDone, "Subject: R-1 waits on you", "notices", "--preview")
		p.says(exitDone, "1 queued", "notices")
		p.ok("import", "testdata/estate.json")
		if got := mail.MailsTo("stan@example.com"); len(got) != 1 || !strings.Contains(got[0].Text, "/requests/R-1") {
			t.Fatalf("the import was followed by %+v", got)
		}
		p.says(exitDone, "Lend the hub", "inbox", "--person", "Stan@example.com")
		p.says(exitDone, "0 requests", "inbox", "--person", "rita@example.com")
		p.says(exitDone, "1 request: 1 open", "requests", "--item", "hub", "--kind", "Loan", "--state", "open")

		mail.Refuse("rita@example.com", 451)
		p.says(exitDone, "notices to rita@example.com", "request", "comment", "r1", "--by", "STAN@example.com", "--text", "Why?")
		p.says(exitDone, "451", "jobs")
		mail.Refuse("rita@example.com", 0)
		p.ok("notices", "retry")
		p.says(exitDone, "0 queued, 2 sent, 0 failed", "notices")

		content, saved := "\xff\xfe\x00\r\n", filepath.Join(t.TempDir(), "saved.svg")
		p.ok("request", "evidence", "R-1", "--by", "rita@example.com", "--file", writeTemp(t, "proof.bin", []byte(content)))
		if p.ok("request", "file", "R-1", "proof.bin", "-o", saved); string(must(os.ReadFile(saved))) != content {
			t.Error("the file came back changed")
		}
		p.says(exitUsage, "web address", "request", "evidence", "R-1", "--by", "rita@example.com", "--link", "javascript:alert(1)")
		p.says(exitUsage, "only the requester", "request", "withdraw", "R-1", "--by", "stan@example.com")
		p.says(exitDone, "It is withdrawn", "request", "withdraw", "R-1", "--by", "rita@example.com")
		p.says(exitDone, "stan@example.com, entered by the operator", "audit", "--person", "stan@example.com")
		p.ok("verify")
		p.exec(`UPDATE audit SET note = 'Yes' WHERE event = 'commented'`)
		p.says(exitFailed, "its person or note has been changed", "verify")
	})
}

func TestAKilledActionLosesNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("starts many processes")
	}
	approvaltest.EachCommit(t, func(t *testing.T, crash *approvaltest.Crash) {
		p, mail := newProgram(t, storetest.SQLite), notifytest.Start(t)
		p.withLoanRequest(t)
		p.env = mail.Environment()
		withdraw := []string{"request", "withdraw", "R-1", "--by", "rita@example.com"}
		crash.Run(t, p.at, func(at store.Location) *exec.Cmd { return program{t, at, p.env}.process(withdraw...) })
		if crash.Commit == 1 && !crash.After {
			p.ok(withdraw...)
		}
		p.ok("work", "--once")
		p.says(exitDone, "It is withdrawn", "request", "show", "R-1")
		p.says(exitDone, "0 queued, 2 sent", "notices")
		if got := mail.Mails(); len(got) == 0 || !strings.Contains(got[0].Text, "R-1 is withdrawn") {
			t.Errorf("got %+v", got)
		}
	})
}
