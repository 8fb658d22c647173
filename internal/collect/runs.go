package collect

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/headwater-bi/headwater/internal/microsoft"
	"github.com/headwater-bi/headwater/internal/store"
)

// waiting adds a wait for quota to the run's total. Calls that wait together count once.
func (r *run) waiting(w microsoft.Wait) {
	r.Watcher.Waiting(w)
	r.mu.Lock()
	defer r.mu.Unlock()
	if w.Why != microsoft.Retrying && w.Until.After(r.waitedUntil) {
		r.waited += min(time.Until(w.Until), w.Until.Sub(r.waitedUntil))
		r.waitedUntil = w.Until
	}
}

// endRun records the outcome even of a run that was cancelled.
func (r *run) endRun(ctx context.Context, began time.Time, result Result, failure error) error {
	record := store.Run{Began: began, Ended: time.Now(), Outcome: string(result.Summary.Outcome)}
	record.Done, record.Faulty, record.Gaps = map[string]int{}, result.Summary.Faulty, len(r.result.Gaps)
	record.WaitedSeconds = int((r.waited - max(0, time.Until(r.waitedUntil))).Round(time.Second).Seconds())
	for _, row := range r.result.Rows {
		if row.Outcome != Skipped {
			record.Done[row.Part] = row.Done
		}
		if slices.Contains(record.Faulty, row.Part) {
			record.Reason = cmp.Or(record.Reason, row.Part+": "+string(row.Detail))
		}
	}
	switch {
	case ctx.Err() != nil:
		record.Outcome = store.RunStopped
	case failure != nil:
		record.Outcome, record.Reason = string(Failed), explain(failure)
	}
	return r.state.EndRun(context.WithoutCancel(ctx), record)
}
