package catalog

import (
	"cmp"
	"context"
	"slices"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
)

// GapLabelUnnamed is for labels that items carry and that neither Graph nor the settings name.
const GapLabelUnnamed = "label_unnamed"

// LabelSummary counts the labels that are named or in use.
type LabelSummary struct {
	Labels *int `json:"labels"`
}

// Narrate counts the labels.
func (s LabelSummary) Narrate() []string { return narrateCount(s.Labels, "sensitivity label") }

// LabelRow is one label. Items counts the scanned ones that carry it, and is null with no scan.
type LabelRow struct {
	ID       string      `json:"id"`
	Name     answer.Text `json:"name" table:"Label"`
	ParentID answer.Text `json:"parent_id"`
	Priority *int        `json:"priority" table:"Priority,omitempty"`
	Items    *int        `json:"items" table:"Items,omitempty"`
	// NamedBy is "graph" or "settings".
	NamedBy answer.Text `json:"named_by" table:"Named by"`
	ShownID string      `json:"-" table:"Id"`
}

// ListLabels lists the sensitivity labels, with those that items carry and nothing names.
func ListLabels(ctx context.Context, s Scope, _ NoParams) (answer.Answer[LabelSummary, LabelRow], error) {
	labels, err := s.Labels(ctx)
	a := newFactAnswer[LabelSummary, LabelRow](labels.Coverage, estate.Labels)
	if err != nil {
		return a, err
	}
	items, err := s.ordinaryOf(ctx, "")
	a.Gaps = append(a.Gaps, unnamedLabelGaps(labels, items)...)
	carried, inSettings := map[string]int{}, s.labelsInSettings()
	for _, item := range items {
		carried[item.LabelID]++
		if _, known := labels.ByID[item.LabelID]; !known && item.LabelID != "" {
			labels.ByID[item.LabelID] = estate.Label{}
		}
	}
	for id, label := range labels.ByID {
		row := LabelRow{ID: id, Name: answer.Text(label.FullName()), ParentID: answer.Text(label.ParentID), Priority: label.Priority, ShownID: id}
		if s.View.Snapshot > 0 {
			row.Items = new(carried[id])
		}
		if inSettings[id] != "" {
			row.NamedBy = "settings"
		} else if row.Name != "" {
			row.NamedBy = "graph"
		}
		a.Rows = append(a.Rows, row)
	}
	slices.SortFunc(a.Rows, func(x, y LabelRow) int {
		return cmp.Or(compareKnown(x.Priority, y.Priority), CompareNames(x.Name, y.Name), cmp.Compare(x.ID, y.ID))
	})
	if labels.Collected() || len(a.Rows) > 0 {
		a.Summary.Labels = new(len(a.Rows))
	}
	return a, err
}

func unnamedLabelGaps(labels FactsByID[estate.Label], items []*store.Item) []answer.Gap {
	unnamed := map[string]bool{}
	for _, item := range items {
		if item.LabelID != "" && labels.ByID[item.LabelID].Name == "" {
			unnamed[item.LabelID] = true
		}
	}
	if len(unnamed) == 0 {
		return nil
	}
	return []answer.Gap{{Kind: GapLabelUnnamed, Reason: Sentence(
		"no name is known for %s in use; let headwater collect read Microsoft Graph, or give names under labels in the settings",
		answer.Count(len(unnamed), "sensitivity label"))}}
}
