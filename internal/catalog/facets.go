package catalog

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/estate"
)

// Facets is the answer to ListFacets: one row for each value that a filter of List can take.
type Facets = answer.Answer[FacetSummary, Facet]

// FacetParams narrows the items whose values are counted.
type FacetParams struct {
	Kind string `query:"kind" arg:"[KIND]" doc:"count only items of this kind"`
}

// FacetSummary counts the items that the facets describe.
type FacetSummary struct {
	Items int `json:"items"`
}

// Narrate says what was counted.
func (s FacetSummary) Narrate() []string {
	return []string{"What " + answer.Count(s.Items, "item") + " can be filtered by."}
}

// Facet is one value of one filter.
type Facet struct {
	// Filter is the name of List's parameter, and Value what to give it.
	Filter string `json:"filter" table:"Filter"`
	Value  string `json:"value" table:"Value"`
	Label  string `json:"label" table:"Name"`
	Items  int    `json:"items" table:"Items"`
}

var filterOrder = []string{"kind", "endorsement", "label", "connector", "owner", "workspace"}

// ListFacets counts the items under each value, by filter and then by name.
func ListFacets(ctx context.Context, s Scope, p FacetParams) (Facets, error) {
	a := NewAnswer[FacetSummary, Facet](s)
	kind, err := s.ParseKind(ctx, p.Kind)
	if err != nil {
		return a, err
	}
	items, err := s.View.Items(ctx, kind)
	if err != nil {
		return a, err
	}
	if items, err = Ordinary(ctx, s.View, unveiled(items)); err != nil {
		return a, err
	}
	workspaces := Workspaces{}
	if err := workspaces.Load(ctx, s.View, items); err != nil {
		return a, err
	}
	labels, err := s.Labels(ctx)
	if err != nil {
		return a, err
	}
	connections, err := s.Connect(ctx, s)
	if err != nil {
		return a, err
	}
	counts := facetCounts{}
	for _, item := range items {
		counts.add("kind", string(item.Kind), item.Kind.Noun())
		counts.add("endorsement", strings.ToLower(item.Endorsement), item.Endorsement)
		counts.add("label", item.LabelID, labels.ByID[item.LabelID].FullName())
		counts.add("owner", strings.ToLower(item.Owner), "")
		if workspace := workspaces[item.WorkspaceID]; workspace != nil && !workspace.Veiled {
			counts.add("workspace", workspace.ID, workspace.Name)
		}
		for _, connector := range connections.of(s, item.ID) {
			counts.add("connector", connector, connections.Title(connector))
		}
	}
	a.Summary.Items, a.Rows = len(items), counts.rows()
	a.Gaps = answer.SortGaps(append(a.Gaps, unnamedLabelGaps(labels, items)...))
	return a, nil
}

// facetCounts is by filter and value.
type facetCounts map[[2]string]*Facet

func (c facetCounts) add(filter, value, label string) {
	if value == "" {
		return
	}
	key := [2]string{filter, value}
	if c[key] == nil {
		c[key] = &Facet{Filter: filter, Value: value, Label: cmp.Or(label, value)}
	}
	c[key].Items++
}

func (c facetCounts) rows() (rows []Facet) {
	for _, facet := range c {
		rows = append(rows, *facet)
	}
	slices.SortFunc(rows, func(x, y Facet) int {
		if x.Filter != y.Filter {
			return slices.Index(filterOrder, x.Filter) - slices.Index(filterOrder, y.Filter)
		}
		if c := estate.Kind(x.Value).Rank() - estate.Kind(y.Value).Rank(); x.Filter == "kind" && c != 0 {
			return c
		}
		return cmp.Or(CompareNames(x.Label, y.Label), cmp.Compare(x.Value, y.Value))
	})
	return rows
}
