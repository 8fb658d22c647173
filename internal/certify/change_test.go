package certify_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/headwater-bi/headwater/internal/certify"
	sample "github.com/headwater-bi/headwater/internal/certify/certifytest"
	"github.com/headwater-bi/headwater/internal/certify/health"
	"github.com/headwater-bi/headwater/internal/ingest"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/store/storetest"
)

var readsFlow = []string{`"id": "ledger",`, `"id": "ledger", "upstreamDataflows": [{"targetDataflowId": "flow", "groupId": "finance"}],`}

func (o *office) expectChange(t *testing.T, item, words string) {
	t.Helper()
	d := o.evidence(item).Summary.Differences
	if state := o.status(item).Summary.State; state != certify.Changed || len(d) == 0 || !strings.Contains(d[0].What+" "+string(d[0].After), words) {
		t.Errorf("%s is %s with %+v, want %q", item, state, d, words)
	}
}

// expectDoubt wants the item, the health check and the hub to agree.
func (o *office) expectDoubt(t *testing.T, item string, want bool) {
	t.Helper()
	flagged := must(health.Check(operator(), o.scope(), health.Params{Flag: string(health.ChangedSinceReview)})).Summary.Unchecked > 0
	hub := must(health.ListCatalog(operator(), o.scope(), health.DomainParams{})).Rows
	marked := slices.ContainsFunc(hub, func(r health.CatalogRow) bool { return r.ID == item && r.Certificate == health.Unverified })
	if s := o.status(item); s.Summary.State == certify.Changed || (len(s.Gaps) > 0) != want || flagged != want || marked != want {
		t.Errorf("%s is %s with %v, flagged %t, marked %t: %v", item, s.Summary.State, s.Gaps, flagged, marked, o.evidence(item).Gaps)
	}
}

func TestAChangeInADataflowEndsTheCertificatesDownstream(t *testing.T) {
	o := newOffice(t, storetest.SQLite)
	o.scan(readsFlow...)
	o.take(dataflow)
	o.grant("ledger")
	o.grant("board")
	o.take(strings.Replace(dataflow, "shared Rate =", `shared Spare = 1; shared   Rate = /* tidy */`, 1))
	o.review()
	o.expectDoubt(t, "ledger", false)
	o.take(strings.Replace(dataflow, "Books", "Drafts", 1))
	o.review()
	o.expectChange(t, "ledger", "in a dataflow upstream, the query")
	o.expectChange(t, "board", "Drafts")
}

func TestAModelUpstreamAndARebinding(t *testing.T) {
	s := storetest.Open(t, storetest.SQLite(t))
	readsRival := []string{`"id": "ledger",`, `"id": "ledger", "upstreamDatasets": [{"targetDatasetId": "rival", "groupId": "sales"}],`,
		`"id": "rival",`, `"id": "rival", "datasourceUsages": [{"datasourceInstanceId": "erp"}],`}
	for name, c := range map[string][]string{
		"measure":  {"in a semantic model upstream", "SUM(Orders[Value])", "MAX(Orders[Value])"},
		"rebound":  {"what it reads", `"datasetId": "ledger"`, `"datasetId": "rival"`},
		"addition": {"", `"measures": [`, `"measures": [{"name": "Tax", "expression": "1"},`},
		"takeover": {"", "olga@", "otto@"},
	} {
		o := openOffice(s, name)
		o.scan(readsRival...)
		o.grant("board")
		if o.scan(slices.Concat(readsRival, c[1:])...); c[0] == "" {
			o.expectDoubt(t, "board", false)
		} else {
			o.expectChange(t, "board", c[0])
		}
	}
}

func TestExpressionsThatAppearLateAreWatchedFromThen(t *testing.T) {
	o := newOffice(t, storetest.SQLite)
	o.take(regexp.MustCompile(`"(expression|source|roles)"`).ReplaceAllString(sample.Scan, `"x$1"`))
	o.own("ledger")
	o.request("ledger")
	must(0, o.waive(sample.Both, "secrets", "references"))
	must(0, o.approve(sample.Steward, "ledger"))
	must(0, o.approve(sample.Council, "ledger"))
	o.expectDoubt(t, "ledger", true)
	o.scan(badged()...)
	o.expectDoubt(t, "ledger", true)
	o.scan(badged(sample.Redefined...)...)
	o.expectChange(t, "ledger", "* 1.2")
}

func (o *office) defineReport(t *testing.T, position, measure string) {
	dir := filepath.Join(t.TempDir(), "Board pack.Report")
	for name, content := range map[string]string{
		"definition.pbir":              `{"version": "4.0", "datasetReference": {"byConnection": {"pbiModelDatabaseName": "ledger"}}}`,
		"definition/report.json":       `{}`,
		"definition/pages/p/page.json": `{"name": "p", "displayName": "Summary"}`,
		"definition/pages/p/visuals/v/visual.json": `{"name": "v", "position": {"x": ` + position + `}, "visual": {"visualType": "card", "query": {"queryState": {"Values": {"projections": [
			{"field": {"Measure": {"Expression": {"SourceRef": {"Entity": "Entries"}}, "Property": "` + measure + `"}}}]}}}}}`,
	} {
		must(0, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(0, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	o.tick()
	must(ingest.Import(ctx, o.store, ingest.Request{Tenant: o.settings.Tenant, Paths: []string{dir}, At: o.now}))
	o.review()
}

func TestAReportsDefinition(t *testing.T) {
	s := storetest.Open(t, storetest.SQLite(t))
	early := []string{"2026-01-01", "2001-01-01"}
	o := openOffice(s, "defined")
	o.scan(early...)
	o.defineReport(t, "0", "Revenue")
	o.grant("board")
	o.defineReport(t, "40", "Revenue")
	o.expectDoubt(t, "board", false)
	o.defineReport(t, "40", "Margin")
	o.expectChange(t, "board", "Margin")

	// A first definition does not vouch for the edit before it.
	o = openOffice(s, "edited")
	o.scan(early...)
	o.grant("board")
	o.scan("2026-01-01", "2002-01-01")
	o.defineReport(t, "0", "Margin")
	o.expectDoubt(t, "board", true)
}

func TestAHandoverWithinTheOwningGroupKeepsTheCertificate(t *testing.T) {
	o := newOffice(t, storetest.SQLite)
	o.grant("ledger")
	o.own("ledger", "otto@example.com")
	o.scan(badged("olga@", "otto@")...)
	o.expect(t, "ledger", certify.Certified, "")
	o.scan(badged(`"configuredBy": "olga@example.com",`, "")...)
	o.expectChange(t, "ledger", "its owner has gone")
}

func TestNobodyPassesASecondGateAfterAReopening(t *testing.T) {
	o := newOffice(t, storetest.SQLite)
	o.own("ledger")
	o.request("ledger")
	must(0, o.approve(sample.Both, "ledger"))
	o.scan(sample.Redefined...)
	must(0, o.approve(sample.Steward, "ledger"))
	refused(t, o.approve(sample.Both, "ledger"), "nobody passes two")
	must(0, o.approve(sample.Council, "ledger"))
}

func TestWhoeverAdoptsIsTheRequester(t *testing.T) {
	o := newOffice(t, storetest.SQLite)
	o.scan(badged()...)
	o.own("ledger")
	must(certify.Adopt(ctx, o.as(sample.Council), certify.AdoptParams{}))
	refused(t, o.approve(sample.Both, "ledger"), "is needed at the governance gate")
	must(0, o.approve(sample.Steward, "ledger"))
	refused(t, o.approve(sample.Council, "ledger"), "their own request")
}

func TestARequestThatNobodyCouldSignIsRefused(t *testing.T) {
	o := newOffice(t, storetest.SQLite)
	ask := func(person string) error {
		_, err := certify.Request(ctx, o.as(person), certify.RequestParams{Target: certify.Target{Item: "ledger"}})
		return err
	}
	o.own("ledger", sample.Both)
	refused(t, ask(sample.Steward), "have someone else")
	o.own("ledger", sample.Both, sample.Steward)
	refused(t, ask(sample.Requester), "too few reviewers")
}

func TestWhatCanNoLongerBeToldTakesTheGateBack(t *testing.T) {
	o := newOffice(t, storetest.SQLite)
	o.own("ledger")
	o.request("ledger")
	must(0, o.approve(sample.Steward, "ledger"))
	o.scan(`"tables"`, `"other"`)
	refused(t, o.approve(sample.Council, "ledger"), "technical checks")
	o.scan()
	must(0, o.approve(sample.Council, "ledger"))
}

func TestAModelThatTheListOfRefreshesLeavesOut(t *testing.T) {
	o := newOffice(t, storetest.SQLite)
	o.own("ledger")
	const other = `{"value": [{"id": "rival", "kind": "Dataset", "lastRefresh": {"status": "Completed"}, "capacity": {"id": "big"}}]}`
	onCapacity := []string{`"name": "Finance",`, `"name": "Finance", "capacityId": "big",`}
	provider := func(name string) []string {
		return slices.Concat(onCapacity, []string{`"id": "ledger",`, `"id": "ledger", "contentProviderType": "` + name + `",`})
	}
	for _, c := range []struct {
		list, want string
		edit       []string
	}{
		{other, "", nil},
		{strings.Replace(other, "capacity", "x", 1), "refresh unknown", nil},
		{other, "refresh unknown", provider("PbixInCompositeMode")},
		{other, "", provider("PbixInDirectQueryMode")},
		{other, "", provider("PbixInLiveConnectionMode")},
	} {
		o.take(c.list)
		if o.scan(c.edit...); o.notPassed(t, "ledger") != c.want {
			t.Errorf("%v: got %q", c, o.notPassed(t, "ledger"))
		}
	}
}

func TestAReviewReadsTheItemsOnlyWhenSomethingHasChanged(t *testing.T) {
	o := newOffice(t, storetest.SQLite)
	o.own("ledger")
	o.request("ledger")
	d := o.as("").AsHeadwater()
	must(0, certify.Review(ctx, d))
	// From here on, whatever reads the model fails.
	must(0, d.View.Records().Write(ctx, func(tx *store.Tx) error {
		return tx.Exec(`UPDATE blobs SET data = ? WHERE tenant = :tenant`, []byte("damaged"))
	}))
	must(0, certify.Review(ctx, d))
	tomorrow, stricter := d, d
	tomorrow.Now = d.Now.AddDate(0, 0, 1)
	stricter.Settings.Certify.MinDescription++
	refused(t, certify.Review(ctx, tomorrow), "R-1")
	refused(t, certify.Review(ctx, stricter), "R-1")
}
