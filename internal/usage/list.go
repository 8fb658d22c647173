package usage

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
)

// viewed reports whether a kind's use is its own alone, with nothing rolled up to it.
func viewed(kind estate.Kind) bool { return kind == estate.Report || kind == estate.Dashboard }

// listing is the making of an answer about every item of a kind, or of all kinds.
type listing struct {
	*meter
	kind       estate.Kind
	items      []store.Brief
	workspaces map[string]string
	shown      []*node
	// lineage is nil for reports and dashboards, which need none.
	lineage *lineage
}

// entry is a row before it is put in order.
type entry struct {
	item    *store.Brief
	scanned bool
	figures figures
}

func (l *Log) list(ctx context.Context, kind estate.Kind) (Answer, error) {
	li := &listing{meter: newMeter(&Tally{Log: l}), kind: kind, workspaces: map[string]string{}}
	var subjects store.EventSubjects
	var group errgroup.Group
	group.Go(func() error { return li.readItems(ctx) })
	group.Go(func() (err error) {
		if l.Last.IsZero() {
			return nil
		}
		if subjects, err = l.scope.View.EventSubjects(ctx); err != nil {
			return err
		}
		return li.read(ctx, slices.Repeat([]bool{true}, subjects.Len()))
	})
	if err := group.Wait(); err != nil {
		return Answer{}, err
	}
	var active []int
	for n, marks := range li.marks {
		if len(marks) > 0 {
			active = append(active, n)
		}
	}
	li.assign(subjects, active, li.lineage != nil)
	entries, err := li.entries(ctx)
	return l.answer(answer.Count(len(entries), kind.Noun()), li.rows(entries)), err
}

func (li *listing) readItems(ctx context.Context) (err error) {
	if viewed(li.kind) {
		li.items, err = li.scope.View.Briefs(ctx, li.kind)
	} else if li.lineage, err = loadLineage(ctx, li.scope); err == nil {
		for _, item := range li.lineage.Items {
			li.items = append(li.items, item.Brief())
		}
	}
	li.attribution = newAttribution(len(li.items))
	for i := range li.items {
		item := &li.items[i]
		if item.Kind == estate.Workspace {
			li.workspaces[item.ID] = item.Name
		}
		if n := li.place(*item); !item.Hidden && li.wants(item.Kind) {
			li.show(n, item)
		}
	}
	return err
}

func (li *listing) wants(kind estate.Kind) bool { return li.kind == "" || kind == li.kind }

// show lets the original stand for a node, or else one of its copies.
func (li *listing) show(n *node, item *store.Brief) {
	if n.shown == nil {
		li.shown, n.shown = append(li.shown, n), item
	} else if cmp.Or(cmp.Compare(item.CopyOf, n.shown.CopyOf), cmp.Compare(item.ID, n.shown.ID)) <= 0 {
		n.shown = item
	}
}

func (li *listing) entries(ctx context.Context) ([]entry, error) {
	for _, n := range li.unscanned {
		if li.wants(n.kind) {
			li.show(n, n.brief())
		}
	}
	entries := make([]entry, 0, len(li.shown))
	var nodes []*node
	for _, n := range li.shown {
		nodes = append(nodes[:0], n)
		if li.lineage != nil && !viewed(n.shown.Kind) {
			ids, err := li.lineage.downstream(ctx, n.shown)
			if err != nil {
				return nil, err
			}
			nodes = li.appendNodes(nodes, ids)
		}
		// What no scan lists may be long gone, so it is shown only for its use.
		if f := li.measure(li.marksOf(nodes...)); n.scanned || f.last != 0 {
			entries = append(entries, entry{n.shown, n.scanned, f})
		}
	}
	return entries, nil
}

func (n *node) brief() *store.Brief {
	return &store.Brief{ID: n.id, Kind: n.kind, WorkspaceID: n.workspace}
}

func (a *attribution) appendNodes(nodes []*node, ids []string) []*node {
	for _, id := range ids {
		if n := a.nodes[id]; n != nil {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// rows puts the most viewed first, and the rest by name.
func (li *listing) rows(entries []entry) []Row {
	// Most comparisons end at the views or the start of the name, so those are kept at hand.
	type rank struct {
		start     uint64
		views, at int32
	}
	order := make([]rank, len(entries))
	for i := range entries {
		order[i] = rank{nameStart(entries[i].item.Name), int32(entries[i].figures.views), int32(i)}
	}
	slices.SortFunc(order, func(a, b rank) int {
		if a.views != b.views {
			return cmp.Compare(b.views, a.views)
		}
		if a.start != b.start {
			return cmp.Compare(a.start, b.start)
		}
		x, y := entries[a.at].item, entries[b.at].item
		if c := catalog.CompareNames(x.Name, y.Name); c != 0 {
			return c
		}
		return cmp.Or(cmp.Compare(x.ID, y.ID), cmp.Compare(x.WorkspaceID, y.WorkspaceID), cmp.Compare(x.Kind, y.Kind))
	})
	places := make([]int32, len(order))
	for place, r := range order {
		places[r.at] = int32(place)
	}
	rows := make([]Row, len(order))
	for i := range entries {
		rows[places[i]] = li.row(&entries[i], li.workspaces[entries[i].item.WorkspaceID])
	}
	return rows
}

// nameStart orders as the first eight bytes of a name do in lower case.
func nameStart(name string) uint64 {
	var start [8]byte
	for i := range copy(start[:], name) {
		if start[i]-'A' < 26 {
			start[i] |= 0x20
		}
	}
	return binary.BigEndian.Uint64(start[:])
}

func (m *meter) row(e *entry, workspace string) Row {
	r := Row{
		ID: e.item.ID, Kind: answer.Text(e.item.Kind), Name: answer.Text(e.item.Name), Owner: answer.Text(e.item.Owner),
		WorkspaceID: answer.Text(e.item.WorkspaceID), Workspace: answer.Text(workspace), Measures: m.measures(&e.figures),
	}
	if !e.scanned {
		r.Unscanned = answer.Text(r.ID)
	}
	return r
}
