package web_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/ingest"
	"github.com/headwater-bi/headwater/internal/notify/notifytest"
	"github.com/headwater-bi/headwater/internal/retire/retiretest"
	"github.com/headwater-bi/headwater/internal/viewer"
	"github.com/headwater-bi/headwater/internal/web/browsertest"
)

func TestRetiringAModelInABrowser(t *testing.T) {
	t.Parallel()
	mail, tenant, b := notifytest.Start(t), retiretest.New(), browsertest.Open(t)
	s := serve(t, false, func(settings *config.Settings) { mail.Configure(settings) })
	scan := func(at time.Time) {
		s.importScan(tenant.Scan(), at)
		if worked, err := s.app.Work(t.Context()); err != nil || len(worked.Rows) > 0 {
			t.Fatal(worked.Rows, err)
		}
		b.Visit(s.base + "/requests/R-1")
	}
	s.importScan(tenant.Scan(), retiretest.Ago(38))
	b.Visit(s.Link(person(viewer.Steward)))
	b.Visit(s.base + "/items/old")
	b.Follow("main a", "Plan its retirement")
	b.Fill("[name=replacement]", "New")
	b.Fill("[name=sunset]", "2999-06-30")
	b.Follow("main form button", "Plan")
	b.Expect("main", "0 of 3 moved, 0 deleted, 3 remain", "[DEPRECATED - Migrate to: New by 2999-06-30] Sales by day.")
	b.Expect("#differences", "T[Peak]", "Missing", "T[Half]")
	b.Visit(s.base + "/items/old")
	b.Expect("main", "Deprecated", "2999-06-30")
	s.as(t, viewer.Reader).get("/items/old").expect(t, http.StatusOK, "Deprecated", "2999-06-30", "Hidden semantic model")

	tenant.Description, tenant.Badge, tenant.Home = "[DEPRECATED - Migrate to: New by 2999-06-30]", "", "Sales-Deprecated"
	tenant.Reports = map[string]string{"Ana": "new", "Bob": "new"}
	scan(retiretest.Ago(35))
	b.Expect("#dependants", "Ana's report", "Moved", "Deleted")
	if _, err := s.app.Import(t.Context(), ingest.Request{Paths: []string{"-"}, Stdin: strings.NewReader(retiretest.Activity())}); err != nil {
		t.Fatal(err)
	}
	scan(retiretest.Ago(1))
	b.Expect("main", "Do not delete it yet", "No backup is on record")
	b.Click("summary", "Put a backup")
	b.Fill("form[action$=backup] [name=note]", "In the archive")
	b.Follow("form[action$=backup] button", "Save")
	b.Expect("main", "2 of 3 moved, 1 deleted, 0 remain, 0 readers last week. Safe to delete.")

	tenant.Home = ""
	scan(time.Now())
	b.Follow("nav a", "Retirements")
	b.Expect("#retirements", "Old", "Retired", "100%")
	b.Follow("#retirements a", "Old")
	b.Expect("main", "Timeline", "a scan shows the model gone")
	s.as(t, viewer.Certifier).get("/retirements/R-1").expect(t, http.StatusOK, "2 of 3 moved", "T[Peak]")
	if mails := mail.MailsTo("cy@example.com"); len(mails) != 1 || !strings.Contains(mails[0].Text, "Cy's report") {
		t.Errorf("Cy got %+v", mails)
	}
}
