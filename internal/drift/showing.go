package drift

import (
	"cmp"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/lang/dax"
	"github.com/headwater-bi/headwater/internal/tabular"
	"github.com/headwater-bi/headwater/internal/trace/fields"
	"github.com/headwater-bi/headwater/internal/trace/visuals"
)

// spot is a place in a report that uses fields: the report itself, a page, a visual, a bookmark or a measure.
type spot struct {
	report *tabular.Report
	kind   string
	// page and name are internal names.
	page, name, label string
	uses              []tabular.Use
	place             tabular.Place
	visualType        string
	expression        string
}

// spotKey names a spot within its report.
type spotKey struct{ kind, page, name string }

func keyAt(kind, page, name string) spotKey {
	switch kind {
	case kindReport:
		return spotKey{kind: kind}
	case kindVisual:
		return spotKey{kind, page, name}
	}
	return spotKey{kind, "", fold(name)}
}

func (s *spot) key() spotKey { return keyAt(s.kind, s.page, s.name) }

func spotsOf(r *tabular.Report) []*spot {
	spots := []*spot{{report: r, kind: kindReport, name: r.Name, label: r.Name, uses: r.Uses}}
	for _, page := range r.Pages {
		label := r.Name + " / " + cmp.Or(page.Title, page.Name)
		spots = append(spots, &spot{report: r, kind: kindPage, name: page.Name, label: label, uses: page.Uses, place: page.Place})
		for _, v := range page.Visuals {
			spots = append(spots, &spot{report: r, kind: kindVisual, page: page.Name, name: v.Name, uses: v.Uses, place: v.Place,
				label: label + " / " + cmp.Or(v.Title, v.Type+" "+v.Name), visualType: v.Type})
		}
	}
	for _, b := range r.Bookmarks {
		spots = append(spots, &spot{report: r, kind: kindBookmark, name: b.Name, label: r.Name + " / " + cmp.Or(b.Title, b.Name), uses: b.Uses, place: b.Place})
	}
	for _, m := range r.Measures {
		spots = append(spots, &spot{report: r, kind: kindReportMeasure, page: m.Table, name: m.Name, label: r.Name + " / [" + m.Name + "]", expression: m.Expression})
	}
	return spots
}

// unread reports whether a problem may hide some of the spot's uses. A legacy report is one file, with a line for each spot.
func (s *spot) unread() bool {
	return slices.ContainsFunc(s.report.Problems, func(p tabular.Problem) bool {
		if s.kind == kindReport {
			return strings.HasSuffix(fold(p.File), "report.json")
		}
		return p.File == s.place.File && (s.report.Format != "legacy" || p.Line == s.place.Line)
	})
}

func (s *spot) visual() Visual { return Visual{s.report.Name, s.page, s.name, s.label} }

// showing is where one version's reports use its model.
type showing struct {
	spots    []*spot
	byReport map[*tabular.Report][]*spot
	// users holds indexes in spots.
	users map[fields.Node][]int
	// missing holds the references to what the model lacks.
	missing map[*spot][]string
	// doubt says why the reports may use more than was found.
	doubt string
}

func folded(n fields.Node) fields.Node {
	return fields.Node{Kind: n.Kind, Table: fold(n.Table), Name: fold(n.Name)}
}

func newShowing(v *version) *showing {
	s := &showing{byReport: map[*tabular.Report][]*spot{}, users: map[fields.Node][]int{}, missing: map[*spot][]string{}}
	for _, r := range v.Reports {
		at := map[spotKey]int{}
		s.byReport[r] = spotsOf(r)
		for _, found := range s.byReport[r] {
			at[found.key()], s.spots = len(s.spots), append(s.spots, found)
		}
		if v.known() {
			s.bind(r, visuals.Bind(v.Model, v.graph, r), func(p *visuals.Place) int { return at[keyAt(string(p.Kind), p.Page, p.Name)] })
		}
	}
	return s
}

func (s *showing) bind(r *tabular.Report, b *visuals.Binding, index func(*visuals.Place) int) {
	for _, p := range b.Places {
		for _, ref := range slices.Concat(p.Direct, p.Indirect) {
			s.users[folded(ref.Node)] = append(s.users[folded(ref.Node)], index(p))
		}
	}
	for _, missing := range b.Missing {
		at := s.spots[index(missing.Place)]
		s.missing[at] = append(s.missing[at], missing.Reference)
	}
	if open := b.Open(); open != nil {
		s.doubt = cmp.Or(s.doubt, "in the report "+r.Name+", "+open.Reason)
	} else if len(b.Limits) > 0 {
		s.doubt = cmp.Or(s.doubt, "in the report "+r.Name+", "+strings.TrimSuffix(b.Limits[0], "."))
	}
}

func (s *showing) using(nodes []fields.Node) (spots []*spot) {
	var found []int
	for _, n := range nodes {
		found = append(found, s.users[folded(n)]...)
	}
	slices.Sort(found)
	for _, i := range slices.Compact(found) {
		spots = append(spots, s.spots[i])
	}
	return spots
}

func (s *showing) visuals(nodes []fields.Node) []Visual { return visualsAmong(s.using(nodes)) }

func visualsAmong(spots []*spot) (found []Visual) {
	for _, at := range spots {
		if at.kind == kindVisual {
			found = append(found, at.visual())
		}
	}
	return found
}

// others names the users that are not visuals.
func (s *showing) others(nodes []fields.Node) (phrases []string) {
	for _, at := range s.using(nodes) {
		if at.kind != kindVisual {
			phrases = append(phrases, phrase(at.kind, at.label))
		}
	}
	return phrases
}

// under lists what a change to a report, a page or a report-level measure reaches in a report, directly or not.
func (s *showing) under(changed *spot, r *tabular.Report) (reached []*spot) {
	seen := map[*spot]bool{changed: true}
	for queue := []*spot{changed}; len(queue) > 0; queue = queue[1:] {
		for _, at := range s.byReport[r] {
			if !seen[at] && at.restsOn(queue[0]) {
				seen[at], reached = true, append(reached, at)
				if at.kind != kindVisual {
					queue = append(queue, at)
				}
			}
		}
	}
	return reached
}

func (s *spot) restsOn(other *spot) bool {
	if other.kind != kindReportMeasure {
		return s.kind == kindVisual && len(s.uses) > 0 && (other.kind == kindReport || other.kind == kindPage && other.name == s.page)
	}
	uses := s.uses
	if s.kind == kindReportMeasure {
		tree, _ := dax.Parse(s.expression)
		uses = tabular.UsesOf(tree, "")
	}
	return slices.ContainsFunc(uses, func(u tabular.Use) bool {
		return u.Kind != kindColumn && u.Kind != kindTable && strings.EqualFold(u.Name, other.name)
	})
}
