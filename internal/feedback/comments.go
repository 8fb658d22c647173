package feedback

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
)

// Comment is what somebody wrote about a report on its feedback page. It does not say who.
type Comment struct {
	catalog.Located
	Time         answer.Time `json:"time" table:"Written"`
	Satisfaction int         `json:"satisfaction" table:"Score"`
	Comment      string      `json:"comment" table:"Comment"`
}

// Comments lists what was written about the reports and in the days that Satisfaction covers, newest first.
func Comments(ctx context.Context, s catalog.Scope, p Params) (a answer.Answer[Summary, Comment], err error) {
	rated, err := Satisfaction(ctx, s, p)
	a.AsOf, a.Summary, a.Gaps = rated.AsOf, rated.Summary, rated.Gaps
	if err != nil || rated.Summary.FirstDay == "" {
		return a, err
	}
	first, err := time.Parse(time.DateOnly, string(rated.Summary.FirstDay))
	if err != nil {
		return a, err
	}
	reports := make(map[string]catalog.Located, len(rated.Rows))
	for _, row := range rated.Rows {
		reports[row.ID] = row.Located
	}
	ratings, err := s.View.CommentsSince(ctx, first)
	for _, r := range ratings {
		if report, asked := reports[r.ItemID]; asked {
			a.Rows = append(a.Rows, Comment{report, answer.Time(r.Time), r.Satisfaction, r.Comment})
		}
	}
	slices.SortFunc(a.Rows, func(x, y Comment) int {
		return cmp.Or(time.Time(y.Time).Compare(time.Time(x.Time)), cmp.Compare(x.ID, y.ID), cmp.Compare(x.Comment, y.Comment), x.Satisfaction-y.Satisfaction)
	})
	return a, err
}
