package simulator

import (
	"errors"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/simulator/company"
)

const maxAdminTop = 5000

type adminGroupJSON struct {
	groupJSON
	Description string          `json:"description,omitempty"`
	State       company.State   `json:"state"`
	PipelineID  string          `json:"pipelineId,omitempty"`
	Users       []groupUserJSON `json:"users,omitzero"`
	Reports     []reportJSON    `json:"reports,omitzero"`
	Dashboards  []dashboardJSON `json:"dashboards,omitzero"`
	Datasets    []datasetJSON   `json:"datasets,omitzero"`
	Dataflows   []dataflowJSON  `json:"dataflows,omitzero"`
}

func (s *Server) adminGroups(c *call) reply {
	expand, expandErr := c.expansions("users", "reports", "dashboards", "datasets", "dataflows", "workbooks")
	page, err := listing[*company.Workspace]{needsTop: true, maxTop: maxAdminTop, fields: groupFields()}.page(s, c, s.tenant.Workspaces())
	if err = errors.Join(err, expandErr); err != nil {
		return c.invalid(err)
	}
	return odata(c, "groups", mapped(page, func(w *company.Workspace) adminGroupJSON {
		return adminGroupJSON{
			groupJSON: groupOf(w), Description: w.Description, State: w.State, PipelineID: s.pipelineOf(w),
			Users:      expanded(expand["users"], w.Grants, groupUserOf),
			Reports:    expanded(expand["reports"], w.Reports, reportOf),
			Dashboards: expanded(expand["dashboards"], w.Dashboards, dashboardOf),
			Datasets:   expanded(expand["datasets"], w.Models, datasetOf),
			Dataflows:  expanded(expand["dataflows"], w.Dataflows, dataflowOf),
		}
	}))
}

func expanded[T, U any](wanted bool, list []T, convert func(T) U) []U {
	if !wanted {
		return nil
	}
	return mapped(list, convert)
}

func (s *Server) pipelineOf(w *company.Workspace) string {
	for _, p := range s.tenant.Pipelines {
		if slices.Contains(p.Stages, w.ID) {
			return p.ID
		}
	}
	return ""
}

// live gathers a kind of item from every workspace that is not deleted.
func live[T any](t *company.Tenant, items func(*company.Workspace) []T) (all []T) {
	for _, w := range t.Workspaces() {
		if w.State != company.Deleted {
			all = append(all, items(w)...)
		}
	}
	return all
}

func (s *Server) models() []*company.Model {
	return live(s.tenant, func(w *company.Workspace) []*company.Model { return w.Models })
}

func modelFields() fields[*company.Model] {
	return fields[*company.Model]{
		"id":   func(m *company.Model) string { return m.ID },
		"name": func(m *company.Model) string { return m.Name },
	}
}

func (s *Server) adminDatasets(c *call) reply {
	page, err := listing[*company.Model]{fields: modelFields()}.page(s, c, s.models())
	if err != nil {
		return c.invalid(err)
	}
	return odata(c, "datasets", mapped(page, func(m *company.Model) datasetJSON {
		out := datasetOf(m)
		out.WorkspaceID = m.WorkspaceID
		return out
	}))
}

func (s *Server) apps(c *call) reply {
	type appJSON struct {
		ID          string `json:"id"`
		Name        string `json:"name"`
		Description string `json:"description"`
		Updated     string `json:"lastUpdate"`
		Publisher   string `json:"publishedBy,omitempty"`
		WorkspaceID string `json:"workspaceId"`
	}
	page, err := listing[*company.App]{needsTop: true}.page(s, c, s.tenant.Apps)
	if err != nil {
		return c.invalid(err)
	}
	return odata(c, "apps", mapped(page, func(a *company.App) appJSON {
		out := appJSON{ID: a.ID, Name: a.Name, Description: a.Description, Updated: company.Zoned(a.Updated), WorkspaceID: a.WorkspaceID}
		if a.Publisher != nil {
			out.Publisher = a.Publisher.Name
		}
		return out
	}))
}

func (s *Server) appUsers(c *call) reply {
	type userJSON struct {
		Right string `json:"appUserAccessRight"`
		company.PrincipalJSON
	}
	for _, a := range s.tenant.Apps {
		if strings.EqualFold(a.ID, c.params[0]) {
			return odata(c, "users", mapped(a.Grants, func(g company.Grant) userJSON { return userJSON{g.Right, g.To.JSON()} }))
		}
	}
	return c.notFound()
}

type capacityJSON struct {
	ID     string   `json:"id"`
	Name   string   `json:"displayName"`
	Admins []string `json:"admins"`
	SKU    string   `json:"sku"`
	State  string   `json:"state"`
	Right  string   `json:"capacityUserAccessRight"`
	Region string   `json:"region"`
}

func capacityOf(c company.Capacity) capacityJSON {
	return capacityJSON{c.ID, c.Name, mapped(c.Admins, (*company.Principal).Identifier), c.SKU, "Active", "None", c.Region}
}

func (s *Server) capacities(c *call) reply {
	return odata(c, "capacities", mapped(s.tenant.Capacities, capacityOf))
}

type pipelineJSON struct {
	ID     string             `json:"id"`
	Name   string             `json:"displayName"`
	Stages []stageJSON        `json:"stages,omitzero"`
	Users  []pipelineUserJSON `json:"users,omitzero"`
}

type stageJSON struct {
	Order         int    `json:"order"`
	WorkspaceID   string `json:"workspaceId,omitempty"`
	WorkspaceName string `json:"workspaceName,omitempty"`
}

type pipelineUserJSON struct {
	Right      string `json:"accessRight"`
	Identifier string `json:"identifier"`
	Type       string `json:"principalType"`
}

func (s *Server) pipelines(c *call) reply {
	expand, expandErr := c.expansions("stages", "users")
	page, err := listing[company.Pipeline]{maxTop: maxAdminTop}.page(s, c, s.tenant.Pipelines)
	if err = errors.Join(err, expandErr); err != nil {
		return c.invalid(err)
	}
	admin := func(p *company.Principal) pipelineUserJSON { return pipelineUserJSON{"Admin", p.Identifier(), p.Type} }
	return odata(c, "pipelines", mapped(page, func(p company.Pipeline) pipelineJSON {
		out := pipelineJSON{p.ID, p.Name, expanded(expand["stages"], p.Stages, s.stageOf), expanded(expand["users"], p.Admins, admin)}
		for i := range out.Stages {
			out.Stages[i].Order = i
		}
		return out
	}))
}

func (s *Server) stageOf(workspaceID string) stageJSON {
	if w := s.tenant.Workspace(workspaceID); w != nil {
		return stageJSON{WorkspaceID: w.ID, WorkspaceName: w.Name}
	}
	return stageJSON{}
}
