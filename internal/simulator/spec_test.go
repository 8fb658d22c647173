package simulator_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/simulator"
	"github.com/headwater-bi/headwater/internal/simulator/company"
	"github.com/headwater-bi/headwater/internal/simulator/conformance"
)

func TestScansMeetTheSpecification(t *testing.T) {
	for _, options := range []simulator.Options{{}, {MetadataOff: true}, {ExpressionsOff: true}} {
		c := newClient(t, options)
		c.transport = conformance.Wrap(t, c.transport)
		c.get(since(day)+"&excludePersonalWorkspaces=true&excludeInActiveWorkspaces=false", http.StatusOK)
		c.get("admin/workspaces/modified", http.StatusOK)
		id := c.startScan(append(c.tenant.WorkspaceIDs(), company.ID("nothing"))...)
		c.scanStatus(id)
		c.scanResult(id)
		c.Inject(simulator.Fault{Kind: simulator.ScanFails})
		c.scanStatus(c.startScan(c.hubWorkspace()))
	}
}

func TestEveryOtherCallMeetsTheSpecification(t *testing.T) {
	c := newClient(t, simulator.Options{PageSize: 1, ActivityPageSize: 50, MemberOf: company.Demo(time.Now()).WorkspaceIDs()})
	c.transport = conformance.Wrap(t, c.transport)
	c.activity(activityPath(time.Now().Add(-day)))
	paths := []string{
		"admin/groups?$top=5000&$expand=users,reports,dashboards,datasets,dataflows", "admin/datasets",
		"admin/capacities/refreshables?$top=1000&$expand=capacity,group", "admin/capacities", "admin/pipelines?$expand=stages,users",
		"admin/apps?$top=10", "admin/apps/" + c.tenant.Apps[0].ID + "/users", "/v1/admin/tenantsettings",
		string(simulator.OpPublishedToWeb), string(simulator.OpOrganisationLinks),
	}
	for _, group := range c.page("groups?$top=100").Value {
		paths = append(paths, pathsOf(c.tenant.Workspace(group.ID))...)
	}
	for _, path := range paths {
		c.get(path, http.StatusOK)
	}
}

func pathsOf(w *company.Workspace) (paths []string) {
	group := "groups/" + w.ID + "/"
	for _, list := range []string{"datasets", "reports", "dashboards", "dataflows", "users", "datasets/upstreamDataflows"} {
		paths = append(paths, group+list)
	}
	for _, m := range w.Models {
		paths = append(paths, group+"datasets/"+m.ID+"/datasources")
	}
	for _, r := range w.Reports {
		paths = append(paths, group+"reports/"+r.ID+"/datasources", "admin/reports/"+r.ID+"/subscriptions")
	}
	for _, d := range w.Dashboards {
		paths = append(paths, group+"dashboards/"+d.ID+"/tiles", "admin/dashboards/"+d.ID+"/subscriptions")
	}
	for _, d := range w.Dataflows {
		paths = append(paths, group+"dataflows/"+d.ID+"/datasources", group+"dataflows/"+d.ID+"/upstreamDataflows", "admin/dataflows/"+d.ID+"/export")
	}
	return paths
}
