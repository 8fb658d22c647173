package usage

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/ingest"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/store/storetest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func load(t *testing.T, s *store.Store, content string) {
	must(ingest.Import(t.Context(), s, ingest.Request{Tenant: "default", Paths: []string{"-"}, Stdin: strings.NewReader(content)}))
}

func scopeOf(t *testing.T, s *store.Store) catalog.Scope {
	return catalog.Scope{View: must(s.View(t.Context(), "default", time.Time{})), Settings: config.Defaults(), Now: time.Now()}
}

func march(day, hour int) time.Time { return time.Date(2026, 3, day, hour, 0, 0, 0, time.UTC) }

// anHourApart writes events from "activity user members".
func anHourApart(lines ...string) (events string) {
	for i, line := range lines {
		parts := strings.Fields(line)
		events += fmt.Sprintf(`{"Id":"%d","CreationTime":%q,"Activity":%q,"UserId":%q,%s}`, i, march(4, i).Format(time.RFC3339), parts[0], parts[1], parts[2])
	}
	return events
}

func TestTally(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		s := storetest.Open(t, engine(t))
		load(t, s, `{"workspaces":[{"id":"w","name":"W","datasets":[{"id":"m","name":"M"}],"reports":[{"id":"r","name":"R","datasetId":"m"},
			{"id":"copy","name":"[App] R","datasetId":"m","appId":"a","originalReportObjectId":"r"},{"id":"quiet","name":"Q","datasetId":"m"}]}]}`)
		items := slices.Collect(maps.Values(must(scopeOf(t, s).View.ByID(t.Context(), []string{"m", "r", "quiet"}))))
		empty := must(Open(t.Context(), scopeOf(t, s), 90))
		if got := must(empty.Tally(t.Context(), items)).Total([]string{"m"}); empty.Whole() || empty.Gaps[0].Kind != GapNoActivity || got != (Use{}) {
			t.Errorf("with no activity: %+v, %+v", empty.Coverage, got)
		}

		load(t, s, anHourApart(
			`ViewReport ann "ReportId":"r"`, `ViewReport ANN "ReportId":"copy"`, `RunEmailSubscription bob "ReportId":"r"`,
			`ExportReport cy "ReportId":"r"`, `EditReport dee "ReportId":"r","DatasetId":"m"`,
			`AnalyzeInExcel ann "DatasetId":"m"`, `ConnectFromExternalApplication eve "DatasetId":"m"`, `GenerateEmbedToken app "DatasetId":"m"`,
			`ViewReport fay "ReportId":"personal","DatasetId":"m"`,
			`RefreshDataset PowerBI "DatasetId":"m"`, `GetDatasourcesAsAdmin scanner "DatasetId":"m"`, `ViewReport gus "ReportId":"elsewhere"`))
		tally := must(must(Open(t.Context(), scopeOf(t, s), 1)).Tally(t.Context(), items))
		for name, c := range map[string][2]Use{
			"report": {tally.Own("r"), {Views: 2, Subscriptions: 1, Exports: 1, Readers: 2, Edits: 1, Last: march(4, 3)}},
			"model":  {tally.Own("m"), {Excel: 1, XMLA: 1, Embedding: 1, Readers: 3, Refreshes: 1, Last: march(4, 7)}},
			"quiet":  {tally.Own("quiet"), {}},
			"behind": {tally.Total([]string{"m"}), {Views: 1, Excel: 1, XMLA: 1, Embedding: 1, Readers: 4, Refreshes: 1, Last: march(4, 8)}},
			"all": {tally.Total([]string{"m", "r", "r", "quiet"}),
				{Views: 3, Excel: 1, XMLA: 1, Embedding: 1, Subscriptions: 1, Exports: 1, Readers: 5, Edits: 1, Refreshes: 1, Last: march(4, 8)}},
		} {
			if c[0] != c[1] {
				t.Errorf("%s: got %+v, want %+v", name, c[0], c[1])
			}
		}
	})
}

func TestCoverage(t *testing.T) {
	ledger := []estate.ActivityDay{
		{Day: march(1, 0), State: estate.DayPruned},
		{Day: march(3, 0), State: estate.DayPartial, Events: 5, Through: march(3, 9)},
		{Day: march(4, 0), State: estate.DayComplete, Events: 5, Blind: 1},
		{Day: march(5, 0), State: estate.DayComplete},
		{Day: march(6, 0), State: estate.DayPartial, Through: march(6, 9)},
		{Day: march(7, 0), State: estate.DayUnavailable},
		{Day: march(30, 0), State: estate.DayPartial, Events: 1},
	}
	for days, want := range map[int]string{
		1: "false 0 0 [partial_days]",
		2: "true 1 0 [partial_days]",
		3: "false 1 0 [partial_days blind_days]",
		6: "false 1 3 [missing_days pruned_days partial_days blind_days]",
	} {
		c := cover(ledger, newest(ledger, march(8, 0)), days)
		var kinds []string
		for _, gap := range c.Gaps {
			kinds = append(kinds, gap.Kind)
		}
		if got := fmt.Sprint(c.Whole(), c.Collected, len(c.Missing), kinds); got != want || !c.Through.Equal(march(6, 9)) {
			t.Errorf("%d days: got %s through %v", days, got, c.Through)
		}
	}
}
