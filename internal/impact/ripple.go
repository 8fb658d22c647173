package impact

import (
	"context"
	"fmt"
	"slices"

	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/trace/query"
)

// ripple follows a loss through queries and DAX, from item to item.
type ripple struct {
	insides
	harms map[string]*harm
	// copies holds, by model, the apps' copies of what is built on it.
	copies map[string][]*store.Item
}

func newRipple(s catalog.Scope) *ripple {
	return &ripple{harms: map[string]*harm{}, copies: map[string][]*store.Item{}, insides: insides{
		Scope: s, opened: map[string]*inside{}, reports: map[string]catalog.ReportDefinition{}, unused: map[string]catalog.ModelDefinition{},
	}}
}

func (r *ripple) harm(item *store.Item) *harm {
	if r.harms[item.ID] == nil {
		r.harms[item.ID] = &harm{lossAt: map[part]int{}}
	}
	return r.harms[item.ID]
}

// spread carries the harms known so far along the graph until nothing more is learnt.
func (r *ripple) spread(ctx context.Context, g *catalog.Graph) error {
	queue := slices.DeleteFunc(append([]string{g.Root.ID}, g.Order...), func(id string) bool { return r.harms[id] == nil })
	for i, ready := 0, 0; i < len(queue); i++ {
		if i == ready {
			if err := r.openAll(ctx, r.readersOf(g, queue[i:])); err != nil {
				return err
			}
			ready = len(queue)
		}
		upstream := g.Items[queue[i]]
		for _, step := range g.Steps(upstream.ID) {
			if step.To == g.Root.ID || r.harms[upstream.ID].effect == "" {
				continue
			}
			h := r.harm(g.Items[step.To])
			before := h.changes
			if err := r.pass(ctx, upstream, g.Items[step.To]); err != nil {
				return err
			}
			if h.report != nil && h.effect == "" && g.InApp[step.To] {
				if err := r.doubtApp(ctx, upstream, g.Items[step.To]); err != nil {
					return err
				}
			}
			if h.report != nil && h.effect == "" {
				r.doubtTiles(g, upstream, g.Items[step.To])
			}
			if h.changes != before {
				queue = append(queue, step.To)
			}
		}
	}
	return nil
}

// readersOf lists the items that will have to be looked into next.
func (r *ripple) readersOf(g *catalog.Graph, ids []string) (readers []*store.Item) {
	for _, id := range ids {
		for _, step := range g.Steps(id) {
			if h := r.harms[id]; len(h.losses)+len(h.fates) > 0 || h.throughout != nil {
				readers = append(readers, g.Items[step.To])
			}
		}
	}
	return readers
}

// pass works out what an item suffers from one that it reads.
func (r *ripple) pass(ctx context.Context, upstream, item *store.Item) error {
	from, h := r.harms[upstream.ID], r.harm(item)
	via, source := from.route().into(item), catalog.Describe(upstream, nil)
	if item.Kind != estate.Model && item.Kind != estate.Dataflow {
		if r.passToReport(upstream, item) {
			return nil
		}
		if from.reached {
			h.raise(FieldsNotChecked, false, "uses "+source+", fields not checked", via)
		}
		h.blind("uses "+source+", which could not be checked", via)
		return nil
	}
	if from.opaque {
		h.blind("reads "+source+", which could not be checked in full", via)
	}
	r.passOn(upstream, h, via)
	if len(from.losses) == 0 {
		return nil
	}
	in, err := r.open(ctx, item)
	if err != nil {
		return err
	}
	line, err := r.linkTo(ctx, in, upstream)
	if err != nil {
		return err
	}
	if in == nil || !line.shown() {
		h.reached = h.reached || from.reached
		h.blind(fmt.Sprintf("reads %s, but %s", source, whyClosed(item, in)), via)
		return nil
	}
	defer func() { h.reached = h.reached || from.reached && h.effect.rank() > NotChecked.rank() }()
	// A cycle can add to the list while it is being read.
	losses := slices.Clone(from.losses)
	for _, l := range losses {
		switch {
		case l.measure:
			in.loseMeasure(h, l, line.connection)
		case l.wide && l.name != "" && from.lost(part{table: l.table, wide: true}):
			// The whole table says the same.
		default:
			in.lose(h, l, func(table loadedTable, o query.Origin) query.Certainty { return line.table(table, o, l.table) })
		}
	}
	if at := slices.IndexFunc(losses, func(l loss) bool { return l.measure }); at >= 0 {
		for _, table := range in.tables {
			if line.mayQueryMeasures(table) {
				h.blind(fmt.Sprintf("the query %q may use any measure of %s", table.name, source), losses[at].via.into(item))
			}
		}
	}
	return nil
}

func whyClosed(item *store.Item, in *inside) string {
	switch {
	case in != nil:
		return "its queries do not show how"
	case item.Kind == estate.Dataflow:
		return "its definition is not held or is out of date, so its tables are unknown"
	}
	return "its schema is unknown"
}
