package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/simulator/company"
	"github.com/headwater-bi/headwater/internal/store"
)

type sourcesRow struct {
	Name       string `json:"name"`
	Table      string `json:"table"`
	Verdict    string `json:"verdict"`
	Reports    int    `json:"reports"`
	Dependants int    `json:"dependants"`
	New        *int   `json:"new"`
}

func TestTheDemoLeavesTeradata(t *testing.T) {
	p := program{t, store.Location{Dir: t.TempDir()}, map[string]string{}}
	p.ok("demo", "--no-serve")
	verdicts := map[string]string{}
	for _, row := range ask[itemRow](p, "sources", "teradata").Rows {
		if row.Verdict != "move" {
			verdicts[row.Name] = row.Verdict
		}
	}
	if want := map[string]string{"Slow Movers": "ask", "Tier Movements": "retire"}; !maps.Equal(verdicts, want) {
		t.Errorf("the verdicts other than move are %v, want %v", verdicts, want)
	}
	if out := p.ok("sources", "teradata", "--days", "200"); !strings.Contains(out, "retire 0") {
		t.Errorf("days that were never collected support a retirement:\n%s", out)
	}
	tables := ask[sourcesRow](p, "sources", "teradata", "--tables").Rows
	if at := slices.IndexFunc(tables, func(r sourcesRow) bool { return r.Table == "STOCK_DAILY" }); at < 0 || tables[at].Reports != 2 {
		t.Errorf("the table behind the dataflow should serve 2 reports: %+v", tables)
	}
	days := ask[sourcesRow](p, "sources", "teradata", "--countdown").Rows
	if len(days) != company.HistoryWeeks+1 || days[4].Dependants != 10 || *days[4].New != 2 {
		t.Errorf("the count-down should end at 10, 2 of them new: %+v", days)
	}
}

func TestSourcesRetiresOnlyWhatCleanupWould(t *testing.T) {
	eachEngine(t, func(t *testing.T, p program) {
		const reads = `"datasourceUsages": [{"datasourceInstanceId": "td"}]`
		scan := strings.NewReplacer(
			`{"workspaces"`, `{"datasourceInstances": [{"datasourceId": "td", "datasourceType": "Teradata", "connectionDetails": {"server": "td"}}], "workspaces"`,
			`{"objectId"`, `{`+reads+`, "objectId"`,
			`{"id": "maybe-read"`, `{"id": "maybe-read", `+reads,
			`{"id": "registered"`, `{"id": "registered", `+reads,
			`{"id": "refreshed"`, `{"id": "refreshed", "endorsementDetails": {"endorsement": "Certified"}, `+reads,
		).Replace(fmt.Sprintf(atticScan, ""))
		p.ok("import", writeTemp(t, "scan.json", []byte(scan)), "--full", "--at", "2026-01-31")
		p.ok("import", atticLog(t, "2025-09-01"))
		p.ok("import", writeTemp(t, "admin.json",
			[]byte(`{"SubscriptionEntities": [{"id": "s", "artifactId": "mailed", "artifactType": "Report", "isEnabled": true}]}`)))
		p.ok("consumers", "add", "registered", "--type", "flow", "--name", "Month-end mail")

		rows := map[string]cleanupRow{}
		for _, row := range ask[cleanupRow](p, "sources", "teradata").Rows {
			rows[row.ID] = row
		}
		for verdict, want := range map[string]string{
			"retire": "dead-board dead-flow dead-model dead-report given-up idle-flow once-mailed",
			"move":   "busy-flow busy-model exported mailed registered",
			"ask":    "busy busy-board edited in-app lake lake-flow maybe-read pinned quarter refreshed template year",
		} {
			if got := withVerdict(rows, verdict); got != want {
				t.Errorf("%s:\n got %s\nwant %s", verdict, got, want)
			}
		}
		if got := rows["busy"].Reason; got != "only one person reads it" {
			t.Errorf("the reason is %q", got)
		}
		if got := rows["mailed"].Reason; got != "no views seen, but it has an enabled subscription" {
			t.Errorf("the reason is %q", got)
		}
	})
}

func TestCountdownKeepsOneRowAWeek(t *testing.T) {
	p := program{t, store.Location{Dir: t.TempDir()}, map[string]string{}}
	var models []string
	for day := 2; day <= 17; day++ {
		models = append(models, fmt.Sprintf(`{"id": "m%d", "datasourceUsages": [{"datasourceInstanceId": "td"}]}`, day))
		scan := fmt.Appendf(nil, `{"workspaces": [{"id": "w", "state": "Active", "datasets": [%s]}],
			"datasourceInstances": [{"datasourceId": "td", "datasourceType": "Teradata", "connectionDetails": {"server": "td"}}]}`, strings.Join(models, ","))
		p.ok("import", writeTemp(t, "scan.json", scan), "--full", "--at", fmt.Sprintf("2026-03-%02d", day))
	}
	for flag, want := range map[string][]int{
		"--days=90":          {1, 7, 14, 16}, // the first day, two Sundays and the last
		"--every-day":        {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16},
		"--since=2026-03-14": {13, 14, 15, 16},
	} {
		var got []int
		for _, row := range ask[sourcesRow](p, "sources", "teradata", "--countdown", flag).Rows {
			got = append(got, row.Dependants)
		}
		if !slices.Equal(got, want) {
			t.Errorf("with %s the rows count %v, want %v", flag, got, want)
		}
	}
}

func TestCountdownSkipsAnUnfinishedCollection(t *testing.T) {
	eachEngine(t, func(t *testing.T, p program) {
		var middle time.Time
		for weeks := 3; weeks > 0; weeks-- {
			tenant, at := company.DemoBefore(time.Date(2026, 3, 30, 0, 0, 0, 0, time.UTC), weeks)
			scan := writeTemp(t, "scan.json", must(tenant.Scan(tenant.WorkspaceIDs(), company.AllDetail)))
			p.ok("import", scan, "--full", "--at", at.Format(time.RFC3339))
			if weeks == 2 {
				middle = at
			}
		}
		whole := ask[sourcesRow](p, "sources", "teradata", "--countdown").Rows
		p.exec(fmt.Sprintf(`INSERT INTO blind_spots (tenant, kind, subject, reason, began_at, ended_at)
			SELECT DISTINCT tenant, '%s', '', 'Under way.', %d, %d FROM snapshots`, store.Unfinished, middle.UnixMilli(), middle.AddDate(0, 0, 2).UnixMilli()))
		a := ask[sourcesRow](p, "sources", "teradata", "--countdown")
		if len(whole) != 3 || len(a.Rows) != 2 || a.Rows[1].Dependants != whole[2].Dependants || !slices.Contains(a.gapKinds(), "day_unfinished") {
			t.Errorf("got %+v with gaps %v; when finished, %+v", a.Rows, a.gapKinds(), whole)
		}
	})
}
