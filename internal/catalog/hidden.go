package catalog

import (
	"context"
	"slices"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/store"
)

// GapHidden says that the viewer's role keeps something from them.
const GapHidden = "hidden"

// HiddenGap says how many items a list leaves out.
func HiddenGap(items int) answer.Gap {
	return answer.Gap{Kind: GapHidden, Reason: Sentence("left out: %s that you have no access to", answer.Count(items, "item"))}
}

// unveiled drops the hidden items.
func unveiled(items []*store.Item) []*store.Item {
	return slices.DeleteFunc(items, func(i *store.Item) bool { return i.Veiled })
}

// countHidden takes no filter, which would let a viewer learn about the items by watching the count.
func (s Scope) countHidden(ctx context.Context, items []*store.Item, all bool) (_ int, err error) {
	if !s.View.HasVeil() {
		return 0, nil
	}
	if !all {
		items, err = Ordinary(ctx, s.View.Veiled(nil), items)
	}
	hidden := 0
	for _, item := range items {
		if item.Veiled {
			hidden++
		}
	}
	return hidden, err
}
