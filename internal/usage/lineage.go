package usage

import (
	"cmp"
	"context"

	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
)

// lineage finds what rolls up to each item of a whole tenant.
type lineage struct {
	*catalog.Loaded
	byID     map[string]*store.Item
	contents map[string][]*store.Item
}

func loadLineage(ctx context.Context, s catalog.Scope) (*lineage, error) {
	loaded, err := s.Load(ctx)
	if err != nil {
		return nil, err
	}
	l := &lineage{loaded, make(map[string]*store.Item, len(loaded.Items)), map[string][]*store.Item{}}
	for _, item := range loaded.Items {
		l.byID[item.ID] = item
		if item.Kind != estate.Workspace {
			l.contents[item.WorkspaceID] = append(l.contents[item.WorkspaceID], item)
		}
	}
	return l, nil
}

// downstream includes deleted items, since their use in the window was real. An id may come twice.
func (l *lineage) downstream(ctx context.Context, item *store.Brief) (ids []string, err error) {
	roots := l.contents[item.ID]
	if item.Kind != estate.Workspace {
		roots = []*store.Item{cmp.Or(l.byID[item.ID], &store.Item{Item: estate.Item{ID: item.ID, Kind: item.Kind}})}
	}
	for _, root := range roots {
		graph, err := l.Downstream(ctx, root, true)
		if err != nil {
			return nil, err
		}
		ids = append(append(ids, root.ID), graph.Order...)
	}
	return ids, nil
}
