package catalog

import (
	"context"
	"slices"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
)

// Upstream finds everything that an item depends on. What is deleted, or in no
// scan, ends its chain and is listed in the graph's Missing.
func (s Scope) Upstream(ctx context.Context, root *store.Item, all bool) (*Graph, error) {
	w := newWalker(root, all)
	w.upstream = true
	if root.Kind == estate.Workspace {
		contents, err := s.View.InWorkspaces(ctx, []string{root.ID})
		if err != nil {
			return nil, err
		}
		w.Root = withLinksOf(root, contents)
		w.found[0] = w.Root
	}
	return w.run(ctx, s.View, func(level []*store.Item) error { return s.suppliers(ctx, w, level) })
}

// withLinksOf makes a workspace depend on what its contents read from outside it.
func withLinksOf(workspace *store.Item, contents []*store.Item) *store.Item {
	merged := *workspace
	inside := map[string]bool{}
	for _, item := range contents {
		inside[item.ID] = true
	}
	for _, item := range contents {
		for _, link := range item.Links {
			if !inside[link.Target] {
				merged.Links = append(merged.Links, link)
			}
		}
	}
	return &merged
}

func (s Scope) suppliers(ctx context.Context, w *walker, level []*store.Item) error {
	level = slices.DeleteFunc(level, func(i *store.Item) bool { return w.Missing[i.ID] })
	var ids, targets []string
	for _, item := range level {
		ids = append(ids, item.ID)
		for _, link := range item.Links {
			targets = append(targets, link.Key())
		}
	}
	known, err := s.View.ByID(ctx, targets)
	if err != nil {
		return err
	}
	for _, item := range level {
		for _, link := range item.Links {
			if err := s.follow(ctx, w, item, link, known[link.Target]); err != nil {
				return err
			}
		}
	}
	return s.writers(ctx, w, ids)
}

func (s Scope) follow(ctx context.Context, w *walker, item *store.Item, link estate.Link, target *store.Item) error {
	switch {
	case link.Target == "":
		addressed, err := s.atAddress(ctx, link.Address)
		for _, target := range addressed {
			w.reach(item.ID, target, nil)
		}
		return err
	case link.Kind == estate.Copies && (target == nil || !target.Live()):
		return nil // the copy works without its original
	case target == nil:
		target = &store.Item{Item: estate.Item{ID: link.Target, Kind: link.Kind.TargetKind()}}
		w.Missing[target.ID] = true
	case !target.Live() && !w.all:
		w.Missing[target.ID] = true
	}
	w.reach(item.ID, target, link.Tiles)
	return nil
}

// writers finds the pipelines and notebooks that push data into the items.
func (s Scope) writers(ctx context.Context, w *walker, ids []string) error {
	ids = slices.DeleteFunc(ids, func(id string) bool {
		kind := w.Items[id].Kind
		return kind == estate.Report || kind == estate.Dashboard || kind == estate.Source
	})
	dependants, err := s.View.Dependants(ctx, ids)
	for _, item := range dependants {
		for _, link := range item.Links {
			if link.Kind == estate.Pushes && slices.Contains(ids, link.Target) && (item.Live() || w.all) {
				w.reach(link.Target, item, nil)
			}
		}
	}
	return err
}

// atAddress finds the live items that a connection names.
func (s Scope) atAddress(ctx context.Context, address estate.Address) ([]*store.Item, error) {
	workspaceIDs := []string{address.WorkspaceID}
	if address.WorkspaceID == "" {
		similar, err := s.View.Mentioning(ctx, []string{estate.Fold(address.WorkspaceName)})
		if err != nil {
			return nil, err
		}
		workspaceIDs = nil
		for _, item := range similar {
			if item.Kind == estate.Workspace && estate.SameName(item.Name, address.WorkspaceName) {
				workspaceIDs = append(workspaceIDs, item.ID)
			}
		}
	}
	contents, err := s.View.InWorkspaces(ctx, workspaceIDs)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(contents, func(item *store.Item) bool {
		matches := func(a estate.Address) bool { return a.Key() == address.Key() }
		return !item.Live() || !slices.ContainsFunc(item.Addresses(address.WorkspaceName), matches)
	}), nil
}
