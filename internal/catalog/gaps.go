package catalog

import (
	"cmp"
	"context"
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
}

// LooseEnds finds them all. One that goes through a data source is put down to the source's users.
func (s Scope) LooseEnds(ctx context.Context) ([]LooseEnd, error) {
	ids, err := s.View.Missing(ctx)
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	deleted, err := s.View.ByID(ctx, ids)
	if err != nil {
		return nil, err
	}
	direct, err := s.linksTo(ctx, ids)
	if err != nil {
		return nil, err
	}
	var ends []LooseEnd
	bySource := map[string]LooseEnd{}
	var sourceIDs []string
	for _, end := range direct {
		end.TargetKind = end.Link.Kind.TargetKind()
		if end.Deleted = deleted[end.Link.Target]; end.Deleted != nil {
			end.TargetKind = end.Deleted.Kind
		}
		switch {
		case end.Link.Kind == estate.Aliases:
			if end.TargetKind == "" && strings.EqualFold(end.Item.Type, "AnalysisServices") {
				end.TargetKind = estate.Model
			}
			bySource[end.Item.ID], sourceIDs = end, append(sourceIDs, end.Item.ID)
		case end.Link.Kind != estate.Copies:
			ends = append(ends, end)
		}
	}
	users, err := s.linksTo(ctx, sourceIDs)
	for _, user := range users {
		end := bySource[user.Link.Target]
		end.Item = user.Item
		ends = append(ends, end)
	}
	return ends, err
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
	return "the " + e.TargetKind.Noun() + " " + e.Link.Target + ", which is in no scan"
}
