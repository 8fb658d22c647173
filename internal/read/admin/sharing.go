package admin

import (
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/read/jsondoc"
)

// Apps reads the list of apps. Its own lists of users are always empty, and are ignored.
func Apps(page []byte) ([]estate.App, error) {
	return parse(estate.Apps, page, func(n jsondoc.Node) estate.App {
		return estate.App{
			ID: idOf(n, "id"), Name: n.First("name"), Description: n.First("description"),
			WorkspaceID: idOf(n, "workspaceId"), PublishedBy: n.First("publishedBy"), Updated: moment(n.Get("lastUpdate")),
		}
	})
}

// AppUsers reads who may open one app.
func AppUsers(page []byte) ([]estate.Grant, error) { return parse(estate.AppUsers, page, grant) }

// Subscriptions reads those of a report, a dashboard or a person.
func Subscriptions(page []byte) ([]estate.Subscription, error) {
	return parse(estate.Subscriptions, page, func(n jsondoc.Node) estate.Subscription {
		return estate.Subscription{
			ID: idOf(n, "id"), Title: n.First("title"),
			ItemID: idOf(n, "artifactId"), ItemName: n.First("artifactDisplayName"), ItemKind: itemKind(n), Page: n.First("subArtifactDisplayName"),
			Enabled: flag(n.Get("isEnabled")), Frequency: n.First("frequency"), Start: moment(n.Get("startDate")), End: moment(n.Get("endDate")),
			Owner: principal(n.Get("owner")), Recipients: sorted(each(n, "users", principal)),
		}
	})
}

// Links reads publish-to-web or organisation-wide links, which have one shape.
func Links(page []byte) ([]estate.SharedLink, error) {
	return parse(estate.PublicLinks, page, func(n jsondoc.Node) estate.SharedLink {
		return estate.SharedLink{
			ItemID: idOf(n, "artifactId"), ItemName: n.First("displayName"), ItemKind: itemKind(n),
			Right: n.First("accessRight"), Sharer: principal(n.Get("sharer")),
		}
	})
}
