package web

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/impact"
	"github.com/headwater-bi/headwater/internal/web/ui"
)

var noHotspots = ui.Empty{Title: "No model has a report yet", Advice: "Clear the filter, or collect a scan that includes lineage."}

func showRisk(v *visit) error {
	v.Lead = "Semantic models ranked by how much depends on them. Change the top ones with the most care."
	v.Add(v.filter("Filter", endorsementInput()))
	a, err := ask[impact.Hotspots](v, "hotspots", "", v.picked("endorsement"))
	if err != nil {
		return err
	}
	type row = impact.Hotspot
	most := largest(a.Rows, func(r *row) int { return r.Reports })
	v.Add(tabulate(v, a, table[row]{id: "risk", title: "Models", note: narration(a.Summary), empty: noHotspots, columns: []column[row]{
		textColumn("Rank", func(r *row) ui.Cell { return ui.Number(r.Rank) }),
		textColumn("Model", func(r *row) ui.Cell { return v.itemCell(r.Entry) }),
		textColumn("Owner", func(r *row) ui.Cell { return ui.Known(r.Owner) }),
		figureColumn("Reports", func(r *row) ui.Cell { return ui.Number(r.Reports).Bar(most) }),
		figureColumn("Cross-workspace", func(r *row) ui.Cell { return ui.Number(r.CrossWorkspaceReports) }),
		figureColumn("Other workspaces", func(r *row) ui.Cell { return ui.Number(r.OtherWorkspaces) }),
		figureColumn("Dashboards", func(r *row) ui.Cell { return ui.Number(r.Dashboards) }),
		rankedColumn("Risk", func(r *row) ui.Cell { return risks.pill(string(r.Risk)).To(v.href("/impact", "item", r.ID)) }),
	}}))
	return nil
}

func showHeatMap(v *visit) error {
	const usualModels, mostModels = 20, 60
	v.Lead = "How many of each workspace's reports rest on each of the most used models."
	v.Add(v.filter("Show", selection("top", "Models", "", "Top 20", "10", "Top 10", "40", "Top 40", "60", "Top 60"), endorsementInput()))
	top := min(v.number("top", usualModels), mostModels)
	a, err := ask[impact.Matrix](v, "hotspots", "matrix", amended(v.picked("endorsement"), "top", strconv.Itoa(top)))
	if err != nil {
		return err
	}
	if len(a.Rows) > 0 {
		v.Add(v.heatCard(a))
	}
	type row = impact.Cell
	v.Add(tabulate(v, a, table[row]{
		id: "heat", title: "The same in figures", empty: noHotspots, amber: func(r *row) bool { return r.CrossWorkspace },
		columns: []column[row]{
			textColumn("Model", func(r *row) ui.Cell {
				return v.refCell(answer.Ref{ID: r.ModelID, Kind: "model", Name: r.Model}).Noted(string(r.ModelWorkspace))
			}),
			textColumn("Reports in", func(r *row) ui.Cell { return v.workspaceCell(answer.Text(r.WorkspaceID), r.Workspace) }),
			figureColumn("Reports", func(r *row) ui.Cell { return ui.Number(r.Reports) }),
		},
	}))
	return nil
}

func (v *visit) heatCard(a impact.Matrix) ui.Card {
	const mostWorkspaces = 30
	heat := ui.Heat{Corner: "Workspace"}
	var models []string
	cells, totals := map[string][]impact.Cell{}, map[string]int{}
	for _, cell := range a.Rows {
		if !slices.Contains(models, cell.ModelID) {
			models = append(models, cell.ModelID)
			heat.Columns = append(heat.Columns, v.link(answer.Ref{ID: cell.ModelID, Kind: "model", Name: cell.Model}))
		}
		cells[cell.WorkspaceID] = append(cells[cell.WorkspaceID], cell)
		totals[cell.WorkspaceID] += cell.Reports
	}
	workspaces := slices.SortedFunc(maps.Keys(cells), func(a, b string) int { return cmp.Or(totals[b]-totals[a], cmp.Compare(a, b)) })
	card := ui.Card{Title: "Workspaces by models"}
	if len(workspaces) > mostWorkspaces {
		card.Note = fmt.Sprintf("The %d workspaces with the most such reports, of %s. The table below has them all.", mostWorkspaces, answer.Number(len(workspaces)))
		workspaces = workspaces[:mostWorkspaces]
	}
	most := largest(a.Rows, func(c *impact.Cell) int { return c.Reports })
	for _, id := range workspaces {
		row := ui.HeatRow{Link: v.link(answer.Ref{ID: id, Kind: "workspace", Name: cells[id][0].Workspace}), Spots: make([]ui.Spot, len(models))}
		for _, cell := range cells[id] {
			row.Spots[slices.Index(models, cell.ModelID)] = ui.Spot{
				Count: cell.Reports, Level: ui.HeatLevel(cell.Reports, most), Amber: cell.CrossWorkspace, Href: v.href("/impact", "item", cell.ModelID),
				Tip: fmt.Sprintf("%s in %s on %s", answer.Count(cell.Reports, "report"), row.Text, cell.Model),
			}
		}
		heat.Rows = append(heat.Rows, row)
	}
	card.Blocks = []ui.Block{heat}
	return card
}
