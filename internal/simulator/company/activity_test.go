package company

import (
	"bytes"
	"slices"
	"testing"
	"time"
)

// history returns the demo's log, a day to an entry, ending yesterday.
func history() (days [][]Event) {
	tenant := Demo(noon())
	for back := HistoryDays; back > 0; back-- {
		days = append(days, tenant.Events(noon().AddDate(0, 0, -back), noon()))
	}
	return days
}

func uses(days [][]Event, activity, name string) (events []Event) {
	for _, e := range slices.Concat(days...) {
		if e.Activity == activity && e.Item.Name == name {
			events = append(events, e)
		}
	}
	return events
}

func TestDemoActivityTellsItsStories(t *testing.T) {
	days := history()
	seen := map[string]bool{}
	for _, events := range days {
		if weekday := events[0].Time.Weekday(); weekday != time.Saturday && weekday != time.Sunday && (len(events) < 300 || len(events) > 2000) {
			t.Errorf("%d events on %v", len(events), events[0].Time)
		}
		for _, e := range events {
			if seen[e.ID] {
				t.Fatalf("%s of %s repeats an id", e.Activity, e.Item.Name)
			}
			seen[e.ID] = true
		}
	}
	if n := len(uses(days, "AnalyzedByExternalApplication", ExcelModel)); n < 500 {
		t.Errorf("only %d uses from Excel", n)
	}
	if n := len(uses(days, "ViewReport", "Basket Size Trends")); n != 0 {
		t.Errorf("the unread report has %d views", n)
	}
	closing := uses(days, "ViewReport", QuarterEndReport)
	if len(closing) == 0 || slices.ContainsFunc(closing, func(e Event) bool { return e.Time.Month() != time.January || e.Time.Day() > 7 }) {
		t.Errorf("the quarter-end report has %d views, not all in its week", len(closing))
	}
	early, late := len(uses(days[:28], "ViewReport", "Stock Cover (old)")), len(uses(days[len(days)-28:], "ViewReport", "Stock Cover (old)"))
	if late == 0 || late*3 > early {
		t.Errorf("views of the Teradata report went from %d to %d", early, late)
	}
}

func TestEventsOnlyAccumulate(t *testing.T) {
	tenant := Demo(noon())
	morning := tenant.Events(noon(), noon())
	tenant.DeleteItem(tenant.ReportNamed("Daily Sales Flash").ID, noon())
	whole := tenant.Events(noon(), noon().Add(day))
	if len(morning) == 0 || len(whole) <= len(morning) {
		t.Fatalf("%d events by noon, %d in the day", len(morning), len(whole))
	}
	if !slices.Equal(morning, slices.DeleteFunc(whole, func(e Event) bool { return e.Time.After(noon()) })) {
		t.Error("the morning's events changed")
	}
}

func TestAppViewNamesTheOriginalAndTheCopy(t *testing.T) {
	tenant := Demo(noon())
	events := tenant.Events(noon(), noon())
	view := events[slices.IndexFunc(events, func(e Event) bool { return e.App.ID != "" })]
	page, err := tenant.ActivityPage([]Event{view})
	if err != nil {
		t.Fatal(err)
	}
	original := tenant.Report(view.AppReportID).OriginalID
	for _, part := range []string{`"DistributionMethod":"Apps"`, `"ReportId":"` + original, `"AppReportId":"` + view.AppReportID, `"WorkSpaceName"`} {
		if !bytes.Contains(page, []byte(part)) {
			t.Errorf("no %s in %s", part, page)
		}
	}
}

func TestSetDailyViewsIsExact(t *testing.T) {
	tenant := Synthetic(30, 1, noon())
	for _, want := range []int{0, 7, 101} {
		tenant.SetDailyViews(want, noon())
		if got := len(tenant.Events(noon().Add(-day), noon())); got != want {
			t.Errorf("got %d views, want %d", got, want)
		}
	}
}
