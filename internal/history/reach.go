package history

import (
	"cmp"
	"context"
	"slices"

	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/drift"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/tabular"
	"github.com/headwater-bi/headwater/internal/trace"
	"github.com/headwater-bi/headwater/internal/trace/fields"
	"github.com/headwater-bi/headwater/internal/trace/visuals"
)

// addReport gives each side of a model the definition that the report had then, if it was built on that model.
func (q *inquiry) addReport(ctx context.Context, s *subject, c *comparison) error {
	if q.report == nil || c.before.Model == nil {
		return nil
	}
	end := q.end(c.window)
	if !slices.ContainsFunc(at(q.revisions[q.report.ID], end.snapshot).Links, func(l estate.Link) bool { return l.Target == s.id }) {
		return nil
	}
	var held [3]catalog.ReportDefinition
	for i, when := range []bound{q.boundAt(c.window.after), end, {q.View.Deadline, q.View.Snapshot}} {
		found, err := q.scopeAt(when).ReportDefinitions(ctx, []*store.Item{at(q.revisions[q.report.ID], when.snapshot)})
		if err != nil {
			return err
		}
		held[i] = found[q.report.ID]
	}
	was, is, now := held[0], held[1], held[2]
	if now.Report == nil {
		return nil
	}
	c.before.Reports = []*tabular.Report{asReport(cmp.Or(was.Report, is.Report, now.Report), q.report)}
	c.after.Reports = []*tabular.Report{asReport(cmp.Or(is.Report, now.Report), q.report)}
	c.graph = trace.Fields(c.before.Model)
	c.binding = visuals.Bind(c.before.Model, c.graph, c.before.Reports[0])
	if is.Report == nil && !q.report.Modified.IsZero() && q.report.Modified.Before(c.by) {
		is = now // it was fetched later, but has not been saved since
	}
	if c.allVisuals = is.Report != nil && !is.Stale && len(is.Report.Problems) == 0; !c.allVisuals {
		q.gap(GapNoDefinition, q.report.ID, "no whole, current definition of %s is held for %s, so a change then may have reached other visuals than those named",
			q.describe(q.report), short(c.by))
	}
	return nil
}

// reaches is nil where that cannot be told.
func (c comparison) reaches(change drift.Change) *bool {
	switch {
	case len(change.Visuals) > 0 || change.Report != nil || c.binding != nil && c.reachesOthers(change):
		return new(true)
	case !c.allVisuals || !c.binding.Understood() || len(c.binding.Limits) > 0 || change.Severity == drift.Safe:
		return nil
	case c.seenIn == inScan && change.Kind != string(fields.Measure):
		return nil // it may go by way of a relationship, which a scan does not show
	}
	return new(false)
}

// reachesOthers looks at what is not a visual, such as a bookmark, which drift does not list.
func (c comparison) reachesOthers(change drift.Change) bool {
	reached := slices.Concat(change.Alters, change.Loses)
	for _, dependant := range c.graph.Dependants(change.Loses...) {
		reached = append(reached, dependant.Node)
	}
	return slices.ContainsFunc(c.binding.Reach(reached...), func(hit visuals.Hit) bool { return hit.Kind != visuals.Measure })
}
