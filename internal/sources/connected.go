package sources

import (
	"context"
	"slices"

	"github.com/headwater-bi/headwater/internal/catalog"
)

// Connect gives the connectors of every item.
func Connect(ctx context.Context, s catalog.Scope) (catalog.Connections, error) {
	version, err := s.View.ContentStamp(ctx)
	if err != nil {
		return catalog.Connections{}, err
	}
	return catalog.Cached(s, "connections", version, func(s catalog.Scope) (catalog.Connections, error) {
		names, err := NewNames(s.Settings.Sources)
		if err != nil {
			return catalog.Connections{}, err
		}
		t, err := newLoader(names).load(ctx, s)
		if err != nil {
			return catalog.Connections{}, err
		}
		return t.connections(), nil
	})
}

func (t *tenant) connections() catalog.Connections {
	c := catalog.Connections{ByItem: make(map[string][]string, len(t.nodes)), Doubtful: map[string]bool{}, Identify: Connector, Title: Title}
	var doubted []*node
	for _, n := range t.nodes {
		c.ByItem[n.ID] = union(t.connectors(n))
		if n.doubt != "" || slices.ContainsFunc(n.reads, func(r read) bool { return !r.inward && !r.Identified() }) {
			doubted = append(doubted, n)
		}
	}
	for _, n := range t.downstream(doubted...) {
		c.Doubtful[n.ID] = true
	}
	for _, src := range t.sources {
		for _, id := range src.scanIDs {
			if !src.inward {
				c.ByItem[id] = []string{src.Connector}
			}
		}
	}
	return c
}
