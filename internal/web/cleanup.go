package web

import (
	"github.com/headwater-bi/headwater/internal/cleanup"
	"github.com/headwater-bi/headwater/internal/web/ui"
)

var cleanupVerdicts = ranking{{cleanup.InUse, ui.Info}, {cleanup.Unknown, ui.Warning}, {cleanup.Retire, ui.Good}}

func showCleanup(v *visit) error {
	v.Lead = "What looks abandoned, with the evidence. Whatever cannot be told is never called safe to remove."
	v.Add(v.filter("Filter",
		selection("verdict", "Verdict", "", "All", cleanup.Retire, "Retire", cleanup.Unknown, "Unknown", cleanup.InUse, "In use"),
		ui.Input{Type: "number", Name: "days", Label: "Days without use", Hint: "90"}))
	a, err := ask[cleanup.Answer](v, "cleanup", "", v.picked("days"))
	if err != nil {
		return err
	}
	s := a.Summary
	stats := ui.Stats{
		stat("Safe to retire", ui.Number(s.Retire), ""), stat("Cannot tell yet", ui.Number(s.Unknown), ""), stat("Still in use", ui.Number(s.InUse), ""),
		stat("Refresh saved", ui.Decimal(s.RefreshMinutes, 0, " min"), "a week"),
		stat("Days collected", ui.Number(s.CollectedDays), "of "+ui.Number(s.Days).Text+" needed"),
	}
	for i, verdict := range []string{cleanup.Retire, cleanup.Unknown, cleanup.InUse} {
		stats[i].Href = v.afresh("verdict", verdict)
	}
	if s.VerdictOn != "" {
		v.Add(ui.Banner{Tone: ui.Info, Text: narration(s)})
	}
	type row = cleanup.Row
	if verdict := v.query.Get("verdict"); verdict != "" {
		a = where(a, func(r *row) bool { return r.Verdict == verdict })
	}
	v.Add(stats, tabulate(v, a, table[row]{
		id: "cleanup", title: "Candidates", note: "Remove them step by step, and check again just before.",
		columns: []column[row]{
			textColumn("Item", func(r *row) ui.Cell { return v.itemCell(r.Entry) }),
			rankedColumn("Verdict", func(r *row) ui.Cell { return cleanupVerdicts.pill(r.Verdict) }),
			textColumn("Step", func(r *row) ui.Cell {
				if r.Step == nil {
					return ui.Cell{}.By(1e9)
				}
				return ui.Number(*r.Step)
			}).ifAny(),
			textColumn("Why", func(r *row) ui.Cell { return ui.Text(sentence(r.Reason)) }),
			textColumn("Owner", func(r *row) ui.Cell { return ui.Known(r.Owner) }),
			rankedColumn("Last used", func(r *row) ui.Cell { return ui.Day(r.LastUsed) }).ifAny(),
		},
		empty: ui.Empty{Title: "No candidates", Advice: "Nothing that matches looks abandoned. Try another verdict, or fewer days."},
	}))
	return nil
}
