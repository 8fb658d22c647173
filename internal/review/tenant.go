package review

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/drift"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/impact"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/tabular"
)

// changedItem is a model or dataflow of the earlier version, and the range of rows that are about it.
type changedItem struct {
	kind estate.Kind
	tabular.Identity
	first, end int
	// whole is set where the change is not followed field by field.
	whole bool
}

// Reach is what the change to one item would hit in the tenant.
type Reach struct {
	Item     catalog.Entry `json:"item"`
	Sentence string        `json:"sentence"`
	// OtherWorkspaces counts those, besides the item's own, that hold something in Items.
	OtherWorkspaces int `json:"other_workspaces"`
	// Readers are those of the item and of everything hit, over 90 days.
	Readers *int     `json:"readers"`
	Owners  []string `json:"owners"`
	// Items lists those in other workspaces first.
	Items []Hit `json:"items"`
}

// Hit is an item that the change reaches, or may.
type Hit struct {
	catalog.Entry
	CrossWorkspace bool        `json:"cross_workspace"`
	Readers        *int        `json:"readers" table:"Readers,omitempty"`
	Verdict        string      `json:"verdict" table:"Verdict"`
	Reason         answer.Text `json:"reason" table:"Effect,omitempty"`
}

func (r *review) askTenant(ctx context.Context, named string) error {
	if r.scope.View.Snapshot == 0 && named == "" {
		r.gap(gapWithoutTenant(r.Rows), "the store holds no scan of the tenant %q, so nothing outside the project was checked", r.scope.Settings.Tenant)
		return nil
	}
	given, err := r.resolveGiven(ctx, named)
	if err != nil {
		return err
	}
	for i, changed := range r.changed {
		rows := r.Rows[changed.first:changed.end]
		if !slices.ContainsFunc(rows, func(row Row) bool { return row.Report == nil && (row.Severity != drift.Safe || row.Loses != nil) }) {
			continue
		}
		item := given[i]
		if item == nil {
			if item, err = r.find(ctx, changed, rows); err != nil {
				return err
			}
		}
		if item != nil {
			if err := r.reach(ctx, item, changed.whole, rows); err != nil {
				return err
			}
		}
	}
	return nil
}

// resolveGiven finds the item that --item names, under the index of what it stands for.
func (r *review) resolveGiven(ctx context.Context, named string) (map[int]*store.Item, error) {
	if named == "" {
		return nil, nil
	}
	kind := estate.Model
	if len(r.before.Models) == 0 && len(r.before.Dataflows) > 0 {
		kind = estate.Dataflow
	}
	item, err := r.scope.Resolve(ctx, catalog.ItemParams{Item: named, Kind: string(kind)})
	if err != nil || len(r.changed) == 0 {
		return nil, err
	}
	var candidates []int
	for i, changed := range r.changed {
		if changed.kind == kind {
			candidates = append(candidates, i)
		}
	}
	if len(candidates) > 1 {
		candidates = slices.DeleteFunc(candidates, func(i int) bool { return !estate.SameName(r.changed[i].Name, item.Name) })
	}
	if len(candidates) != 1 {
		return nil, answer.Refuse("cannot tell which %s of the project is %s; compare the folder of that one alone", kind, named)
	}
	return map[int]*store.Item{candidates[0]: item}, nil
}

// find looks an item up by its id, then by its id in Git, then by name. If that fails it says so, and returns nil.
func (r *review) find(ctx context.Context, changed changedItem, rows []Row) (*store.Item, error) {
	keys := []string{changed.ItemID}
	if len(r.changed) == 1 {
		keys = append(keys, r.after.storedID)
	}
	if changed.LogicalID != "" {
		byLogicalID, err := r.scope.View.ItemsByLogicalID(ctx)
		if err != nil {
			return nil, err
		}
		if ids := byLogicalID[changed.LogicalID]; len(ids) == 1 {
			keys = append(keys, ids[0])
		}
	}
	why := "the store has no " + string(changed.kind) + " of that name"
	for _, key := range slices.DeleteFunc(append(keys, changed.Name), func(key string) bool { return key == "" }) {
		item, err := r.scope.Resolve(ctx, catalog.ItemParams{Item: key, Kind: string(changed.kind)})
		switch {
		case err == nil:
			return item, nil
		case errors.Is(err, answer.ErrAmbiguous):
			why = "the store has several of that name"
		case !errors.Is(err, answer.ErrNotFound):
			return nil, err
		}
	}
	r.gap(gapWithoutTenant(rows), "what uses the %s %s outside the project was not checked, since %s; name it with --item", changed.kind, changed.Name, why)
	return nil, nil
}

// gapWithoutTenant trips a gate only where the tenant could have changed a verdict.
func gapWithoutTenant(rows []Row) string {
	if slices.ContainsFunc(rows, looksUnused) {
		return GapNotChecked
	}
	return GapNotCompared
}

// looksUnused reports something removed, renamed or retyped that nothing in the project uses.
func looksUnused(row Row) bool { return row.Loses != nil && row.Severity != drift.Breaking }

func (r *review) reach(ctx context.Context, item *store.Item, whole bool, rows []Row) (err error) {
	var found impact.Impact
	if whole {
		found, err = impact.Assess(ctx, *r.scope, impact.Params{ItemParams: catalog.ItemParams{Item: item.ID}})
	} else if found, err = impact.Several(ctx, *r.scope, item, changesOf(rows)); err == nil {
		err = r.recheckUnused(ctx, item, rows)
	}
	if err != nil {
		return err
	}
	r.AsOf, r.Summary.Tenant = found.AsOf, append(r.Summary.Tenant, reachOf(found))
	for _, gap := range found.Gaps {
		gap.Kind = "tenant_" + gap.Kind
		r.Gaps = append(r.Gaps, gap)
	}
	if (found.Summary.Partial || found.Summary.Unchecked > 0) && slices.ContainsFunc(rows, looksUnused) {
		r.gap(GapNotChecked, "part of the tenant could not be checked, and may use what %s loses", item.Name)
	}
	return nil
}

func changesOf(rows []Row) (changes []impact.Changed) {
	seen := map[impact.Changed]bool{}
	for _, row := range rows {
		for _, c := range impact.ChangesOf(&row.Change) {
			if !seen[c] {
				seen[c], changes = true, append(changes, c)
			}
		}
	}
	return changes
}

// recheckUnused makes a row breaking if anything in the tenant uses, or may use, what it takes away.
func (r *review) recheckUnused(ctx context.Context, item *store.Item, rows []Row) error {
	var unused []*Row
	for i := range rows {
		if looksUnused(rows[i]) {
			unused = append(unused, &rows[i])
		}
	}
	return r.blame(ctx, item, unused)
}

// blame halves the rows until each use is traced to one, so that many unused fields take one question.
func (r *review) blame(ctx context.Context, item *store.Item, rows []*Row) error {
	var losses []Row
	for _, row := range rows {
		losses = append(losses, Row{Change: drift.Change{Change: row.Change.Change, Loses: row.Loses}})
	}
	changes := changesOf(losses)
	if changes == nil {
		return nil
	}
	found, err := impact.Several(ctx, *r.scope, item, changes)
	if err != nil {
		return err
	}
	switch reason := r.useInTenant(found); {
	case reason == "":
	case len(rows) == 1:
		rows[0].Severity, rows[0].Reason = drift.Breaking, rows[0].Reason+" "+reason
	default:
		return cmp.Or(r.blame(ctx, item, rows[:len(rows)/2]), r.blame(ctx, item, rows[len(rows)/2:]))
	}
	return nil
}

func (r *review) useInTenant(found impact.Impact) string {
	var sure, unsure []string
	for _, row := range found.Rows {
		name := string(row.Workspace) + "/" + string(row.Name)
		if row.Verdict == impact.Affected {
			sure = append(sure, name)
		} else if !r.inProject(row) {
			unsure = append(unsure, name)
		}
	}
	switch outside := found.Summary.OutsideUses; {
	case sure != nil:
		return "But in the tenant it is used by " + firstOf(sure) + "."
	case unsure != nil:
		return "But cannot tell whether, in the tenant, it is used by " + firstOf(unsure) + "."
	case outside != nil && *outside > 0 || len(found.Summary.OutsideConsumers) > 0:
		return "But the model is also read from outside Power BI, and cannot tell which fields that uses."
	}
	return ""
}

// inProject reports a stored report whose definition the project has just supplied.
func (r *review) inProject(row impact.Row) bool {
	return row.Kind == answer.Text(estate.Report) && slices.ContainsFunc(r.before.Reports, func(report *tabular.Report) bool {
		return report.Model.Path != "" && (report.ItemID == row.ID || !row.CrossWorkspace && estate.SameName(report.Name, string(row.Name)))
	})
}

func firstOf(names []string) string {
	if len(names) > 2 {
		return names[0] + " and " + answer.Count(len(names)-1, "other item")
	}
	return answer.List(names)
}

func reachOf(found impact.Impact) Reach {
	reach := Reach{Item: found.Summary.Item, Readers: found.Summary.Readers}
	var own []Hit
	workspaces := map[answer.Text]bool{}
	for _, row := range found.Rows {
		hit := Hit{row.Entry, row.CrossWorkspace, row.Readers, row.Verdict, row.Reason}
		if row.CrossWorkspace {
			reach.Items, workspaces[row.WorkspaceID] = append(reach.Items, hit), true
		} else {
			own = append(own, hit)
		}
		if row.Owner != "" {
			reach.Owners = append(reach.Owners, string(row.Owner))
		}
	}
	slices.Sort(reach.Owners)
	reach.Owners, reach.OtherWorkspaces = slices.Compact(reach.Owners), len(workspaces)
	reach.Sentence = "In the tenant, the change to " + string(reach.Item.Workspace) + "/" + string(reach.Item.Name)
	if len(found.Rows) == 0 {
		reach.Sentence += " was not found to reach any other item."
		return reach
	}
	reach.Sentence += " reaches, or may reach, " + answer.Count(len(reach.Items), "item") + " in " +
		answer.Count(len(workspaces), "other workspace") + " and " + answer.Number(len(own)) + " in its own, with " + answer.Count(len(reach.Owners), "owner")
	if reach.Readers != nil {
		reach.Sentence += " and " + answer.Count(*reach.Readers, "reader") + " in 90 days."
	} else {
		reach.Sentence += ". Their readers are not known."
	}
	reach.Items = append(reach.Items, own...)
	return reach
}
