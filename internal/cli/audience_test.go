package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

func TestImpactCountsEachReaderOnce(t *testing.T) {
	// Sixty people read one report and sixty another, with twenty in common. One more uses Excel.
	var events []string
	event := func(person int, activity, key, id string) {
		events = append(events, fmt.Sprintf(`{"Id":"e%d","CreationTime":"2026-02-20T10:00:00","Activity":%q,"UserId":"p%d@fictional.example",%q:%q}`,
			len(events), activity, person, key, id))
	}
	for person := range 60 {
		event(person, "ViewReport", "ReportId", "daily-app")
		event(person+40, "ViewReport", "ReportId", "plan-report")
	}
	event(500, "AnalyzedByExternalApplication", "DatasetId", "typed")
	log := writeTemp(t, "activity.json", []byte("["+strings.Join(events, ",")+"]"))

	type audience struct {
		ID          string   `json:"id"`
		Risk        string   `json:"risk"`
		Readers     *int     `json:"readers"`
		OutsideUses *int     `json:"outside_uses"`
		Consumers   []string `json:"outside_consumers"`
	}
	eachEngine(t, func(t *testing.T, p program) {
		impact := func(item string) (total audience, rows map[string]audience) {
			r := ask[audience](p, "impact", item)
			must(0, json.Unmarshal(r.Summary, &total))
			rows = map[string]audience{}
			for _, row := range r.Rows {
				rows[row.ID] = row
			}
			return total, rows
		}
		p.ok("import", "testdata/estate.json", "--at", "2026-02-01")
		if total, _ := impact("hub"); total.Readers != nil || total.Risk != "medium" {
			t.Errorf("with no log: %+v", total)
		}
		p.ok("import", log)
		p.ok("consumers", "add", "plan-report", "--type", "flow", "--name", "Month-end mail")
		total, rows := impact("hub")
		if *total.Readers != 100 || total.Risk != "high" || len(total.Consumers) != 1 {
			t.Errorf("in total: %d readers, %+v", *total.Readers, total)
		}
		if *rows["daily"].Readers != 60 || *rows["plan-model"].Readers != 60 || rows["invoice"].Readers != nil || len(rows["plan-report"].Consumers) != 1 {
			t.Errorf("by item: %+v", rows)
		}
		if total, _ := impact("typed"); *total.Readers != 1 || *total.OutsideUses != 1 {
			t.Errorf("a model read from Excel: %+v", total)
		}
		// Readers are affected even where no item is.
		p.expect(exitGate, "impact", "plan-report", "--fail-on", "low", "--allow-unknown")
	})
}
