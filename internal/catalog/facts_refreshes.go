package catalog

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
)

// GapRefreshUnknown is for models of which the service reports no last refresh.
const GapRefreshUnknown = "refresh_unknown"

// RefreshParams narrows the list of refreshes.
type RefreshParams struct {
	Failed bool `query:"failed" doc:"only models whose last refresh failed"`
}

// RefreshSummary counts the models that the service lists, whether or not they are shown.
type RefreshSummary struct {
	Models *int `json:"models"`
	Failed *int `json:"failed"`
}

// Narrate says how many refreshes failed.
func (s RefreshSummary) Narrate() []string {
	if s.Models == nil {
		return nil
	}
	return []string{fmt.Sprintf("The last refresh failed for %s of %s.", answer.Number(*s.Failed), answer.Count(*s.Models, "listed model"))}
}

// RefreshState is a model's last refresh, its last seven days and its schedule.
type RefreshState struct {
	Status         answer.Text      `json:"status" table:"Status"`
	Started        answer.Time      `json:"started" table:"Started"`
	Ended          answer.Time      `json:"ended"`
	RefreshType    answer.Text      `json:"refresh_type"`
	ErrorCode      answer.Text      `json:"error_code" table:"Error,omitempty"`
	Refreshes      *int             `json:"refreshes"`
	Failures       *int             `json:"failures" table:"Failures,omitempty"`
	PerDay         *int             `json:"refreshes_per_day"`
	AverageSeconds *float64         `json:"average_seconds"`
	MedianSeconds  *float64         `json:"median_seconds"`
	Schedule       *RefreshSchedule `json:"schedule" table:"Schedule,omitempty"`
	ConfiguredBy   *[]string        `json:"configured_by"`
}

// RefreshSchedule is when a model is set to refresh.
type RefreshSchedule struct {
	Enabled  *bool       `json:"enabled"`
	Days     *[]string   `json:"days"`
	Times    *[]string   `json:"times"`
	TimeZone answer.Text `json:"time_zone"`
}

// String gives "Mon, Fri at 05:00 UTC".
func (s RefreshSchedule) String() string {
	if s.Enabled != nil && !*s.Enabled {
		return "off"
	}
	var parts []string
	if s.Days != nil && len(*s.Days) == 7 {
		parts = append(parts, "daily")
	} else if s.Days != nil && len(*s.Days) > 0 {
		parts = append(parts, strings.Join(convert(*s.Days, func(day string) string { return fmt.Sprintf("%.3s", day) }), ", "))
	}
	if s.Times != nil && len(*s.Times) > 0 {
		parts = append(parts, strings.TrimSpace("at "+strings.Join(*s.Times, ", ")+" "+string(s.TimeZone)))
	}
	return cmp.Or(strings.Join(parts, " "), inWords(s.Enabled, "on", "off"))
}

func refreshState(r estate.Refresh) RefreshState {
	state := RefreshState{
		Status: answer.Text(r.Status), Started: answer.Time(r.Started), Ended: answer.Time(r.Ended),
		RefreshType: answer.Text(r.Type), ErrorCode: answer.Text(r.ErrorCode), ConfiguredBy: knownList(r.ConfiguredBy),
		Refreshes: r.Count, Failures: r.Failures, PerDay: r.PerDay, AverageSeconds: r.AverageSeconds, MedianSeconds: r.MedianSeconds,
	}
	if s := r.Schedule; s != nil {
		state.Schedule = &RefreshSchedule{s.Enabled, knownList(s.Days), knownList(s.Times), answer.Text(s.TimeZone)}
	}
	return state
}

// RefreshRow is one model.
type RefreshRow struct {
	Located
	RefreshState
	NeedsGateway *bool  `json:"needs_gateway" table:"Gateway,omitempty"`
	Alert        bool   `json:"-" table:",alert"`
	ShownID      string `json:"-" table:"Id"`
}

// ListRefreshes lists models with their last refresh and schedule, failures first.
func ListRefreshes(ctx context.Context, s Scope, p RefreshParams) (answer.Answer[RefreshSummary, RefreshRow], error) {
	refreshes, err := s.Refreshes(ctx)
	a := newFactAnswer[RefreshSummary, RefreshRow](refreshes.Coverage, estate.Refreshes)
	if err != nil || !refreshes.Collected() {
		return a, err
	}
	flags, err := s.ModelFlags(ctx)
	if err != nil {
		return a, err
	}
	places, err := s.locator(ctx, slices.Collect(maps.Keys(refreshes.ByID)))
	if err != nil {
		return a, err
	}
	var failed, others []RefreshRow
	for id, r := range refreshes.ByID {
		row := RefreshRow{places.locate(id, estate.Model, r.Name), refreshState(r), flags.ByID[id].NeedsGateway, r.Failed(), id}
		if row.WorkspaceID == "" {
			row.WorkspaceID, row.Workspace = answer.Text(r.WorkspaceID), answer.Text(r.WorkspaceName)
		}
		if r.Failed() {
			failed = append(failed, row)
		} else if !p.Failed {
			others = append(others, row)
		}
	}
	byPlace := func(x, y RefreshRow) int { return x.compare(y.Located) }
	slices.SortFunc(failed, byPlace)
	slices.SortFunc(others, byPlace)
	a.Summary, a.Rows = RefreshSummary{new(len(refreshes.ByID)), new(len(failed))}, slices.Concat(failed, others)
	models, err := s.ordinaryOf(ctx, estate.Model)
	a.Gaps = slices.Concat(a.Gaps, flags.Gaps(estate.ModelFlags), unknownRefreshGaps(models, refreshes.ByID, flags.ByID))
	return a, err
}

// unknownRefreshGaps counts the models with no last refresh, except those known not to be refreshable.
func unknownRefreshGaps(models []*store.Item, refreshes map[string]estate.Refresh, flags map[string]estate.ModelFlag) []answer.Gap {
	unknown := 0
	for _, r := range refreshes {
		if r.Status == "" {
			unknown++
		}
	}
	for _, model := range models {
		_, listed := refreshes[model.ID]
		if refreshable := flags[model.ID].Refreshable; !listed && (refreshable == nil || *refreshable) {
			unknown++
		}
	}
	if unknown == 0 {
		return nil
	}
	return []answer.Gap{{Kind: GapRefreshUnknown, Reason: Sentence(
		"the service reports no last refresh for %s; its list covers recent refreshes, and may leave out shared capacity", answer.Count(unknown, "model"))}}
}
