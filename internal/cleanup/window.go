package cleanup

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/usage"
)

const day = 24 * time.Hour

// window is the days that must show no use.
type window struct {
	*usage.Log
	wanted int
}

// openWindow reaches one day further back when the newest is still under way.
// Use on that day counts, but its absence does not.
func openWindow(ctx context.Context, s catalog.Scope, days int) (window, error) {
	log, err := usage.Open(ctx, s, days)
	if err == nil && log.Through.Before(log.Last.Add(day-time.Second)) && !log.Last.IsZero() {
		log, err = usage.Open(ctx, s, days+1)
	}
	return window{log, days}, err
}

func (w window) empty() bool { return w.Last.IsZero() }

// enough reports whether no use in the window means unused.
func (w window) enough() bool { return w.Whole() && w.Collected >= w.wanted }

// verdictAfter gives the first day on which the wanted days will all have followed some moment.
func (w window) verdictAfter(t time.Time) time.Time {
	return t.UTC().Truncate(day).AddDate(0, 0, w.wanted+1)
}

// lastFlaw is the newest day that cannot show that something was unused, or zero.
func (w window) lastFlaw() time.Time {
	flawed := slices.Concat(w.Missing, w.Blind)
	if len(flawed) == 0 {
		return time.Time{}
	}
	return slices.MaxFunc(flawed, time.Time.Compare)
}

// verdictOn is when there will be enough days if none is missed from now on, or zero if there are already.
func (w window) verdictOn() time.Time {
	if flaw := w.lastFlaw(); !flaw.IsZero() {
		return w.verdictAfter(flaw)
	}
	return time.Time{}
}

// cleanDays counts the fully collected days since the last flaw.
func (w window) cleanDays() int {
	return max(int(w.Through.Add(time.Second).Sub(w.lastFlaw())/day)-1, 0)
}

// shortfall is the reason for a verdict that lacks only days.
func (w window) shortfall() string {
	switch {
	case w.empty():
		return "No activity is stored."
	case w.Collected == 0:
		return "No use seen, but no collected day can show that it is unused."
	}
	return fmt.Sprintf("Unused in the %s collected, of %s needed.", answer.Count(w.Collected, "day"), answer.Number(w.wanted))
}
