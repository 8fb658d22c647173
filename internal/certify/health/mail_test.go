package health_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/headwater-bi/headwater/internal/approval"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/certify/health"
	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/notify/notifytest"
	"github.com/headwater-bi/headwater/internal/store/storetest"
)

func (n *tenant) desk(day string) approval.Desk {
	s := n.scope(day)
	s.Now = on(day)
	return approval.Desk{Scope: s}.AsHeadwater()
}

// deliver sends what is queued, and returns the subjects that one person has had so far.
func (n *tenant) deliver(server *notifytest.Server, to string) (subjects []string) {
	_, err := n.RunJobs(n.Context())
	n.check(err)
	for _, mail := range server.MailsTo(to) {
		subjects = append(subjects, mail.Subject[strings.LastIndex(mail.Subject, ", ")+2:])
	}
	return subjects
}

func TestEachCouncilIsMailedOnceAMonth(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		n, server := open(t, engine), notifytest.Start(t)
		server.Configure(&n.Settings)
		n.Settings.Certify.Council = []string{"Gil@example.com"}
		n.Settings.Certify.Domains = []config.Domain{{Name: "Finance", Names: []string{"=ledger"}, Council: []string{"fay@example.com"}}}
		n.scan("02-10", item("=ledger", sound), item("loose", certified, described))
		run := func(day string) []string {
			var racers sync.WaitGroup
			for range 3 {
				d := n.desk(day)
				racers.Go(func() {
					if err := health.MailMonthly(t.Context(), d); err != nil {
						t.Error(err)
					}
				})
			}
			racers.Wait()
			return n.deliver(server, "fay@example.com")
		}
		expect(t, run("02-20"))
		expect(t, run("03-01"), "February 2026")
		expect(t, run("03-31"), "February 2026")
		expect(t, run("04-02"), "February 2026", "March 2026")
		n.Settings.Certify.MonthlyReport = false
		expect(t, run("05-01"), "February 2026", "March 2026")
		_, err := health.MailNow(t.Context(), n.desk("05-02"), catalog.NoParams{})
		n.check(err)
		expect(t, n.deliver(server, "gil@example.com"), "February 2026", "March 2026", "May 2026")

		for person, want := range map[string][]string{"fay@example.com": {"Name", "=ledger"}, "gil@example.com": {"Name", "loose", "loose"}} {
			mail := server.MailsTo(person)[0]
			book, err := excelize.OpenReader(strings.NewReader(mail.Attachments["endorsement-health-2026-02.xlsx"]))
			n.check(err)
			columns, err := book.GetCols("Findings")
			n.check(err)
			expect(t, columns[4], want...)
			if formula, _ := book.GetCellFormula("Findings", "E2"); formula != "" || !strings.Contains(mail.Text, "Certified items: 2") {
				t.Errorf("a name became the formula %q, or the indicators are not in:\n%s", formula, mail.Text)
			}
		}
	})
}
