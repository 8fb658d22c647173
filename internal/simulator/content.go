package simulator

import (
	"slices"

	"github.com/headwater-bi/headwater/internal/simulator/company"
)

// The shapes in this file are shared by the admin lists and the calls under /groups.

const portal = "https://app.simulator.example/groups/"

type groupJSON struct {
	ID         string `json:"id"`
	Name       string `json:"name"`
	Type       string `json:"type"`
	ReadOnly   bool   `json:"isReadOnly"`
	Dedicated  bool   `json:"isOnDedicatedCapacity"`
	CapacityID string `json:"capacityId,omitempty"`
}

func groupOf(w *company.Workspace) groupJSON {
	return groupJSON{ID: w.ID, Name: w.Name, Type: groupType(w), Dedicated: w.CapacityID != "", CapacityID: w.CapacityID}
}

// groupType differs from the type in a scan.
func groupType(w *company.Workspace) string {
	if w.Type == company.Personal {
		return "PersonalGroup"
	}
	return "Workspace"
}

func groupFields() fields[*company.Workspace] {
	return fields[*company.Workspace]{
		"id":    func(w *company.Workspace) string { return w.ID },
		"name":  func(w *company.Workspace) string { return w.Name },
		"state": func(w *company.Workspace) string { return string(w.State) },
		"type":  groupType,
	}
}

type groupUserJSON struct {
	Right string `json:"groupUserAccessRight"`
	company.PrincipalJSON
}

func groupUserOf(g company.Grant) groupUserJSON { return groupUserJSON{g.Right, g.To.JSON()} }

type datasetJSON struct {
	ID            string `json:"id"`
	Name          string `json:"name"`
	Description   string `json:"description,omitempty"`
	WebURL        string `json:"webUrl"`
	ConfiguredBy  string `json:"configuredBy,omitempty"`
	Refreshable   bool   `json:"isRefreshable"`
	NeedsIdentity bool   `json:"isEffectiveIdentityRequired"`
	NeedsRoles    bool   `json:"isEffectiveIdentityRolesRequired"`
	NeedsGateway  bool   `json:"isOnPremGatewayRequired"`
	StorageMode   string `json:"targetStorageMode"`
	Created       string `json:"createdDate"`
	Provider      string `json:"contentProviderType"`
	WorkspaceID   string `json:"workspaceId,omitempty"`
}

func datasetOf(m *company.Model) datasetJSON {
	return datasetJSON{
		ID: m.ID, Name: m.Name, Description: m.Description, WebURL: portal + m.WorkspaceID + "/datasets/" + m.ID,
		ConfiguredBy: m.OwnerEmail(), Refreshable: m.Refresh != nil, NeedsIdentity: len(m.Roles) > 0, NeedsRoles: len(m.Roles) > 0,
		NeedsGateway: slices.ContainsFunc(m.Sources, func(s *company.Source) bool { return s.OnPremises }),
		StorageMode:  "Abf", Created: company.Zoned(m.Created), Provider: m.Provider,
	}
}

type reportJSON struct {
	ID               string `json:"id"`
	Type             string `json:"reportType"`
	Name             string `json:"name"`
	Description      string `json:"description,omitempty"`
	WebURL           string `json:"webUrl"`
	ModelID          string `json:"datasetId,omitempty"`
	ModelWorkspaceID string `json:"datasetWorkspaceId,omitempty"`
	AppID            string `json:"appId,omitempty"`
	OriginalID       string `json:"originalReportObjectId,omitempty"`
}

func reportOf(r *company.Report) reportJSON {
	return reportJSON{r.ID, r.Type(), r.Name, r.Description, portal + r.WorkspaceID + "/reports/" + r.ID,
		r.Model.ID, r.Model.WorkspaceID, r.AppID, r.OriginalID}
}

type dashboardJSON struct {
	ID       string `json:"id"`
	Name     string `json:"displayName"`
	ReadOnly bool   `json:"isReadOnly"`
	WebURL   string `json:"webUrl"`
	AppID    string `json:"appId,omitempty"`
}

func dashboardOf(d *company.Dashboard) dashboardJSON {
	return dashboardJSON{ID: d.ID, Name: d.Name, WebURL: portal + d.WorkspaceID + "/dashboards/" + d.ID, AppID: d.AppID}
}

type dataflowJSON struct {
	ID           string `json:"objectId"`
	Name         string `json:"name"`
	Description  string `json:"description,omitempty"`
	ConfiguredBy string `json:"configuredBy,omitempty"`
}

func dataflowOf(d *company.Dataflow) dataflowJSON {
	return dataflowJSON{d.ID, d.Name, d.Description, d.OwnerEmail()}
}
