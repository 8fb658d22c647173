package catalog

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/tabular"
)

// ListParams narrows a list.
type ListParams struct {
	Kind         string `query:"kind" arg:"[KIND]" doc:"workspace, model, report, dashboard, dataflow, datamart, source, or another Fabric type"`
	All          bool   `query:"all" doc:"include deleted and system items and app copies"`
	Workspace    string `query:"workspace" doc:"only this workspace, by id or name"`
	Owner        string `query:"owner" doc:"only items with this owner"`
	Endorsement  string `query:"endorsement" doc:"certified, promoted, master-data, any or none"`
	NoSource     bool   `query:"no_source" doc:"only models (or KIND) that name no data source or upstream item"`
	MissingModel bool   `query:"missing_model" doc:"only reports (or KIND) whose model is deleted or in no scan"`
}

// Listing is the answer to List.
type Listing = answer.Answer[ListSummary, ListRow]

// ListSummary counts the rows.
type ListSummary struct {
	Items int `json:"items"`
	// Kinds maps a kind to its number of rows.
	Kinds map[string]int `json:"kinds"`
	// LeftOut counts the deleted and system items and app copies that "all" would add.
	LeftOut int `json:"left_out"`
}

// ListRow is one item. The counts are unknown for a model with no schema.
type ListRow struct {
	Entry
	Size
	Type          answer.Text `json:"type"`
	Modified      answer.Time `json:"modified"`
	Deleted       answer.Time `json:"deleted" table:"Deleted,omitempty"`
	System        bool        `json:"system" table:"System,omitempty"`
	CopyOf        answer.Text `json:"copy_of"`
	ModelID       answer.Text `json:"model_id"`
	LabelID       answer.Text `json:"label_id"`
	Label         answer.Text `json:"label" table:"Label,omitempty"`
	Misconfigured bool        `json:"misconfigured" table:"Misconfigured,omitempty"`
	// ShownID puts the id last in the terminal.
	ShownID string `json:"-" table:"Id"`
}

// Size is the size of a model's schema.
type Size struct {
	Tables   *int `json:"tables" table:"Tables,omitempty"`
	Columns  *int `json:"columns" table:"Columns,omitempty"`
	Measures *int `json:"measures" table:"Measures,omitempty"`
}

func knownSize(size tabular.Size) Size {
	if size.Tables == 0 {
		return Size{}
	}
	return Size{&size.Tables, &size.Columns, &size.Measures}
}

// Narrate counts the items by kind.
func (s ListSummary) Narrate() []string {
	line := "No items."
	if s.Items > 0 {
		line = CountKinds(s.Kinds) + "."
	}
	if s.LeftOut > 0 {
		line += fmt.Sprintf(" --all adds %s (deleted, system-made or app copies).", answer.Number(s.LeftOut))
	}
	return []string{line}
}

// CountKinds writes "2 semantic models and 14 reports".
func CountKinds(counts map[string]int) string {
	kinds := slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(kinds, func(a, b string) int { return estate.Kind(a).Rank() - estate.Kind(b).Rank() })
	phrases := make([]string, len(kinds))
	for i, kind := range kinds {
		phrases[i] = answer.Count(counts[kind], estate.Kind(kind).Noun())
	}
	return answer.List(phrases)
}

// List returns the items that match.
func List(ctx context.Context, s Scope, p ListParams) (Listing, error) {
	a := NewAnswer[ListSummary, ListRow](s)
	matching, err := s.matching(ctx, p)
	if err != nil {
		return a, err
	}
	items := matching
	if !p.All {
		if items, err = Ordinary(ctx, s.View, matching); err != nil {
			return a, err
		}
	}
	workspaces := Workspaces{}
	if err := workspaces.Load(ctx, s.View, items); err != nil {
		return a, err
	}
	sizes, err := s.View.Sizes(ctx, schemaHashes(items))
	if err != nil {
		return a, err
	}
	labels, err := s.Labels(ctx)
	if err != nil {
		return a, err
	}
	a.Gaps = append(a.Gaps, unnamedLabelGaps(labels, items)...)
	a.Summary = ListSummary{Items: len(items), Kinds: map[string]int{}, LeftOut: len(matching) - len(items)}
	for _, item := range items {
		a.Summary.Kinds[string(item.Kind)]++
		a.Rows = append(a.Rows, s.listRow(item, workspaces, sizes[item.Schema], labels))
		if item.Kind == estate.Model && sizes[item.Schema].Tables == 0 {
			a.Gaps = append(a.Gaps, SchemaGap(item, workspaces))
		}
	}
	slices.SortFunc(a.Rows, func(x, y ListRow) int { return x.Compare(&y.Entry) })
	doubts, err := s.listGaps(ctx, p)
	a.Gaps = answer.SortGaps(append(a.Gaps, doubts...))
	return a, err
}

func (s Scope) listRow(item *store.Item, workspaces Workspaces, size tabular.Size, labels FactsByID[estate.Label]) ListRow {
	row := ListRow{
		Entry: s.Entry(item, workspaces), Size: knownSize(size), ShownID: item.ID,
		Type: answer.Text(item.Type), Modified: answer.Time(item.Modified), Deleted: answer.Time(item.Deleted),
		System: item.System, CopyOf: answer.Text(item.CopyOf), LabelID: answer.Text(item.LabelID),
		Label:         answer.Text(labels.ByID[item.LabelID].FullName()),
		Misconfigured: item.Connection != nil && item.Connection.Misconfigured,
	}
	if at := slices.IndexFunc(item.Links, func(l estate.Link) bool { return l.Kind == estate.ReadsModel }); at >= 0 && item.Kind == estate.Report {
		row.ModelID = answer.Text(item.Links[at].Target)
	}
	return row
}

func schemaHashes(items []*store.Item) []string {
	var hashes []string
	for _, item := range items {
		if item.Schema != "" {
			hashes = append(hashes, item.Schema)
		}
	}
	return hashes
}

func (s Scope) matching(ctx context.Context, p ListParams) ([]*store.Item, error) {
	kind, err := s.ParseKind(ctx, p.Kind)
	if err != nil {
		return nil, err
	}
	endorsed, err := EndorsementFilter(p.Endorsement)
	if err != nil {
		return nil, err
	}
	var workspaceID string
	if p.Workspace != "" {
		workspace, err := s.Resolve(ctx, ItemParams{Item: p.Workspace, Kind: string(estate.Workspace)})
		if err != nil {
			return nil, err
		}
		workspaceID = workspace.ID
	}
	wanted, err := s.orphanFilter(ctx, p, kind != "")
	if err != nil {
		return nil, err
	}
	items, err := s.View.Items(ctx, kind)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(items, func(i *store.Item) bool {
		return !endorsed(i) || !wanted(i) || workspaceID != "" && i.WorkspaceID != workspaceID ||
			p.Owner != "" && !strings.EqualFold(i.Owner, strings.TrimSpace(p.Owner))
	}), nil
}

// orphanFilter admits what either orphan option asks for, or everything if neither is set.
func (s Scope) orphanFilter(ctx context.Context, p ListParams, anyKind bool) (func(*store.Item) bool, error) {
	if !p.NoSource && !p.MissingModel {
		return func(*store.Item) bool { return true }, nil
	}
	loose, err := s.LooseEnds(ctx)
	lostModel := map[string]bool{}
	for _, end := range loose {
		lostModel[end.Item.ID] = lostModel[end.Item.ID] || end.TargetKind == estate.Model
	}
	return func(i *store.Item) bool {
		return p.NoSource && i.Live() && i.Unlinked() && (anyKind || i.Kind == estate.Model) ||
			p.MissingModel && lostModel[i.ID] && (anyKind || i.Kind == estate.Report)
	}, err
}

func (s Scope) listGaps(ctx context.Context, p ListParams) ([]answer.Gap, error) {
	doubtful, err := s.View.Doubtful(ctx)
	if err != nil {
		return nil, err
	}
	workspaces := Workspaces{}
	if err := workspaces.Load(ctx, s.View, doubtful); err != nil {
		return nil, err
	}
	var gaps []answer.Gap
	for _, item := range doubtful {
		switch {
		case len(item.Unread) > 0:
			gaps = append(gaps, UnreadGap(item))
		case p.MissingModel && item.Kind == estate.Report && item.Unlinked() && (p.All || !item.System):
			gaps = append(gaps, answer.Gap{Kind: GapUnresolvedReport, Subject: answer.Text(item.ID),
				Reason: Sentence("%s names no model or source, so whether its model is missing cannot be told", Describe(item, workspaces))})
		}
	}
	return gaps, nil
}
