package history

import (
	"context"
	"maps"
	"slices"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
)

// ancestry is what an item depended on through a period.
type ancestry struct {
	// walks holds the ids that were upstream from a snapshot until the next walk.
	walks map[int]map[string]bool
	// revisions has every id of every walk.
	revisions map[string][]store.Revision
	// sources are the data sources of the last walk, and gaps say where any walk could not go on.
	sources []answer.Ref
	gaps    []answer.Gap
}

// ancestryOf walks upstream at each end of the period, and at every snapshot at which something that was reached changed its links.
func (p *period) ancestryOf(ctx context.Context, root *store.Item) (*ancestry, error) {
	a := &ancestry{walks: map[int]map[string]bool{}, revisions: map[string][]store.Revision{}}
	if err := a.load(ctx, p, []string{root.ID}); err != nil {
		return nil, err
	}
	for snapshot := max(p.from.snapshot, 1); snapshot <= p.to.snapshot; snapshot++ {
		if len(a.walks) == 0 || snapshot == p.to.snapshot || a.turnsAt(snapshot) {
			if err := a.walk(ctx, p, at(a.revisions[root.ID], snapshot), snapshot); err != nil {
				return nil, err
			}
		}
	}
	return a, nil
}

func (a *ancestry) turnsAt(snapshot int) bool {
	sameLink := func(x, y estate.Link) bool { return x.Key() == y.Key() }
	for _, revisions := range a.revisions {
		for i, r := range revisions {
			if r.From == snapshot && (i == 0 || r.Live() != revisions[i-1].Live() || !slices.EqualFunc(r.Links, revisions[i-1].Links, sameLink)) {
				return true
			}
		}
	}
	return false
}

func (a *ancestry) walk(ctx context.Context, p *period, root *store.Item, snapshot int) error {
	graph, err := p.scopeAt(p.boundOf(snapshot)).Upstream(ctx, root, false)
	if err != nil {
		return err
	}
	ids := map[string]bool{}
	for id, item := range graph.Items {
		ids[id] = true
		for _, link := range item.Links { // the graph folds away a source that points into the tenant
			ids[link.Target] = true
		}
	}
	a.walks[snapshot], a.sources = ids, nil
	for _, id := range graph.Order {
		if item := graph.Items[id]; item.Kind == estate.Source && !graph.Missing[id] {
			a.sources = append(a.sources, answer.Ref{ID: id, Kind: answer.Text(item.Kind), Name: answer.Text(item.Name)})
		}
	}
	if snapshot == p.to.snapshot {
		a.gaps = graph.MissingGaps()
	}
	return a.load(ctx, p, slices.Collect(maps.Keys(ids)))
}

func (a *ancestry) load(ctx context.Context, p *period, ids []string) error {
	more, err := p.View.Revisions(ctx, slices.DeleteFunc(ids, func(id string) bool { return a.revisions[id] != nil }))
	maps.Copy(a.revisions, more)
	return err
}

// wasUpstream reports whether an item was upstream at either end of the snapshots from one to another, or in between.
func (a *ancestry) wasUpstream(id string, first, last int) bool {
	start := 0
	for snapshot := range a.walks {
		if snapshot <= first {
			start = max(start, snapshot)
		}
	}
	for snapshot, ids := range a.walks {
		if ids[id] && snapshot >= start && snapshot <= last {
			return true
		}
	}
	return start == 0 // nothing is known of the time before the period
}
