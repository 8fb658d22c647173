package visuals

import (
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/tabular"
	"github.com/headwater-bi/headwater/internal/trace/fields"
)

type binder struct {
	*Binding
	model *tabular.Model
	graph *fields.Graph
	// measures are the report's own, by folded name.
	measures map[string]*Place
	// calls are the report-level measures that each place names.
	calls    map[*Place][]call
	resolved map[tabular.Use]resolution
}

type call struct {
	measure *Place
	as      string
}

// Bind resolves a report against a model and that model's graph. It changes none of them.
// A model from a scan lacks hierarchies, so there what is not found is a Doubt, never Missing.
func Bind(model *tabular.Model, graph *fields.Graph, report *tabular.Report) *Binding {
	b := binder{placesOf(report), model, graph, map[string]*Place{}, map[*Place][]call{}, map[tabular.Use]resolution{}}
	for _, p := range b.Places {
		if p.Kind == Measure {
			b.measures[strings.ToLower(p.Name)] = p
		}
	}
	for _, p := range b.Places {
		for _, use := range p.uses {
			b.bind(p, use)
		}
	}
	b.followMeasures()
	b.applyFilters()
	b.followTooltips()
	for _, p := range b.Places {
		p.Direct, p.Indirect = distinct(p.Direct), distinct(p.Indirect)
	}
	return b.Binding
}

func (b *binder) bind(p *Place, use tabular.Use) {
	r, known := b.resolved[use]
	if !known {
		r = b.resolve(use)
		b.resolved[use] = r
	}
	for _, ref := range r.refs {
		if ref.As = use.As; ref.Route == "" {
			p.Direct = append(p.Direct, ref)
		} else {
			p.Indirect = append(p.Indirect, ref)
		}
	}
	if r.measure != nil {
		b.calls[p] = append(b.calls[p], call{r.measure, use.As})
	}
	if r.doubt != "" {
		b.doubt(p, r.doubt, r.bounded)
	}
	switch {
	case r.missing == "" || use.Optional:
	case !b.model.RelationshipsKnown:
		b.doubt(p, "it names "+r.missing+", which the scan of its model does not show", r.meant != fields.Node{})
	case !slices.ContainsFunc(b.Missing[max(len(b.Missing)-len(p.uses), 0):], func(m Missing) bool { return m.Place == p && m.Reference == r.missing }):
		b.Missing = append(b.Missing, Missing{p, use, r.missing, r.meant})
	}
}

// followMeasures gives each place what the report-level measures under it name.
func (b *binder) followMeasures() {
	reached := map[*Place][]Ref{}
	for p, calls := range b.calls {
		for _, first := range calls {
			seen := map[*Place]bool{p: true}
			for queue := []call{first}; len(queue) > 0; queue = queue[1:] {
				if m := queue[0].measure; !seen[m] {
					seen[m], queue = true, append(queue, b.calls[m]...)
					reached[p] = append(reached[p], routed(m.refs(), ByReportMeasure, first.measure.Name, first.as)...)
				}
			}
		}
	}
	for p, refs := range reached {
		p.Indirect = append(p.Indirect, refs...)
	}
}

// applyFilters gives each visual that queries the model the filters of its page and report.
func (b *binder) applyFilters() {
	filters := func(p *Place, route Route) []Ref {
		refs := slices.DeleteFunc(p.refs(), func(r Ref) bool { return r.As != tabular.AsFilter && r.As != tabular.AsDrill })
		return routed(refs, route, p.Title, tabular.AsFilter)
	}
	ofReport := filters(b.Places[0], ByReportFilter)
	var ofPage []Ref
	for _, p := range b.Places {
		if p.Kind == Page {
			ofPage = filters(p, ByPageFilter)
		} else if p.Kind == Visual && len(p.uses) > 0 {
			p.Indirect = slices.Concat(p.Indirect, ofPage, ofReport)
		}
	}
}

func (b *binder) followTooltips() {
	shown := map[string][]Ref{}
	for _, p := range b.Places {
		if p.tooltip != "" {
			shown[p.tooltip] = nil
		}
	}
	for _, p := range b.Places {
		if refs, isTooltip := shown[p.Page]; isTooltip {
			shown[p.Page] = distinct(append(refs, routed(p.refs(), ByTooltip, p.PageTitle, "tooltip")...))
		}
	}
	for _, p := range b.Places {
		p.Indirect = append(p.Indirect, shown[p.tooltip]...)
	}
}

func (p *Place) refs() []Ref { return slices.Concat(p.Direct, p.Indirect) }

// routed rewrites refs in place.
func routed(refs []Ref, route Route, through, as string) []Ref {
	for i := range refs {
		refs[i].Route, refs[i].Through, refs[i].As = route, through, as
	}
	return refs
}

func distinct(refs []Ref) []Ref {
	if len(refs) < 2 {
		return refs
	}
	seen := make(map[Ref]bool, len(refs))
	return slices.DeleteFunc(refs, func(r Ref) bool {
		known := seen[r]
		seen[r] = true
		return known
	})
}
