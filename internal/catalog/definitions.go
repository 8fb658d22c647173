package catalog

import (
	"cmp"
	"context"
	"slices"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/ingest"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/tabular"
)

// GapStaleDefinition is reported for a definition that is older than its item's last known change.
const GapStaleDefinition = ingest.GapStaleDefinition

// Definition says which definition an item has. ItemID is the original's, for an app's copy.
type Definition struct {
	store.DefinitionVersion
	// Stale means that the item has changed since, so nothing can be ruled out from the definition.
	Stale bool
	// StaleReason completes "The definition is stale: ".
	StaleReason string
}

// StaleGap says why the definition cannot be relied on.
func (d Definition) StaleGap(item *store.Item, workspaces Workspaces) answer.Gap {
	return answer.Gap{Kind: GapStaleDefinition, Subject: answer.Text(item.ID),
		Reason: Sentence("the definition of %s is stale: %s", Describe(item, workspaces), d.StaleReason)}
}

// ReportDefinition is a report's definition. Items can share Report, so it must not be changed.
type ReportDefinition struct {
	Definition
	Report *tabular.Report
}

// ModelDefinition is a model's definition. Items can share Model, so it must not be changed. Its queries can hold credentials.
type ModelDefinition struct {
	Definition
	Model *tabular.ModelDefinition
}

// ReportDefinitions returns, by item id, the definitions that reports had at the view's time.
// Other items, and reports that had none, are left out. An app's copy has its original's.
func (s Scope) ReportDefinitions(ctx context.Context, items []*store.Item) (map[string]ReportDefinition, error) {
	definitions := map[string]ReportDefinition{}
	err := s.eachDefinition(ctx, estate.Report, items, func(id string, d Definition, parsed ingest.Parsed) {
		if parsed.Report != nil {
			definitions[id] = ReportDefinition{d, parsed.Report}
		}
	})
	return definitions, err
}

// ModelDefinitions is ReportDefinitions for models.
func (s Scope) ModelDefinitions(ctx context.Context, items []*store.Item) (map[string]ModelDefinition, error) {
	definitions := map[string]ModelDefinition{}
	err := s.eachDefinition(ctx, estate.Model, items, func(id string, d Definition, parsed ingest.Parsed) {
		if parsed.Model != nil {
			definitions[id] = ModelDefinition{d, parsed.Model}
		}
	})
	return definitions, err
}

func (s Scope) eachDefinition(ctx context.Context, kind estate.Kind, items []*store.Item, visit func(id string, d Definition, parsed ingest.Parsed)) error {
	items = slices.DeleteFunc(slices.Clone(items), func(i *store.Item) bool { return i == nil || i.Kind != kind })
	var originalIDs []string
	for _, item := range items {
		if item.CopyOf != "" {
			originalIDs = append(originalIDs, item.CopyOf)
		}
	}
	originals, err := s.View.ByID(ctx, originalIDs)
	if err != nil {
		return err
	}
	defined := make([]*store.Item, len(items))
	for i, item := range items {
		defined[i] = cmp.Or(originals[item.CopyOf], item)
	}
	held, err := ingest.HeldDefinitions(ctx, s.View, defined)
	for i, item := range items {
		if h, found := held[defined[i].ID]; found {
			visit(item.ID, Definition{h.DefinitionVersion, h.Outdated != "", h.Outdated}, h.Parsed)
		}
	}
	return err
}

// DefinitionVersions lists, by item id and oldest first, the versions that definitions have had
// up to the view's time. A version holds from its Since until the next one's.
func (s Scope) DefinitionVersions(ctx context.Context, items []*store.Item) (map[string][]store.DefinitionVersion, error) {
	ids := make([]string, len(items))
	for i, item := range items {
		ids[i] = cmp.Or(item.CopyOf, item.ID)
	}
	history, err := s.View.DefinitionHistory(ctx, slices.Compact(slices.Sorted(slices.Values(ids))))
	versions := map[string][]store.DefinitionVersion{}
	for i, item := range items {
		if held := history[ids[i]]; held != nil {
			versions[item.ID] = held
		}
	}
	return versions, err
}

// DefinitionsByHash returns what some versions say.
func (s Scope) DefinitionsByHash(ctx context.Context, hashes []string) (map[string]ingest.Parsed, error) {
	return ingest.ReadDefinitions(ctx, s.View, hashes)
}
