package collect_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/collect"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/ingest"
	"github.com/headwater-bi/headwater/internal/simulator"
	"github.com/headwater-bi/headwater/internal/simulator/company"
)

// activityOf has 20 events a day.
func activityOf(t *testing.T, options simulator.Options, test func(*world)) {
	t.Helper()
	simulate(t, company.Synthetic(8, 1, start), options, func(w *world) {
		w.only(collect.Activity)
		test(w)
	})
}

// calendar has a letter per day of the ledger: complete, partial or unavailable.
func (w *world) calendar() string {
	var letters strings.Builder
	for _, d := range w.ledger() {
		letters.WriteByte(map[estate.DayState]byte{estate.DayComplete: 'c', estate.DayPartial: 'p', estate.DayUnavailable: 'u'}[d.State])
		if want := len(w.tenant.Events(d.Day, time.Now())); d.State == estate.DayComplete && d.Events != want {
			w.Errorf("%s is complete with %d of its %d events", d.Day, d.Events, want)
		}
	}
	return letters.String()
}

func (w *world) windowStarts() (starts []string) {
	for _, r := range w.calls(simulator.OpActivity) {
		if from := r.URL.Query().Get("startDateTime"); from != "" {
			starts = append(starts, strings.Trim(from, "'")[:16])
		}
	}
	return starts
}

func TestBackfillReadsEveryPageOldestDayFirst(t *testing.T) {
	emptyPages := []simulator.Fault{{Kind: simulator.EmptyPage}}
	activityOf(t, simulator.Options{ActivityPageSize: 7, OffSpec: true, Faults: emptyPages}, func(w *world) {
		w.collect()
		same(t, "calendar", strings.Repeat("c", 27)+"p", w.calendar())
		if starts := w.windowStarts(); len(starts) != 28 || starts[0] != "2026-02-11T00:00" || !slices.IsSorted(starts) {
			t.Errorf("asked for %v", starts)
		}
		w.noQuotaBroken()
	})
}

func TestFollowingRereadsRecentHoursAndKeepsYesterday(t *testing.T) {
	activityOf(t, simulator.Options{ActivityLag: time.Hour}, func(w *world) {
		twoDays := collect.Request{Days: 2}
		w.expect(collect.Done, twoDays)
		w.windowStarts()
		time.Sleep(time.Hour)
		w.expect(collect.Done, twoDays)
		same(t, "the second run", []string{"2026-03-10T10:00"}, w.windowStarts())
		for range 12 {
			time.Sleep(time.Hour)
			w.expect(collect.Done, twoDays)
		}
		same(t, "an hour past midnight", "cpp", w.calendar())
		time.Sleep(2 * time.Hour)
		w.expect(collect.Done, twoDays)
		same(t, "three hours past", "ccp", w.calendar())
	})
}

func TestDaysOutOfRangeAreUnavailableAndTheRestCarryOn(t *testing.T) {
	activityOf(t, simulator.Options{}, func(w *world) {
		result := w.expect(collect.Done, collect.Request{Days: 30})
		same(t, "calendar", "uu"+strings.Repeat("c", 27)+"p", w.calendar())
		if !hasGap(result.Gaps, "activity_unavailable") {
			t.Errorf("the gaps are %v", result.Gaps)
		}
	})
}

func TestADayCutShortIsPartialWarnedOfAndRefilled(t *testing.T) {
	activityOf(t, simulator.Options{ActivityPageSize: 7}, func(w *world) {
		healthy, failing := w.transport, false
		w.transport = rewrite{healthy, func(r *http.Request) (int, string) {
			if from := r.URL.Query().Get("startDateTime"); from != "" {
				failing = strings.Contains(from, "2026-02-13")
			} else if failing {
				return http.StatusServiceUnavailable, ""
			}
			return 0, ""
		}}
		result := w.expect(collect.Partial, collect.Request{})
		same(t, "calendar", "ccp"+strings.Repeat("c", 24)+"p", w.calendar())
		status := must(catalog.Status(w.Context(), w.scope(), catalog.StatusParams{}))
		if !hasGap(result.Gaps, "activity_expiring") || !hasGap(status.Gaps, "activity_expiring") || w.ledger()[2].Events != 7 {
			t.Errorf("got %v and %v", result.Gaps, status.Gaps)
		}
		w.transport = healthy
		w.windowStarts()
		if result := w.collect(); hasGap(result.Gaps, "activity_expiring") || len(w.windowStarts()) != 2 {
			t.Errorf("got %+v", result)
		}
		same(t, "calendar", strings.Repeat("c", 27)+"p", w.calendar())
	})
}

func TestAFileOfTodayDoesNotStandInForTheHoursBeforeIt(t *testing.T) {
	activityOf(t, simulator.Options{}, func(w *world) {
		file := strings.NewReader(`[{"Id":"late","CreationTime":"2026-03-10T11:50:00","Activity":"GetGroups"}]`)
		must(w.Import(w.Context(), ingest.Request{Paths: []string{"-"}, Stdin: file}))
		w.expect(collect.Done, collect.Request{Days: 1})
		same(t, "windows", []string{"2026-03-10T00:00"}, w.windowStarts())
	})
}

func TestRefusedDaysHoldUpNoOthersAndAreAskedForAgain(t *testing.T) {
	activityOf(t, simulator.Options{}, func(w *world) {
		healthy := w.transport
		w.transport = rewrite{healthy, func(r *http.Request) (int, string) {
			if from := r.URL.Query().Get("startDateTime"); from != "" && from < "'2026-02-16" {
				return http.StatusBadRequest, ""
			}
			return 0, ""
		}}
		w.expect(collect.Partial, collect.Request{})
		same(t, "calendar", "upppp"+strings.Repeat("c", 22)+"p", w.calendar())
		w.transport = healthy
		w.collect()
		same(t, "calendar", strings.Repeat("c", 27)+"p", w.calendar())
	})
}

func TestDaysLostBetweenRunsAreRecorded(t *testing.T) {
	activityOf(t, simulator.Options{}, func(w *world) {
		w.expect(collect.Done, collect.Request{Days: 2})
		time.Sleep(23 * day)
		if status := must(catalog.Status(w.Context(), w.scope(), catalog.StatusParams{})); !hasGap(status.Gaps, "activity_expiring") {
			t.Errorf("no warning among %v", status.Gaps)
		}
		time.Sleep(8 * day)
		w.collect()
		same(t, "calendar", "cpuuu"+strings.Repeat("c", 27)+"p", w.calendar())
	})
}

func TestARerunGoesOnInTheMiddleOfADay(t *testing.T) {
	activityOf(t, simulator.Options{ActivityPageSize: 2}, func(w *world) {
		w.killAt(9, collect.Request{Days: 2})
		w.windowStarts()
		w.expect(collect.Done, collect.Request{Days: 2})
		same(t, "windows begun by the rerun", []string{"2026-03-10T00:00"}, w.windowStarts())
		same(t, "calendar", "cp", w.calendar())
	})
}
