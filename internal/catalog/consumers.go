package catalog

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
)

// OutsideConsumers returns, by item id, the registered consumers and the public links.
// Those of an app's copy are listed under its original too, so a total should skip spare copies.
func (s Scope) OutsideConsumers(ctx context.Context) (map[string][]estate.Consumer, error) {
	all, _, err := s.consumers(ctx)
	if err != nil || len(all) == 0 {
		return nil, err
	}
	items, err := s.View.ByID(ctx, convert(all, func(r store.Registration) string { return r.ItemID }))
	byItem := map[string][]estate.Consumer{}
	for i := range all {
		c := &all[i]
		if item := items[c.ItemID]; item != nil && item.Veiled {
			c.Consumer = estate.Consumer{Type: c.Type, Name: "(hidden)"}
		}
		byItem[c.ItemID] = append(byItem[c.ItemID], c.Consumer)
	}
	for _, c := range all {
		if item := items[c.ItemID]; item != nil && item.CopyOf != "" {
			byItem[item.CopyOf] = append(byItem[item.CopyOf], c.Consumer)
		}
	}
	return byItem, err
}

// consumers lists them all in a stable order. The coverage is that of the public links.
func (s Scope) consumers(ctx context.Context) ([]store.Registration, Coverage, error) {
	all, err := s.View.Registrations(ctx)
	if err != nil {
		return nil, Coverage{}, err
	}
	public, err := s.PublicLinks(ctx)
	for id, links := range public.ByID {
		for _, link := range links {
			all = append(all, store.Registration{ItemID: id, Consumer: estate.Consumer{Type: estate.PublicLinkConsumer, Owner: link.Sharer.Label()}})
		}
	}
	slices.SortFunc(all, func(a, b store.Registration) int {
		return cmp.Or(cmp.Compare(a.Type, b.Type), CompareNames(a.Name, b.Name), cmp.Compare(a.Owner, b.Owner), cmp.Compare(a.ItemID, b.ItemID))
	})
	return all, public.Coverage, err
}

// ConsumerParams chooses whose consumers to list.
type ConsumerParams struct {
	Item string `query:"item" arg:"[ITEM]" doc:"an id, a Power BI address, a name, or Workspace/Name"`
	Kind string `query:"kind" doc:"which kind of item is meant, where several share the name"`
}

// ConsumerSummary counts the consumers.
type ConsumerSummary struct {
	Registered  int  `json:"registered"`
	PublicLinks *int `json:"public_links"`
}

// Narrate leaves out the links if they were never collected.
func (s ConsumerSummary) Narrate() []string {
	counts := []string{answer.Count(s.Registered, "registered consumer")}
	if s.PublicLinks != nil {
		counts = append(counts, answer.Count(*s.PublicLinks, "public link"))
	}
	return []string{answer.List(counts) + "."}
}

// ConsumerRow is a consumer with the item that it depends on.
type ConsumerRow struct {
	Located
	Type     string      `json:"type" table:"Type"`
	Consumer answer.Text `json:"consumer" table:"Consumer"`
	Owner    answer.Text `json:"consumer_owner" table:"Owner,omitempty"`
	Added    answer.Time `json:"added"`
}

// ListConsumers lists the outside consumers of one item, or of all.
func ListConsumers(ctx context.Context, s Scope, p ConsumerParams) (a answer.Answer[ConsumerSummary, ConsumerRow], err error) {
	var only *store.Item
	if p.Item != "" {
		if only, err = s.Resolve(ctx, ItemParams(p)); err != nil {
			return a, err
		}
	}
	all, coverage, err := s.consumers(ctx)
	if err != nil {
		return a, err
	}
	places, err := s.locator(ctx, convert(all, func(r store.Registration) string { return r.ItemID }))
	if err != nil {
		return a, err
	}
	for _, c := range all {
		item := places.items[c.ItemID]
		if only != nil && c.ItemID != only.ID && c.ItemID != only.CopyOf && (item == nil || item.CopyOf != only.ID) {
			continue
		}
		a.Rows = append(a.Rows, ConsumerRow{places.locate(c.ItemID, "", ""), c.Type, answer.Text(c.Name), answer.Text(c.Owner), answer.Time(c.Added)})
		if c.Type != estate.PublicLinkConsumer {
			a.Summary.Registered++
		}
	}
	slices.SortStableFunc(a.Rows, func(x, y ConsumerRow) int { return x.compare(y.Located) })
	a.AsOf = answer.Time(cmp.Or(s.View.Deadline, s.Now.Truncate(time.Second)))
	a.Summary.PublicLinks, a.Gaps = coverage.count(len(a.Rows)-a.Summary.Registered), coverage.Gaps(estate.PublicLinks)
	return a, nil
}
