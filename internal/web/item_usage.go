package web

import (
	"fmt"
	"strings"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/usage"
	"github.com/headwater-bi/headwater/internal/web/ui"
)

type dailyUse = answer.Answer[usage.ItemSummary, usage.Day]

var noActivity = ui.Empty{Title: "No activity is stored", Advice: "Collect the activity log, or upload exports of it, to see who uses what."}

// usageCard is the overview's trend.
func (p itemPage) usageCard() (ui.Card, error) {
	days, err := ask[dailyUse](p.visit, "usage", "daily", pairs("target", p.item.ID))
	card := ui.Card{Title: "Usage", Blocks: []ui.Block{noActivity}}
	if s := days.Summary; len(days.Rows) > 0 {
		card.Note, card.More = answer.Count(s.Days, "day")+" to "+shortDay(string(s.LastDay))+", with everything built on it", ui.Link{Text: "Details", Href: p.afresh("view", "usage")}
		card.Blocks = []ui.Block{usageStats(s.Measures)[:4], viewsChart(days)}
	}
	return card, err
}

func usageStats(m usage.Measures) ui.Stats {
	trend := ui.Unknown()
	if m.Trend != nil {
		trend = ui.Text(strings.Replace(fmt.Sprintf("%+d%%", *m.Trend), "+0", "0", 1))
	}
	last := ui.Cell{Text: "none seen", Tone: ui.Muted}
	if !m.LastUsed.IsZero() {
		last = ui.Text(time.Time(m.LastUsed).UTC().Format("2 Jan"))
	}
	return ui.Stats{
		stat("Views", ui.Count(m.Views), ""), stat("Viewers", ui.Count(m.Viewers), ""), stat("Trend", trend, ""), stat("Last used", last, ""),
		stat("Other uses", ui.Count(m.OtherUses), "Excel, XMLA, exports"), stat("Weekly active", ui.Count(m.WAU), "people"),
	}
}

func viewsChart(days dailyUse) ui.Chart {
	points := make([]ui.Point, len(days.Rows))
	for i, day := range days.Rows {
		points[i] = ui.Point{Label: shortDay(day.Day), Value: day.Views}
	}
	return ui.NewChart("Views per day", "view", points)
}

// shortDay writes 2026-03-09 as 9 Mar.
func shortDay(day string) string {
	if t, err := time.Parse(time.DateOnly, day); err == nil {
		return t.Format("2 Jan")
	}
	return day
}

var dayStates = ranking{{"complete", ui.Good}, {"partial", ui.Warning}, {"missing", ui.Bad}}

func (p itemPage) showUsage() error {
	p.Add(p.filter("Show", selection("days", "Period", "", "Last 30 days", "7", "Last 7 days", "90", "Last 90 days", "365", "Last 365 days")))
	values := amended(p.picked("days"), "target", p.item.ID)
	days, err := ask[dailyUse](p.visit, "usage", "daily", values)
	if err != nil {
		return err
	}
	if len(days.Rows) == 0 {
		p.Add(ui.NewCard("", noActivity))
		return nil
	}
	p.Add(usageStats(days.Summary.Measures), ui.NewCard("Views per day", viewsChart(days)))
	byDay := tabulate(p.visit, days, table[usage.Day]{id: "days", title: "By day", columns: []column[usage.Day]{
		rankedColumn("Day", func(d *usage.Day) ui.Cell { return ui.Cell{Text: d.Day, Whole: true} }),
		textColumn("Log", func(d *usage.Day) ui.Cell { return dayStates.pill(string(d.State)) }),
		figureColumn("Views", func(d *usage.Day) ui.Cell { return ui.Count(d.Views) }),
		figureColumn("Viewers", func(d *usage.Day) ui.Cell { return ui.Count(d.Viewers) }),
		figureColumn("Other uses", func(d *usage.Day) ui.Cell { return ui.Count(d.OtherUses) }),
	}})
	if !p.may("usage", "viewers") {
		p.Add(byDay)
		return nil
	}
	viewers, err := ask[answer.Answer[usage.ItemSummary, usage.Viewer]](p.visit, "usage", "viewers", values)
	p.Add(ui.Columns{Even: true, Side: []ui.Block{byDay}, Main: []ui.Block{tabulate(p.visit, viewers, table[usage.Viewer]{
		id: "viewers", title: "Viewers",
		columns: []column[usage.Viewer]{
			textColumn("Person", func(r *usage.Viewer) ui.Cell { return ui.Text(r.Person) }),
			figureColumn("Views", func(r *usage.Viewer) ui.Cell { return ui.Number(r.Views) }),
			rankedColumn("Last used", func(r *usage.Viewer) ui.Cell { return ui.Day(r.LastUsed) }),
		},
		empty: ui.Empty{Title: "Nobody to name", Advice: "Either nobody was seen to use it, or the privacy setting keeps no names. Try a longer period."},
	})}})
	return err
}
