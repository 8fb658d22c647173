package certify_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/certify"
	sample "github.com/headwater-bi/headwater/internal/certify/certifytest"
	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/store/storetest"
)

// notPassed lists the checks that hold an item up.
func (o *office) notPassed(t *testing.T, item string) string {
	var held []string
	for _, c := range must(certify.RunChecks(ctx, o.scope(), catalog.ItemParams{Item: item})).Rows {
		if c.Result == certify.Fail || c.Result == certify.Unknown {
			held = append(held, c.Check+" "+string(c.Result))
		}
		if strings.Contains(c.Detail, "hunter2") {
			t.Errorf("a credential is shown: %s", c.Detail)
		}
	}
	return strings.Join(held, ", ")
}

func TestEachCheckCanFail(t *testing.T) {
	o := newOffice(t, storetest.SQLite)
	if got := o.notPassed(t, "ledger"); got != "owner fail" {
		t.Errorf("with no group: %s", got)
	}
	o.own("ledger")
	for _, c := range [][]string{
		{""},
		{"description fail", "Every posted entry of the general ledger, by account and month.", "Short" + strings.Repeat(" ", 60) + "text"},
		{"label fail", `"labelId": "internal"`, ""},
		{"sources fail", `"datasourceInstanceId": "erp"`, `"datasourceInstanceId": "desk"`},
		{"sources unknown", `"datasourceInstanceId": "erp"`, `"datasourceInstanceId": "nowhere"`},
		{"measures fail", "Posted costs.", " "},
		{"", `"description": "Posted costs."`, `"isHidden": true`},
		{"secrets fail", `Sql.Database(\"erp.example\", \"Books\")`, `Odbc.DataSource(\"server=erp.example;pwd=hunter2\")`},
		{"references fail", "[Revenue] - [Cost]", "[Revenue] - [Gone]"},
		{"references unknown", "[Revenue] - [Cost]", "SUM(((\\\""},
		{"measures unknown, secrets unknown, references unknown", `"tables"`, `"other"`},
	} {
		if o.scan(c[1:]...); o.notPassed(t, "ledger") != c[0] {
			t.Errorf("%q: got %q", c, o.notPassed(t, "ledger"))
		}
	}
	o.scan()
	for status, want := range map[string]string{
		`Failed"`: "refresh fail", `Disabled"`: "refresh fail", `Unknown"`: "refresh unknown", `"`: "refresh unknown", `Completed", "startTime": "2001-01-01T00:00:00Z"`: "refresh fail",
	} {
		if o.take(strings.Replace(sample.Refreshes, `Completed"`, status, 1)); o.notPassed(t, "ledger") != want {
			t.Errorf("%s: got %q", status, o.notPassed(t, "ledger"))
		}
	}
	o.settings.Certify.Checks.Refresh = false
	for pattern, want := range map[string]string{"*.EXAMPLE": "", "erp.example/Books": "", "sqlserver": "", "erp.example/Other": "sources fail", "snowflake": "sources fail"} {
		if o.settings.Certify.ApprovedSources = []string{pattern}; o.notPassed(t, "ledger") != want {
			t.Errorf("%s: got %q", pattern, o.notPassed(t, "ledger"))
		}
	}
}

const dataflow = `{"name": "Rates", "version": "1.0", "entities": [{"$type": "LocalEntity", "name": "Rate", "attributes": [{"name": "Euro"}, {"name": "Yen"}]}],
	"pbi:mashup": {"document": "section Section1; shared Rate = Sql.Database(\"erp.example\", \"Books\");"}}`

func TestEveryKindCanBeCertifiedWithReadOnlyData(t *testing.T) {
	o := newOffice(t, storetest.SQLite)
	o.own("flow")
	if got := o.notPassed(t, "flow"); got != "secrets unknown" {
		t.Errorf("with no definition: %s", got)
	}
	o.take(dataflow)
	o.request("flow")
	refused(t, o.approve(sample.Steward, "flow"), `no measure "Revenue"`)
	must(0, o.approve(sample.Steward, "flow", "Rate|2|2|Bank", "Rate[Euro]|1|1|Bank", "Yen|160|160|Bank"))
	must(0, o.approve(sample.Council, "flow"))
	o.grant("board")
	o.grant("mart")
	o.take(strings.Replace(dataflow, "shared Rate =", `shared   Rate = /* tidy */`, 1))
	o.review()
	for _, item := range []string{"flow", "board", "mart"} {
		o.expect(t, item, certify.Approved, certify.StepBadge)
	}
	o.take(strings.Replace(dataflow, "Books", "Drafts", 1))
	o.scan(slices.Concat(sample.Redefined, []string{`"Payables", "configuredBy": "olga@example.com", "datasourceUsages": [{"datasourceInstanceId": "erp"`,
		`"Payables", "configuredBy": "olga@example.com", "datasourceUsages": [{"datasourceInstanceId": "desk"`})...)
	for item, words := range map[string]string{"flow": "Drafts", "board": "* 1.2", "mart": "books.xlsx"} {
		if d := o.evidence(item).Summary.Differences; o.status(item).Summary.State != certify.Changed || len(d) != 1 || !strings.Contains(string(d[0].After), words) {
			t.Errorf("%s: got %+v", item, d)
		}
	}
}

func TestAnItemIsInTheFirstDomainThatMatches(t *testing.T) {
	settings := config.Certify{Council: []string{"c"}, Domains: []config.Domain{
		{Name: "name", Names: []string{"*[GL]*x"}}, {Name: "workspace", Workspaces: []string{"fin*", "{W2}"}}, {Name: "fabric", FabricDomains: []string{"D1"}},
	}}
	for _, c := range [][5]string{
		{"name", "a [gl] X", "w", "Finance"}, {"workspace", "G x", "w", "Finance"}, {"workspace", "", "w2"}, {"fabric", "", "w", "Refinery", "d1"}, {"", "[GL]", "w", "Refinery"},
	} {
		var item, workspace store.Item
		item.Name, item.WorkspaceID, workspace.Name, workspace.DomainID = c[1], c[2], c[3], c[4]
		if d, found := certify.DomainOf(settings, &item, &workspace); d.Name != c[0] || found != (len(d.Council) == 1) {
			t.Errorf("%q: got %+v", c, d)
		}
	}
}
