package powerbi

import (
	"context"

	"github.com/headwater-bi/headwater/internal/microsoft"
)

// member describes a call that needs only a role in the workspace. These have
// no documented quota, so they go unpaced, and a throttle on one holds them all.
func member(path string, ids ...string) microsoft.Call {
	return endpoint(workspaceReads, path, ids...)
}

// Groups lists the workspaces in which the caller has a role. It is not the whole tenant.
func (c *Client) Groups(ctx context.Context) Pages {
	return c.bySkip(ctx, member("/groups"), largestPage, "")
}

// GroupUsers lists who has a role in a workspace.
func (c *Client) GroupUsers(ctx context.Context, groupID string) Pages {
	return c.bySkip(ctx, member("/groups/{}/users", groupID), largestPage, "")
}

// GroupDatasets lists a workspace's semantic models.
func (c *Client) GroupDatasets(ctx context.Context, groupID string) Pages {
	return c.byToken(ctx, member("/groups/{}/datasets", groupID))
}

// GroupReports lists a workspace's reports.
func (c *Client) GroupReports(ctx context.Context, groupID string) Pages {
	return c.byToken(ctx, member("/groups/{}/reports", groupID))
}

// GroupDashboards lists a workspace's dashboards.
func (c *Client) GroupDashboards(ctx context.Context, groupID string) Pages {
	return c.byToken(ctx, member("/groups/{}/dashboards", groupID))
}

// GroupDataflows lists a workspace's dataflows.
func (c *Client) GroupDataflows(ctx context.Context, groupID string) Pages {
	return c.byToken(ctx, member("/groups/{}/dataflows", groupID))
}

// DashboardTiles lists a dashboard's tiles.
func (c *Client) DashboardTiles(ctx context.Context, groupID, dashboardID string) Pages {
	return c.byToken(ctx, member("/groups/{}/dashboards/{}/tiles", groupID, dashboardID))
}

// DatasetSources lists a semantic model's data sources.
func (c *Client) DatasetSources(ctx context.Context, groupID, datasetID string) Pages {
	return c.byToken(ctx, member("/groups/{}/datasets/{}/datasources", groupID, datasetID))
}

// ReportSources lists a paginated report's data sources.
func (c *Client) ReportSources(ctx context.Context, groupID, reportID string) Pages {
	return c.byToken(ctx, member("/groups/{}/reports/{}/datasources", groupID, reportID))
}

// DataflowSources lists a dataflow's data sources.
func (c *Client) DataflowSources(ctx context.Context, groupID, dataflowID string) Pages {
	return c.byToken(ctx, member("/groups/{}/dataflows/{}/datasources", groupID, dataflowID))
}

// DatasetUpstreamDataflows lists the links from all of a workspace's semantic models to dataflows.
func (c *Client) DatasetUpstreamDataflows(ctx context.Context, groupID string) Pages {
	return c.byToken(ctx, member("/groups/{}/datasets/upstreamDataflows", groupID))
}

// DataflowUpstreamDataflows lists the dataflows that one dataflow reads.
func (c *Client) DataflowUpstreamDataflows(ctx context.Context, groupID, dataflowID string) Pages {
	return c.byToken(ctx, member("/groups/{}/dataflows/{}/upstreamDataflows", groupID, dataflowID))
}
