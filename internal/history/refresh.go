package history

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/drift"
	"github.com/headwater-bi/headwater/internal/estate"
)

// refreshWeek is how far back the service counts failures.
const refreshWeek = 7 * day

// refreshLog is what the stored lists of refreshes say of the period. Each list has only a model's last one.
type refreshLog struct {
	collected bool
	// failures holds each that a list caught, at any time, and last each model's newest refresh in or before the period.
	failures map[string][]estate.Refresh
	last     map[string]estate.Refresh
	// uncaught is when the service last counted more failures than the lists caught.
	uncaught map[string]time.Time
}

func finished(r estate.Refresh) time.Time { return cmp.Or(r.Ended, r.Started) }

// readRefreshes reads the lists from a week before the period to the first one after it.
func (p *period) readRefreshes(ctx context.Context, wanted func(id string) bool) (refreshLog, error) {
	log := refreshLog{failures: map[string][]estate.Refresh{}, last: map[string]estate.Refresh{}, uncaught: map[string]time.Time{}}
	spans, err := p.View.FactSpans(ctx, estate.Refreshes, []string{""})
	for _, span := range spans[""] {
		if span.Last.Before(p.from.at.Add(-refreshWeek)) {
			continue
		}
		list, err := p.scopeAt(p.boundAt(span.First)).Refreshes(ctx)
		if err != nil {
			return log, err
		}
		log.collected = log.collected || span.Last.After(p.from.at)
		for id, r := range list.ByID {
			if wanted(id) {
				log.note(p, r, span.First)
			}
		}
		if span.First.After(p.to.at) {
			break
		}
	}
	return log, err
}

func (l refreshLog) note(p *period, r estate.Refresh, seen time.Time) {
	id := r.ModelID
	if r.Failed() && !slices.ContainsFunc(l.failures[id], func(f estate.Refresh) bool { return f.Started.Equal(r.Started) }) {
		r.Ended = cmp.Or(finished(r), seen)
		l.failures[id] = append(l.failures[id], r)
	}
	if r.Status != "" && !finished(r).After(p.to.at) {
		l.last[id] = r
	}
	caught := 0
	for _, f := range l.failures[id] {
		if f.Ended.After(seen.Add(-refreshWeek - day)) {
			caught++
		}
	}
	if r.Failures != nil && *r.Failures > caught && p.holds(seen) {
		l.uncaught[id] = seen
	}
}

// failedIn lists the models with a failure in the period.
func (l refreshLog) failedIn(p *period) []string {
	return slices.DeleteFunc(slices.Collect(maps.Keys(l.failures)), func(id string) bool {
		return !slices.ContainsFunc(l.failures[id], func(r estate.Refresh) bool { return p.holds(r.Ended) })
	})
}

func (q *inquiry) addFailures(log refreshLog) {
	for _, s := range q.subjects {
		for _, r := range log.failures[s.id] {
			if q.holds(r.Ended) {
				q.findings = append(q.findings, q.add(s, window{after: cmp.Or(r.Started, r.Ended), by: r.Ended}, inRefreshes, Row{
					Part: partRefresh, Change: failed, Severity: drift.ChangesMeaning, After: answer.Text(r.ErrorCode),
					Reason: "It kept the data of its last good refresh.",
				}))
			}
		}
	}
	if !log.collected && (len(q.subjects) == 0 || slices.ContainsFunc(q.subjects, func(s *subject) bool { return s.latest().Kind == estate.Model })) {
		q.gap(catalog.GapNotCollected, "", "no refresh results were collected in this period, so failed refreshes are unknown")
	}
}
