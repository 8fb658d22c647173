package impact

import (
	"context"
	"fmt"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/drift"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/trace/fields"
)

// Changed is one part of a model that is going to change.
type Changed struct {
	// Node is named as it is before the change. For a change to a table's source, give the table.
	// The zero Node stands for a change that may reach any field.
	Node fields.Node
	// Breaking means removed, renamed or retyped. Otherwise it stays, and its numbers can change.
	Breaking bool
	// Renamed says that the model's own DAX follows the new name, so that only what names it from outside breaks.
	Renamed bool
}

// ChangesOf gives the parts that a difference between two versions acts on.
func ChangesOf(c *drift.Change) (changes []Changed) {
	for _, node := range c.Loses {
		changes = append(changes, Changed{Node: node, Breaking: true, Renamed: c.Change == drift.Renamed || c.Change == drift.Moved})
	}
	for _, node := range c.Alters {
		changes = append(changes, Changed{Node: node})
	}
	return changes
}

// Several lists what depends on some parts of a stored model that change together. It follows
// the model's DAX itself, so the direct changes are enough.
func Several(ctx context.Context, s catalog.Scope, model *store.Item, changes []Changed) (Impact, error) {
	if model.Kind != estate.Model {
		return Impact{}, answer.Refuse("%s is not a semantic model", catalog.Describe(model, nil))
	}
	a, err := assessBy(ctx, s, false, func(a *assessment) (err error) {
		if a.change, err = severalChanges(ctx, s, model, changes); err == nil {
			a.adoptChange()
		}
		return err
	})
	if err != nil {
		return Impact{}, err
	}
	return a.impact, nil
}

func severalChanges(ctx context.Context, s catalog.Scope, root *store.Item, changes []Changed) (*change, error) {
	c, in, err := changeIn(ctx, s, root)
	if err != nil {
		return nil, err
	}
	c.alters, c.start = true, (*hop)(nil).into(root)
	c.what = answer.Count(len(changes), "part") + " of " + catalog.Describe(root, c.graph.Workspaces)
	switch {
	case len(changes) == 0:
	case in == nil:
		c.closed(root)
	default:
		// A loss is followed only the first time, so those that need no following come last.
		for _, renamed := range []bool{false, true} {
			for _, changed := range changes {
				if changed.Renamed == renamed {
					c.apply(in, changed)
				}
			}
		}
		c.addOpenGaps(in)
	}
	return c.finish(ctx)
}

func (c *change) apply(in *inside, changed Changed) {
	h := c.harm(in.item)
	node, held := in.fields().Spelled(changed.Node)
	isField := changed.Node.Kind == fields.Table || changed.Node.Kind == fields.Column || changed.Node.Kind == fields.Measure
	l := loss{part{gone: changed.Breaking}.at(node), true, c.start.along(in.item, []fields.Node{node})}
	switch {
	case !held && isField:
		c.gap(gapNotChecked, in.item.ID, "the stored model has no %s, so what uses it could not be followed", changed.Node)
		return
	case !held:
		why := "the change may reach any field"
		if changed.Node.Kind != "" {
			why = fmt.Sprintf("what rests on the %s is not known", changed.Node)
		}
		l.via = c.start
		h.spoil(fate{effect: DataChanges, why: why, via: l.via, shared: true})
	case isField && changed.Renamed:
		h.lose(l)
		h.befall(node, l.fate())
	case isField:
		in.passNode(h, node, l)
	default:
		own := l.fate()
		own.shared = true
		in.settle(h, node, own)
		in.follow(h, node, l)
	}
	h.raise(l.fate().effect, true, "", l.via)
}
