package powerbi

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/headwater-bi/headwater/internal/microsoft"
)

// largestPage is the most that $top may ask for.
const largestPage = 5000

// AdminGroups lists every workspace, deleted ones included.
func (c *Client) AdminGroups(ctx context.Context) Pages {
	return c.bySkip(ctx, endpoint(workspaceListings, "/admin/groups"), largestPage, "")
}

// AdminDatasets lists every semantic model, with whether it needs an on-premises gateway.
func (c *Client) AdminDatasets(ctx context.Context) Pages {
	return c.bySkip(ctx, endpoint(modelListings, "/admin/datasets"), largestPage, "")
}

// Refreshables lists models with their last refresh, schedule, capacity and workspace.
func (c *Client) Refreshables(ctx context.Context) Pages {
	return c.bySkip(ctx, endpoint(refreshListings, "/admin/capacities/refreshables"), 1000, "capacity,group")
}

// Apps lists every app.
func (c *Client) Apps(ctx context.Context) Pages {
	return c.bySkip(ctx, endpoint(appListings, "/admin/apps"), largestPage, "")
}

// AppUsers lists who may open an app.
func (c *Client) AppUsers(ctx context.Context, appID string) Pages {
	return c.byToken(ctx, endpoint(appUserListings, "/admin/apps/{}/users", appID))
}

// ReportSubscriptions lists the subscriptions to a report.
func (c *Client) ReportSubscriptions(ctx context.Context, reportID string) Pages {
	return c.byToken(ctx, endpoint(reportSubscriptionListings, "/admin/reports/{}/subscriptions", reportID))
}

// DashboardSubscriptions lists the subscriptions to a dashboard.
func (c *Client) DashboardSubscriptions(ctx context.Context, dashboardID string) Pages {
	return c.byToken(ctx, endpoint(dashboardSubscriptionListings, "/admin/dashboards/{}/subscriptions", dashboardID))
}

// Capacities lists every capacity.
func (c *Client) Capacities(ctx context.Context) Pages {
	return c.byToken(ctx, endpoint(capacityListings, "/admin/capacities"))
}

// Pipelines lists deployment pipelines with their stages and users.
func (c *Client) Pipelines(ctx context.Context) Pages {
	return c.bySkip(ctx, endpoint(pipelineListings, "/admin/pipelines"), largestPage, "stages,users")
}

// PublishedToWeb lists the items that anyone on the internet can open.
func (c *Client) PublishedToWeb(ctx context.Context) Pages {
	return c.byToken(ctx, endpoint(publishToWebListings, "/admin/widelySharedArtifacts/publishedToWeb"))
}

// OrganizationLinks lists the items shared by a link that works for the whole organisation.
func (c *Client) OrganizationLinks(ctx context.Context) Pages {
	return c.byToken(ctx, endpoint(organisationWideLinkListings, "/admin/widelySharedArtifacts/linksSharedToWholeOrganization"))
}

// TenantSettings lists the tenant's switches, from the Fabric API.
func (c *Client) TenantSettings(ctx context.Context) Pages {
	return c.byToken(ctx, microsoft.Call{API: microsoft.Fabric, Path: "/v1/admin/tenantsettings", Quota: tenantSettingListings})
}

// ExportDataflow fetches a dataflow's definition, its model.json.
func (c *Client) ExportDataflow(ctx context.Context, dataflowID string) ([]byte, error) {
	call := endpoint(dataflowExports, "/admin/dataflows/{}/export", dataflowID)
	call.Check = func(body []byte) error {
		model, err := microsoft.Decode[struct {
			Name     string         `json:"name"`
			Entities microsoft.List `json:"entities"`
			Mashup   jsontext.Value `json:"pbi:mashup"`
		}](body)
		if err == nil && model.Name == "" && !model.Entities.Present && model.Mashup == nil {
			return errors.New("it is not a dataflow")
		}
		return err
	}
	return c.transport.Do(ctx, call)
}
