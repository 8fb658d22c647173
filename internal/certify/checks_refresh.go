package certify

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/tabular"
	"github.com/headwater-bi/headwater/internal/trace"
)

func (in inspection) checkRefresh(ctx context.Context) (Check, error) {
	model := in.subject
	switch {
	case in.model != nil:
		model = in.model
	case in.Kind == estate.Report && (!in.Paginated() || in.ScanLinks(estate.ReadsModel)):
		return Unknown.since("its model is in no current scan"), nil
	case in.Kind == estate.Report:
		return NotApplicable.since("it queries its sources as it is read"), nil
	case in.Kind != estate.Model:
		return NotApplicable.since("the admin APIs give no refresh results for a %s", in.Kind.Noun()), nil
	}
	refreshes, flags, err := in.refreshFacts(ctx)
	if err != nil {
		return Check{}, err
	}
	workspaces := catalog.Workspaces{}
	if err := workspaces.Load(ctx, in.View, []*store.Item{model.Item}); err != nil {
		return Check{}, err
	}
	last := refreshes.ByID[model.ID]
	switch {
	case last.Status != "":
		return in.judgeRefresh(last, refreshes.Seen), nil
	case NeverRefreshed(model.Item, flags.ByID[model.ID]), holdsNoData(model.tables):
		return NotApplicable.since("the model is not one that is refreshed"), nil
	case !refreshes.Collected():
		return Unknown.since("refresh results have not been collected; run headwater collect"), nil
	case last.ModelID == "" && outOfReach(workspaces[model.WorkspaceID], refreshes):
		return NotApplicable.since("the model is on no capacity, and the admin APIs gave refresh results only for those that are"), nil
	}
	return Unknown.since("the service reports no recent refresh of the model; refresh it and collect again, or ask for a waiver"), nil
}

// NeverRefreshed reports whether the service says that a model has no refresh: it queries its source, or is sent its rows.
func NeverRefreshed(model *store.Item, flag estate.ModelFlag) bool {
	if flag.Refreshable != nil {
		return !*flag.Refreshable
	}
	provider := strings.ToLower(model.Type)
	return slices.ContainsFunc([]string{"directquery", "liveconnection", "realtime"}, func(mode string) bool { return strings.Contains(provider, mode) })
}

// outOfReach is true of a workspace on no capacity, if the whole list of refreshes shows no model from such a place.
func outOfReach(workspace *store.Item, refreshes catalog.FactsByID[estate.Refresh]) bool {
	for _, listed := range refreshes.ByID {
		if listed.CapacityID == "" {
			return false
		}
	}
	return workspace != nil && workspace.CapacityID == "" && refreshes.Complete()
}

func holdsNoData(model *tabular.Model) bool {
	live := func(t tabular.Table) bool {
		return estate.SameName(t.StorageMode, "DirectQuery") || estate.SameName(t.StorageMode, "DirectLake")
	}
	return model != nil && slices.ContainsFunc(model.Tables, live) &&
		!slices.ContainsFunc(model.Tables, func(t tabular.Table) bool { return !live(t) && trace.Loaded(&t) })
}

func (in inspection) judgeRefresh(last estate.Refresh, seen time.Time) Check {
	days := in.Settings.Certify.RefreshDays
	tooOld := func(then, now time.Time) bool { return days > 0 && now.Sub(then) > time.Duration(days)*day }
	switch {
	case tooOld(seen, Moment(in.Scope)):
		return Unknown.since("refresh results were last collected on %s; run headwater collect", answer.Time(seen).Short())
	case last.Failed():
		return Fail.since("the model's last refresh failed")
	case estate.SameName(last.Status, "Disabled"):
		return Fail.since("the model's refresh is disabled")
	case estate.SameName(last.Status, "Unknown") && last.Count != nil && *last.Count > 1 && last.Failures != nil && *last.Failures == 0:
		return Pass.since("a refresh was under way, and none of the week's others failed")
	case !estate.SameName(last.Status, "Completed"):
		return Unknown.since("the model's last refresh has the status %q", last.Status)
	case !last.Started.IsZero() && tooOld(last.Started, seen):
		return Fail.since("the model was last refreshed on %s, more than %s before the results were collected", answer.Time(last.Started).Short(), answer.Count(days, "day"))
	case last.Failures != nil && *last.Failures > in.Settings.Certify.MaxRefreshFailures:
		return Fail.since("the model's refresh failed %s in seven days", answer.Count(*last.Failures, "time"))
	}
	return Pass.since("the model's last refresh completed")
}
