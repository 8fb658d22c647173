package company

import (
	"slices"
	"time"
)

// HistoryWeeks is how far back [DemoBefore] can go.
const HistoryWeeks = 4

// relapseTable is what ties Stock Position to Teradata again, since last week.
const relapseTable = "Reorder Levels"

// DemoBefore returns the demo company as it was from 1 to HistoryWeeks weeks
// before now, when more of it read Teradata, and the time of that state.
func DemoBefore(now time.Time, weeks int) (*Tenant, time.Time) {
	d := newDemo(now)
	at := d.today.AddDate(0, 0, -7*weeks).Add(6 * time.Hour)
	for _, w := range d.Workspaces() {
		for _, item := range w.Items() {
			if item.Created.After(at) {
				d.DeleteItem(item.ID, at)
			} else if item.Modified.After(at) {
				item.Modified = at
			}
		}
	}
	stock := d.ModelNamed("Stock Position")
	stock.Tables = slices.DeleteFunc(stock.Tables, func(t Table) bool { return t.Name == relapseTable })
	stock.Sources = slices.DeleteFunc(stock.Sources, func(s *Source) bool { return s == d.from.teradata })
	// One model has left each week, the first of these most recently.
	for _, name := range []string{"Deliveries", "Demand Forecast", "Workforce", "Outlet Sales"}[:weeks] {
		d.ModelNamed(name).load("Stores", fromTeradata(d.from.teradata, "REF", "STORE").keep("STORE_ID:Int64, REGION"))
	}
	return d.Tenant, at
}
