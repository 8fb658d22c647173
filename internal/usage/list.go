package usage

import (
	"cmp"
	"context"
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
	for _, item := range li.items {
		if item.Kind == estate.Workspace {
			li.workspaces[item.ID] = item.Name
		}
		li.place(item)
	}
	return err
}

// shown gives each node the item that stands for it: the original, or else one of its copies.
func (li *listing) shown() map[*node]*store.Brief {
	shown := make(map[*node]*store.Brief, len(li.items))
	for i := range li.items {
		item := &li.items[i]
		if item.Hidden || li.kind != "" && item.Kind != li.kind {
			continue
		}
		n := li.nodes[item.ID]
		if held := shown[n]; held == nil || cmp.Or(cmp.Compare(item.CopyOf, held.CopyOf), cmp.Compare(item.ID, held.ID)) <= 0 {
			shown[n] = item
		}
	}
	return shown
}

func (li *listing) entries(ctx context.Context) ([]entry, error) {
	shown := li.shown()
	for _, n := range li.unscanned {
		if li.kind == "" || n.kind == li.kind {
			shown[n] = n.brief()
		}
	}
	entries := make([]entry, 0, len(shown))
	var nodes []*node
	for n, item := range shown {
		nodes = append(nodes[:0], n)
		if li.lineage != nil && !viewed(item.Kind) {
			ids, err := li.lineage.downstream(ctx, item)
			if err != nil {
				return nil, err
			}
			nodes = li.appendNodes(nodes, ids)
		}
		// What no scan lists may be long gone, so it is shown only for its use.
		if f := li.measure(li.marksOf(nodes...)); n.scanned || f.last != 0 {
			entries = append(entries, entry{item, n.scanned, f})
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

func (li *listing) rows(entries []entry) []Row {
	type rank struct {
		views int
		name  string
		*entry
	}
	order := make([]rank, len(entries))
	for i := range entries {
		order[i] = rank{entries[i].figures.views, entries[i].item.Name, &entries[i]}
	}
	slices.SortFunc(order, func(a, b rank) int {
		if a.views != b.views {
			return b.views - a.views
		}
		if c := catalog.CompareNames(a.name, b.name); c != 0 {
			return c
		}
		return cmp.Or(cmp.Compare(a.item.ID, b.item.ID), cmp.Compare(a.item.WorkspaceID, b.item.WorkspaceID), cmp.Compare(a.item.Kind, b.item.Kind))
	})
	rows := make([]Row, len(order))
	for i, r := range order {
		rows[i] = li.row(r.entry, li.workspaces[r.item.WorkspaceID])
	}
	return rows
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

// lineage finds what rolls up to each item of a whole tenant.
type lineage struct {
	*catalog.Loaded
	byID     map[string]*store.Item
	contents map[string][]*store.Item
}

func loadLineage(ctx context.Context, s catalog.Scope) (*lineage, error) {
	loaded, err := s.Load(ctx)
	if err != nil {
		return nil, err
	}
	l := &lineage{loaded, make(map[string]*store.Item, len(loaded.Items)), map[string][]*store.Item{}}
	for _, item := range loaded.Items {
		l.byID[item.ID] = item
		if item.Kind != estate.Workspace {
			l.contents[item.WorkspaceID] = append(l.contents[item.WorkspaceID], item)
		}
	}
	return l, nil
}

// downstream includes deleted items, since their use in the window was real. An id may come twice.
func (l *lineage) downstream(ctx context.Context, item *store.Brief) (ids []string, err error) {
	roots := l.contents[item.ID]
	if item.Kind != estate.Workspace {
		roots = []*store.Item{cmp.Or(l.byID[item.ID], &store.Item{Item: estate.Item{ID: item.ID, Kind: item.Kind}})}
	}
	for _, root := range roots {
		graph, err := l.Downstream(ctx, root, true)
		if err != nil {
			return nil, err
		}
		ids = append(append(ids, root.ID), graph.Order...)
	}
	return ids, nil
}
