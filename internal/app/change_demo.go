package app

import (
	"context"
	"net/url"
	"strconv"
	"time"

	"github.com/headwater-bi/headwater/internal/approval"
	"github.com/headwater-bi/headwater/internal/viewer"
)

// seedDemoChange leaves a High change to the hub that one owner has acknowledged, and a subscription.
func (a *App) seedDemoChange(ctx context.Context) error {
	steward, _ := DemoPersona("steward")
	planner, _ := DemoPersona("planner")
	reply, err := a.Do(ctx, steward.Viewer, Call{Name: "change declare", Values: url.Values{
		"item": {DemoSubject}, "kind": {"model"}, "when": {time.Now().AddDate(0, 0, 14).Format(time.DateOnly)},
		"plan": {"Count sales on the day of shipping instead of the day of ordering. Monthly totals will move slightly."},
	}})
	if err != nil {
		return err
	}
	if shown, is := reply.(approval.Shown); is && len(shown.Summary.WaitingOn) > 1 {
		r := shown.Summary
		owner := viewer.Viewer{Person: r.WaitingOn[len(r.WaitingOn)-1], Role: viewer.Reader}
		values := url.Values{"request": {r.Request}, InputVersion: {strconv.Itoa(r.Version)}, "note": {"Fine by me, once the month is closed."}}
		if _, err := a.Do(ctx, owner, Call{Name: "change acknowledge", Values: values}); err != nil {
			return err
		}
	}
	_, err = a.Do(ctx, planner.Viewer, Call{Name: "change subscribe"})
	return err
}
