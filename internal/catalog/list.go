package catalog

import (
	"context"
	"fmt"
	"maps"
	"slices"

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
	Owner        string `query:"owner" doc:"only items with this owner, or none"`
	Endorsement  string `query:"endorsement" doc:"certified, promoted, master-data, any or none"`
	Label        string `query:"label" doc:"only items with this sensitivity label, by id or name, or any or none"`
	Connector    string `query:"connector" doc:"only items that read this connector, themselves or through upstream items"`
	Text         string `query:"text" doc:"only items whose name and description hold all these words"`
	Order        string `query:"order" doc:"place (the default), or endorsement for certified and then promoted first"`
	NoSchema     bool   `query:"no_schema" doc:"only models whose tables are not known"`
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
	// Hidden counts the items of the kind that the viewer may not see, whatever the other filters.
	Hidden int `json:"hidden,omitzero"`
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
	Description   answer.Text `json:"description"`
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
	l := &lister{Scope: s, Listing: NewAnswer[ListSummary, ListRow](s)}
	order, err := rowOrder(p.Order)
	if err != nil {
		return l.Listing, err
	}
	matching, err := l.matching(ctx, p)
	if err != nil {
		return l.Listing, err
	}
	items := matching
	if !p.All {
		if items, err = Ordinary(ctx, s.View, matching); err != nil {
			return l.Listing, err
		}
	}
	l.Summary.Items, l.Summary.LeftOut = len(items), len(matching)-len(items)
	if err := l.addRows(ctx, items, order); err != nil {
		return l.Listing, err
	}
	doubts, err := s.listGaps(ctx, p)
	l.Gaps = answer.SortGaps(slices.Concat(l.Gaps, doubts, unnamedLabelGaps(l.labels, items)))
	return l.Listing, err
}

type lister struct {
	Scope
	Listing
	labels FactsByID[estate.Label]
	sizes  map[string]tabular.Size
}

func (l *lister) matching(ctx context.Context, p ListParams) ([]*store.Item, error) {
	kind, err := l.ParseKind(ctx, p.Kind)
	if err != nil {
		return nil, err
	}
	if l.labels, err = l.Labels(ctx); err != nil {
		return nil, err
	}
	items, err := l.View.Items(ctx, kind)
	if err != nil {
		return nil, err
	}
	if p.Workspace == "" {
		if l.Summary.Hidden, err = l.countHidden(ctx, items, p.All); err != nil {
			return nil, err
		}
	}
	if l.Summary.Hidden > 0 {
		l.Gaps = append(l.Gaps, HiddenGap(l.Summary.Hidden))
	}
	if items, err = l.filter(ctx, unveiled(items), p, l.labels, kind != ""); err != nil {
		return nil, err
	}
	if l.sizes, err = l.View.Sizes(ctx, schemaHashes(items)); err != nil {
		return nil, err
	}
	items = slices.DeleteFunc(items, func(i *store.Item) bool { return p.NoSchema && !lacksSchema(i, l.sizes) })
	items, gaps, err := l.reading(ctx, items, p.Connector)
	l.Gaps = append(l.Gaps, gaps...)
	return items, err
}

func lacksSchema(item *store.Item, sizes map[string]tabular.Size) bool {
	return item.Kind == estate.Model && sizes[item.Schema].Tables == 0
}

func (l *lister) addRows(ctx context.Context, items []*store.Item, order func(x, y *ListRow) int) error {
	workspaces := Workspaces{}
	if err := workspaces.Load(ctx, l.View, items); err != nil {
		return err
	}
	l.Summary.Kinds = map[string]int{}
	rows := make([]*ListRow, len(items)) // a row is too large to sort by value
	for i, item := range items {
		l.Summary.Kinds[string(item.Kind)]++
		rows[i] = new(l.listRow(item, workspaces, l.sizes[item.Schema], l.labels))
		if lacksSchema(item, l.sizes) {
			l.Gaps = append(l.Gaps, SchemaGap(item, workspaces))
		}
	}
	slices.SortFunc(rows, order)
	l.Rows = convert(rows, func(row *ListRow) ListRow { return *row })
	return nil
}

func (s Scope) listRow(item *store.Item, workspaces Workspaces, size tabular.Size, labels FactsByID[estate.Label]) ListRow {
	row := ListRow{
		Entry: s.Entry(item, workspaces), Size: knownSize(size), ShownID: item.ID,
		Type: answer.Text(item.Type), Modified: answer.Time(item.Modified), Deleted: answer.Time(item.Deleted),
		System: item.System, CopyOf: answer.Text(item.CopyOf), LabelID: answer.Text(item.LabelID),
		Label:         answer.Text(labels.ByID[item.LabelID].FullName()),
		Description:   answer.Text(item.Description),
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
