package drift

import (
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/tabular"
)

// compareReports compares the reports that both versions have, and then follows the model's changes into them.
func (c *comparison) compareReports() {
	earlier := map[*spot]*spot{}
	for _, pair := range PairReports(c.before.Reports, c.after.Reports) {
		if pair.Before == nil || pair.After == nil {
			continue
		}
		if pair.Before != pair.After {
			c.skipInReports()
		}
		c.compareReport(pair.Before, pair.After, earlier)
	}
	c.breakReports(earlier)
	causes := map[*spot][]string{}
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

func (c *comparison) skipInReports() {
	note := Unchecked{Reason: "In reports, the fields that are used were compared. The values in filters and slicers, aggregations, " +
		"visual calculations, interactions, layout and formatting were not."}
	if !slices.Contains(c.unchecked, note) {
		c.unchecked = append(c.unchecked, note)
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
			c.compareSpot(was, at)
		} else if len(before.Problems) == 0 {
			c.presenceAt(Added, at)
		}
	}
	for _, at := range c.before.shows.byReport[before] {
		if left[at.key()] == at && len(after.Problems) == 0 {
			c.presenceAt(Removed, at)
		}
	}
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

// useSorts group the ways of using a field by what a change to them does.
var useSorts = []struct {
	name   string
	weight Severity
	ways   []string
}{
	{"filters", ChangesMeaning, []string{tabular.AsFilter, tabular.AsSelection, tabular.AsDrill}},
	{"presentation", Safe, []string{tabular.AsSort, tabular.AsFormat, tabular.AsTitle, tabular.AsMobile, tabular.AsState}},
	{"fields", ChangesMeaning, nil},
}

func sortOf(u tabular.Use) string {
	for _, sort := range useSorts {
		if slices.Contains(sort.ways, u.As) {
			return sort.name
		}
	}
	return "fields"
}

func (c *comparison) compareSpot(before, after *spot) {
	var d differences
	for _, sort := range useSorts {
		was, wasText := c.before.spellUses(before, sort.name)
		is, isText := c.after.spellUses(after, sort.name)
		d.weigh(Property{Name: sort.name, Before: answer.Text(wasText), After: answer.Text(isText)}, sort.weight, was, is)
	}
	d.weigh(Property{Name: "type", Before: answer.Text(before.visualType), After: answer.Text(after.visualType)},
		Safe, same(before.visualType), same(after.visualType))
	for _, pair := range c.pairProperties(before.texts(), after.texts()) {
		if was, is := pair[0], pair[1]; was.text != is.text {
			d.weigh(Property{is.name, c.before.show(was), c.after.show(is), true}, ChangesMeaning, c.before.spell(&part{}, was), c.after.spell(&part{}, is))
		}
	}
	if d.shown == nil {
		return
	}
	severity := Safe
	if d.altered != nil {
		severity = ChangesMeaning
	}
	f := c.recordAt(Changed, after, severity, d.reason())
	f.Properties = d.shown
	if d.altered != nil && after.kind != kindVisual {
		for _, at := range c.after.shows.byReport[after.report] {
			if at.kind == kindVisual && at.under(after) {
				f.Visuals = append(f.Visuals, at.visual())
			}
		}
	}
}

// texts holds a report-level measure's DAX, or a paginated report's queries.
func (s *spot) texts() *part {
	p := &part{}
	p.code("expression", s.expression, inDAX, ChangesMeaning)
	if s.kind == kindReport {
		for _, q := range s.report.Queries {
			p.code("query "+q.Name, q.Text, inSQL, ChangesMeaning)
			p.plain("source of "+q.Name, q.Provider+" "+q.Connection, ChangesMeaning)
		}
	}
	return p
}

// under reports whether a change to a report, a page or a report-level measure reaches a visual.
func (s *spot) under(other *spot) bool {
	if other.kind == kindReportMeasure {
		return slices.ContainsFunc(s.uses, func(u tabular.Use) bool { return u.Kind != kindColumn && strings.EqualFold(u.Name, other.name) })
	}
	return len(s.uses) > 0 && (other.kind == kindReport || other.kind == kindPage && other.name == s.page)
}

// spellUses gives one sort of a spot's uses, and their text for people.
func (v *version) spellUses(at *spot, sort string) (spelling, string) {
	var written, bound []string
	for _, u := range at.uses {
		if sortOf(u) == sort {
			written, bound = append(written, useText(u)), append(bound, fold(useText(v.useNow(u))))
		}
	}
	set := func(texts []string) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(texts))), ", ")
	}
	return spelling{fold(set(written)), set(bound)}, set(written)
}

func useText(u tabular.Use) string {
	text := u.Table
	for _, name := range []string{u.Date, u.Name, u.Level} {
		if name != "" && u.Kind != kindTable {
			text += "[" + name + "]"
		}
	}
	return text
}

// useNow lets a use follow its field's new name.
func (v *version) useNow(u tabular.Use) tabular.Use {
	if u.Date != "" {
		now := v.columnNow(tabular.ColumnName{Table: u.Table, Column: u.Date})
		u.Table, u.Date = now.Table, now.Column
		return u
	}
	for _, kind := range [...]string{kindColumn, kindMeasure, kindHierarchy} {
		if p := v.find(kind, u.Table, u.Name); p != nil && (u.Kind == kind || u.Kind == "field") {
			u.Table, u.Name = v.now(p).Table, v.now(p).Name
			return u
		}
	}
	u.Table = v.tableNow(u.Table)
	return u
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
			c.followInto(at, Breaking, "It refers to "+some(missing)+", which the model does not have.")
		}
	}
	for _, at := range c.after.shows.using(c.after.broken) {
		if at.kind == kindVisual {
			c.followInto(at, Breaking, "It uses a field whose DAX is now broken.")
		}
	}
}
