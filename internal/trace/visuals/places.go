package visuals

import (
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/lang/dax"
	"github.com/headwater-bi/headwater/internal/tabular"
	"github.com/headwater-bi/headwater/internal/trace/fields"
)

// placesOf lists a report's places, with the doubts that need no model.
func placesOf(r *tabular.Report) *Binding {
	b := &Binding{Limits: r.Limits, Places: []*Place{{Kind: Report, Title: r.Name, At: tabular.Place{File: r.Path}, uses: r.Uses}}}
	for _, problem := range r.Problems {
		b.Doubts = append(b.Doubts, Doubt{At: problem.Place, Reason: problem.File + " could not be read in full: " + problem.Reason})
	}
	add := func(p *Place) *Place {
		b.Places = append(b.Places, p)
		return p
	}
	for _, page := range r.Pages {
		add(&Place{Kind: Page, Page: page.Name, PageTitle: page.Title, Name: page.Name, Title: page.Title, At: page.Place, uses: page.Uses})
		for _, v := range page.Visuals {
			p := add(&Place{Kind: Visual, Page: page.Name, PageTitle: page.Title, Name: v.Name, Title: v.Title, Type: v.Type, At: v.Place, uses: v.Uses})
			if p.tooltip = v.Tooltip; v.Open {
				b.doubt(p, "it has Q&A, whose readers can ask for any field", false)
			}
		}
	}
	for _, mark := range r.Bookmarks {
		add(&Place{Kind: Bookmark, Name: mark.Name, Title: mark.Title, At: mark.Place, uses: mark.Uses})
	}
	for _, m := range r.Measures {
		tree, problems := dax.Parse(m.Expression)
		p := add(&Place{Kind: Measure, Name: m.Name, Title: m.Name, At: b.Places[0].At, uses: tabular.UsesOf(tree, tabular.AsQuery)})
		if len(problems) > 0 {
			b.doubt(p, "the report-level measure ["+m.Name+"] is not understood: "+problems[0].Reason, false)
		}
	}
	return b
}

func (b *Binding) doubt(p *Place, reason string, bounded bool) {
	if d := (Doubt{p, p.At, reason, bounded}); !slices.Contains(b.Doubts[max(len(b.Doubts)-len(p.uses), 0):], d) {
		b.Doubts = append(b.Doubts, d)
	}
}

// Naming lists the places that name a node, going by spelling alone and so with no model.
// A measure matches in any table, and a table matches whatever is in it. The places have no refs.
func Naming(report *tabular.Report, n fields.Node) []*Place {
	return slices.DeleteFunc(placesOf(report).Places, func(p *Place) bool {
		return !slices.ContainsFunc(p.uses, func(u tabular.Use) bool { return !u.ReportLevel && spells(u, n) })
	})
}

func spells(u tabular.Use, n fields.Node) bool {
	inTable, named := strings.EqualFold(u.Table, n.Table), strings.EqualFold(u.Name, n.Name)
	switch {
	case n.Kind == fields.Table:
		return inTable
	case u.Date != "":
		return n.Kind == fields.Column && (inTable || u.Table == "") && strings.EqualFold(u.Date, n.Name)
	case u.Kind == "field":
		return named && (n.Kind == fields.Measure || n.Kind == fields.Column && (inTable || u.Table == ""))
	}
	return named && u.Kind == string(n.Kind) && (inTable || n.Kind == fields.Measure)
}
