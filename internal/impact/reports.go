package impact

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/tabular"
	"github.com/headwater-bi/headwater/internal/trace/fields"
	"github.com/headwater-bi/headwater/internal/trace/visuals"
)

// checkedReport is what a report's definition shows of a change.
type checkedReport struct {
	stale bool
	// doubt says why it may use more than its definition shows.
	doubt string
	hits  []placeHit
}

// placeHit is a part of a report with what becomes of it. ref is zero where it names nothing that is hit.
type placeHit struct {
	*visuals.Place
	ref visuals.Ref
	fate
}

func (c *checkedReport) places() []placeHit {
	if c == nil {
		return nil
	}
	return c.hits
}

func (h *harm) check(d catalog.ReportDefinition) *checkedReport {
	if h.report == nil {
		h.report = &checkedReport{stale: d.Stale}
	}
	return h.report
}

// strike records a hit, keeping the gravest for each place. A stale definition makes none certain.
func (h *harm) strike(item *store.Item, hit placeHit) {
	c := h.report
	hit.sure = hit.sure && !c.stale
	hit.via = hit.via.into(item).then(item, string(hit.Kind), hit.public().String())
	if at := slices.IndexFunc(c.hits, func(known placeHit) bool { return known.via.ref == hit.via.ref }); at < 0 {
		c.hits = append(c.hits, hit)
	} else if hit.outranks(c.hits[at].fate) {
		c.hits[at] = hit
	}
}

// conclude gives a report the fate of its gravest hit.
func (h *harm) conclude() {
	var worst placeHit
	for _, hit := range h.report.hits {
		if hit.outranks(worst.fate) {
			worst = hit
		}
	}
	if worst.Place == nil {
		return
	}
	reason := fmt.Sprintf("%s show other or stale data", will(worst.sure))
	if worst.effect == LosesField {
		reason = will(worst.sure) + " break"
	}
	if worst.effect == NotChecked {
		worst.effect, reason = FieldsNotChecked, "may be affected"
	}
	h.raise(worst.effect, worst.sure, reason+": "+cmp.Or(worst.why, "it uses "+worst.ref.Node.String()), worst.via.prev)
}

// passToReport judges a report by its definition. It returns false if it has none, or its model is closed.
func (r *ripple) passToReport(model, item *store.Item) bool {
	d, held := r.reports[item.ID]
	in, from, h := r.opened[model.ID], r.harms[model.ID], r.harm(item)
	if !held || in == nil || in.model == nil || readsAnother(d.Report, model) {
		return false
	}
	b, c, reached := visuals.Bind(in.model, in.fields(), d.Report), h.check(d), h.reached
	if doubt := b.Open(); doubt != nil {
		c.doubt = doubt.Reason
	} else if d.Report.Format == "paginated" && d.Report.Model == (tabular.ModelLink{}) {
		c.doubt = "its definition names no model"
	}
	for _, hit := range in.hits(from, b) {
		h.strike(item, hit)
	}
	h.conclude()
	via, source := from.route().into(item), catalog.Describe(model, nil)
	if from.throughout != nil {
		h.raise(DataChanges, false, "uses "+source+", and "+from.throughout.why, from.throughout.via.into(item))
	}
	switch why := cmp.Or(c.whyOpen(), in.whyOpen(from, b)); {
	case why == "":
	case from.reached:
		h.raise(FieldsNotChecked, false, "uses "+source+" and cannot be ruled out: "+why, via)
	default:
		h.raise(NotChecked, false, "uses "+source+", which could not be checked", via)
	}
	// What only doubt has led to stays so.
	h.reached = h.effect != "" && (reached || h.sure || from.reached)
	return true
}

// readsAnother is true of a paginated report whose listed fields are those of another of its models.
func readsAnother(report *tabular.Report, model *store.Item) bool {
	return report.Format == "paginated" && report.Model.ID != "" && report.Model.ID != model.ID
}

func (c *checkedReport) whyOpen() string {
	if c.stale {
		return "its definition is stale"
	}
	return c.doubt
}

func (in *inside) whyOpen(from *harm, b *visuals.Binding) string {
	switch {
	case from.opaque:
		return "the model could not be checked in full"
	case !in.model.RelationshipsKnown:
		return in.unseen(from, b)
	}
	return ""
}

// hits lists the places that use a node with a fate, or rest on a relationship with one.
func (in *inside) hits(from *harm, b *visuals.Binding) (hits []placeHit) {
	joins := in.joins(from)
	if len(joins) > 0 {
		tables := in.filtering(b)
		joins = slices.DeleteFunc(joins, func(j *join) bool { return !j.matters(tables) })
	}
	for _, p := range b.Places {
		hit := placeHit{Place: p}
		for _, ref := range slices.Concat(p.Direct, p.Indirect) {
			f, struck := from.fates[ref.Node]
			if ref.Node.Kind == fields.Hierarchy && ref.Level != "" && !f.shared {
				continue // unless the hierarchy itself changes, the level's own column decides
			}
			if f.sure = f.sure && !ref.Possible; struck && f.outranks(hit.fate) {
				hit.ref, hit.fate = ref, f
			}
		}
		if len(joins) > 0 && !hit.sure {
			hit.join(joins, in.tablesOf(p))
		}
		if hit.effect != "" {
			hits = append(hits, hit)
		}
	}
	if len(hits) == 0 && len(joins) > 0 {
		// No one visual spans the relationship, but one can filter another across it.
		hits = []placeHit{{Place: b.Places[0], fate: joins[0].fate}}
		hits[0].sure = false
	}
	return hits
}

// join applies the relationships that can filter what a place reads.
func (hit *placeHit) join(joins []*join, tables tableSet) {
	for _, j := range joins {
		f := j.fate
		f.sure = f.sure && hit.Kind == visuals.Visual && tables.has(j.From.Table) && tables.has(j.To.Table)
		if (tables.meets(j.below) || j.matters(tables)) && f.outranks(hit.fate) {
			hit.ref, hit.fate = visuals.Ref{}, f
		}
	}
}
