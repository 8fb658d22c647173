package web

import (
	"errors"
	"net/url"
	"slices"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/approval"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/retire"
	"github.com/headwater-bi/headwater/internal/web/ui"
)

var (
	retireStages = ranking{
		{retire.Retired, ui.Muted}, {retire.Migrating, ui.Info}, {retire.Waiting, ui.Info}, {retire.SafeToDelete, ui.Good},
		{retire.Unseen, ui.Warning}, {retire.DeletedEarly, ui.Bad},
	}
	dependantStates = ranking{
		{retire.Deleted, ui.Muted}, {retire.MovedElsewhere, ui.Good}, {retire.Moved, ui.Good},
		{retire.Unknown, ui.Warning}, {retire.Remains, ui.Warning}, {retire.Lost, ui.Bad},
	}
	fieldDifferences = ranking{{retire.Unknown, ui.Muted}, {retire.Renamed, ui.Info}, {retire.Different, ui.Warning}, {retire.Missing, ui.Bad}}
)

func retireWorkflow() workflow {
	return workflow{
		kind: retire.Kind, onItem: retirementCard, onRequest: retirementBlocks,
		pages: []page{
			{pattern: "GET /retirements", needs: "retire list", group: groupGovern, title: "Retirements", icon: "sunset", show: showRetirements},
			{pattern: "GET /retirements/{id}", needs: "retire status", under: "/retirements", show: showRetirement},
		},
	}
}

func showRetirements(v *visit) error {
	v.Lead = "Models on their way out. Progress comes from the scans and the activity log."
	v.Buttons = slices.Concat(v.offer("retire plan", "Retire a model", nil), v.offer("retire duplicates", "Retire duplicates", nil))
	a, err := ask[retire.Tracker](v, "retire list", "", nil)
	if err != nil {
		return err
	}
	s := a.Summary
	type row = retire.Standing
	v.Add(ui.Stats{
		stat("Open plans", ui.Number(s.Open), ""), stat("Safe to delete", ui.Number(s.Safe), ""),
		stat("Past the date", ui.Number(s.Missed), ""), stat("Retired", ui.Number(s.Retired), ""),
	}, tabulate(v, a, table[row]{
		id: "retirements", title: "Plans",
		columns: []column[row]{
			textColumn("Model", func(r *row) ui.Cell {
				return v.refCell(r.Model).To(v.href(retirementPath(r.Request))).Noted(string(r.Workspace))
			}),
			textColumn("Replacement", func(r *row) ui.Cell { return v.refCell(r.Replacement) }),
			textColumn("Sunset", func(r *row) ui.Cell { return sunsetCell(r.Sunset, r.Missed) }),
			rankedColumn("Stage", func(r *row) ui.Cell { return retireStages.pill(r.Stage) }),
			figureColumn("Moved or deleted", progressBar),
			textColumn("Progress", func(r *row) ui.Cell { return ui.Text(r.Words) }),
		},
		empty: ui.Empty{Title: "Nothing is being retired", Advice: "Start from a model's page, or with the button above."},
	}))
	return nil
}

func retirementPath(request string) string { return "/retirements/" + url.PathEscape(request) }

// showRetirement is for a steward who has no part in the request, and so cannot see its page.
func showRetirement(v *visit) error {
	id := v.r.PathValue("id")
	if _, err := askAside[approval.Shown](v, "request show", "", pairs("request", id)); err == nil {
		v.redirect(v.href(requestPath(id)))
		return nil
	}
	s, tables, err := v.addRetirement(id)
	v.Title, v.Lead = "Retire "+s.Model.String(), "Move to "+s.Replacement.String()+" by "+s.Sunset+"."
	v.Crumbs = []ui.Link{{Text: "Retirements", Href: v.href("/retirements")}, {Text: s.Request}}
	v.Add(tables...)
	return err
}

func sunsetCell(date string, missed bool) ui.Cell {
	cell := ui.Cell{Text: date, Whole: true}
	if missed {
		cell.Tone, cell.Note = ui.Bad, "Missed"
	}
	return cell
}

func progressBar(s *retire.Standing) ui.Cell {
	percent := 100
	if s.Dependants > 0 {
		percent = 100 * (s.Moved + s.Deleted) / s.Dependants
	}
	return ui.Decimal(new(float64(percent)), 0, "%").Bar(100)
}

// retirementCard says that a model is deprecated, or offers to make it so.
func retirementCard(p itemPage) ([]ui.Block, error) {
	if !p.is(estate.Model) || !p.asOf.IsZero() {
		return nil, nil
	}
	if !p.may("retire status", "") {
		return deprecationCard(p)
	}
	a, err := askAside[retire.Status](p.visit, "retire status", "", pairs("item", p.item.ID))
	if err != nil && !errors.Is(err, answer.ErrNotFound) {
		return nil, err
	}
	s := &a.Summary
	if err != nil || s.Stage == string(approval.Withdrawn) {
		start := p.offer("retire plan", "Plan its retirement", pairs("item", p.item.ID))
		if len(start) == 0 || !p.item.Deleted.IsZero() {
			return nil, nil
		}
		return []ui.Block{ui.NewCard("Retirement", ui.Buttons(start))}, nil
	}
	p.Badges = append(p.Badges, ui.Pill("Deprecated", ui.Warning))
	var facts ui.Facts
	facts.Add("Replacement", p.refCell(s.Replacement))
	facts.Add("Sunset date", sunsetCell(s.Sunset, s.Missed))
	facts.Add("Stage", retireStages.pill(s.Stage))
	facts.Add("Progress", ui.Text(s.Words))
	return []ui.Block{ui.Card{Title: "Deprecated", More: ui.Link{Text: "See the plan", Href: p.href(retirementPath(s.Request))}, Blocks: []ui.Block{facts}}}, nil
}

// deprecationCard is for readers, who own the reports that must move and cannot see the plan.
func deprecationCard(p itemPage) ([]ui.Block, error) {
	a, err := askAside[retire.Deprecations](p.visit, "retire deprecated", "", pairs("item", p.item.ID))
	if err != nil || len(a.Rows) == 0 {
		return nil, err
	}
	p.Badges = append(p.Badges, ui.Pill("Deprecated", ui.Warning))
	var facts ui.Facts
	facts.Add("Replacement", p.refCell(a.Rows[0].Replacement))
	facts.Add("Sunset date", sunsetCell(a.Rows[0].Sunset, a.Rows[0].Missed))
	return []ui.Block{ui.Card{Title: "Deprecated", Note: "Move your reports to the replacement by the sunset date.", Blocks: []ui.Block{facts}}}, nil
}

func retirementBlocks(v *visit, r approval.Detail) ([]ui.Block, error) {
	if !v.asOf.IsZero() {
		return nil, nil
	}
	var forms ui.Stack
	if r.State == approval.Open {
		forms = v.requestForms(r, false, "retire backup", "retire change", "retire waive")
		if v.site.app.Settings.Writes.Enabled {
			forms = append(forms, v.requestForms(r, false, "retire write")...)
		}
	}
	if !v.may("retire status", "") {
		return []ui.Block{forms}, nil
	}
	s, tables, err := v.addRetirement(r.Request)
	if r.Step == retire.StepNotice {
		paste := ui.Card{Title: "Description to paste", Note: "The notice, and as much of the present text as fits.", Blocks: []ui.Block{ui.Quote(s.Description)}}
		return append([]ui.Block{paste, forms}, tables...), err
	}
	return append([]ui.Block{forms}, tables...), err
}

// addRetirement heads the page with a plan's progress, and gives its tables.
func (v *visit) addRetirement(request string) (retire.Standing, []ui.Block, error) {
	status, err := ask[retire.Status](v, "retire status", "", pairs("item", request))
	if err != nil {
		return retire.Standing{}, nil, err
	}
	s := &status.Summary
	v.Add(retirementBanner(s), ui.Stats{
		stat("Moved", ui.Number(s.Moved), "of "+answer.Count(s.Dependants, "dependant")), stat("Deleted", ui.Number(s.Deleted), ""),
		stat("Remain", ui.Number(s.Remaining), ""), stat("Readers", ui.Count(s.ReadersLastWeek), "last week"),
		stat("Quiet days", ui.Number(s.QuietDays), "of "+answer.Number(s.QuietNeeded)+" needed"),
	})
	differences, err := ask[retire.Differences](v, "retire check", "", pairs("item", request))
	return *s, []ui.Block{v.leaversTable(status), v.fitTable(differences)}, err
}

func retirementBanner(s *retire.Standing) ui.Banner {
	banner := ui.Banner{Tone: retireStages.pill(s.Stage).Tone, Label: ui.Title(s.Stage), Text: s.Words + ". " + s.Verdict(), Details: s.Blockers}
	if s.Missed {
		banner.Tone, banner.Label = ui.Warning, "Sunset date missed"
	}
	return banner
}

func (v *visit) leaversTable(a retire.Status) ui.Table {
	type row = retire.Dependant
	return tabulate(v, a, table[row]{id: "dependants", title: "Dependants", short: true, columns: []column[row]{
		textColumn("Dependant", func(r *row) ui.Cell {
			if r.Outside {
				return ui.Text(r.Name).Noted(ui.Title(r.Kind))
			}
			return v.itemCell(r.Entry)
		}),
		rankedColumn("State", func(r *row) ui.Cell {
			if r.New {
				return dependantStates.pill(r.State).Noted("Came after the plan. " + string(r.Note))
			}
			return dependantStates.pill(r.State).Noted(string(r.Note))
		}),
		textColumn("Told", func(r *row) ui.Cell {
			if r.Told.IsZero() {
				return ui.Cell{Text: "Not yet", Tone: ui.Muted}
			}
			return ui.Day(r.Told).Noted(fewWords(r.Contacts).Text)
		}),
	}, empty: ui.Empty{Title: "No dependant has been seen"}})
}

func (v *visit) fitTable(a retire.Differences) ui.Table {
	type row = retire.Difference
	empty := ui.Empty{Title: "No difference was found"}
	if !a.Summary.Compared {
		empty.Title = "The two could not be compared"
	}
	return tabulate(v, a, table[row]{
		id: "differences", title: "What the replacement lacks or defines differently", note: narration(a.Summary), short: true, empty: empty,
		columns: []column[row]{
			textColumn("Field", func(r *row) ui.Cell { return ui.Text(r.Field).Noted(ui.Title(r.Kind)) }),
			rankedColumn("Difference", func(r *row) ui.Cell { return fieldDifferences.pill(r.Difference) }),
			textColumn("Detail", func(r *row) ui.Cell { return ui.Text(r.Reason) }),
			textColumn("Used by", func(r *row) ui.Cell { return v.refsCell(r.UsedBy) }).ifAny(),
		},
	})
}
