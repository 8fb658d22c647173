package history

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/drift"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/viewer"
)

// inquiry finds the changes to some items within a period.
type inquiry struct {
	*period
	// subjects are the items looked at. revisions also has their workspaces, and what they link to.
	subjects    []*subject
	revisions   map[string][]store.Revision
	definitions map[string][]store.DefinitionVersion
	mashups     map[string][]store.FactSpan
	labels      map[string]estate.Label
	// report is the one whose visuals are looked for, if any is.
	report *store.Item

	mu       sync.Mutex
	findings []*finding
	gaps     []answer.Gap
}

// subject is one item through time.
type subject struct {
	id string
	// revisions go up to the end of the period. They leave out a deletion that a later scan took back.
	revisions []store.Revision
	findings  []*finding
}

// latest is the item as it was at the end of the period.
func (s *subject) latest() *store.Item { return s.revisions[len(s.revisions)-1].Item }

// at is the item as a snapshot had it or, before the first that did, as that one had it.
func at(revisions []store.Revision, snapshot int) *store.Item {
	var item *store.Item
	for _, r := range revisions {
		if item == nil || r.From <= snapshot {
			item = r.Item
		}
	}
	return item
}

// load reads what is known of the items, and keeps as subjects those that pass a test.
func (q *inquiry) load(ctx context.Context, ids []string, wanted func([]store.Revision) bool) (err error) {
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	if q.revisions, err = q.View.Revisions(ctx, ids); err != nil {
		return err
	}
	ids = slices.DeleteFunc(ids, func(id string) bool {
		revisions := q.revisions[id]
		return len(revisions) == 0 || revisions[0].From > q.to.snapshot || !wanted(revisions)
	})
	if err := q.loadNeighbours(ctx, ids); err != nil {
		return err
	}
	for _, id := range ids {
		q.subjects = append(q.subjects, &subject{id: id, revisions: q.withoutLapses(q.revisions[id])})
	}
	if q.definitions, err = q.View.DefinitionHistory(ctx, ids); err != nil {
		return err
	}
	if q.mashups, err = q.View.FactSpans(ctx, estate.DataflowDefinition, ids); err != nil {
		return err
	}
	labels, err := q.Labels(ctx)
	q.labels = labels.ByID
	return err
}

// loadNeighbours adds the workspaces of the items, and the targets of the links that came or went.
func (q *inquiry) loadNeighbours(ctx context.Context, ids []string) error {
	wanted := map[string]bool{}
	for _, id := range ids {
		revisions := q.revisions[id]
		for i, r := range revisions {
			wanted[r.WorkspaceID] = true
			if i > 0 {
				for _, link := range slices.Concat(onlyIn(r.Links, revisions[i-1].Links), onlyIn(revisions[i-1].Links, r.Links)) {
					wanted[link.Target] = true
				}
			}
		}
	}
	maps.DeleteFunc(wanted, func(id string, _ bool) bool { return id == "" || q.revisions[id] != nil })
	more, err := q.View.Revisions(ctx, slices.Collect(maps.Keys(wanted)))
	maps.Copy(q.revisions, more)
	return err
}

// withoutLapses drops the time for which an item was missing from the scans before it came back. In another
// workspace, it was moving. In the same, it was more likely missed than deleted and restored, so that is a gap.
func (q *inquiry) withoutLapses(all []store.Revision) (kept []store.Revision) {
	for i, r := range all {
		back := slices.IndexFunc(all[i:], func(r store.Revision) bool { return r.Live() })
		switch {
		case r.From > q.to.snapshot:
		case r.Live() || back < 0 || i == 0:
			kept = append(kept, r)
		case r.WorkspaceID != "" && all[i+back].WorkspaceID == r.WorkspaceID && q.covers(r):
			q.gap(GapLapse, r.WorkspaceID, "items of %s were missing from the scan of %s and were back on %s; either the scan was incomplete, or they were deleted and restored",
				q.describe(at(q.revisions[r.WorkspaceID], r.From)), short(q.seenAt(r.From)), short(q.seenAt(all[i+back].From)))
		}
	}
	return kept
}

// examine looks at every subject, on every core.
func (q *inquiry) examine(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, s := range q.subjects {
		group.Go(func() error { return q.examineOne(ctx, s) })
	}
	err := group.Wait()
	for _, s := range q.subjects {
		q.findings = append(q.findings, s.findings...)
	}
	return err
}

func (q *inquiry) examineOne(ctx context.Context, s *subject) error {
	for _, find := range []func(context.Context, *subject) error{q.compareDefinitions, q.compareSchemas, q.compareMashups, q.findArrival} {
		if err := find(ctx, s); err != nil {
			return err
		}
	}
	q.compareLinks(s)
	q.compareListings(s)
	q.findSaves(s)
	return nil
}

// add records a change to the subject.
func (q *inquiry) add(s *subject, w window, seenIn string, row Row) *finding {
	row.SeenIn = seenIn
	f := &finding{Row: row, window: w, item: at(s.revisions, q.end(w).snapshot)}
	s.findings = append(s.findings, f)
	return f
}

func (q *inquiry) gap(kind, subjectID, format string, args ...any) {
	q.addGaps(answer.Gap{Kind: kind, Subject: answer.Text(subjectID), Reason: catalog.Sentence(format, args...)})
}

func (q *inquiry) addGaps(gaps ...answer.Gap) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.gaps = append(q.gaps, gaps...)
}

func (q *inquiry) workspaceOf(item *store.Item) catalog.Workspaces {
	return catalog.Workspaces{item.WorkspaceID: at(q.revisions[item.WorkspaceID], q.to.snapshot)}
}

func (q *inquiry) describe(item *store.Item) string {
	if item == nil {
		return "a workspace"
	}
	return catalog.Describe(item, q.workspaceOf(item))
}

// keep drops the findings that fail a test.
func (q *inquiry) keep(test func(*finding) bool) {
	q.findings = slices.DeleteFunc(q.findings, func(f *finding) bool { return !test(f) })
}

// rows finishes the findings, oldest first.
func (q *inquiry) rows(ctx context.Context) []Row {
	for _, f := range q.findings {
		f.Direct = f.Direct || f.cause == nil
		f.ID, f.Kind, f.Name = f.item.ID, answer.Text(f.item.Kind), answer.Text(f.item.Name)
		f.WorkspaceID, f.Workspace = answer.Text(f.item.WorkspaceID), answer.Text(q.workspaceOf(f.item).Name(f.item.WorkspaceID))
		f.Earliest, f.Latest, f.What, f.Alert = answer.Time(f.after), answer.Time(f.by), f.what(), f.Severity == drift.Breaking
		if viewer.From(ctx).Role != viewer.Reader { // redaction goes by JSON names, which these lack
			f.ShownBefore, f.ShownAfter = excerpts(string(f.Before), string(f.After))
		}
		if f.snapshot > 0 {
			f.Snapshot = new(f.snapshot)
		}
	}
	slices.SortFunc(q.findings, inOrder)
	rows := make([]Row, len(q.findings))
	for i, f := range q.findings {
		rows[i] = f.Row
	}
	return rows
}
