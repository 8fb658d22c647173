package web_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	sample "github.com/headwater-bi/headwater/internal/certify/certifytest"
	"github.com/headwater-bi/headwater/internal/notify/notifytest"
	"github.com/headwater-bi/headwater/internal/viewer"
	"github.com/headwater-bi/headwater/internal/web/browsertest"
)

func TestCertificationInABrowser(t *testing.T) {
	t.Parallel()
	b, mail := browsertest.Open(t), notifytest.Start(t)
	s := serve(t, false, sample.Configure, mail.Configure)
	work := func() {
		if worked, err := s.app.Work(t.Context()); err != nil || len(worked.Rows) > 0 {
			t.Fatal(err, worked.Rows)
		}
	}
	// open waits for a person's mail, and opens the page as them.
	open := func(person, mailed, path string) {
		t.Helper()
		for tries := 0; mailed != "" && !slices.ContainsFunc(mail.MailsTo(person), func(m notifytest.Mail) bool { return strings.Contains(m.Text, mailed) }); tries++ {
			if work(); tries == 200 {
				t.Fatalf("%s was not told %q", person, mailed)
			}
			time.Sleep(50 * time.Millisecond)
		}
		b.Visit(s.Link(viewer.Viewer{Person: person, Role: viewer.Reader}))
		b.Visit(s.base + path)
	}
	s.importScan(sample.Edit(`"Booked"`, `"Revenue"`), time.Now())

	open(sample.Requester, "", "/items/ledger")
	b.Follow("main a", "Request certification")
	b.Follow("main form button", "Request")
	b.Expect("#checks", "No owning group is recorded", "Cannot tell")
	b.Follow("main a", "Record the owner")
	b.Fill("[name=group]", "Finance BI")
	b.Follow("main form button", "Save")

	open(sample.Both, "", "/requests/R-1")
	b.Click("summary", "Waive technical checks")
	b.Fill("[name=check]", "refresh")
	b.Fill("[name=reason]", "Loaded by hand")
	b.Follow("main form button", "Waive")
	b.Expect("#checks", "Waived by "+sample.Both+": Loaded by hand")

	open(sample.Steward, "Business check", "/requests/R-1")
	b.Click("summary", "Sign the business gate")
	b.Fill("[name=measure]", strings.Join(sample.Measures[:2], "\n"))
	b.Follow("main form button", "Validate")
	b.Expect(".banner", "at least 3 measures")
	b.Fill("[name=measure]", strings.Join(sample.Measures, "\n"))
	b.Follow("main form button", "Validate")

	open(sample.Council, "Governance review", "/requests/R-1")
	b.Expect("main", "expected 1,200, actual 1200.0", "[Revenue] is defined differently in", "Region filters 1 table")
	b.Click("summary", "Sign the governance gate")
	b.Fill("[name=personal_data]", "none")
	for _, box := range []string{"label_suits", "security_reviewed", "no_conflict"} {
		b.Click("[name="+box+"]", "")
	}
	b.Fill("[name=note]", "Theirs is booked, not posted.")
	b.Follow("main form button", "Confirm")
	b.Expect("main", "https://app.powerbi.com/groups/finance/datasets/ledger")

	s.importScan(sample.Edit(sample.Badge...), time.Now())
	open(sample.Requester, "R-1 is completed", "/items/ledger")
	b.Expect("main", "In force", sample.Steward, sample.Council, "Finance BI")

	s.importScan(sample.Edit(slices.Concat(sample.Badge, sample.Redefined)...), time.Now())
	open(sample.Requester, "R-1 is reopened", "/items/ledger")
	b.Expect("main", "Certificate no longer holds")
	b.Follow("main a", "R-1")
	b.Expect("#differences", "[Revenue] was changed", "1.2")
}
