package health_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/headwater-bi/headwater/internal/certify"
	"github.com/headwater-bi/headwater/internal/certify/health"
	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/store/storetest"
)

func TestABareScanIsChecked(t *testing.T) {
	n := open(t, storetest.SQLite)
	text := func(s string, count int) string { return `"description": "` + strings.Repeat(s, count) + `"` }
	n.scan("03-01", item("deleted", certified))
	n.scanAll("03-02", workspace("Sales", []string{
		item("bare", `"endorsementDetails": {"endorsement": "certified", "certifiedBy": " "}`), item("promoted", promoted), item("plain"),
		item("wide49", certified, labelled, text("売", 49)), item("wide50", certified, labelled, text("売", 50)), item("spaces", certified, labelled, text(" ", 60)),
	}, item("report", sound), item("copy", certified, `"appId": "app", "originalReportObjectId": "report"`)))
	found, a := n.findings("03-02", health.Params{})
	expect(t, found, "bare badge_without_approval", "bare no_certifier", "bare no_label", "bare short_description", "report badge_without_approval",
		"spaces badge_without_approval", "spaces short_description", "wide49 badge_without_approval", "wide49 short_description", "wide50 badge_without_approval")
	expect(t, subjects(a.Gaps, "not_collected"), "", "")
	expect(t, []string{line(a.Summary.Checked, a.Summary.Flagged, a.Summary.Unchecked)}, "5 5 2")
}

func TestCertificatesAreHeldAgainstBadges(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		n := open(t, engine)
		n.scan("01-01", item("good", sound), item("soon", sound), item("late", sound), item("changed", sound), item("revoked", sound), item("renewed", sound),
			item("unset", labelled, described), item("withdrawn"))
		for _, c := range []certify.Certificate{
			{ItemID: "good", Expires: on("07-02")}, {ItemID: "soon", Expires: on("07-01")}, {ItemID: "late", Expires: on("06-01")},
			{ItemID: "changed", State: certify.Changed, Ended: on("05-01")}, {ItemID: "withdrawn", State: certify.Changed, Ended: on("05-01")},
			{ItemID: "revoked", State: certify.Revoked, Ended: on("05-01")}, {ItemID: "unset"},
			{ItemID: "renewed", State: certify.Renewed, Ended: on("03-01"), Expires: on("04-01")}, {ItemID: "renewed"},
		} {
			if c.Approved = on("02-01"); c.Expires.IsZero() {
				c.Expires = on("12-01")
			}
			n.certificate(c)
		}
		found, _ := n.findings("06-01", health.Params{})
		expect(t, found, "changed changed_since_review", "late expired", "revoked badge_without_approval", "soon expiring", "unset approval_without_badge")
		found, _ = n.findings("04-15", health.Params{Flag: "changed_since_review,expired,badge-without-approval"})
		expect(t, found)
		hub, err := health.ListHub(t.Context(), n.scope("06-01"), health.HubParams{})
		n.check(err)
		var standings []string
		for _, row := range hub.Rows {
			standings = append(standings, line(row.ID, row.Certificate))
		}
		expect(t, standings, "changed changed", "good valid", "late expired", "renewed valid", "revoked revoked", "soon expiring")
	})
}

func TestRefreshFailuresInARow(t *testing.T) {
	// Each day's entry is the last status, the day it started, and the week's refreshes and failures. An empty one is not listed.
	history := map[string][5]string{
		"all-week":    {4: "Failed 5 4 4"},
		"three":       {"Completed 1 7 0", "Completed 2 7 0", "Failed 3 7 1", "Failed 4 7 2", "Failed 5 7 3"},
		"four":        {"Completed 1 7 0", "Failed 2 7 1", "Failed 3 7 2", "Failed 4 7 3", "Failed 5 7 4"},
		"uncounted":   {"Completed 1", "Failed 2", "Failed 3", "Failed 4", "Failed 5"},
		"burst":       {3: "Completed 4 3 0", 4: "Failed 5 8 5"},
		"recovered":   {"Failed 1 4 4", "Failed 2 5 5", "Failed 3 6 6", "Failed 4 7 7", "Completed 5 7 6"},
		"interrupted": {"Failed 1 2 1", "Failed 2 4 2", "Failed 3 6 3", "Failed 4 8 4", "Failed 5 10 5"},
		"same":        {"Failed 1", "Failed 1", "Failed 1", "Failed 1", "Failed 1"},
		"scattered":   {4: "Failed 5 40 9"},
		"disabled":    {"Failed 1 4 4"},
		"running":     {3: "Failed 4 5 5", 4: "Unknown 5 6 5"},
		"unlisted":    {},
	}
	n := open(t, storetest.SQLite)
	var models []string
	for id := range history {
		models = append(models, item(id, sound))
	}
	n.scan("03-01", models...)
	for day := range 5 {
		var entries []string
		for id, days := range history {
			words, counts := strings.Fields(days[day]), ""
			if len(words) == 4 {
				counts = fmt.Sprintf(`, "refreshCount": %s, "refreshFailures": %s`, words[2], words[3])
			}
			if len(words) > 0 {
				entries = append(entries, item(id, fmt.Sprintf(`"kind": "Dataset", "lastRefresh": {"status": %q, "startTime": "2026-03-0%sT05:00:00Z"}%s`, words[0], words[1], counts)))
			}
		}
		n.load(fmt.Sprintf("03-0%d", day+1), `{"value": [`+strings.Join(entries, ",")+`]}`)
	}
	found, a := n.findings("03-05", health.Params{Flag: "refresh_failing"})
	expect(t, found, "all-week refresh_failing", "burst refresh_failing?", "disabled refresh_failing", "four refresh_failing?", "running refresh_failing", "uncounted refresh_failing?")
	expect(t, subjects(a.Gaps, "refresh_unknown"), "interrupted", "same", "scattered", "unlisted")
}

func TestABadgeRevokedSoonAfterItWasGranted(t *testing.T) {
	n := open(t, storetest.SQLite)
	n.scan("01-01", item("quick"), item("slow"), item("old", certified), item("demoted"), item("deleted"))
	n.scan("01-05", item("quick", certified), item("slow", certified), item("old", certified), item("demoted", certified), item("deleted", certified), item("new", certified))
	n.scan("01-09", item("quick"), item("slow", certified), item("old"), item("demoted", promoted), item("new"))
	n.scan("03-01", item("quick"), item("slow", certified), item("old"), item("demoted", promoted), item("new"))
	n.scan("03-02", item("quick"), item("slow"), item("old"), item("demoted", promoted), item("new"))
	found, a := n.findings("03-02", health.Params{Flag: "quick_revocation"})
	expect(t, found, "demoted quick_revocation", "new quick_revocation", "quick quick_revocation")
	expect(t, subjects(a.Gaps, "badge_age_unknown"), "old")
	n.scan("06-01", item("quick"))
	found, _ = n.findings("06-01", health.Params{Flag: "quick_revocation"})
	expect(t, found)
}

func TestWhoMayCertify(t *testing.T) {
	const groups = `SecurityGroups": [{"graphId": "g", "name": "Stewards"}]`
	n := open(t, storetest.SQLite)
	n.scan("01-01")
	for i, c := range []struct{ setting, want string }{
		{`"CertifyDatasets", "enabled": true`, "1 0"},
		{`"CertifyDatasets", "enabled": true, "excluded` + groups, "1 0"},
		{`"CertifyDatasets", "enabled": true, "enabled` + groups, "0 0"},
		{`"CertifyDatasets", "enabled": false`, "0 0"},
		{`"PublishToWeb", "enabled": true`, "0 1"},
	} {
		day := fmt.Sprintf("02-0%d", i+1)
		n.load(day, `{"tenantSettings": [{"settingName": `+c.setting+`}]}`)
		_, a := n.findings(day, health.Params{})
		expect(t, []string{c.setting, line(a.Summary.Flags["certification_unrestricted"], a.Summary.Unchecked)}, c.setting, c.want)
	}
}

func TestTheWorkspaceConvention(t *testing.T) {
	n := open(t, storetest.SQLite)
	n.Settings.Certify.Domains = []config.Domain{{Name: "Sales", Names: []string{"sales*"}}}
	n.scanAll("01-01",
		workspace("Sales-Certified", []string{item("sales-right", sound), item("stray")}, item("thin")),
		workspace("People - certified", []string{item("people", sound), item("sales-astray", sound)}),
		workspace("Sales-Dev", []string{item("early", sound), item("draft"), item("boasted", promoted)}),
		workspace("Sales-Validated", []string{item("ready", promoted)}))
	found, _ := n.findings("01-01", health.Params{Flag: "workspace_convention,no_label"})
	expect(t, found)
	n.Settings.Certify.WorkspaceConvention = true
	found, _ = n.findings("01-01", health.Params{Flag: "workspace_convention"})
	expect(t, found, "boasted workspace_convention", "early workspace_convention", "sales-astray workspace_convention", "stray workspace_convention")
	found, _ = n.findings("01-01", health.Params{Flag: "workspace_convention", Domain: "SALES"})
	expect(t, found, "sales-astray workspace_convention")
}
