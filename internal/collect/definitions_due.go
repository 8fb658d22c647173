package collect

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/ingest"
	"github.com/headwater-bi/headwater/internal/store"
)

const allWorkspaces = "all"

func (r *run) optedInEverywhere() bool {
	return slices.Contains(r.Settings.Collect.Definitions, allWorkspaces)
}

func (r *run) checkDefinitions() error {
	opted := slices.Clone(r.Settings.Collect.Definitions)
	for i, id := range opted {
		if opted[i] = estate.NormalID(id); opted[i] != allWorkspaces && !estate.IsGUID(opted[i]) {
			return answer.Refuse("--definitions and collect.definitions take workspace ids or %q, not %q; headwater list workspace --format csv has the ids", allWorkspaces, id)
		}
	}
	if len(opted) == 0 && r.named(Definitions) {
		return answer.Refuse("no workspace is opted in to definitions; give their ids, or %q, with --definitions or collect.definitions", allWorkspaces)
	}
	r.Settings.Collect.Definitions = opted
	return nil
}

// dueDefinitions sorts the items of the opted-in workspaces.
type dueDefinitions struct {
	// items are to be fetched, those that have no definition first.
	items []*store.Item
	// current counts those that are up to date, resting those refused lately, and unknown the workspaces that no scan holds.
	current, resting, unknown int
	// workspaces holds names by id.
	workspaces    map[string]string
	refusedBefore map[string]bool
}

func (r *run) dueDefinitions(ctx context.Context) (due dueDefinitions, err error) {
	view, err := r.store.View(ctx, r.Settings.Tenant, time.Time{})
	if err != nil {
		return due, err
	}
	items, err := r.definable(ctx, view, &due)
	if err != nil {
		return due, err
	}
	refusals, err := view.DefinitionRefusals(ctx)
	if err != nil {
		return due, err
	}
	const perLook = 1000
	seen := map[string]time.Time{}
	due.refusedBefore = map[string]bool{}
	for chunk := range slices.Chunk(items, perLook) {
		current, err := r.currentDefinitions(ctx, view, chunk, seen)
		if err != nil {
			return due, err
		}
		for _, item := range chunk {
			refusal, refused := refusals[item.ID]
			switch {
			case current[item.ID]:
				due.current++
			case refused && r.rests(item, refusal):
				due.resting++
			default:
				due.items, due.refusedBefore[item.ID] = append(due.items, item), refused
			}
		}
	}
	slices.SortFunc(due.items, func(a, b *store.Item) int {
		return cmp.Or(seen[a.ID].Compare(seen[b.ID]), cmp.Compare(a.Kind.Rank(), b.Kind.Rank()), cmp.Compare(a.ID, b.ID))
	})
	return due, nil
}

// rests spares the service a call that it has just refused. A right may have been granted since, which is worth asking about in a named workspace.
func (r *run) rests(item *store.Item, refusal store.DefinitionRefusal) bool {
	return !r.Full && time.Since(refusal.At) < itemFreshFor && !item.Modified.After(refusal.At) && (refusal.Reason != whyDenied || r.optedInEverywhere())
}

func (r *run) definable(ctx context.Context, view *store.View, due *dueDefinitions) (_ []*store.Item, err error) {
	ids := r.Settings.Collect.Definitions
	if r.optedInEverywhere() {
		if ids, err = view.WorkspaceIDs(ctx); err != nil {
			return nil, err
		}
	}
	items, err := view.InWorkspaces(ctx, ids)
	due.workspaces = map[string]string{}
	for _, item := range items {
		// Nobody else can hold a role in a personal workspace.
		if item.Kind == estate.Workspace && (!r.optedInEverywhere() || !item.Personal() && !item.System) {
			due.workspaces[item.ID] = item.Label()
		}
	}
	for _, id := range ids {
		if err == nil && due.workspaces[id] == "" && !r.optedInEverywhere() {
			due.unknown++
			r.gap("definitions_unknown_workspace", id, "No scan holds the workspace %s, so its definitions were not fetched.", id)
		}
	}
	return slices.DeleteFunc(items, func(i *store.Item) bool {
		defined := i.Kind == estate.Model || i.Kind == estate.Report || i.Kind == estate.Dataflow && i.Type == estate.DataflowGen2
		return !defined || !i.Live() || i.System || i.CopyOf != "" || due.workspaces[i.WorkspaceID] == ""
	}), err
}

// currentDefinitions finds the items that need no fetching, and adds to seen when each item's definition was last seen.
// Some changes, such as a relationship's, show in no scan, so all is fetched again as often as all is scanned.
func (r *run) currentDefinitions(ctx context.Context, view *store.View, items []*store.Item, seen map[string]time.Time) (map[string]bool, error) {
	held, err := ingest.HeldDefinitions(ctx, view, items)
	if err != nil {
		return nil, err
	}
	dataflows, err := ingest.HeldDataflows(ctx, view, items)
	if err != nil {
		return nil, err
	}
	current := map[string]bool{}
	for _, item := range items {
		if h, found := held[item.ID]; found {
			seen[item.ID], current[item.ID] = h.Observed, h.Outdated == "" && h.DatedBy == ingest.DatedByService && !h.Rescanned(item)
		} else if d, found := dataflows[item.ID]; found {
			seen[item.ID], current[item.ID] = d.Observed, d.Describes(&item.Item)
		}
	}
	maps.DeleteFunc(current, func(id string, _ bool) bool {
		return r.Full || time.Since(seen[id]) >= r.Settings.Collect.FullScanEvery
	})
	return current, nil
}
