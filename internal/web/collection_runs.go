package web

import (
	"time"

	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/inspect"
	"github.com/headwater-bi/headwater/internal/web/ui"
)

var outcomes = ranking{{"done", ui.Good}, {"running", ui.Info}, {"partial", ui.Warning}, {"interrupted", ui.Warning}, {"failed", ui.Bad}}

func duration(seconds *int) ui.Cell {
	if seconds == nil {
		return ui.Unknown()
	}
	return ui.Cell{Text: (time.Duration(*seconds) * time.Second).String(), Whole: true}.By(float64(*seconds))
}

func (v *visit) showRuns() error {
	runs, err := ask[catalog.RunList](v, "collection runs", "", nil)
	if err != nil {
		return err
	}
	type run = catalog.RunRow
	v.Add(tabulate(v, runs, table[run]{
		id: "runs", title: "Runs", note: narration(runs.Summary), short: true,
		columns: []column[run]{
			rankedColumn("Began", func(r *run) ui.Cell { return ui.Moment(r.Began) }),
			rankedColumn("Outcome", func(r *run) ui.Cell { return outcomes.pill(r.Outcome).Noted(string(r.Reason)) }),
			figureColumn("Took", func(r *run) ui.Cell { return duration(r.Seconds) }),
			figureColumn("Waited for quota", func(r *run) ui.Cell { return duration(r.WaitedSeconds) }),
			figureColumn("Workspaces", func(r *run) ui.Cell { return ui.Optional(r.Workspaces) }),
			figureColumn("Activity days", func(r *run) ui.Cell { return ui.Optional(r.Days) }),
			figureColumn("Gaps", func(r *run) ui.Cell { return ui.Count(r.Gaps) }),
		},
		empty: ui.Empty{Title: "No collection has run", Advice: "Set up sign-in and check it with headwater doctor. The server then collects on its schedule."},
	}))
	quotas, err := ask[catalog.QuotaList](v, "collection quotas", "", nil)
	type quota = catalog.QuotaRow
	v.Add(tabulate(v, quotas, table[quota]{
		id: "quotas", title: "Quotas", note: narration(quotas.Summary), short: true,
		columns: []column[quota]{
			textColumn("Quota", func(r *quota) ui.Cell { return ui.Text(r.Quota) }),
			textColumn("Per", func(r *quota) ui.Cell { return ui.Text(r.Per) }),
			rankedColumn("Waiting until", func(r *quota) ui.Cell { return ui.Moment(r.WaitUntil).Noted(string(r.WaitReason)) }).ifAny(),
			figureColumn("Used", func(r *quota) ui.Cell { return ui.Optional(r.Used) }),
			figureColumn("Our limit", func(r *quota) ui.Cell { return ui.Optional(r.Limit) }),
			figureColumn("Service limit", func(r *quota) ui.Cell { return ui.Optional(r.ServiceLimit) }),
		},
		empty: ui.Empty{Title: "No quota has been used", Advice: "Calls are counted here once a collection runs."},
	}))
	return err
}

func (v *visit) showCoverage() error {
	a, err := ask[inspect.Coverage](v, "coverage", "", nil)
	s := a.Summary
	type row = inspect.CoverageRow
	v.Add(ui.Stats{
		stat("DAX understood", ui.Decimal(s.DAXPercent, 1, "%"), "of "+ui.Number(s.DAX).Text),
		stat("Power Query understood", ui.Decimal(s.MPercent, 1, "%"), "of "+ui.Number(s.M).Text),
		stat("Tables traced to a source", ui.Decimal(s.TablesPercent, 1, "%"), "of "+ui.Number(s.Tables).Text),
		stat("Not checked", ui.Number(s.NotChecked), "models and dataflows"), stat("Credentials in queries", ui.Number(s.Secrets), "never shown"),
	}, tabulate(v, a, table[row]{
		id: "coverage", title: "Findings",
		columns: []column[row]{
			textColumn("Item", func(r *row) ui.Cell {
				return v.itemCell(catalog.Entry{ID: r.ID, Kind: r.ItemKind, Name: r.Item, Workspace: r.Workspace})
			}),
			textColumn("Finding", func(r *row) ui.Cell { return ui.Pill(ui.Title(r.Kind), ui.Warning) }),
			textColumn("Where", func(r *row) ui.Cell { return ui.Text(r.Where) }),
			textColumn("Reason", func(r *row) ui.Cell { return ui.Text(sentence(r.Reason)) }),
		},
		empty: ui.Empty{Title: "Everything that was read is understood", Advice: "What could not be read at all is in the gaps below."},
	}))
	return err
}
