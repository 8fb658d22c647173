package feedback

import (
	"fmt"
	"math"
	"slices"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
)

// Ratings are unknown where there is no record to go by.
type Ratings struct {
	// CSAT is the percentage of answers that are 4 or 5.
	CSAT        *float64 `json:"csat" table:"CSAT %"`
	CSATAnswers int      `json:"csat_answers" table:"Answers"`
	// NPS is the percentage of answers that are 9 or 10, less that of those up to 6.
	NPS        *float64 `json:"nps" table:"NPS"`
	NPSAnswers int      `json:"nps_answers" table:"Answers"`
	Clicks     *int     `json:"clicks" table:"Clicks"`
}

func (r Ratings) inWords() string {
	csat, nps := "CSAT is unknown", "NPS is unknown"
	if r.CSAT != nil {
		csat = fmt.Sprintf("CSAT is %g%% from %s", *r.CSAT, answer.Count(r.CSATAnswers, "answer"))
	}
	if r.NPS != nil {
		nps = fmt.Sprintf("NPS is %g from %s", *r.NPS, answer.Count(r.NPSAnswers, "answer"))
	}
	return csat + ", and " + nps
}

// Only narrows an answer to some reports, and rates those together.
func Only(a Answer, keep func(id string) bool) Answer {
	var votes tally
	a.Rows = slices.DeleteFunc(slices.Clone(a.Rows), func(r Row) bool { return !keep(r.ID) })
	for _, row := range a.Rows {
		votes.merge(row.votes)
	}
	a.Summary.Reports, a.Summary.Ratings = len(a.Rows), votes.ratings()
	return a
}

// tally holds the records about some items.
type tally []store.FeedbackCount

func (t *tally) merge(other tally) { *t = append(*t, other...) }

// votesByItem gives the records of an app's copy to its original, which may not have been known at import.
func votesByItem(counts []store.FeedbackCount, items map[string]*store.Item) map[string]tally {
	votes := map[string]tally{}
	for _, c := range counts {
		id := c.ItemID
		if item := items[id]; item != nil && items[item.CopyOf] != nil {
			id = item.CopyOf
		}
		votes[id] = append(votes[id], c)
	}
	return votes
}

func (t tally) ratings() (r Ratings) {
	var satisfied, netPromoters, clicks int
	for _, c := range t {
		switch c.Type {
		case estate.Click:
			clicks, r.Clicks = clicks+c.Value*c.Records, &clicks
		case estate.CSAT:
			if r.CSATAnswers += c.Records; c.Value >= 4 {
				satisfied += c.Records
			}
		case estate.NPS:
			if r.NPSAnswers += c.Records; c.Value >= 9 {
				netPromoters += c.Records
			} else if c.Value <= 6 {
				netPromoters -= c.Records
			}
		}
	}
	r.CSAT, r.NPS = percentage(satisfied, r.CSATAnswers), percentage(netPromoters, r.NPSAnswers)
	return r
}

func percentage(part, whole int) *float64 {
	if whole == 0 {
		return nil
	}
	tenths := int(math.Round(1000 * float64(part) / float64(whole))) // an int, so that there is no -0
	return new(float64(tenths) / 10)
}
