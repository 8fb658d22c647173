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
	p.ok("demo")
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
