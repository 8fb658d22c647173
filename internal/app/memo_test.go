package app_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/app"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/ingest"
	"github.com/headwater-bi/headwater/internal/store/storetest"
	"github.com/headwater-bi/headwater/internal/viewer"
)

func TestAnswersFromMemoryAreThoseFromTheStore(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		c := openCanary(t, engine)
		addresses := []string{"list?all=true", "list?kind=model&no_source=true", "search?text=O", "search?text=sales amount", "search?text=%25", "hotspots",
			"show?item=Marketing", "show?item=Stock", "lineage?item=live", "impact?item=ws-mine&all=true", "impact?source=dbo.Sales", "facets"}
		for day, change := range [][]string{{`"twin"`, `"other"`, `"canary-deep"`, `"twin"`}, {`"Amount"`, `"Quantity"`}} {
			c.rescan(day+1, change...)
			c.check(c.Warm(t.Context()))
			for _, address := range addresses {
				for _, v := range []viewer.Viewer{rae, canaryAdmin} {
					cold, err := app.Open(t.Context(), c.Settings)
					c.check(err)
					want, err := cold.Ask(t.Context(), v, callOf(address))
					c.check(err)
					c.check(cold.Close())
					got, err := c.Ask(t.Context(), v, callOf(address))
					if c.check(err); c.written(got) != c.written(want) {
						t.Errorf("%s gives %s\n%s\nwant\n%s", address, v.Role, c.written(got), c.written(want))
					}
				}
			}
		}
		c.rescan(3, `"weekly"`, `"monthly"`)
		if ids := c.listed(rae, "kind=report"); !slices.Contains(ids, "monthly") {
			t.Errorf("an import is not seen at once: %q", ids)
		}
	})
}

func TestNothingKeptOutlivesAnotherProcessesWrite(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		writer := openCanary(t, engine)
		open := func() canaryTenant {
			a, err := app.Open(t.Context(), writer.Settings)
			writer.check(err)
			return canaryTenant{t, a}
		}
		server := open()
		defer func() { writer.check(server.Close()) }()
		said := func(c canaryTenant) (all string) {
			for _, address := range []string{"cleanup", "sources", "sources --items", "coverage", "duplicates", "fields", "changes", "facets", "overview"} {
				all += c.written(answerAs[answer.Reply](c, canaryAdmin, address))
			}
			return all
		}
		feed := func(r ingest.Request, content string) {
			r.Paths, r.Stdin = []string{"-"}, strings.NewReader(content)
			writer.load(r)
		}
		writer.check(server.Warm(t.Context()))
		before := said(server)
		for _, write := range []struct {
			what string
			do   func()
		}{
			{"a dataflow of the same date", func() {
				feed(ingest.Request{At: canaryDay, Item: "canary-flow"}, `{"name": "F", "version": "1.0", "entities": [{"name": "T"}],
					"pbi:mashup": {"document": "section Section1; shared T = Teradata.Database(\"td\");"}}`)
			}},
			{"a definition", func() { writer.define("weekly", "First") }},
			{"a consumer", func() {
				_, err := writer.AddConsumer(t.Context(), catalog.ItemParams{Item: "stock"}, estate.Consumer{Type: "flow", Name: "Job", Owner: "job@fictional.example"})
				writer.check(err)
			}},
			{"activity", func() {
				feed(ingest.Request{}, `{"activityEventEntities": [{"Id": "e-new", "CreationTime": "2026-03-01T10:00:00", "Activity": "ViewReport", "UserId": "new@fictional.example", "ReportId": "weekly"}]}`)
			}},
			{"the same scan, later", func() { writer.rescan(1) }},
			{"a scan", func() { writer.rescan(2, `"Amount"`, `"Quantity"`) }},
		} {
			write.do()
			cold := open()
			want := said(cold)
			if writer.check(cold.Close()); want == before {
				t.Errorf("%s changes no answer", write.what)
			} else if got := said(server); got != want {
				t.Errorf("%s is not seen: %s", write.what, firstDifference(got, want))
			}
			before = want
		}
	})
}

func firstDifference(got, want string) string {
	at := 0
	for at < min(len(got), len(want)) && got[at] == want[at] {
		at++
	}
	at = max(0, at-200)
	return fmt.Sprintf("got\n%.400s\nwant\n%.400s", got[at:], want[at:])
}
