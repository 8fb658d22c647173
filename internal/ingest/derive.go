package ingest

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/read/jsondoc"
	"github.com/headwater-bi/headwater/internal/read/scan"
	"github.com/headwater-bi/headwater/internal/store"
)

// derivation works out the item rows that follow from new evidence, for subjects of one kind.
type derivation struct {
	at                      time.Time
	changes                 store.Changes
	added, changed, deleted int
	skipped                 []skippedIn
}

type skippedIn struct {
	workspaceID string
	scan.Skipped
}

// itemKey tells the items of one workspace apart.
type itemKey struct {
	kind estate.Kind
	id   string
}

func (d *derivation) derive(ctx context.Context, head *store.View) error {
	subjects := d.changes.Evidence
	var ids, hashes []string
	for _, s := range subjects {
		ids = append(ids, s.ID)
		if s.Hash != "" {
			hashes = append(hashes, s.Hash)
		}
	}
	blobs, err := head.Blobs(ctx, hashes)
	if err != nil {
		return err
	}
	before, err := storedItems(ctx, head, subjects[0].Kind, ids)
	if err != nil {
		return err
	}
	now := make([]*scan.Workspace, len(subjects))
	for i, s := range subjects {
		if now[i], err = parseEvidence(s, blobs[s.Hash]); err != nil {
			return err
		}
	}
	if err := addQueryLinks(ctx, head, now...); err != nil {
		return err
	}
	for i, s := range subjects {
		if err := d.reconcile(s.ID, before[s.ID], now[i]); err != nil {
			return err
		}
	}
	return nil
}

// storedItems groups the head's items by the subject whose evidence they came from.
func storedItems(ctx context.Context, head *store.View, kind estate.Kind, ids []string) (map[string][]*store.Item, error) {
	grouped := map[string][]*store.Item{}
	if head.Snapshot == 0 {
		return grouped, nil
	}
	if kind == estate.Source {
		sources, err := head.Sources(ctx, ids)
		for _, source := range sources {
			grouped[source.ID] = []*store.Item{source}
		}
		return grouped, err
	}
	items, err := head.InWorkspaces(ctx, ids)
	for _, item := range items {
		grouped[item.WorkspaceID] = append(grouped[item.WorkspaceID], item)
	}
	return grouped, err
}

// parseEvidence treats a source as a workspace of one, and a subject that is gone as nil.
func parseEvidence(s store.Subject, packed store.Packed) (*scan.Workspace, error) {
	if s.Hash == "" {
		return nil, nil
	}
	data, err := packed.Unpack()
	if err != nil {
		return nil, err
	}
	if s.Kind == estate.Workspace {
		return scan.ParseWorkspace(jsondoc.Valid(data))
	}
	source, err := scan.ParseSource(jsondoc.Valid(data))
	return &scan.Workspace{Self: source}, err
}

func (d *derivation) reconcile(id string, stored []*store.Item, now *scan.Workspace) error {
	if now != nil && now.Silent && len(stored) > 0 {
		if len(stored) > 1 {
			d.skipped = append(d.skipped, skippedIn{id, scan.Skipped{Place: "its items", Reason: "the record does not list them, so those stored are kept"}})
		}
		return nil
	}
	before := make(map[itemKey]*store.Item, len(stored))
	for _, item := range stored {
		before[itemKey{item.Kind, item.ID}] = item
	}
	var unread []estate.Unread
	if now != nil {
		if err := d.putWorkspace(id, before, now); err != nil {
			return err
		}
		if !now.Gone {
			unread = now.Self.Unread
		}
	}
	for old := range maps.Values(before) {
		// A record that could not be read may be this very item, and unknown is not deleted.
		doubt := slices.ContainsFunc(unread, func(u estate.Unread) bool {
			return u.Kind == old.Kind && (u.Name == "" || u.Name == old.Name)
		})
		if doubt || (!old.Live() && len(old.Links) == 0) {
			continue
		}
		tombstone := old.Item
		tombstone.Links = nil
		if err := d.put(old, tombstone, true); err != nil {
			return err
		}
	}
	return nil
}

// putWorkspace writes what the evidence lists, and takes it out of before.
func (d *derivation) putWorkspace(id string, before map[itemKey]*store.Item, now *scan.Workspace) error {
	for _, s := range now.Skipped {
		d.skipped = append(d.skipped, skippedIn{id, s})
	}
	items := now.Items
	// A workspace that no longer exists comes back without its name, which we would rather keep.
	if !now.Gone || now.Self.Name != "" || len(before) == 0 {
		items = append(items, now.Self)
	}
	for _, item := range items {
		key := itemKey{item.Kind, item.ID}
		if err := d.put(before[key], item, now.Gone); err != nil {
			return err
		}
		delete(before, key)
	}
	return nil
}

func (d *derivation) put(old *store.Item, item estate.Item, gone bool) error {
	wasLive := old != nil && old.Live()
	switch {
	case gone && old != nil && !wasLive:
		item.Deleted = old.Deleted
	case gone:
		item.Deleted = d.at
	}
	version, err := store.NewItem(item)
	if err != nil || old != nil && old.Same(version) {
		return err
	}
	switch {
	case wasLive && gone:
		d.deleted++
	case wasLive:
		d.changed++
	case !gone:
		d.added++
	}
	if old != nil {
		d.changes.Ended = append(d.changes.Ended, old)
	}
	d.changes.Begun = append(d.changes.Begun, version)
	return nil
}
