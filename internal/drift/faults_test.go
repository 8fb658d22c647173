package drift_test

import (
	"slices"
	"testing"

	"github.com/headwater-bi/headwater/internal/drift"
	"github.com/headwater-bi/headwater/internal/tabular"
)

func TestWhatCanNoLongerWorkIsBreaking(t *testing.T) {
	const count, steps = "COUNTROWS(Days)", "Table.Distinct(A)"
	shipped := []string{count, "CALCULATE(1, USERELATIONSHIP(Days[Day], Sales[Ordered]))"}
	for name, tt := range map[string]struct {
		start, edit []string
		want        string
	}{
		"DAX cut short":        {nil, []string{count, "COUNTROWS(Days"}, "breaking changed measure Day Count"},
		"names itself":         {nil, []string{count, "[Day Count] + 1"}, "breaking changed measure Day Count"},
		"cycle":                {nil, []string{"SUM(Sales[Gain])", "[Margin]"}, "breaking changed measure Profit"},
		"two of one name":      {nil, []string{`"Day Count"`, `"Revenue"`}, "~breaking changed measure Revenue"},
		"relationship is gone": {shipped, []string{`"fromColumn": "Ordered"`, `"fromColumn": "Shipped"`}, "~breaking changed measure Day Count"},
		"query cut short":      {nil, []string{steps, "Table.Distinct(A"}, "breaking changed partition p1"},
		"step is gone":         {nil, []string{steps, "Table.Distinct(C)"}, "breaking changed partition p1"},
		"column is not loaded": {nil, []string{steps, `Table.RemoveColumns(A, {\"note\"})`}, "~breaking changed column Note"},
		"appended table is renamed": {[]string{steps, "Table.Combine({A, Days})"},
			[]string{`"name": "Days"`, `"name": "Dates"`, `"toTable": "Days"`, `"toTable": "Dates"`, count, "COUNTROWS(Dates)"}, "~breaking changed partition p1"},
	} {
		t.Run(name, func(t *testing.T) {
			broken := slices.Concat(tt.start, tt.edit)
			got := lines(drift.Compare(drift.Side{Model: edited(t, tt.start...)}, drift.Side{Model: edited(t, broken...)}))
			if !slices.Contains(got, tt.want) {
				t.Errorf("no %q in %q", tt.want, got)
			}
			// What was broken already is not this change's doing.
			later := edited(t, append(broken, `"name": "Store Count",`, `"name": "Store Count", "description": "d",`)...)
			expect(t, drift.Compare(drift.Side{Model: edited(t, broken...)}, drift.Side{Model: later}), "safe changed measure Store Count")
		})
	}
}

func TestAColumnCountsWhereWholeRowsAreCompared(t *testing.T) {
	side := func(edits ...string) drift.Side {
		return drift.Side{Model: edited(t, edits...), Reports: []*tabular.Report{{}}}
	}
	withoutNote := []string{`{"name": "Note", "dataType": "string", "sourceColumn": "note"},`, ""}
	for dax, matters := range map[string]bool{
		"COUNTROWS(DISTINCT(Sales))": true, "VAR s = FILTER(Sales, TRUE()) RETURN COUNTROWS(DISTINCT(s))": true,
		"COUNTROWS(DISTINCT(Sales[Store])) + COUNTROWS(Sales)": false,
	} {
		start := []string{"COUNTROWS(Days)", dax}
		with, without := side(start...), side(slices.Concat(start, withoutNote)...)
		for verb, r := range map[string]drift.Result{"removed": drift.Compare(with, without), "added": drift.Compare(without, with)} {
			if matters {
				expect(t, r, "meaning "+verb+" column Note", "~meaning changed measure Day Count")
			} else {
				expect(t, r, "safe "+verb+" column Note")
			}
		}
	}
}
