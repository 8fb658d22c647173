package certify

import (
	"context"
	"slices"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
)

// examine is load, with the content of every model, dataflow and datamart that the item's numbers come through.
func (c *clerk) examine(ctx context.Context, item *store.Item) (*subject, error) {
	sub, err := load(ctx, c.Scope, item)
	if err != nil {
		return nil, err
	}
	graph, err := c.Upstream(ctx, item, false)
	if err != nil {
		return nil, err
	}
	for _, id := range slices.Sorted(slices.Values(graph.Order)) {
		supplier := graph.Items[id]
		if !Certifiable(supplier.Kind) {
			continue
		}
		content := Content{ID: id, Kind: supplier.Kind, Missing: true}
		if !graph.Missing[id] {
			if content, err = c.supplied(ctx, supplier); err != nil {
				return nil, err
			}
		}
		sub.content.Upstream = append(sub.content.Upstream, content)
	}
	return sub, nil
}

// supplied reads a supplier once, however many items it feeds. Its owner is no part of their certificates.
func (c *clerk) supplied(ctx context.Context, item *store.Item) (Content, error) {
	if content, read := c.suppliers[item.ID]; read {
		return content, nil
	}
	sub, err := load(ctx, c.Scope, item)
	if err != nil {
		return Content{}, err
	}
	if c.suppliers == nil {
		c.suppliers = map[string]Content{}
	}
	sub.content.Owner = ""
	c.suppliers[item.ID] = sub.content
	return sub.content, nil
}

// supplier finds something upstream, or gives nil.
func (c *Content) supplier(id string) *Content {
	if at := slices.IndexFunc(c.Upstream, func(u Content) bool { return u.ID == id }); at >= 0 {
		return &c.Upstream[at]
	}
	return nil
}

// learn fills in what was not known at the review, so that later versions have something to be compared with.
// Once the figures are signed for, what may have changed in the meantime stays in doubt.
func (c *Content) learn(now Content, signed bool) (learnt bool) {
	if c.Missing && !now.Missing {
		*c = now
		c.Late = signed
		return true
	}
	learnt, late := c.learnCode(now)
	c.Late = c.Late || late && signed
	known := slices.Clone(c.Inputs)
	for _, in := range now.Inputs {
		if len(keysOf(known, in.Kind)) == 0 {
			c.Inputs, learnt = append(slices.Clip(c.Inputs), in), true
		}
	}
	for _, supplier := range now.Upstream {
		if reviewed := c.supplier(supplier.ID); reviewed == nil {
			c.Upstream, learnt = append(c.Upstream, supplier), true
		} else if reviewed.learn(supplier, signed) {
			learnt = true
		}
	}
	return learnt
}

// learnCode takes in a first definition, or a scan with more expressions. late says that it need not be what was reviewed.
func (c *Content) learnCode(now Content) (learnt, late bool) {
	defined := c.Definition != ""
	edited := now.Modified.After(c.Modified)
	if !defined && now.Definition != "" {
		c.Definition, learnt = now.Definition, true
		late = edited || c.Kind == estate.Model && (c.Schema == "" || c.Withheld)
	}
	if now.Schema != "" && (c.Schema == "" || now.Blanks < c.Blanks) {
		c.Schema, c.Blanks, c.Withheld, learnt, late = now.Schema, now.Blanks, now.Withheld, true, late || !defined
	}
	if c.Queries == "" && now.Queries != "" {
		c.Queries, c.QueriesSeen, learnt, late = now.Queries, now.QueriesSeen, true, edited
	}
	return learnt, late
}

func keysOf(inputs []Input, kind estate.LinkKind) (keys []string) {
	for _, in := range inputs {
		if in.Kind == kind {
			keys = append(keys, in.Key)
		}
	}
	return keys
}
