package drift

import (
	"cmp"
	"slices"

	"github.com/headwater-bi/headwater/internal/tabular"
	"github.com/headwater-bi/headwater/internal/trace/fields"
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

func spotsOf(r *tabular.Report) []*spot {
	spots := []*spot{{report: r, kind: kindReport, name: r.Name, label: r.Name, uses: r.Uses}}
	for _, page := range r.Pages {
		label := r.Name + " / " + cmp.Or(page.Title, page.Name)
		spots = append(spots, &spot{report: r, kind: kindPage, name: page.Name, label: label, uses: page.Uses})
		for _, v := range page.Visuals {
			spots = append(spots, &spot{report: r, kind: kindVisual, page: page.Name, name: v.Name, uses: v.Uses, place: v.Place,
				label: label + " / " + cmp.Or(v.Title, v.Type+" "+v.Name), visualType: v.Type})
		}
	}
	for _, b := range r.Bookmarks {
		spots = append(spots, &spot{report: r, kind: kindBookmark, name: b.Name, label: r.Name + " / " + cmp.Or(b.Title, b.Name), uses: b.Uses})
	}
	for _, m := range r.Measures {
		spots = append(spots, &spot{report: r, kind: kindReportMeasure, page: m.Table, name: m.Name, label: r.Name + " / [" + m.Name + "]", expression: m.Expression})
	}
	return spots
}

func (s *spot) visual() Visual { return Visual{s.report.Name, s.page, s.name, s.label} }

// showing is where one version's reports use its model.
type showing struct {
	reports []*tabular.Report
	spots   []*spot
	// users holds indexes in spots.
	users map[fields.Node][]int
}

func folded(n fields.Node) fields.Node {
	return fields.Node{Kind: n.Kind, Table: fold(n.Table), Name: fold(n.Name)}
}

func newShowing(v *version) *showing {
	s := &showing{reports: v.Reports, users: map[fields.Node][]int{}}
	for _, r := range v.Reports {
		s.spots = append(s.spots, spotsOf(r)...)
	}
	for i, at := range s.spots {
		for _, use := range at.uses {
			n := folded(fields.Node{Kind: fields.Kind(use.Kind), Table: use.Table, Name: use.Name})
			s.users[n] = append(s.users[n], i)
		}
	}
	return s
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

func (s *showing) visuals(nodes []fields.Node) (visuals []Visual) {
	for _, at := range s.using(nodes) {
		if at.kind == kindVisual {
			visuals = append(visuals, at.visual())
		}
	}
	return visuals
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

// partial names a report that may use more than was found, if there is one.
func (s *showing) partial() string {
	for _, r := range s.reports {
		if len(r.Problems) > 0 {
			return r.Name
		}
	}
	return ""
}
