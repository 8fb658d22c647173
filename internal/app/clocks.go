package app

import (
	"context"
	"maps"
	"time"

	"github.com/headwater-bi/headwater/internal/collect"
	"github.com/headwater-bi/headwater/internal/estate"
)

// DataClocks gives the time up to which the inventory and the activity are known. One that was never read is absent.
func (a *App) DataClocks(ctx context.Context) (map[string]time.Time, error) {
	view, err := a.store.View(ctx, a.Settings.Tenant, time.Time{})
	if err != nil {
		return nil, err
	}
	days, err := view.ActivityDays(ctx)
	clocks := map[string]time.Time{collect.Inventory: view.Observed}
	for _, day := range days {
		through := day.Through
		if day.State == estate.DayComplete {
			through = day.Day.AddDate(0, 0, 1)
		}
		if through.After(clocks[collect.Activity]) {
			clocks[collect.Activity] = through
		}
	}
	maps.DeleteFunc(clocks, func(_ string, at time.Time) bool { return at.IsZero() })
	return clocks, err
}
