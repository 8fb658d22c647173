package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/ingest"
	"github.com/headwater-bi/headwater/internal/microsoft"
	"github.com/headwater-bi/headwater/internal/microsoft/powerbi"
	"github.com/headwater-bi/headwater/internal/store"
)

const (
	day = 24 * time.Hour
	// eventLag is twice the longest that an event is documented to take to appear.
	eventLag = 2 * time.Hour
	mostDays = 366
	// failedDaysInARow is when the service is taken to be down.
	failedDaysInARow = 3
	readFailed       = "reading it failed: "
)

// window is part of one day, being read. It is the bookmark that lets a rerun go on in mid-day.
type window struct {
	From time.Time `json:"from,omitzero"`
	To   time.Time `json:"to,omitzero"`
	// Began is when the first page was asked for.
	Began time.Time `json:"began,omitzero"`
	Token string    `json:"token,omitempty"`
}

// follower reads the days that the ledger does not have whole.
type follower struct {
	*run
	events   *ingest.Events
	bookmark store.Bookmark[window]
	ledger   map[time.Time]estate.ActivityDay
	// read and unavailable count days, and added events.
	read, faults, unavailable, added int
}

func (r *run) activity(ctx context.Context) Row {
	f := &follower{run: r, bookmark: store.Bookmark[window]{In: r.state, Name: Activity}}
	var err error
	if f.events, err = ingest.OpenEvents(ctx, r.store, r.Settings.Tenant, r.Settings.Privacy); err == nil {
		err = errors.Join(f.follow(ctx), f.events.Close(ctx))
		for _, gap := range f.events.Gaps() {
			r.addGaps(gap)
			if gap.Kind == ingest.GapSkippedRecord {
				f.faults++
			}
		}
	}
	if days, ledgerErr := f.days(ctx); ledgerErr == nil {
		r.addGaps(expiryGaps(days)...)
	}
	row := Row{Part: Activity, Outcome: Done, Done: f.read}
	if err != nil {
		return r.failed(row, err)
	}
	row.Detail = answer.Text(fmt.Sprintf("read %s; %s", answer.Count(f.read, "day"), answer.Count(f.added, "new event")))
	if f.unavailable > 0 {
		r.gap("activity_unavailable", "", "The service no longer keeps %s of those wanted; older logs can be imported from files.", answer.Count(f.unavailable, "day"))
	}
	if f.faults > 0 && f.read == 0 {
		row.Outcome = Failed
	} else if f.faults > 0 {
		row.Outcome = Partial
	}
	return row
}

func expiryGaps(days []estate.ActivityDay) (gaps []answer.Gap) {
	for _, warning := range estate.ExpiryWarnings(days, time.Now()) {
		gaps = append(gaps, answer.Gap{Kind: "activity_expiring", Reason: warning})
	}
	return gaps
}

func (f *follower) days(ctx context.Context) ([]estate.ActivityDay, error) {
	view, err := f.store.View(ctx, f.Settings.Tenant, time.Time{})
	if err != nil {
		return nil, err
	}
	return view.ActivityDays(ctx)
}

// follow goes from the oldest day, which is the closest to being lost.
func (f *follower) follow(ctx context.Context) error {
	due, err := f.dueDays(ctx)
	if err != nil {
		return err
	}
	inARow := 0
	for i, date := range due {
		f.Watcher.Progress(Activity, "day", i, len(due))
		err := f.readDay(ctx, date)
		switch {
		case err == nil:
			f.read, inARow = f.read+1, 0
			continue
		case errors.Is(err, powerbi.ErrWindowRefused) && time.Since(date) >= (estate.ServiceKeepsDays-1)*day:
			err = f.lose(ctx, date)
		case !hopeless(err):
			f.faults++
			// A day that is refused, or that failed before, must not keep newer ones from being read.
			if errors.Is(err, microsoft.ErrUnavailable) && !strings.HasPrefix(f.ledger[date].Reason, readFailed) {
				inARow++
			}
			f.gap("activity_failed", "", "The activity of %s could not be read in full, and will be tried again: %s.", date.Format(time.DateOnly), explain(err))
			if marked := f.events.MarkDay(ctx, date, estate.DayPartial, f.readThrough(date), readFailed+explain(err)); marked != nil || inARow < failedDaysInARow {
				err = marked
			}
		}
		if err != nil {
			return err
		}
	}
	f.Watcher.Progress(Activity, "day", len(due), len(due))
	return nil
}

// readThrough is how far the service has been read. A file's last event says nothing of the hours before it.
func (f *follower) readThrough(date time.Time) time.Time {
	if known := f.ledger[date]; !known.Imported {
		return known.Through
	}
	return time.Time{}
}

// lose leaves a day that has some events as partial, since they still count.
func (f *follower) lose(ctx context.Context, date time.Time) error {
	if known := f.ledger[date]; known.Events > 0 || known.State == estate.DayPruned {
		return nil
	}
	f.unavailable++
	return f.events.MarkDay(ctx, date, estate.DayUnavailable, time.Time{}, "the service no longer kept it")
}

// dueDays also records the days that passed out of reach between this run and the last.
func (f *follower) dueDays(ctx context.Context) ([]time.Time, error) {
	days, err := f.days(ctx)
	if err != nil {
		return nil, err
	}
	today := time.Now().UTC().Truncate(day)
	first := today.AddDate(0, 0, 1-cmp.Or(f.Days, estate.ServiceKeepsDays))
	lastCollected := today
	f.ledger = map[time.Time]estate.ActivityDay{}
	for _, d := range days {
		f.ledger[d.Day.UTC()] = d
		if !d.Imported {
			lastCollected = d.Day.UTC()
		}
	}
	for date := lastCollected.Add(day); today.Sub(date) >= estate.ServiceKeepsDays*day && date.Before(first); date = date.Add(day) {
		if err := f.lose(ctx, date); err != nil {
			return nil, err
		}
	}
	var due []time.Time
	for date := first; !date.After(today); date = date.Add(day) {
		// A file is not known to hold its whole day, so the service is asked while it still can be.
		switch known := f.ledger[date]; {
		case known.State == estate.DayPruned, known.State == estate.DayComplete && !known.Imported:
		case known.State == estate.DayUnavailable && today.Sub(date) >= estate.ServiceKeepsDays*day:
		default:
			due = append(due, date)
		}
	}
	return due, nil
}

func (f *follower) readDay(ctx context.Context, date time.Time) error {
	interrupted, err := f.bookmark.Load(ctx)
	if err != nil {
		return err
	}
	end := date.Add(day)
	if interrupted.Token != "" && interrupted.From.Truncate(day).Equal(date) {
		err := f.readWindow(ctx, date, interrupted)
		if !errors.Is(err, powerbi.ErrContinuationRefused) && (err != nil || interrupted.settles(end)) {
			return err
		}
	}
	fresh := window{From: date, To: end, Began: time.Now().UTC()}
	if through := f.readThrough(date); through.After(date.Add(eventLag)) {
		fresh.From = through.Add(-eventLag) // events turn up late, so the last hours are read again
	}
	err = f.readWindow(ctx, date, fresh)
	if errors.Is(err, powerbi.ErrContinuationRefused) {
		return f.readWindow(ctx, date, fresh)
	}
	return err
}

// settles reports whether the window was begun late enough to hold every event up to the day's end.
func (w window) settles(end time.Time) bool { return w.Began.After(end.Add(eventLag)) }

// readWindow stores each page before it looks at whether there is another.
func (f *follower) readWindow(ctx context.Context, date time.Time, w window) error {
	for page, err := range f.api.Activity(ctx, w.From, w.To, w.Token) {
		if err != nil {
			return err
		}
		if page.Events > 0 {
			added, err := f.events.AddPage(ctx, page.Body)
			if err != nil {
				return err
			}
			f.added += added
		}
		if w.Token = page.Next; w.Token != "" {
			if err := f.bookmark.Save(ctx, w); err != nil {
				return err
			}
		}
	}
	state, through, reason := estate.DayComplete, w.To, ""
	if !w.settles(w.To) {
		state, reason = estate.DayPartial, "events were still arriving"
		if w.Began.Before(through) {
			through = w.Began
		}
	}
	if err := f.events.MarkDay(ctx, date, state, through, reason); err != nil {
		return err
	}
	return f.bookmark.Save(ctx, window{})
}
