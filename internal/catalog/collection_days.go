package catalog

import (
	"context"
	"fmt"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/estate"
)

// DayMissing is the state of a day that has not been read, and that the service still keeps.
const DayMissing estate.DayState = "missing"

// DayList has a row for each day from the first that was wanted, newest first.
type DayList = answer.Answer[DaysSummary, DayRow]

// DaysSummary counts the days by state.
type DaysSummary struct {
	Complete    int `json:"complete"`
	Partial     int `json:"partial"`
	Missing     int `json:"missing"`
	Unavailable int `json:"unavailable"`
	Pruned      int `json:"pruned"`
	Events      int `json:"events"`
	// DaysLeft is the least of the rows'.
	DaysLeft *int `json:"days_left"`
}

// Narrate gives the counts, and the nearest deadline.
func (s DaysSummary) Narrate() []string {
	line := fmt.Sprintf("%s complete, %s partial, %s missing and %s unavailable, with %s.", answer.Count(s.Complete, "day"),
		answer.Number(s.Partial), answer.Number(s.Missing), answer.Number(s.Unavailable), answer.Count(s.Events, "event"))
	if s.DaysLeft != nil && *s.DaysLeft < estate.ServiceKeepsDays-2 {
		line += fmt.Sprintf(" Run headwater collect within %s, or the oldest gap becomes permanent.", answer.Count(*s.DaysLeft, "day"))
	}
	return []string{line}
}

// DayRow is one UTC day of activity.
type DayRow struct {
	Day string `json:"day" table:"Day"`
	// State is complete, partial, missing, unavailable or pruned.
	State  estate.DayState `json:"state" table:"State"`
	Events *int            `json:"events" table:"Events"`
	// DaysLeft counts the days, today included, on which the service can still fill the gap. It is 0 once it cannot, and unknown if there is no gap.
	DaysLeft *int        `json:"days_left" table:"Days left"`
	Reason   answer.Text `json:"reason" table:"Reason,omitempty"`
}

// ListDays lists the days of activity. With none held, it lists those that the service keeps.
func ListDays(ctx context.Context, s Scope, _ struct{}) (DayList, error) {
	a := DayList{AsOf: answer.Time(s.moment().Truncate(time.Second))}
	ledger, err := s.View.ActivityDays(ctx)
	today := estate.DayOf(s.moment())
	first, held := today.AddDate(0, 0, 1-estate.ServiceKeepsDays), map[int64]estate.ActivityDay{}
	for _, day := range ledger {
		first, held[day.Day.Unix()] = ledger[0].Day, day
	}
	sum := &a.Summary
	counts := map[estate.DayState]*int{
		estate.DayComplete: &sum.Complete, estate.DayPartial: &sum.Partial, DayMissing: &sum.Missing,
		estate.DayUnavailable: &sum.Unavailable, estate.DayPruned: &sum.Pruned,
	}
	for date, left := today, estate.ServiceKeepsDays; !date.Before(first); date, left = date.AddDate(0, 0, -1), max(0, left-1) {
		row := dayRow(date, held[date.Unix()], left)
		*counts[row.State]++
		sum.Events += held[date.Unix()].Events
		if row.DaysLeft != nil && *row.DaysLeft > 0 {
			sum.DaysLeft = row.DaysLeft
		}
		a.Rows = append(a.Rows, row)
	}
	return a, err
}

func dayRow(date time.Time, day estate.ActivityDay, left int) DayRow {
	row := DayRow{Day: date.Format(time.DateOnly), State: day.State, Reason: answer.Text(day.Reason)}
	if day.Events > 0 || day.State == estate.DayComplete || day.State == estate.DayPartial {
		row.Events = &day.Events
	}
	switch {
	case day.State == estate.DayPartial:
		row.DaysLeft = &left
	case day.State == estate.DayUnavailable:
		row.DaysLeft = new(0)
	case day.State == "" && left > 0:
		row.State, row.DaysLeft = DayMissing, &left
	case day.State == "":
		row.State, row.DaysLeft, row.Reason = estate.DayUnavailable, new(0), "it was not read while the service kept it"
	}
	return row
}
