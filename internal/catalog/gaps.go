package catalog

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
)

// Kinds of gap that several questions report.
const (
	GapSchemaUnknown    = "schema_unknown"
	GapUnresolvedReport = "unresolved_report"
	GapUnreadRecord     = "skipped_record"
	GapMissingItem      = "missing_item"
)

// SchemaGap says that a model's tables are not known.
func SchemaGap(model *store.Item, workspaces Workspaces) answer.Gap {
	why := cmp.Or(strings.TrimRight(model.SchemaProblem, ". "), "the scan lists no tables for it")
	return answer.Gap{Kind: GapSchemaUnknown, Subject: answer.Text(model.ID),
		Reason: Sentence("the schema of %s is unknown: %s", Describe(model, workspaces), why)}
}

// UnreadGap says that a workspace may hold more than is listed.
func UnreadGap(workspace *store.Item) answer.Gap {
	return answer.Gap{Kind: GapUnreadRecord, Subject: answer.Text(workspace.ID),
		Reason: Sentence("%s in the scan of %s could not be read", answer.Count(len(workspace.Unread), "record"), Describe(workspace, nil))}
}

// LooseEnd is a live item's link to something that is deleted or in no scan.
type LooseEnd struct {
	Item *store.Item
	Link estate.Link
	// TargetKind is "" if it cannot be told.
	TargetKind estate.Kind
	// Deleted is the target, if it is known to have been deleted.
	Deleted *store.Item
	// nameless keeps back the name in a connection, which may be what a veiled item used to be called.
	nameless bool
}

// LooseEnds finds them all. One that goes through a data source is put down to the source's users.
func (s Scope) LooseEnds(ctx context.Context) ([]LooseEnd, error) {
	byID, err := s.looseIDs(ctx)
	if err != nil {
		return nil, err
	}
	byName, err := s.looseAddresses(ctx)
	if err != nil {
		return nil, err
	}
	var ends []LooseEnd
	bySource := map[string]LooseEnd{}
	for _, end := range append(byID, byName...) {
		switch {
		case end.Link.Kind == estate.Aliases:
			if end.TargetKind == "" && strings.EqualFold(end.Item.Type, "AnalysisServices") {
				end.TargetKind = estate.Model
			}
			bySource[end.Item.ID] = end
		case end.Link.Kind != estate.Copies:
			ends = append(ends, end)
		}
	}
	users, err := s.linksTo(ctx, slices.Collect(maps.Keys(bySource)))
	for _, user := range users {
		end := bySource[user.Link.Target]
		end.Item = user.Item
		// A chained model names its upstream by id as well, which outlives a change of name.
		if end.TargetKind != estate.Model || !user.Item.ScanLinks(estate.ReadsModel) {
			ends = append(ends, end)
		}
	}
	return ends, err
}

func (s Scope) looseIDs(ctx context.Context) ([]LooseEnd, error) {
	ids, err := s.View.Missing(ctx)
	if err != nil {
		return nil, err
	}
	deleted, err := s.View.ByID(ctx, ids)
	if err != nil {
		return nil, err
	}
	ends, err := s.linksTo(ctx, ids)
	for i := range ends {
		end := &ends[i]
		end.TargetKind = end.Link.Kind.TargetKind()
		if end.Deleted = deleted[end.Link.Target]; end.Deleted != nil {
			end.TargetKind = end.Deleted.Kind
		}
	}
	return ends, err
}

// looseAddresses finds the connections whose names lead to nothing, as they do after a workspace is renamed.
func (s Scope) looseAddresses(ctx context.Context) ([]LooseEnd, error) {
	items, err := s.View.Doubtful(ctx)
	if err != nil {
		return nil, err
	}
	var ends []LooseEnd
	var addresses []estate.Address
	for _, item := range items {
		for _, link := range item.Links {
			if link.Target == "" {
				ends = append(ends, LooseEnd{Item: item, Link: link, TargetKind: link.Kind.TargetKind(), nameless: s.View.HasVeil()})
				addresses = append(addresses, link.Address)
			}
		}
	}
	found, err := s.atAddresses(ctx, addresses)
	return slices.DeleteFunc(ends, func(end LooseEnd) bool { return len(found[end.Link.Key()]) > 0 }), err
}

func (s Scope) linksTo(ctx context.Context, ids []string) ([]LooseEnd, error) {
	slices.Sort(ids)
	items, err := s.View.Dependants(ctx, ids)
	var ends []LooseEnd
	for _, item := range items {
		for _, link := range item.Links {
			if _, found := slices.BinarySearch(ids, link.Target); found && item.Live() {
				ends = append(ends, LooseEnd{Item: item, Link: link})
			}
		}
	}
	return ends, err
}

// Fate completes "depends on …".
func (e LooseEnd) Fate() string {
	if e.Deleted != nil {
		return Describe(e.Deleted, nil) + ", which was deleted by " + e.Deleted.Deleted.Format("2006-01-02")
	}
	if e.nameless {
		return "something that is not where its connection says"
	}
	if e.Link.Target == "" {
		return "the " + e.TargetKind.Noun() + ` "` + e.Link.Address.Name + `", which is not where its connection says`
	}
	return "the " + e.TargetKind.Noun() + " " + e.Link.Target + ", which is in no scan"
}
