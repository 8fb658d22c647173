package history

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/drift"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/impact"
	"github.com/headwater-bi/headwater/internal/store"
)

// built is the reports that were built on an item at one time.
type built struct {
	graph   *catalog.Graph
	reports []*store.Item
	// anyDefined is false where no definition could rule one out.
	anyDefined bool
}

// otherReports counts, for each change that is not safe, the reports that it may have reached. It returns them all, by id.
func (q *inquiry) otherReports(ctx context.Context, besides string) (map[string]catalog.Entry, error) {
	type moment struct {
		id       string
		snapshot int
	}
	known, all := map[moment]*built{}, map[string]catalog.Entry{}
	for _, f := range q.findings {
		if f.Severity == drift.Safe {
			continue
		}
		var err error
		when := moment{f.item.ID, q.end(f.window).snapshot}
		if known[when] == nil {
			if known[when], err = q.reportsOn(ctx, f.item, when.snapshot, besides); err != nil {
				return nil, err
			}
		}
		on := known[when]
		reports := on.reports
		if on.anyDefined && f.item.Kind == estate.Model && f.cause != nil {
			if reports, err = q.notRuledOut(ctx, f, reports); err != nil {
				return nil, err
			}
		}
		for _, report := range reports {
			all[report.ID] = q.Entry(report, on.graph.Workspaces)
		}
		f.Reports = new(len(reports))
	}
	return all, nil
}

func (q *inquiry) reportsOn(ctx context.Context, item *store.Item, snapshot int, besides string) (*built, error) {
	if item.Kind == estate.Report || item.Kind == estate.Dashboard {
		return &built{}, nil
	}
	scope := q.scopeAt(bound{time.Time{}, snapshot})
	graph, err := scope.Downstream(ctx, item, false)
	if err != nil {
		return nil, err
	}
	reports := slices.DeleteFunc(slices.Collect(maps.Values(graph.Items)), func(i *store.Item) bool { return i.Kind != estate.Report || i.ID == besides })
	definitions, err := q.ReportDefinitions(ctx, reports)
	return &built{graph, reports, len(definitions) > 0}, err
}

// notRuledOut asks what the change would have reached just before it was made. That
// settles nothing for a report that was saved, or came to the model, after that.
func (q *inquiry) notRuledOut(ctx context.Context, f *finding, reports []*store.Item) ([]*store.Item, error) {
	changes, before := impact.ChangesOf(f.cause), q.boundAt(f.after)
	if changes == nil {
		return reports, nil
	}
	scope, model := q.scopeAt(before), at(q.revisions[f.item.ID], before.snapshot)
	graph, err := scope.Downstream(ctx, model, false)
	if err != nil {
		return nil, err
	}
	found, err := impact.Several(ctx, scope, model, changes)
	if err != nil || found.Summary.Unchecked > 0 {
		return reports, err
	}
	return slices.DeleteFunc(slices.Clone(reports), func(report *store.Item) bool {
		unchanged := graph.Items[report.ID] != nil && !report.Modified.IsZero() && report.Modified.Before(f.after)
		return unchanged && !slices.ContainsFunc(found.Rows, func(row impact.Row) bool { return row.ID == report.ID })
	}), nil
}
