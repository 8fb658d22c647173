package ingest

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/store/storetest"
)

// eventRig is a store with its intake of activity.
type eventRig struct {
	*Events
	t *testing.T
}

func newEventRig(t *testing.T, s *store.Store, privacy config.Privacy) eventRig {
	events, err := OpenEvents(t.Context(), s, "default", privacy)
	if err != nil {
		t.Fatal(err)
	}
	return eventRig{events, t}
}

func (r eventRig) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Error(err)
	}
}

// add sends a page with one view for each number from first to last, each by a reader of its own.
func (r eventRig) add(day time.Time, first, last int) int {
	var events []string
	for n := first; n <= last; n++ {
		events = append(events, fmt.Sprintf(`{"Id":"e%d","CreationTime":%q,"Activity":"ViewReport","ReportId":"r","UserId":"u%[1]d"}`,
			n, day.Add(time.Duration(n)*time.Second).Format(time.RFC3339)))
	}
	added, err := r.AddPage(r.t.Context(), []byte(`{"activityEventEntities":[`+strings.Join(events, ",")+`]}`))
	r.check(err)
	return added
}

func (r eventRig) view() *store.View {
	view, err := r.store.View(r.t.Context(), "default", time.Time{})
	r.check(err)
	return view
}

func (r eventRig) ledger() []estate.ActivityDay {
	days, err := r.view().ActivityDays(r.t.Context())
	r.check(err)
	return days
}

func (r eventRig) verify(events int) {
	r.t.Helper()
	if result, err := Verify(r.t.Context(), r.store, Unwatched{}); err != nil || !result.Summary.OK || result.Summary.Events != events {
		r.t.Errorf("verify gave %+v, %v", result, err)
	}
}

func marchFourth() time.Time { return time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC) }

func TestPagesAreStoredOnceAndCompacted(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		r, day := newEventRig(t, storetest.Open(t, engine(t)), config.Privacy{}), marchFourth()
		intake, err := r.store.BeginIntake(t.Context(), "default", func() {}) // a scan import is under way throughout
		r.check(err)
		defer func() { r.check(intake.Close(t.Context())) }()
		var added atomic.Int64
		var pages sync.WaitGroup
		for i := range 4 {
			pages.Go(func() { added.Add(int64(r.add(day, i*500+1, i*500+700))) })
		}
		pages.Wait()
		if again := r.add(day.AddDate(0, 0, 1), 1, 10); added.Load() != 2200 || again != 0 || len(r.ledger()) != 1 {
			t.Errorf("added %d, then %d", added.Load(), again)
		}
		r.check(r.Close(t.Context()))
		segments := 0
		r.check(r.view().EachSegment(t.Context(), func(store.Segment, error) error { segments++; return nil }))
		if segments != 1 || r.add(day, 2200, 2201) != 1 {
			t.Errorf("got %d segments", segments)
		}
		r.verify(2201)
	})
}

func TestABadPageStoresNothing(t *testing.T) {
	r := newEventRig(t, storetest.Open(t, storetest.SQLite(t)), config.Privacy{})
	const event = `{"Id":"1","CreationTime":"2026-03-04","Activity":"ViewReport"}`
	for _, body := range []string{"", `{"error":{}}`, `{"activityEventEntities":[` + event + `,{"Id`} {
		if _, err := r.AddPage(t.Context(), []byte(body)); err == nil || len(r.ledger()) > 0 {
			t.Errorf("%q was accepted", body)
		}
	}
}

func TestTheLedgerOnlyGains(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		r, day := newEventRig(t, storetest.Open(t, engine(t)), config.Privacy{}), marchFourth()
		noon := day.Add(12 * time.Hour)
		r.add(day, 1, 3)
		r.check(r.MarkDay(t.Context(), day, estate.DayPartial, noon, "so far"))
		r.check(r.MarkDay(t.Context(), day, estate.DayPartial, time.Time{}, "it failed"))
		if d := r.ledger()[0]; d.State != estate.DayPartial || !d.Through.Equal(noon) || d.Reason != "it failed" || d.Events != 3 {
			t.Errorf("got %+v", d)
		}
		r.check(r.MarkDay(t.Context(), day, estate.DayComplete, time.Time{}, ""))
		r.check(r.MarkDay(t.Context(), day, estate.DayUnavailable, time.Time{}, "too old"))
		r.add(day, 4, 4)
		if d := r.ledger()[0]; d.State != estate.DayComplete || d.Reason != "" || d.Events != 4 || d.Imported {
			t.Errorf("got %+v", d)
		}
	})
}

func TestRetentionAsDaysPass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(marchFourth().Add(time.Hour)))
		r, day := newEventRig(t, storetest.Open(t, storetest.SQLite(t)), config.Privacy{EventDays: 2, RollupDays: 4}), marchFourth()
		r.add(day, 1, 3)
		r.check(r.MarkDay(t.Context(), day, estate.DayComplete, time.Time{}, ""))
		for age, want := range []string{"complete 3 false", "complete 3 false", "complete 3 true", "complete 3 true", "pruned 0 false"} {
			r.check(r.Close(t.Context()))
			again := r.add(day, 1, 3)
			r.check(r.MarkDay(t.Context(), day, estate.DayComplete, time.Time{}, ""))
			d := r.ledger()[0]
			if got := fmt.Sprint(d.State, " ", d.Events, " ", d.RecordsPruned); got != want || again != 0 {
				t.Errorf("at %d days: %s, and %d came back", age, got, again)
			}
			r.verify(d.Events)
			time.Sleep(24 * time.Hour)
		}
		people, err := r.view().EventPeople(t.Context())
		if r.check(err); strings.Join(people, "") != "" {
			t.Errorf("still held: %q", people)
		}
	})
}
