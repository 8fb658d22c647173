package change

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/history"
	"github.com/headwater-bi/headwater/internal/impact"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/trace"
)

// sparedBy gives the ids of the reports whose definitions show that one model's changes do not reach them.
// It asks what impact would have said just before, and spares none if anything is in doubt.
func sparedBy(ctx context.Context, s catalog.Scope, rows []history.Row) (spared map[string]bool, err error) {
	first := slices.MinFunc(rows, func(a, b history.Row) int { return time.Time(a.Latest).Compare(time.Time(b.Latest)) })
	then, before := time.Time(first.Latest).Add(-time.Millisecond), s
	if before.View, err = s.View.At(ctx, then); err != nil {
		return nil, err
	}
	held, err := before.View.ByID(ctx, []string{first.ID})
	item := held[first.ID]
	if err != nil || item == nil || item.Kind != estate.Model {
		return nil, err
	}
	losses, err := lossesOf(ctx, before, item, rows)
	if err != nil || len(losses) == 0 {
		return nil, err
	}
	found, err := impact.Several(ctx, before, item, losses)
	if err != nil || found.Summary.Unchecked > 0 {
		return nil, err
	}
	graph, err := before.Downstream(ctx, item, false)
	if err != nil {
		return nil, err
	}
	if spared, err = unedited(ctx, s, graph.Order, then); err != nil {
		return nil, err
	}
	for i := range found.Rows {
		delete(spared, found.Rows[i].ID)
	}
	return spared, nil
}

// lossesOf gives nothing unless every row is about one field that the model had.
func lossesOf(ctx context.Context, before catalog.Scope, item *store.Item, rows []history.Row) (losses []impact.Changed, err error) {
	model, err := scanned(ctx, before, item)
	if err != nil || model == nil {
		return nil, err
	}
	graph := trace.Fields(model)
	for i := range rows {
		nodes := graph.Lookup(string(rows[i].Subject))
		if len(nodes) != 1 || string(nodes[0].Kind) != rows[i].Part {
			return nil, nil
		}
		losses = append(losses, impact.Changed{Node: nodes[0], Breaking: true})
	}
	return losses, nil
}

// unedited picks the reports whose definition is current, and is the one that they had at a time.
func unedited(ctx context.Context, s catalog.Scope, ids []string, since time.Time) (map[string]bool, error) {
	redefined, err := s.View.RedefinedBetween(ctx, since, s.Now)
	if err != nil {
		return nil, err
	}
	items, err := s.View.ByID(ctx, ids)
	if err != nil {
		return nil, err
	}
	definitions, err := s.ReportDefinitions(ctx, slices.Collect(maps.Values(items)))
	same := map[string]bool{}
	for id, d := range definitions {
		same[id] = d.Report != nil && !d.Stale && !slices.Contains(redefined, id) && !slices.Contains(redefined, items[id].CopyOf)
	}
	return same, err
}
