package catalog

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/microsoft"
	"github.com/headwater-bi/headwater/internal/microsoft/powerbi"
	"github.com/headwater-bi/headwater/internal/store"
)

// QuotaList has a row for each limit of each quota.
type QuotaList = answer.Answer[QuotasSummary, QuotaRow]

// QuotasSummary says whether anything is held up.
type QuotasSummary struct {
	// Percent is the share of each quota that Headwater allows itself.
	Percent int `json:"percent"`
	// Waiting counts the quotas that allow no call now.
	Waiting int `json:"waiting"`
}

// Narrate gives the share.
func (s QuotasSummary) Narrate() []string {
	state := "None is used up."
	if s.Waiting > 0 {
		state = "Calls must wait for " + answer.Count(s.Waiting, "quota") + "."
	}
	return []string{fmt.Sprintf("Headwater keeps to %d%% of each quota. %s", s.Percent, state)}
}

// QuotaRow is one limit. The numbers are unknown where Microsoft documents none.
type QuotaRow struct {
	Quota string `json:"quota" table:"Quota"`
	// Per is "hour" or "minute".
	Per  answer.Text `json:"per" table:"Per"`
	Used *int        `json:"used" table:"Used"`
	// Limit is our share of ServiceLimit.
	Limit        *int        `json:"limit" table:"Our limit"`
	ServiceLimit *int        `json:"service_limit" table:"Service's limit"`
	WaitUntil    answer.Time `json:"wait_until" table:"Wait until,omitempty"`
	WaitReason   answer.Text `json:"wait_reason" table:"Because,omitempty"`
}

// ListQuotas shows the use of each quota now.
func ListQuotas(ctx context.Context, s Scope, _ struct{}) (QuotaList, error) {
	a := QuotaList{AsOf: answer.Time(s.Now.Truncate(time.Second)), Summary: QuotasSummary{Percent: s.Settings.Collect.QuotaPercent}}
	if !s.View.Deadline.IsZero() {
		a.Gaps = append(a.Gaps, answer.Gap{Kind: "no_history", Reason: "Quota counters keep no history, so this is their state now."})
	}
	uses, err := s.View.QuotaUses(ctx, s.Now.Add(-time.Hour))
	for _, quota := range powerbi.Quotas() {
		rows := s.quotaRows(quota, uses[quota.Name])
		if slices.ContainsFunc(rows, func(r QuotaRow) bool { return !r.WaitUntil.IsZero() }) {
			a.Summary.Waiting++
		}
		a.Rows = append(a.Rows, rows...)
	}
	return a, err
}

func (s Scope) quotaRows(quota microsoft.Quota, use store.QuotaUse) (rows []QuotaRow) {
	held := QuotaRow{Quota: quota.Name}
	if use.HeldUntil.After(s.Now) {
		held.WaitUntil, held.WaitReason = answer.Time(use.HeldUntil), answer.Text(microsoft.Throttled)
	}
	if len(quota.Limits) == 0 && !held.WaitUntil.IsZero() {
		return []QuotaRow{held}
	}
	for _, limit := range quota.Limits {
		first, _ := slices.BinarySearchFunc(use.Calls, s.Now.Add(-limit.Per), time.Time.Compare)
		row, calls, ours := held, use.Calls[first:], limit.Share(float64(s.Settings.Collect.QuotaPercent)/100)
		row.Per, row.Used, row.Limit, row.ServiceLimit = "hour", new(len(calls)), &ours, &limit.Calls
		if limit.Per == time.Minute {
			row.Per = "minute"
		}
		if len(calls) >= ours {
			if free := calls[len(calls)-ours].Add(limit.Per); free.After(use.HeldUntil) {
				row.WaitUntil, row.WaitReason = answer.Time(free), answer.Text(microsoft.Paced)
			}
		}
		rows = append(rows, row)
	}
	return rows
}
