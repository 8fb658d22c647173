package health

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/read/activity"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/usage"
)

// editLog holds the events that may have changed an endorsement. None is known to say to what.
type editLog struct {
	// events are by item, oldest first.
	events map[string][]estate.Event
	// used marks, by id, the events that have explained a step.
	used map[string]bool
	gaps []answer.Gap
}

func endorses(e estate.Event) bool { return strings.Contains(strings.ToLower(e.Activity), "endors") }

// editsProperties is true of the general edits under which the service also logs an endorsement.
func editsProperties(e estate.Event) bool {
	name := strings.ToLower(e.Activity)
	return strings.HasPrefix(name, "edit") && strings.HasSuffix(name, "properties")
}

// mayBeEdit spares parsing nearly all of a log.
func mayBeEdit(record []byte) bool {
	return slices.ContainsFunc([]string{"ndors", "NDORS", "roperties", "ROPERTIES"}, func(part string) bool { return bytes.Contains(record, []byte(part)) })
}

// readLog reads from a time, or from the earliest at which one of the steps can have happened.
func readLog(ctx context.Context, s catalog.Scope, since time.Time, steps []step) (*editLog, error) {
	for _, st := range steps {
		if !st.after.IsZero() && st.after.Before(since) {
			since = st.after
		}
	}
	looks, err := s.View.Looks(ctx)
	if err != nil {
		return nil, err
	}
	ledger, err := s.View.ActivityDays(ctx)
	log := &editLog{events: map[string][]estate.Event{}, used: map[string]bool{}, gaps: logGaps(ledger, looks, since)}
	if err != nil || len(ledger) == 0 {
		return log, err
	}
	if since.IsZero() {
		since = ledger[0].Day
	}
	err = s.View.EachRecords(ctx, estate.DayOf(since), ledger[len(ledger)-1].Day, func(records []byte) error { return log.add(records, s.View.Deadline) })
	for _, events := range log.events {
		slices.SortStableFunc(events, func(a, b estate.Event) int { return a.Time.Compare(b.Time) })
	}
	return log, err
}

func (l *editLog) add(records []byte, deadline time.Time) error {
	for record := range bytes.Lines(records) {
		if !mayBeEdit(record) {
			continue
		}
		e, err := activity.Parse(bytes.Clone(record))
		if err != nil {
			return fmt.Errorf("a stored event is damaged (%w); run headwater verify", err)
		}
		if (endorses(e) || editsProperties(e)) && !e.Failed && e.ItemID != "" && (deadline.IsZero() || !e.Time.After(deadline)) {
			l.events[e.ItemID] = append(l.events[e.ItemID], e)
		}
	}
	return nil
}

// explain gives the events that fit a step best, and uses up the last of them.
func (l *editLog) explain(s step) []estate.Event {
	if !s.became.Live() {
		return nil
	}
	// A scan that is dated by its day alone was made at some time on that day.
	for _, by := range []time.Time{s.by, endOfUndatedScan(s.by)} {
		for _, fits := range []func(estate.Event) bool{endorses, editsProperties} {
			events := slices.DeleteFunc(slices.Clone(l.events[s.became.ID]), func(e estate.Event) bool {
				return !fits(e) || l.used[e.ID] || !e.Time.After(s.after) || e.Time.After(by) ||
					s.certifier() != "" && !strings.EqualFold(e.User, s.certifier()) || s.after.IsZero() && !endorses(e)
			})
			if len(events) > 0 {
				l.used[events[len(events)-1].ID] = true
				return events
			}
		}
	}
	return nil
}

func endOfUndatedScan(at time.Time) time.Time {
	if at.Equal(estate.DayOf(at)) {
		return at.Add(day - time.Millisecond)
	}
	return at
}

// unexplained lists the endorsement events that fit no step, such as a badge set and removed between two scans.
func (l *editLog) unexplained(since time.Time) (left []estate.Event) {
	for _, events := range l.events {
		for _, e := range events {
			if endorses(e) && !l.used[e.ID] && !e.Time.Before(since) {
				left = append(left, e)
			}
		}
	}
	return left
}

// logGaps counts the days between the first and last scans, from a time on, whose events are not all held.
func logGaps(ledger []estate.ActivityDay, looks []store.Look, since time.Time) []answer.Gap {
	const consequence = "so a person may be missing or wrong, and a change that was undone between two scans is unseen"
	if len(ledger) == 0 {
		return []answer.Gap{gap(usage.GapNoActivity, "", "no activity is stored, %s", consequence)}
	}
	if len(looks) == 0 {
		return nil
	}
	from, to := looks[0].At, looks[len(looks)-1].At
	if since.After(from) {
		from = since
	}
	held := map[int64]bool{}
	for _, d := range ledger {
		held[d.Day.Unix()] = !d.RecordsPruned && (d.State == estate.DayComplete || !d.Through.Before(to))
	}
	lacking := 0
	for d := estate.DayOf(from); d.Before(to); d = d.Add(day) {
		if !held[d.Unix()] {
			lacking++
		}
	}
	if lacking == 0 {
		return nil
	}
	return []answer.Gap{gap(usage.GapMissingDays, "", "the activity log is not complete for %s, %s", answer.Count(lacking, "day"), consequence)}
}
