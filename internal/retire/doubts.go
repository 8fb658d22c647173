package retire

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/impact"
	"github.com/headwater-bi/headwater/internal/store"
)

// lastSweep gives a time since which every known workspace has been looked at.
// A finished collection counts as one look, though it is published in parts.
func lastSweep(ctx context.Context, s catalog.Scope) (time.Time, error) {
	swept := s.View.Oldest
	if leavesOut(s) {
		return swept, nil
	}
	snapshots, err := s.View.Snapshots(ctx)
	for _, snapshot := range snapshots {
		if strings.HasPrefix(snapshot.Origin, store.CollectedOrigin) && snapshot.TakenAt.After(swept) {
			swept = snapshot.TakenAt
		}
	}
	return swept, err
}

// leavesOut reports whether collection is known to have missed workspaces other than personal ones.
func leavesOut(s catalog.Scope) bool {
	return slices.ContainsFunc(s.View.BlindSpots, func(b store.BlindSpot) bool { return b.Kind != store.PersonalLeftOut })
}

// gone tells a deleted item from one that may only have moved to a workspace that has not been scanned since.
func gone(item *store.Item, swept time.Time) bool { return !item.Live() && !item.Deleted.After(swept) }

const unseenAdvice = "It may have been deleted, or moved to a workspace that has not been scanned since. " +
	"A collection of the whole tenant, or an import with --full, will tell."

// unseen asks more than gone does, since the plan itself asks for a move and its end cannot be undone.
func (s *survey) unseen() bool {
	return !s.model.Live() && (!s.View.Whole || leavesOut(s.Scope) || !gone(s.model, s.swept))
}

// findDoubts also starts or stops the quiet period.
func (s *survey) findDoubts(ctx context.Context) error {
	for _, gap := range slices.Concat(catalog.NewAnswer[Standing, Dependant](s.Scope).Gaps, s.ReachGaps()) {
		s.doubts = append(s.doubts, gap.Reason)
	}
	if s.Remaining > 0 {
		s.ClearSince = time.Time{}
		return nil
	}
	if s.model.WorkspaceID != "" && s.model.Live() {
		if err := s.doubtNeighbours(ctx); err != nil {
			return err
		}
	}
	if len(s.doubts) == 0 && s.ClearSince.IsZero() {
		s.ClearSince = s.View.Observed
	}
	return nil
}

func (s *survey) doubtNeighbours(ctx context.Context) error {
	reach, err := impact.Assess(ctx, s.Scope, impact.Params{ItemParams: catalog.ItemParams{Item: s.model.ID}})
	if err != nil {
		return err
	}
	if n := reach.Summary.Unchecked; n > 0 {
		s.doubts = append(s.doubts, fmt.Sprintf("It is not known what %s in or near its workspace may read.", answer.Count(n, "item")))
	}
	if s.Home == "" || s.Home == s.model.WorkspaceID {
		return nil
	}
	left, err := s.leftBehind(ctx)
	if len(left) > 0 {
		s.doubts = append(s.doubts, fmt.Sprintf("It is not known what %s in or near its former workspace may read, such as %s.",
			answer.Count(len(left), "item"), catalog.Describe(left[0], nil)))
	}
	return err
}

// leftBehind lists what may read a model unseen, in or pointing into the workspace that this one has moved from.
func (s *survey) leftBehind(ctx context.Context) ([]*store.Item, error) {
	items, err := s.View.Doubtful(ctx)
	if err != nil {
		return nil, err
	}
	items = slices.DeleteFunc(items, func(i *store.Item) bool {
		silent := i.Unlinked() && (i.Kind == estate.Report || i.QueriesLive())
		return i.WorkspaceID != s.Home || !i.Live() || !silent && !i.LinksUnread
	})
	ends, err := s.LooseEnds(ctx)
	if err != nil {
		return nil, err
	}
	for _, end := range ends {
		model := end.TargetKind == estate.Model || end.TargetKind == estate.Source && end.Item.Kind == estate.Report
		if model && end.Deleted == nil && (end.Item.WorkspaceID == s.Home || end.Link.Workspace == s.Home) {
			items = append(items, end.Item)
		}
	}
	slices.SortFunc(items, func(a, b *store.Item) int { return strings.Compare(a.ID, b.ID) })
	return catalog.Ordinary(ctx, s.View, slices.CompactFunc(items, func(a, b *store.Item) bool { return a.ID == b.ID }))
}
