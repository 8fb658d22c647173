package usage

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
)

// resolve is Scope.Resolve, except that it also finds an id that only the log names.
func resolve(ctx context.Context, s catalog.Scope, p catalog.ItemParams) (*store.Item, error) {
	item, refusal := s.Resolve(ctx, p)
	if _, refused := errors.AsType[*answer.Refusal](refusal); !refused && (refusal != nil || item.Kind != "") {
		return item, refusal
	}
	if s.View.HasVeil() {
		return item, refusal
	}
	id, isURL := estate.IDFromURL(p.Item)
	if !isURL {
		id = estate.NormalID(p.Item)
	}
	subjects, err := s.View.EventSubjects(ctx)
	if err != nil {
		return nil, err
	}
	for _, n := range subjects.Naming(func(named string) bool { return named == id }) {
		switch subject := subjects.At(n); {
		case subject.ItemID == id:
			return &store.Item{Item: estate.Item{ID: id, Kind: subject.Kind}}, nil
		case subject.WorkspaceID == id:
			return &store.Item{Item: estate.Item{ID: id, Kind: estate.Workspace, WorkspaceID: id}}, nil
		case slices.Contains(strings.Split(subject.ModelIDs, "\n"), id):
			return &store.Item{Item: estate.Item{ID: id, Kind: estate.Model}}, nil
		}
	}
	return item, refusal
}
