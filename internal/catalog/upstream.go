package catalog

import (
	"context"
	"slices"
	"strings"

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
		addressed, err := s.atAddresses(ctx, []estate.Address{link.Address})
		for _, target := range addressed[link.Key()] {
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

// atAddresses finds the live items that connections name, by the key of the address.
func (s Scope) atAddresses(ctx context.Context, addresses []estate.Address) (map[string][]*store.Item, error) {
	var workspaceIDs []string
	names := map[string]bool{}
	for _, address := range addresses {
		if address.WorkspaceID == "" {
			names[strings.ToLower(address.WorkspaceName)] = true
		} else {
			workspaceIDs = append(workspaceIDs, address.WorkspaceID)
		}
	}
	workspaces := Workspaces{}
	if len(names) > 0 {
		all, err := s.View.Items(ctx, estate.Workspace)
		if err != nil {
			return nil, err
		}
		for _, workspace := range all {
			if names[strings.ToLower(workspace.AddressName())] {
				workspaces[workspace.ID], workspaceIDs = workspace, append(workspaceIDs, workspace.ID)
			}
		}
	}
	contents, err := s.View.InWorkspaces(ctx, workspaceIDs)
	if err != nil {
		return nil, err
	}
	found := map[string][]*store.Item{}
	for _, item := range contents {
		for _, key := range item.AddressKeys(workspaces[item.WorkspaceID]) {
			if item.Live() {
				found[key] = append(found[key], item)
			}
		}
	}
	return found, nil
}
