package web

import (
	"cmp"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/approval"
	"github.com/headwater-bi/headwater/internal/change"
	"github.com/headwater-bi/headwater/internal/viewer"
	"github.com/headwater-bi/headwater/internal/web/ui"
)

func changeOnRequest(v *visit, r approval.Detail) (blocks []ui.Block, err error) {
	a, err := ask[change.Shown](v, "change show", "", pairs("request", r.Request))
	if err != nil {
		return nil, err
	}
	d := a.Summary
	v.Badges = append(v.Badges, ui.Pill(d.Request.Risk.Title()+" risk", risks.pill(string(d.Request.Risk)).Tone))
	if d.Warning != "" {
		v.Add(ui.Banner{Tone: ui.Warning, Label: "Old scan", Text: string(d.Warning)})
	}
	if !d.Request.Deployed.IsZero() {
		blocks = append(blocks, v.changeCheck(a))
	}
	if len(d.Acknowledgements) > 0 {
		blocks = append(blocks, v.changeAcknowledgements(a))
	}
	if forms := v.requestForms(r, false, v.standInActions(r)...); len(forms) > 0 {
		blocks = append(blocks, ui.NewCard("As an administrator", forms))
	}
	var plan ui.Facts
	plan.Add("From the diff", linesCell(d.Edits, "change"))
	if d.TestReport != nil {
		plan.Add("Test report", v.refCell(*d.TestReport))
	}
	if len(plan) > 0 {
		blocks = append(blocks, ui.NewCard("The change", plan))
	}
	return append(blocks, v.frozenImpact(a)), nil
}

// standInActions are what an administrator can do at the current step in another's place.
func (v *visit) standInActions(r approval.Detail) []string {
	own := map[answer.Text]string{"meeting": "change meeting", "staged": "change staged", "deploy": "change deployed", "check": "change close"}[r.Step]
	switch {
	case !v.viewer.Role.Includes(viewer.Administrator):
	case r.Step == "acknowledge" && string(r.Requester) != approval.Person(v.viewer.Person):
		return []string{"change vouch"}
	case own != "" && len(r.Actions) == 0:
		return []string{own}
	}
	return nil
}

func (v *visit) changeCheck(a change.Shown) ui.Table {
	type row = change.Finding
	empty := ui.Empty{Title: "Not checked", Advice: "It is checked by the first collection that sees it after the deployment."}
	if a.Summary.Counts != "" {
		empty = ui.Empty{Title: "Nothing about your items", Advice: "The counts above are for all of them."}
	}
	return tabulate(v, withRows(a, a.Summary.Findings), table[row]{
		id: "check", title: "Check after deployment", note: string(a.Summary.Counts), short: true, empty: empty,
		columns: []column[row]{
			rankedColumn("Result", func(r *row) ui.Cell { return changeResults.pill(r.Result) }),
			textColumn("Item", func(r *row) ui.Cell { return v.refCell(r.Item) }),
			textColumn("Check", func(r *row) ui.Cell { return ui.Text(ui.Title(r.Check)).Noted(sentence(r.Detail)) }),
		},
	})
}

var acknowledgementStates = ranking{{"acknowledged", ui.Good}, {"vouched_for", ui.Info}, {"waiting", ui.Warning}}

func (v *visit) changeAcknowledgements(a change.Shown) ui.Table {
	type row = change.Acknowledgement
	return tabulate(v, withRows(a, a.Summary.Acknowledgements), table[row]{id: "acknowledgements", title: "Acknowledgements", short: true, columns: []column[row]{
		textColumn("Owner", func(r *row) ui.Cell {
			if !r.HasAddress {
				return ui.Text(r.Name).Noted("No mail address")
			}
			return ui.Text(r.Name)
		}),
		figureColumn("Items", func(r *row) ui.Cell { return ui.Number(r.Items) }),
		rankedColumn("State", func(r *row) ui.Cell {
			cell := acknowledgementStates.pill(r.State)
			if r.By != "" && string(r.By) != r.Person {
				cell.Note = by(r.By)
			}
			return cell
		}),
		rankedColumn("When", func(r *row) ui.Cell { return ui.Day(r.Time) }).ifAny(),
	}})
}

func (v *visit) frozenImpact(a change.Shown) ui.Table {
	type row = change.Dependant
	title := "Frozen impact"
	if len(a.Rows) < *a.Summary.Dependants {
		title += " on your items"
	}
	return tabulate(v, a, table[row]{
		id: "impact", title: title, short: true, note: "As worked out on " + ui.Moment(a.Summary.Frozen).Text + ".",
		columns: []column[row]{
			textColumn("Item", func(r *row) ui.Cell {
				if r.Outside {
					return ui.Text(r.Name).Noted(ui.Title(string(r.Kind)) + ", outside Power BI")
				}
				return v.itemCell(r.Entry)
			}),
			rankedColumn("Effect", func(r *row) ui.Cell { return effects.pill(string(r.Effect)).Noted(string(r.Reason)) }).ifAny(),
			rankedColumn("Visuals", func(r *row) ui.Cell { return linesCell(r.Places, "place") }).ifAny(),
			textColumn("Owner", func(r *row) ui.Cell { return ui.Text(cmp.Or(string(r.Owner), fewWords(r.Answering).Text)) }).ifAny(),
			figureColumn("Readers", func(r *row) ui.Cell { return ui.Count(r.Readers) }),
		},
		empty: ui.Empty{Title: "No dependant to list", Advice: "Read what could not be checked, below."},
	})
}
