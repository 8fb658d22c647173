package web

import (
	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/feedback"
	"github.com/headwater-bi/headwater/internal/sources"
	"github.com/headwater-bi/headwater/internal/web/ui"
)

// showSatisfaction rates the reports that rest on the chosen sources, or every report.
func (p sourcesPage) showSatisfaction() error {
	a, err := ask[feedback.Answer](p.visit, "satisfaction", "", nil)
	if err != nil {
		return err
	}
	if len(p.chosen) > 0 {
		dependants, err := ask[answer.Answer[sources.Summary, sources.Dependant]](p.visit, "sources", "", p.chosen)
		if err != nil {
			return err
		}
		depends := map[string]bool{}
		for _, d := range dependants.Rows {
			depends[d.ID] = true
		}
		a = feedback.Only(a, func(id string) bool { return depends[id] })
	}
	p.Add(ratingStats(a.Summary.Ratings))
	type row = feedback.Row
	rated := func(score *float64, answers int, unit string) ui.Cell {
		if answers == 0 {
			return ui.Cell{Text: "not rated", Tone: ui.Muted, Whole: true}.By(-1000)
		}
		return ui.Decimal(score, 0, unit).Noted(answer.Count(answers, "answer"))
	}
	p.Add(tabulate(p.visit, a, table[row]{
		id: "satisfaction", title: "Reports", note: "Each report's page has the address of its feedback form.",
		columns: []column[row]{
			textColumn("Report", func(r *row) ui.Cell {
				return p.itemCell(catalog.Entry{ID: r.ID, Kind: r.Kind, Name: r.Name, Workspace: r.Workspace})
			}),
			figureColumn("CSAT", func(r *row) ui.Cell { return rated(r.CSAT, r.CSATAnswers, "%") }),
			figureColumn("NPS", func(r *row) ui.Cell { return rated(r.NPS, r.NPSAnswers, "") }),
			figureColumn("Readers", func(r *row) ui.Cell { return ui.Count(r.Readers) }),
			figureColumn("Uses", func(r *row) ui.Cell { return ui.Count(r.Uses) }),
		},
		empty: ui.Empty{Title: "No report to rate", Advice: "Choose another connector, or collect a scan."},
	}))
	return nil
}

func ratingStats(r feedback.Ratings) ui.Stats {
	return ui.Stats{
		stat("Satisfied (CSAT)", ui.Decimal(r.CSAT, 0, "%"), answer.Count(r.CSATAnswers, "answer")),
		stat("Net promoter score", ui.Decimal(r.NPS, 0, ""), answer.Count(r.NPSAnswers, "answer")),
	}
}
