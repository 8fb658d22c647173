package drift

import (
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/tabular"
	"github.com/headwater-bi/headwater/internal/trace/fields"
)

// compareReports compares the reports that both versions have, and then follows the model's changes into them.
func (c *comparison) compareReports() {
	earlier := map[*spot]*spot{}
	for _, pair := range PairReports(c.before.Reports, c.after.Reports) {
		if pair.Before == nil || pair.After == nil {
			continue
		}
		if pair.Before != pair.After {
			c.skipInReports(pair.Before, pair.After)
		}
		c.compareReport(pair.Before, pair.After, earlier)
	}
	c.breakReports(earlier)
	causes := c.inReports
	for _, a := range c.after.altered {
		for _, at := range c.after.shows.using(a.fields) {
			if a.altered != nil || causes[at] == nil {
				causes[at] = append(causes[at], a.part.phrase())
			}
		}
	}
	for _, at := range c.after.shows.spots {
		if at.kind == kindVisual && causes[at] != nil && earlier[at] != nil {
			c.followInto(at, ChangesMeaning, "What it shows can change with "+some(slices.Compact(causes[at]))+".")
		}
	}
}

func (c *comparison) skipInReports(before, after *tabular.Report) {
	c.skip(false, "In reports, layout, formatting and what bookmarks hold besides filters are not compared.")
	if c.before.Logic[before] == nil || c.after.Logic[after] == nil {
		c.skip(false, "In the report %s, the fields were compared, but not the values of filters, aggregations, visual calculations or interactions.", after.Name)
	}
}

func (c *comparison) recordAt(verb Verb, at *spot, severity Severity, reason string) *finding {
	f := &finding{Change: Change{
		Change: verb, Kind: at.kind, Table: answer.Text(at.page), Name: at.name, Severity: severity, Direct: true,
		Label: at.label, Reason: reason, Report: at.report, Place: at.place,
	}}
	if at.kind == kindVisual {
		f.Visuals = []Visual{at.visual()}
	}
	c.changes, c.worstAt[at] = append(c.changes, f), max(c.worstAt[at], severity.Rank())
	return f
}

func (c *comparison) followInto(at *spot, severity Severity, reason string) {
	if c.worstAt[at] < severity.Rank() {
		c.recordAt(Changed, at, severity, reason).Direct = false
	}
}

func (c *comparison) compareReport(before, after *tabular.Report, earlier map[*spot]*spot) {
	left := map[spotKey]*spot{}
	for _, at := range c.before.shows.byReport[before] {
		left[at.key()] = at
	}
	for _, at := range c.after.shows.byReport[after] {
		if was := left[at.key()]; was != nil {
			delete(left, at.key())
			earlier[at] = was
			if !was.unread() && !at.unread() {
				c.compareSpot(was, at)
			}
		} else if len(before.Problems) == 0 {
			c.presenceAt(Added, at)
		}
	}
	for _, at := range c.before.shows.byReport[before] {
		if left[at.key()] == at && len(after.Problems) == 0 {
			c.removedAt(at, after)
		}
	}
}

// removedAt needs no model to see that a report still uses a measure of its own.
func (c *comparison) removedAt(at *spot, from *tabular.Report) {
	if at.kind != kindReportMeasure || c.after.known() && c.after.graph.Called(fields.Measure, at.name) != nil {
		c.presenceAt(Removed, at)
		return
	}
	users := c.after.shows.under(at, from)
	if users == nil {
		c.recordAt(Removed, at, Safe, "Nothing in the report uses it.")
		return
	}
	var names []string
	for _, user := range users {
		names = append(names, phrase(user.kind, user.label))
	}
	c.recordAt(Removed, at, Breaking, "Used by "+some(names)+".").Visuals = visualsAmong(users)
}

func (c *comparison) presenceAt(verb Verb, at *spot) {
	switch {
	case slices.ContainsFunc(at.uses, func(u tabular.Use) bool { return u.As == tabular.AsSelection }) && at.kind == kindVisual:
		c.recordAt(verb, at, ChangesMeaning, "Its selection filters other visuals.")
	case verb == Removed && at.kind == kindPage:
		c.recordAt(verb, at, Breaking, "Cannot tell who reads it, links to it or subscribes to it.")
	default:
		c.recordAt(verb, at, Safe, "It changes no other numbers.")
	}
}

// breakReports marks the places that name what the model no longer has, or that show what is now broken.
func (c *comparison) breakReports(earlier map[*spot]*spot) {
	if c.after.Unread != nil || !c.before.known() {
		return
	}
	for _, at := range c.after.shows.spots {
		missing := slices.DeleteFunc(slices.Clone(c.after.shows.missing[at]), func(reference string) bool {
			return slices.ContainsFunc(c.before.shows.missing[earlier[at]], func(known string) bool { return strings.EqualFold(known, reference) })
		})
		if len(missing) > 0 {
			c.followInto(at, Breaking, notInModel(some(missing)))
		}
	}
	for _, at := range c.after.shows.using(c.after.broken) {
		if at.kind == kindVisual {
			c.followInto(at, Breaking, "It uses a field that is now broken.")
		}
	}
}
