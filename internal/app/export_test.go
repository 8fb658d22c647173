package app

import (
	"context"
	"net/url"
	"reflect"

	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/viewer"
)

// ItemInputs has each way in which an action can name an item.
type ItemInputs struct {
	catalog.ItemParams
	Replacement string   `query:"replacement"`
	Others      []string `query:"other" item:"true"`
}

// Pinned gives the inputs as an action would get them.
func (a *App) Pinned(ctx context.Context, v viewer.Viewer, values url.Values) (ItemInputs, error) {
	act := Action{Name: "test it", params: reflect.TypeFor[ItemInputs]()}
	filled, err := act.fill(v, values)
	if err != nil {
		return ItemInputs{}, err
	}
	d, err := a.desk(ctx)
	if d.Actor.Viewer = v; err == nil {
		err = a.pinItems(ctx, d, act, filled.params)
	}
	return filled.params.Interface().(ItemInputs), err
}
