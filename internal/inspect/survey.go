package inspect

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/tabular"
)

// survey is a question's pass over many items, with the gaps that it has met.
type survey struct {
	catalog.Scope
	workspaces catalog.Workspaces
	gaps       []answer.Gap
}

func (s *survey) note(kind string, item *store.Item, format string, args ...any) {
	s.gaps = append(s.gaps, answer.Gap{Kind: kind, Subject: answer.Text(item.ID), Reason: catalog.Sentence(format, args...)})
}

func (s *survey) describe(item *store.Item) string { return catalog.Describe(item, s.workspaces) }

func ofKind(items []*store.Item, kind estate.Kind) []*store.Item {
	return slices.DeleteFunc(slices.Clone(items), func(i *store.Item) bool { return i.Kind != kind })
}

// analysed is a model with what was worked out from its schema.
type analysed[T any] struct {
	item   *store.Item
	result T
}

// analyse works on each distinct schema once, on every core. A model whose tables are not known becomes a gap.
func analyse[T any](ctx context.Context, s *survey, models []*store.Item, work func(*tabular.Model) T) ([]analysed[T], error) {
	hashes := map[string]bool{}
	for _, model := range models {
		if model.Schema != "" {
			hashes[model.Schema] = true
		}
	}
	var mu sync.Mutex
	results := make(map[string]T, len(hashes))
	err := s.EachSchema(ctx, slices.Collect(maps.Keys(hashes)), func(hash string, schema *tabular.Model) {
		if len(schema.Tables) == 0 {
			return
		}
		result := work(schema)
		mu.Lock()
		defer mu.Unlock()
		results[hash] = result
	})
	var known []analysed[T]
	for _, model := range models {
		result, ok := results[model.Schema]
		if !ok {
			s.gaps = append(s.gaps, catalog.SchemaGap(model, s.workspaces))
			continue
		}
		if model.SchemaProblem != "" {
			s.note("schema_stale", model, "the schema of %s may be out of date; headwater show gives the reason", s.describe(model))
		}
		known = append(known, analysed[T]{model, result})
	}
	return known, err
}

// unreadGaps says which workspaces may hold more than is listed.
func (s *survey) unreadGaps(items []*store.Item) {
	for _, item := range items {
		if item.Live() && len(item.Unread) > 0 {
			s.gaps = append(s.gaps, catalog.UnreadGap(item))
		}
	}
}
