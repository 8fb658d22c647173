package history

import (
	"cmp"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/drift"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
)

// linkParts gives the part that each kind of link is reported as. Copies and aliases follow from other changes.
var linkParts = []struct {
	part, reason string
	holds        func(item *store.Item, kind estate.LinkKind) bool
}{
	{partBinding, "It was rebound: every number now comes from another model.",
		func(i *store.Item, k estate.LinkKind) bool { return k == estate.ReadsModel && i.Kind == estate.Report }},
	{partSource, "It reads other data sources.", func(_ *store.Item, k estate.LinkKind) bool { return k == estate.ReadsSource }},
	{partTiles, "Its tiles come from other reports or models.", func(_ *store.Item, k estate.LinkKind) bool { return k == estate.Tile }},
	{partUpstream, "It depends on other items.", func(i *store.Item, k estate.LinkKind) bool {
		return k == estate.ReadsModel && i.Kind != estate.Report || k == estate.ReadsDataflow || k == estate.ReadsDatamart || k == estate.Relation || k == estate.Pushes
	}},
}

// hasLineage is false for what a scan made without lineage looks like.
func hasLineage(r store.Revision) bool {
	return !r.LinksUnread && slices.ContainsFunc(r.Links, func(l estate.Link) bool { return !l.FromQuery })
}

func (q *inquiry) compareLinks(s *subject) {
	q.eachStep(s, hasLineage, func(before, after store.Revision) {
		gone, come := onlyIn(before.Links, after.Links), onlyIn(after.Links, before.Links)
		for _, p := range linkParts {
			was, is := q.targets(before, gone, p.holds), q.targets(after, come, p.holds)
			if was == is && (was == "" || p.part == partSource) { // a source can get a new id and be the same
				continue
			}
			row := Row{Part: p.part, Change: verbFor(was, is), Severity: drift.ChangesMeaning, Reason: p.reason, Before: answer.Text(was), After: answer.Text(is)}
			q.add(s, q.between(before, after), inScan, row)
		}
	})
	had := false
	for _, r := range s.revisions {
		if r.Live() && q.covers(r) && !hasLineage(r) && (had || r.LinksUnread) {
			q.gap(GapLineageUnknown, s.id, "the scan of %s does not say what %s depends on", short(q.seenAt(r.From)), q.describe(r.Item))
		}
		had = had || hasLineage(r)
	}
}

// onlyIn returns the scan's own links that the other list lacks. A link that only a query shows changes with that query.
func onlyIn(links, other []estate.Link) (only []estate.Link) {
	for _, link := range links {
		if !link.FromQuery && !slices.ContainsFunc(other, func(o estate.Link) bool { return o.Key() == link.Key() }) {
			only = append(only, link)
		}
	}
	return only
}

func (q *inquiry) targets(r store.Revision, links []estate.Link, wanted func(*store.Item, estate.LinkKind) bool) string {
	var names []string
	for _, link := range links {
		if wanted(r.Item, link.Kind) {
			names = append(names, cmp.Or(q.nameOf(link.Target, r.From), link.Address.Name))
		}
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), "\n")
}

// nameOf gives the id of an item that no scan has.
func (q *inquiry) nameOf(id string, snapshot int) string {
	switch item := at(q.revisions[id], snapshot); {
	case item == nil:
		return id
	case item.Kind == estate.Source:
		return connection(item)
	default:
		return item.Label()
	}
}
