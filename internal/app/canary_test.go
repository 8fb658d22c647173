package app_test

import (
	"bytes"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/app"
	"github.com/headwater-bi/headwater/internal/approval"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/ingest"
	"github.com/headwater-bi/headwater/internal/render"
	"github.com/headwater-bi/headwater/internal/store/storetest"
	"github.com/headwater-bi/headwater/internal/viewer"
)

// In the canary tenant, everything that rae must not see has "canary" in it.
var (
	rae         = viewer.Viewer{Person: "rae@fictional.example", Principals: []string{"group-1"}, Role: viewer.Reader}
	canaryAdmin = viewer.Viewer{Person: "ada@fictional.example", Role: viewer.Administrator}
	canaryDay   = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	raeSees     = []string{"borrowed", "budget", "campaigns", "ledger", "live", "lost", "notice", "orders", "shared",
		"src-ledger", "src-open", "stock", "twin", "weekly", "ws-mine", "ws-team"}
)

type canaryTenant struct {
	*testing.T
	*app.App
}

func openCanary(t *testing.T, engine storetest.Engine) canaryTenant {
	at, settings := engine(t), config.Defaults()
	settings.Data, settings.Database, settings.Privacy.EventDays, settings.Privacy.RollupDays = at.Dir, at.URL, 0, 0
	a, err := app.Open(t.Context(), settings)
	c := canaryTenant{t, a}
	c.check(err)
	t.Cleanup(func() { c.check(a.Close()) })
	c.load(ingest.Request{Paths: []string{"testdata/canary"}, At: canaryDay, Full: true})
	c.load(ingest.Request{Paths: []string{"testdata/canary-flow.json"}, At: canaryDay, Item: "canary-flow"})
	c.load(ingest.Request{Paths: []string{"testdata/canary-subscriptions.json"}, At: canaryDay, Item: "campaigns"})
	_, err = a.AddConsumer(t.Context(), catalog.ItemParams{Item: "canary-report"}, estate.Consumer{Type: "flow", Name: "Canary Job", Owner: "canaryjob@fictional.example"})
	c.check(err)
	c.define("canary-report", "CanaryPage")
	c.define("campaigns", "Overview")
	c.request("orders", "Orders", rae.Person)
	c.request("canary-model", "Canary Orders", "canaryowner@fictional.example")
	return c
}

// request opens one that waits on a person.
func (c canaryTenant) request(itemID, name, person string) {
	scope, err := c.Scope(c.Context(), time.Time{})
	c.check(err)
	r := &approval.Request{Kind: "loan", Title: "Lend " + name, Steps: []approval.Step{{Name: "agree", Kind: approval.AnyOf, People: []string{person}}}}
	r.Subject.ID, r.Subject.Name = itemID, answer.Text(name)
	desk := approval.Desk{Scope: scope, Workflows: []approval.Workflow{{Kind: r.Kind}}}
	c.check(desk.Write(c.Context(), func(tx *approval.Tx) error { return tx.Open(r, "") }))
}

// define gives a report one page, with a visual of the same name that shows the measure Total.
func (c canaryTenant) define(reportID, page string) {
	visual := fmt.Sprintf(`{"name": %q, "singleVisual": {"visualType": "card", "prototypeQuery":
		{"Select": [{"Measure": {"Expression": {"SourceRef": {"Entity": "Sales"}}, "Property": "Total"}}]}}}`, page)
	layout := fmt.Sprintf(`{"sections": [{"name": %q, "displayName": %[1]q, "visualContainers": [{"config": %q}]}]}`, page, visual)
	scope, err := c.Scope(c.Context(), time.Time{})
	c.check(err)
	_, err = ingest.PutDefinition(c.Context(), scope.View.Store(), c.Settings.Tenant,
		ingest.Definition{ItemID: reportID, Kind: estate.Report, Files: ingest.DefinitionFiles{"report.json": []byte(layout)}, At: canaryDay})
	c.check(err)
}

func (c canaryTenant) check(err error) {
	if c.Helper(); err != nil {
		c.Fatal(err)
	}
}

func (c canaryTenant) load(r ingest.Request) {
	_, err := c.Import(c.Context(), r)
	c.check(err)
}

// rescan imports the tenant again, some days later, with pairs of old and new text replaced.
func (c canaryTenant) rescan(days int, replacements ...string) {
	scan, err := os.ReadFile(filepath.Join("testdata", "canary", "scan.json"))
	c.check(err)
	changed := strings.NewReplacer(replacements...).Replace(string(scan))
	c.load(ingest.Request{Paths: []string{"-"}, Stdin: strings.NewReader(changed), At: canaryDay.AddDate(0, 0, days), Full: true})
}

// callOf reads "impact --people?item=orders".
func callOf(address string) app.Call {
	command, query, _ := strings.Cut(address, "?")
	name, form, _ := strings.Cut(command, " --")
	values, _ := url.ParseQuery(query)
	return app.Call{Name: name, Form: form, Values: values}
}

func answerAs[T answer.Reply](c canaryTenant, v viewer.Viewer, address string) T {
	c.Helper()
	reply, err := c.Ask(c.Context(), v, callOf(address))
	c.check(err)
	return reply.(T)
}

// written gives an answer as JSON, and as a terminal shows it, which has sentences and columns of its own.
func (c canaryTenant) written(reply answer.Reply) string {
	var out bytes.Buffer
	c.check(render.Write(&out, render.JSON, reply, render.Options{}))
	c.check(render.Write(&out, render.Table, reply, render.Options{}))
	return out.String()
}

func (c canaryTenant) listed(v viewer.Viewer, query string) (ids []string) {
	c.Helper()
	for _, row := range answerAs[catalog.Listing](c, v, "list?"+query).Rows {
		ids = append(ids, row.ID)
	}
	return ids
}
