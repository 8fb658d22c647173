package estate

import (
	"net/url"
	"slices"
	"strings"
)

// URL gives the item's address under a portal such as https://app.powerbi.com, or "" if it has none.
func (i *Item) URL(portal string) string {
	if i.Kind == Source {
		return ""
	}
	workspace := portal + "/groups/" + url.PathEscape(i.WorkspaceID)
	var section string
	switch {
	case i.Paginated():
		section = "rdlreports"
	case i.Kind == Model:
		section = "datasets"
	case slices.Contains([]Kind{Report, Dashboard, Dataflow, Datamart, Lakehouse, Warehouse}, i.Kind):
		section = string(i.Kind) + "s"
	default:
		return workspace
	}
	return workspace + "/" + section + "/" + url.PathEscape(i.ID)
}

// IDFromURL returns the id of the item that a Power BI or Fabric address opens.
func IDFromURL(address string) (string, bool) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || (u.Scheme != "https" && u.Scheme != "http") {
		return "", false
	}
	query := u.Query()
	for _, wanted := range []string{"reportId", "reportObjectId", "dashboardId", "dashboardObjectId", "datasetId"} {
		for name, values := range query {
			if strings.EqualFold(name, wanted) && values[0] != "" {
				return NormalID(values[0]), true
			}
		}
	}
	// The first id after the workspace and app is the item; later ones are its pages or tiles.
	var workspace string
	segments := strings.Split(strings.ToLower(u.Path), "/")
	for i := 1; i < len(segments); i++ {
		section, id := segments[i-1], segments[i]
		switch {
		case section == "groups" || section == "workspaces":
			workspace = id
		case section == "apps" || id == "":
		case IsGUID(id), slices.Contains([]string{"reports", "rdlreports", "dashboards", "datasets", "dataflows"}, section):
			return id, true
		}
	}
	return workspace, workspace != "" && workspace != "me"
}
