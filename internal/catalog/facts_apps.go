package catalog

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/read/admin"
)

// AppSummary counts the apps.
type AppSummary struct {
	Apps *int `json:"apps"`
}

// Narrate counts the apps.
func (s AppSummary) Narrate() []string { return narrateCount(s.Apps, "app") }

// AppRow is one app. Users is null until they have been collected.
type AppRow struct {
	ID          string      `json:"id"`
	Name        answer.Text `json:"name" table:"App"`
	Description answer.Text `json:"description"`
	WorkspaceID answer.Text `json:"workspace_id"`
	Workspace   answer.Text `json:"workspace" table:"Workspace,omitempty"`
	PublishedBy answer.Text `json:"published_by" table:"Published by"`
	Updated     answer.Time `json:"updated" table:"Updated"`
	Users       *[]Member   `json:"users" table:"Users,omitempty"`
	ShownID     string      `json:"-" table:"Id"`
}

// ListApps lists the apps with their users.
func ListApps(ctx context.Context, s Scope, _ NoParams) (answer.Answer[AppSummary, AppRow], error) {
	listed, err := s.Apps(ctx)
	a := newFactAnswer[AppSummary, AppRow](listed.Coverage, estate.Apps)
	if err != nil {
		return a, err
	}
	users, err := allFacts(ctx, s, estate.AppUsers, admin.AppUsers)
	if err != nil {
		return a, err
	}
	apps := indexFacts(listed, func(app estate.App) string { return app.ID }).ByID
	for id, known := range users {
		// Users saved on their own show that an app exists, unless a later list of apps lacks it.
		if _, found := apps[id]; !found && (!listed.Complete() || !known.Seen.Before(listed.Seen)) {
			apps[id] = estate.App{ID: id}
		}
	}
	places, err := s.locator(ctx, convert(listed.Entries, func(app estate.App) string { return app.WorkspaceID }))
	if err != nil {
		return a, err
	}
	for id, app := range apps {
		row := AppRow{
			ID: id, Name: answer.Text(app.Name), Description: answer.Text(app.Description), ShownID: id,
			WorkspaceID: answer.Text(app.WorkspaceID), Workspace: answer.Text(places.workspaces.Name(app.WorkspaceID)),
			PublishedBy: answer.Text(app.PublishedBy), Updated: answer.Time(app.Updated),
		}
		if users[id].Collected() {
			row.Users = new(members(users[id].Entries))
		}
		a.Rows = append(a.Rows, row)
	}
	slices.SortFunc(a.Rows, func(x, y AppRow) int { return cmp.Or(CompareNames(x.Name, y.Name), cmp.Compare(x.ID, y.ID)) })
	a.Summary.Apps = listed.count(len(apps))
	if len(apps) > 0 {
		a.Gaps = append(a.Gaps, perItemGaps(estate.AppUsers, users, slices.Collect(maps.Keys(apps)), "apps")...)
	}
	return a, nil
}
