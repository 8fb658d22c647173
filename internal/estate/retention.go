package estate

import (
	"fmt"
	"slices"
	"time"
)

// ServiceKeepsDays is how many days of activity the service serves, today included.
const ServiceKeepsDays = 28

// ExpiryWarnings names the days that are not complete and that the service will drop within a week.
// Days before the first in the ledger were never wanted, so they are not gaps.
func ExpiryWarnings(ledger []ActivityDay, now time.Time) []string {
	const notice = 7
	var warnings []string
	today := DayOf(now)
	for left := range notice {
		date := today.AddDate(0, 0, left+1-ServiceKeepsDays)
		wanted := slices.ContainsFunc(ledger, func(d ActivityDay) bool { return !d.Day.After(date) })
		settled := slices.ContainsFunc(ledger, func(d ActivityDay) bool { return d.Day.Equal(date) && d.State != DayPartial })
		if wanted && !settled {
			warnings = append(warnings, fmt.Sprintf("The activity of %s is not complete, and is lost for good after %s; run headwater collect before then.",
				date.Format(time.DateOnly), today.AddDate(0, 0, left).Format(time.DateOnly)))
		}
	}
	return warnings
}
