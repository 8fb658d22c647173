package history

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/ingest"
	"github.com/headwater-bi/headwater/internal/store"
)

func TestDefinitionsRuleOutOtherReports(t *testing.T) {
	saved := func(on string) []string {
		return []string{`"name": "Weekly"`, `"name": "Weekly", "modifiedDateTime": "` + on + `T00:00:00Z"`}
	}
	for savedOn, wantOnRows := range map[string]string{"2026-02-01": "0", "2026-03-03": "1"} {
		c := newTenant(t)
		c.scan(1, saved("2026-02-01")...)
		c.define("weekly", estate.Report, march(1, 7), boardFiles("Margin"))
		c.scan(2, saved("2026-02-01")...)
		c.scan(3, slices.Concat(saved(savedOn), newRevenue, []string{"1 + 1", "1 + 2"})...)
		c.expect(c.history("board", Params{}).Rows, func(r Row) string { return fmt.Sprint(*r.Reports) },
			"2-3 Ledger: measure 'Sales'[Revenue] changed, meaning, 1", "2-3 Ledger: measure 'Sales'[Rows] changed, meaning, "+wantOnRows)
	}
}

func TestAFailedOrUnfinishedScanIsAGapAndDeletesNothing(t *testing.T) {
	for _, spot := range []store.BlindSpot{
		{Kind: store.ScanFailed, Subject: "data", Reason: "Data could not be scanned."},
		{Kind: store.Unfinished, Reason: "One workspace could not be scanned yet."},
	} {
		c, now := newTenant(t), time.Now().UTC()
		c.put(wholeScan, ingest.Request{At: now.Add(-2 * time.Hour), Full: true})
		c.put(`{"workspaces": [`+edited(t, finance, `"Weekly"`, `"Daily"`)+`]}`, ingest.Request{At: now.Add(-time.Hour)})
		collection, err := c.store.BeginCollection(t.Context(), "default", func() {})
		c.check(err)
		c.check(collection.SetBlindSpots(t.Context(), []store.BlindSpot{spot}))
		c.check(collection.Close())

		scope := c.scope()
		scope.Now = time.Now().Add(time.Minute)
		board := Params{}
		board.Item = "board"
		history, err := Of(t.Context(), scope, board)
		c.check(err)
		c.expect(history.Rows, nil)
		c.expectGap(history.Gaps, spot.Kind, spot.Reason)
		if history.Summary.Verdict != Unknown {
			t.Errorf("the verdict is %s", history.Summary.Verdict)
		}
		changes, err := Changes(t.Context(), scope, ChangeParams{})
		c.check(err)
		c.expectGap(changes.Gaps, spot.Kind, spot.Reason)
		if len(changes.Rows) != 1 || changes.Summary.Breaking > 0 {
			t.Errorf("only a report was renamed, but got %+v", changes.Rows)
		}
	}
}
