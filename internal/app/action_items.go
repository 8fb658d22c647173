package app

import (
	"context"
	"reflect"
	"strings"

	"github.com/headwater-bi/headwater/internal/approval"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/viewer"
)

// pinItems finds behind the veil each item that a reader names, and puts its id in place of their words.
// The action, which sees everything, then cannot take a name for a hidden item's or offer one as a choice.
func (a *App) pinItems(ctx context.Context, d approval.Desk, act Action, params reflect.Value) error {
	if d.Actor.Role.Includes(viewer.Steward) {
		return nil
	}
	for _, in := range act.Inputs(d.Actor.Viewer) {
		if !in.isItem {
			continue
		}
		for _, text := range textsOf(params.FieldByIndex(in.index)) {
			id, err := a.pinItem(ctx, d, catalog.ItemParams{Item: text.String(), Kind: kindBeside(params, in)})
			if err != nil {
				return err
			}
			text.SetString(id)
		}
	}
	return nil
}

func textsOf(field reflect.Value) (texts []reflect.Value) {
	if field.Kind() == reflect.Slice {
		for _, text := range field.Seq2() {
			texts = append(texts, text)
		}
	} else if field.Kind() == reflect.String && !field.IsZero() {
		texts = append(texts, field)
	}
	return texts
}

// kindBeside gives the kind that narrows an input, which only catalog.ItemParams has.
func kindBeside(params reflect.Value, in Input) string {
	for _, at := range in.index[:len(in.index)-1] {
		params = params.Field(at)
	}
	if p, ok := reflect.TypeAssert[catalog.ItemParams](params); ok {
		return p.Kind
	}
	return ""
}

// pinItem leaves alone the id of a request that the actor may see.
func (a *App) pinItem(ctx context.Context, d approval.Desk, p catalog.ItemParams) (string, error) {
	var noRequest error
	if _, isID := approval.ParseID(p.Item); isID && strings.HasPrefix(strings.ToUpper(p.Item), "R-") {
		if _, noRequest = d.Find(ctx, p.Item); noRequest == nil {
			return p.Item, nil
		}
	}
	sight, err := a.sightOf(ctx, d.Actor.Viewer, d.View)
	if err != nil {
		return "", err
	}
	d.View = d.View.Veiled(&store.Veil{Admits: sight.admits})
	item, err := d.Resolve(ctx, p)
	switch {
	case err == nil:
		return item.ID, nil
	case noRequest != nil:
		return "", noRequest
	}
	return "", err
}
