package review

import (
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/drift"
	"github.com/headwater-bi/headwater/internal/tabular"
)

// compareReport does what the comparison of models has not: reports that come, go, change model or have none here.
func (r *review) compareReport(pair reportPair, models []modelPair) {
	switch {
	case pair.Before == nil:
		r.presence("report", pair.After.Identity, placeOfReport(pair.After), r.after)
		return
	case pair.After == nil:
		r.presence("report", pair.Before.Identity, placeOfReport(pair.Before), r.before)
		return
	}
	was, is := pair.Before.Model, pair.After.Model
	together := slices.ContainsFunc(models, func(m modelPair) bool {
		return m.Before != nil && m.After != nil && m.Before.Path == was.Path && m.After.Path == is.Path
	})
	if !together {
		alone := func(v *version, report *tabular.Report) drift.Side {
			return drift.Side{Reports: []*tabular.Report{report}, Logic: v.logic, MaskDAX: catalog.MaskDAX}
		}
		r.add(pair.After.Name, drift.Compare(alone(r.before, pair.Before), alone(r.after, pair.After)), nil)
		if is.Path == "" {
			r.gap(GapNotCompared, "the model of the report %s is not in %s, so its fields were not checked against it", pair.After.Name, r.after.written)
		}
	}
	sameConnection := strings.EqualFold(was.ID, is.ID) && strings.EqualFold(was.Workspace, is.Workspace) && strings.EqualFold(was.Name, is.Name)
	switch {
	case (r.before.storedID == "") != (r.after.storedID == ""):
		r.gap(GapNotCompared, "a stored report names its model in another way than a file does, so that was not compared")
	case !sameConnection || !together && was.Path+is.Path != "":
		r.rebound(pair)
	}
}

func (r *review) rebound(pair reportPair) {
	words := func(link tabular.ModelLink) answer.Text {
		return answer.Text(strings.Join(slices.DeleteFunc([]string{link.Workspace, link.Name, link.ID, link.Path}, func(s string) bool { return s == "" }), " / "))
	}
	report := pair.After
	row := Row{Item: report.Name, Change: drift.Change{
		Change: drift.Changed, Kind: "report", Name: report.Name, Label: report.Name, Direct: true, Severity: drift.ChangesMeaning,
		Reason:     "It is bound to another model, or in another way, so all its numbers can change.",
		Properties: []drift.Property{{Name: "model", Before: words(pair.Before.Model), After: words(report.Model)}},
	}}
	row.Location = r.after.locate(placeOfReport(report))
	r.Rows = append(r.Rows, row)
}
