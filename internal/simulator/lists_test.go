package simulator_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/simulator"
	"github.com/headwater-bi/headwater/internal/simulator/company"
)

func TestTopAndSkipWalkAWholeList(t *testing.T) {
	simulate(t, simulator.Options{MaxTop: 7}, func(c *client) {
		var ids []string
		for {
			values := c.page(fmt.Sprintf("admin/groups?$top=5000&$skip=%d", len(ids))).Value
			if len(values) == 0 {
				break
			}
			for _, v := range values {
				ids = append(ids, v.ID)
			}
		}
		equal(c.t, "same ids", slices.Equal(ids, c.tenant.WorkspaceIDs()), true)
		equal(c.t, "requests", c.Count(simulator.OpAdminGroups), 7)
	})
}

func TestListParameters(t *testing.T) {
	simulate(t, simulator.Options{}, func(c *client) {
		equal(c.t, "deleted", len(c.page("admin/groups?$top=50&"+filter("state eq 'Deleted'")).Value), 1)
		equal(c.t, "others", len(c.page("admin/groups?$top=50&"+filter("state eq 'Active' and type ne 'PersonalGroup'")).Value), 34)
		for _, path := range []string{
			"admin/groups", "admin/groups?$top=5001", "admin/groups?$top=1&$expand=gateways", "admin/apps",
			"admin/groups?$top=1&" + filter("state eq 'Active' or state eq 'Deleted'"),
			"admin/capacities/refreshables", "admin/capacities/refreshables?$top=1&$expand=groups",
		} {
			c.get(path, http.StatusBadRequest)
		}
	})
}

func TestTokenPagedLists(t *testing.T) {
	simulate(t, simulator.Options{PageSize: 1}, func(c *client) {
		walk := func(path string, next func(page) string) (seen []entry) {
			for query, more := "", true; more; {
				p := c.page(path + query)
				seen = slices.Concat(seen, p.Value, p.Shared)
				query, more = next(p), p.Token != "" || p.NextLink != ""
			}
			return slices.Compact(seen)
		}
		link := func(p page) string { return "?" + p.NextLink[strings.Index(p.NextLink, "?")+1:] }
		equal(c.t, "links", len(walk(string(simulator.OpOrganisationLinks), func(p page) string { return "?continuationToken='" + p.Token + "'" })), 2)
		equal(c.t, "settings", len(walk("/v1/admin/tenantsettings", func(p page) string { return "?continuationToken=" + p.Token })), len(c.tenant.Settings))
		equal(c.t, "top labels", len(walk("/"+string(simulator.OpLabels), link)), 3)
		equal(c.t, "all labels", len(walk("/"+string(simulator.OpLabelsBeta), link)), 5)
	})
}

func TestRefreshablesAndGatewayFlag(t *testing.T) {
	simulate(t, simulator.Options{}, func(c *client) {
		refresh := func(name string) string {
			return c.get("admin/capacities/refreshables?$top=1&$expand=capacity,group&"+filter("name eq '"+name+"'"), http.StatusOK).body
		}
		contains(c.t, refresh("Catalogue Mailings"), `"status":"Failed"`, true)
		contains(c.t, refresh("Scratch Forecast"), "lastRefresh", false)
		for _, part := range []string{`"startTime":"2026-03-11T0`, `"sku":"F64"`, company.HubWorkspace, `"refreshCount":7`} {
			contains(c.t, refresh(company.HubModel), part, true)
		}
		for name, needed := range map[string]bool{"General Ledger": true, "Deliveries": false} {
			contains(c.t, c.get("admin/datasets?"+filter("name eq '"+name+"'"), http.StatusOK).body, `"isOnPremGatewayRequired":true`, needed)
		}
	})
}

func TestDataflowExportHoldsQueriesAndLinks(t *testing.T) {
	simulate(t, simulator.Options{}, func(c *client) {
		d := c.tenant.WorkspaceNamed("Curated Data").Dataflows[0]
		definition := c.get("admin/dataflows/"+d.ID+"/export", http.StatusOK).body
		upstream := d.UpstreamDataflows[0]
		for _, part := range []string{
			`section Section1;\r\nshared #\"Order Lines\" = let`, `"modelId":"` + upstream.WorkspaceID + "/" + upstream.ID,
			`{"name":"OrderDate","dataType":"dateTime"}`,
		} {
			contains(c.t, definition, part, true)
		}
		c.get("admin/dataflows/"+company.ID("nothing")+"/export", http.StatusNotFound)
	})
}

func TestNonAdminSeesOnlyItsWorkspaces(t *testing.T) {
	hub := company.Demo(time.Now()).WorkspaceNamed(company.HubWorkspace).ID
	simulate(t, simulator.Options{NotAdmin: true, MemberOf: []string{hub}}, func(c *client) {
		c.get("admin/workspaces/modified", http.StatusUnauthorized)
		equal(c.t, "workspaces", slices.Equal(c.page("groups").Value, []entry{{ID: hub}}), true)
		contains(c.t, c.get("groups/"+hub+"/datasets", http.StatusOK).body, company.HubModel, true)
		c.get("groups/"+c.tenant.WorkspaceNamed("Treasury").ID+"/datasets", http.StatusUnauthorized)
		c.get("groups/"+hub+"/datasets/"+c.tenant.ModelNamed(company.ExcelModel).ID+"/datasources", http.StatusNotFound)
	})
}
