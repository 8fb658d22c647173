package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/headwater-bi/headwater/internal/approval/approvaltest"
	"github.com/headwater-bi/headwater/internal/notify/notifytest"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/store/storetest"
)

func TestTheMonthlyReportIsQueuedOnceWhateverTheCrash(t *testing.T) {
	settings := filepath.Join(t.TempDir(), "settings.yaml")
	if err := os.WriteFile(settings, []byte("certify:\n  council: [cora@example.com]\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	work := []string{"work", "--once", "--config", settings}
	approvaltest.EachCommit(t, func(t *testing.T, crash *approvaltest.Crash) {
		p, mail := newProgram(t, storetest.SQLite), notifytest.Start(t)
		p.env = mail.Environment()
		p.ok("import", filepath.Join("testdata", "estate.json"), "--at", "2026-03-01")
		crash.Run(t, p.at, func(at store.Location) *exec.Cmd { return program{t, at, p.env}.process(work...) })
		p.ok(work...)
		p.says(exitDone, "0 queued, 1 sent", "notices")
		if got := mail.Mails(); len(got) == 0 || !strings.Contains(got[0].Subject, "Endorsement health") || len(got[0].Attachments) != 1 {
			t.Errorf("got %+v", got)
		}
	})
}
