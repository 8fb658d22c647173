package certify

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/tabular"
	"github.com/headwater-bi/headwater/internal/trace"
	"github.com/headwater-bi/headwater/internal/trace/fields"
)

// GapNotCompared is for certified items that may be duplicates unseen.
const GapNotCompared = "not_compared"

// The ways in which a certified item can overlap another.
const (
	SameName            = "same_name"
	DifferentDefinition = "different_definition"
	SameDefinition      = "same_definition"
	UnknownDefinition   = "unknown_definition"
)

// Duplicate is something in a certified item that overlaps the one under review. Item is empty if it is hidden.
type Duplicate struct {
	Item      answer.Ref  `json:"item"`
	Workspace answer.Text `json:"workspace"`
	Overlap   string      `json:"overlap"`
	// Measure and Ours are in the item under review, and OtherMeasure and Theirs in the certified one.
	Measure      answer.Text `json:"measure"`
	OtherMeasure answer.Text `json:"other_measure"`
	Ours         answer.Text `json:"ours"`
	Theirs       answer.Text `json:"theirs"`
}

func (d Duplicate) conflicts() bool { return d.Overlap != SameDefinition }

func (d Duplicate) String() string {
	other := `the certified "` + string(d.Item.Name) + `" in ` + string(d.Workspace)
	if d.Item.ID == "" {
		other = "a certified item that you cannot see"
	}
	switch d.Overlap {
	case SameName:
		return "it has the name of " + other
	case DifferentDefinition:
		return "[" + string(d.Measure) + "] is defined differently in " + other
	case UnknownDefinition:
		return "[" + string(d.Measure) + "] may be defined differently in " + other
	}
	return "[" + string(d.Measure) + "] is the same as [" + string(cmp.Or(d.OtherMeasure, "a measure")) + "] in " + other
}

type measure struct{ name, dax, meaning string }

func measuresOf(model *tabular.Model) (measures []measure) {
	if model == nil {
		return nil
	}
	graph := trace.Fields(model)
	for _, t := range model.Tables {
		for _, m := range t.Measures {
			// A measure that is only passed on from another model is no second definition.
			if !strings.HasPrefix(strings.ToUpper(strings.TrimSpace(m.Expression)), "EXTERNALMEASURE") {
				meaning, _ := graph.Meaning(fields.Node{Kind: fields.Measure, Table: t.Name, Name: m.Name})
				measures = append(measures, measure{m.Name, m.Expression, meaning})
			}
		}
	}
	return measures
}

// findDuplicates compares an item with those of its kind that have a badge or a certificate. unseen counts those that it could not.
func findDuplicates(ctx context.Context, s catalog.Scope, sub *subject) (found []Duplicate, unseen int, err error) {
	rivals, err := certifiedItems(ctx, s, sub.Kind)
	if err != nil {
		return nil, 0, err
	}
	workspaces, ours := catalog.Workspaces{}, measuresOf(sub.tables)
	if err := workspaces.Load(ctx, s.View, rivals); err != nil {
		return nil, 0, err
	}
	for _, rival := range rivals {
		if rival.ID == sub.ID {
			continue
		}
		other := &subject{Item: rival}
		if rival.Kind == estate.Model {
			if err := other.loadModel(ctx, s); err != nil {
				return nil, 0, err
			}
		}
		if rival.Kind == estate.Model && (other.tables == nil || sub.tables == nil) {
			unseen++
		}
		overlaps := overlapping(ours, measuresOf(other.tables))
		if estate.SameName(rival.Name, sub.Name) {
			overlaps = append(overlaps, Duplicate{Overlap: SameName})
		}
		for _, d := range overlaps {
			d.Item, d.Workspace = catalog.RefTo(rival), answer.Text(workspaces.Name(rival.WorkspaceID))
			found = append(found, d)
		}
	}
	order := []string{SameName, DifferentDefinition, UnknownDefinition, SameDefinition}
	slices.SortFunc(found, func(a, b Duplicate) int {
		return cmp.Or(slices.Index(order, a.Overlap)-slices.Index(order, b.Overlap), cmp.Compare(a.Measure, b.Measure),
			cmp.Compare(a.Item.ID, b.Item.ID), cmp.Compare(a.OtherMeasure, b.OtherMeasure))
	})
	return found, unseen, nil
}

func certifiedItems(ctx context.Context, s catalog.Scope, kind estate.Kind) ([]*store.Item, error) {
	certificates, err := Certificates(ctx, s)
	if err != nil {
		return nil, err
	}
	items, err := s.View.Items(ctx, kind)
	if err != nil {
		return nil, err
	}
	latest := Latest(certificates)
	return catalog.Ordinary(ctx, s.View, slices.DeleteFunc(items, func(i *store.Item) bool { return !i.Trusted() && !latest[i.ID].InForce() }))
}

func overlapping(ours, theirs []measure) (found []Duplicate) {
	byName, byMeaning := map[string]measure{}, map[string]measure{}
	for _, m := range theirs {
		byName[estate.Fold(m.name)], byMeaning[m.meaning] = m, m
	}
	for _, m := range ours {
		overlap := SameDefinition
		other, overlaps := byName[estate.Fold(m.name)]
		switch {
		case !overlaps:
			other, overlaps = byMeaning[m.meaning]
			overlaps = overlaps && m.meaning != ""
		case m.meaning == "" || other.meaning == "":
			overlap = UnknownDefinition
		case m.meaning != other.meaning:
			overlap = DifferentDefinition
		}
		if overlaps {
			found = append(found, Duplicate{Overlap: overlap, Measure: answer.Text(m.name), OtherMeasure: answer.Text(other.name),
				Ours: answer.Text(catalog.MaskDAX(m.dax)), Theirs: answer.Text(catalog.MaskDAX(other.dax))})
		}
	}
	return found
}
