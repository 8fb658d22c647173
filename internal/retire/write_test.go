package retire_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/app"
	"github.com/headwater-bi/headwater/internal/approval"
	"github.com/headwater-bi/headwater/internal/approval/approvaltest"
	"github.com/headwater-bi/headwater/internal/collect"
	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/retire"
	"github.com/headwater-bi/headwater/internal/simulator"
	"github.com/headwater-bi/headwater/internal/simulator/company"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/store/storetest"
)

// cloud is a simulated tenant that a world may write to.
type cloud struct {
	*simulator.Server
	w *world
}

func newCloud(w *world, member bool) cloud {
	tenant, then := company.New("Example", "example.com"), time.Now().AddDate(0, 0, -9)
	sales := tenant.AddWorkspace("Sales", tenant.AddPerson("Olga Owner"), then)
	old := sales.AddModel("Old", then)
	old.Description = "As scanned."
	sales.AddModel("New", then)
	sales.AddReport("Margin", old.Ref, then)
	var options simulator.Options
	if member {
		options.MemberOf = []string{sales.ID}
	}
	c := cloud{simulator.New(tenant, options), w}
	listener := must(c.Listen(w.Context()))
	w.Cleanup(func() { must(0, listener.Close()) })
	w.Setenv("PBI_TOKEN", c.IssueToken(simulator.Audience("https://analysis.windows.net/powerbi/api")))
	w.app.Settings.Network.APIURL, w.app.Settings.Writes.Enabled = listener.URL, true
	c.scan()
	return c
}

func (c cloud) scan() {
	var scan []byte
	c.Change(func(t *company.Tenant) { scan = must(t.Scan(t.WorkspaceIDs(), company.AllDetail)) })
	c.w.load(string(scan), time.Now())
}

func (c cloud) expect(description string, writes int) {
	c.w.Helper()
	c.Change(func(t *company.Tenant) {
		if got := t.ModelNamed("Old").Description; got != description {
			c.w.Errorf("the description is %q", got)
		}
	})
	if got := c.Count(simulator.OpUpdateModel); got != writes {
		c.w.Errorf("got %d writes, want %d", got, writes)
	}
}

var (
	planOld = []string{"item", "Old", "replacement", "New", "sunset", sunset}
	notice  = "[DEPRECATED - Migrate to: New by " + sunset + "]"
)

func TestTheNoticeIsWrittenAndThenConfirmedByAScan(t *testing.T) {
	w := emptyWorld(t, storetest.SQLite)
	c, long := newCloud(w, true), strings.Repeat("é", 250)
	c.Change(func(t *company.Tenant) { t.ModelNamed("Old").Description = long })
	w.do("plan", planOld...)
	written := notice + " " + strings.Repeat("é", 254-len(notice)) + "…"
	c.expect(written, 1)
	contains(t, fmt.Sprint(w.request().Rows), long, "as asked by "+planner)
	w.expect(retire.Migrating, retire.StepNotice)
	c.scan()
	w.expect(retire.Migrating, retire.StepClear)
	w.do("write", "item", "Old")
	c.expect(written, 1)
}

func TestAWriteThatFailsBecomesATask(t *testing.T) {
	w := emptyWorld(t, storetest.SQLite)
	c := newCloud(w, false)
	w.do("plan", planOld...)
	c.expect("As scanned.", 0)
	w.expect(retire.Migrating, retire.StepNotice, "could not write", "Contributor", notice)
	contains(t, w.mailTo(planner), "could not write")
}

func TestAPassingFaultIsTriedFourTimes(t *testing.T) {
	for faults, written := range map[int]bool{3: true, 4: false} {
		w := emptyWorld(t, storetest.SQLite)
		c := newCloud(w, true)
		c.Inject(simulator.Fault{Kind: simulator.ServerError, Operation: simulator.OpUpdateModel, Times: faults})
		must(0, w.try("plan", planOld...))
		for attempt := range 4 {
			worker := approval.Worker{Now: func() time.Time { return time.Now().Add(time.Duration(attempt) * time.Hour) }, Desk: w.desk}
			if problems := fmt.Sprint(must(worker.RunJobs(w.Context())).Rows); strings.Contains(problems, "PATCH /v1/workspaces/") != (attempt < 3) {
				t.Errorf("attempt %d gave %s", attempt+1, problems)
			}
		}
		if written {
			c.expect(notice+" As scanned.", 4)
		} else {
			c.expect("As scanned.", 4)
			w.heard(planner, "written by hand", 1)
		}
	}
}

func TestTheWriteGoesToFabricsOwnAddress(t *testing.T) {
	w := emptyWorld(t, storetest.SQLite)
	c := newCloud(w, true)
	powerBI := httptest.NewServer(http.NotFoundHandler())
	defer powerBI.Close()
	network := &w.app.Settings.Network
	network.APIURL, network.FabricURL = powerBI.URL, network.APIURL
	w.do("plan", planOld...)
	c.expect(notice+" As scanned.", 1)
}

func TestOneCollectionShowsADeletion(t *testing.T) {
	w := emptyWorld(t, storetest.SQLite)
	c := newCloud(w, true)
	w.app.Settings.Collect.Parts = []string{collect.Inventory}
	w.do("plan", planOld...)
	c.Change(func(t *company.Tenant) { t.DeleteItem(t.ModelNamed("Old").ID, time.Now()) })
	must(w.app.Collect(w.Context(), collect.Request{Full: true, Watcher: collect.Unwatched{}}))
	w.work()
	w.heard(planner, "Deleted too early", 1)
}

func TestNothingIsWrittenUnlessWritesAreOnThroughout(t *testing.T) {
	for _, onWhenAsked := range []bool{false, true} {
		w := emptyWorld(t, storetest.SQLite)
		c := newCloud(w, true)
		w.app.Settings.Writes.Enabled = onWhenAsked
		must(0, w.try("plan", planOld...))
		w.app.Settings.Writes.Enabled = !onWhenAsked
		w.work()
		c.expect("As scanned.", 0)
		w.expect(retire.Migrating, retire.StepNotice, notice)
	}
}

func TestMain(m *testing.M) {
	if len(os.Args) != 5 || os.Args[1] != "plan" {
		m.Run()
		return
	}
	ctx, settings := context.Background(), must(config.Load(os.DevNull, os.Getenv))
	settings.Data, settings.Database, settings.Network.APIURL, settings.Writes.Enabled = os.Args[2], os.Args[3], os.Args[4], true
	a := must(app.Open(ctx, settings))
	must(a.Do(ctx, steward, app.Call{Name: "retire plan", Values: values(planOld)}))
	must(a.RunJobs(ctx))
}

func TestKillingTheProcessAroundEachCommitLosesNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("starts many processes")
	}
	approvaltest.EachCommit(t, func(t *testing.T, crash *approvaltest.Crash) {
		w := emptyWorld(t, storetest.SQLite)
		c := newCloud(w, true)
		crash.Run(t, w.at, func(at store.Location) *exec.Cmd {
			command := exec.CommandContext(t.Context(), must(os.Executable()), "plan", at.Dir, at.URL, w.app.Settings.Network.APIURL)
			for name, value := range w.mail.Environment() {
				command.Env = append(command.Environ(), name+"="+value)
			}
			return command
		})
		if lost := len(ask[approval.List](w, "requests").Rows) == 0; lost != (crash.Commit == 1 && !crash.After) {
			t.Fatalf("the plan is lost: %v", lost)
		} else if lost {
			c.expect("As scanned.", 0)
			must(0, w.try("plan", planOld...))
		}
		w.work()
		c.expect(notice+" As scanned.", 1)
		owner := w.status().Rows[0].Contacts[0]
		w.heard(owner, "will be retired", 1)
		contains(t, w.mailTo(owner), "Margin")
	})
}
