package health_test

import (
	"strings"
	"testing"

	"github.com/headwater-bi/headwater/internal/certify"
	"github.com/headwater-bi/headwater/internal/certify/health"
	"github.com/headwater-bi/headwater/internal/store/storetest"
)

func TestChangesSayWhoAndWhen(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		n := open(t, engine)
		n.scan("03-01", item("a"), item("b", certified), item("c", promoted), item("d", certified), item("e"))
		n.scan("03-05", item("a", certified), item("b"), item("c", promoted, described), item("d", strings.Replace(certified, "cora", "cy", 1)), item("e"))
		n.scan("03-09", item("a", promoted), item("b"), item("d", strings.Replace(certified, "cora", "cy", 1)), item("e"))
		n.events("03-09",
			event("03-02", "EditArtifactEndorsement", "cora", `"DatasetId": "a"`), event("03-03", "EditDatasetProperties", "bo", `"DatasetId": "b"`),
			event("03-04", "RefreshDataset", "rex", `"DatasetId": "b"`), event("03-06", "EditArtifactEndorsement", "eve", `"DatasetId": "e"`),
			event("03-07", "EditArtifactEndorsement", "fay", `"DatasetId": "a", "IsSuccess": false`))
		list := func(p health.ChangeParams) (rows []string) {
			a, err := health.ListChanges(t.Context(), n.scope("03-10"), p)
			n.check(err)
			expect(t, subjects(a.Gaps, "missing_days"), "")
			for _, c := range a.Rows {
				rows = append(rows, line(c.When.Short()[5:10], c.ID, c.Change, c.Was, c.Became, strings.TrimSuffix(string(c.Who), "@example.com"), c.Inferred))
			}
			return rows
		}
		all := []string{
			"03-09 a changed Certified Promoted false", "03-09 c deleted Promoted None false", "03-06 e logged eve false",
			"03-05 d recertified Certified Certified cy false", "03-03 b removed Certified None bo true", "03-02 a granted None Certified cora false",
			"03-01 b first_seen Certified cora false", "03-01 c first_seen Promoted false", "03-01 d first_seen Certified cora false",
		}
		expect(t, list(health.ChangeParams{}), all...)
		expect(t, list(health.ChangeParams{Days: 4}), all[:6]...)
	})
}

func view(day, user, report, model string) string {
	return event(day, "ViewReport", user, `"ReportId": "`+report+`", "DatasetId": "`+model+`"`)
}

func TestIndicatorsGoByTheBadgeOfTheTime(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		n := open(t, engine)
		report := item("on-a", `"datasetId": "a"`)
		n.scanAll("02-10", workspace("Sales", []string{item("a"), item("b", promoted)}, report))
		n.scanAll("02-20", workspace("Sales", []string{item("a", certified), item("b", promoted)}, report))
		n.scanAll("04-05", workspace("Sales", []string{item("a", sound), item("b", sound)}, report))
		n.events("04-09", view("02-05", "early", "on-a", "a"), view("02-15", "ann", "on-a", "a"), view("02-25", "ann", "on-a", "a"),
			view("02-25", "ann", "on-b", "b"), view("02-26", "bob", "on-a", ""), view("02-26", "bob", "lost", "unscanned"), view("04-06", "ann", "on-b", "b"))
		n.certificate(certify.Certificate{ItemID: "a", Requested: on("02-11"), Approved: on("02-15"), Expires: on("12-01"), State: certify.Renewed, Ended: on("04-02")})
		n.certificate(certify.Certificate{ItemID: "a", Requested: on("04-01"), Approved: on("04-02"), Expires: on("12-01"), Renews: true})
		n.certificate(certify.Certificate{ItemID: "b", Requested: on("04-02"), Approved: on("04-04"), Expires: on("12-01")})
		a, err := health.Measure(t.Context(), n.scope("04-10"), health.IndicatorParams{Months: 4})
		n.check(err)
		var rows []string
		for _, m := range a.Rows {
			rows = append(rows, line(m.Month, m.Certified, m.Promoted, m.Unendorsed, m.MissingMetadata, "|", m.InForce, m.AgeDays, m.Renewals, m.DaysToCertify,
				"|", m.Views, m.JudgedViews, m.ViewShare, m.ViewShareNow))
		}
		expect(t, rows,
			"2026-01 - - - - | - - - - | - - - -", "2026-02 1 1 1 1 | 1 13.5 0 4 | 6 4 50 100",
			"2026-03 - - - - | 1 44.5 0 - | - - - -", "2026-04 2 0 1 0 | 2 7 1 1.5 | 1 1 100 100")
		told := a.Summary.Narrate()
		expect(t, []string{told[1], told[7], told[8]}, "Certified items: 2", "Certificates in force: 2 (up 1)", "Median certificate age: 7 days (down 37.5 days)")
	})
}

func TestDownstreamOfEachCertifiedModel(t *testing.T) {
	n := open(t, storetest.SQLite)
	n.scanAll("03-01",
		workspace("Sales", []string{item("hub", sound), item("idle", sound), item("plain")}, item("near", `"datasetId": "hub"`), item("other", `"datasetId": "plain"`)),
		workspace("Board", []string{item("chained", `"upstreamDatasets": [{"targetDatasetId": "hub"}]`)}, item("far", `"datasetId": "chained"`)))
	list := func() (rows []string) {
		a, err := health.Downstream(t.Context(), n.scope("03-10"), health.DownstreamParams{})
		n.check(err)
		for _, r := range a.Rows {
			rows = append(rows, line(r.ID, r.Reports, r.Models, r.Workspaces, r.Views, r.Readers))
		}
		return rows
	}
	expect(t, list(), "hub 2 1 [Board Sales] - -", "idle 0 0 [] - -")
	n.events("03-05", view("03-02", "ann", "near", "hub"), view("03-03", "ann", "far", "chained"), view("03-03", "bob", "far", "chained"), view("03-03", "cy", "other", "plain"))
	expect(t, list(), "hub 2 1 [Board Sales] 3 2", "idle 0 0 [] - -")
}
