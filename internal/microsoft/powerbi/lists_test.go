package powerbi

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/headwater-bi/headwater/internal/microsoft"
)

func TestAddresses(t *testing.T) {
	c, s := serve(t, `{"value":[]}`)
	ctx := t.Context()
	for want, pages := range map[string]Pages{
		"/admin/groups?$top=5000":   c.AdminGroups(ctx),
		"/admin/datasets?$top=5000": c.AdminDatasets(ctx),
		"/admin/capacities/refreshables?$top=1000&$expand=capacity,group": c.Refreshables(ctx),
		"/admin/apps?$top=5000":                                       c.Apps(ctx),
		"/admin/apps/a%2F%3Fb/users":                                  c.AppUsers(ctx, "a/?b"),
		"/admin/reports/r/subscriptions":                              c.ReportSubscriptions(ctx, "r"),
		"/admin/dashboards/d/subscriptions":                           c.DashboardSubscriptions(ctx, "d"),
		"/admin/capacities":                                           c.Capacities(ctx),
		"/admin/pipelines?$top=5000&$expand=stages,users":             c.Pipelines(ctx),
		"/admin/widelySharedArtifacts/publishedToWeb":                 c.PublishedToWeb(ctx),
		"/admin/widelySharedArtifacts/linksSharedToWholeOrganization": c.OrganizationLinks(ctx),
		"/groups?$top=5000":                                           c.Groups(ctx),
		"/groups/g/users?$top=5000":                                   c.GroupUsers(ctx, "g"),
		"/groups/g/datasets":                                          c.GroupDatasets(ctx, "g"),
		"/groups/g/reports":                                           c.GroupReports(ctx, "g"),
		"/groups/g/dashboards":                                        c.GroupDashboards(ctx, "g"),
		"/groups/g/dataflows":                                         c.GroupDataflows(ctx, "g"),
		"/groups/g/dashboards/d/tiles":                                c.DashboardTiles(ctx, "g", "d"),
		"/groups/g/datasets/m/datasources":                            c.DatasetSources(ctx, "g", "m"),
		"/groups/g/reports/r/datasources":                             c.ReportSources(ctx, "g", "r"),
		"/groups/g/dataflows/f/datasources":                           c.DataflowSources(ctx, "g", "f"),
		"/groups/g/datasets/upstreamDataflows":                        c.DatasetUpstreamDataflows(ctx, "g"),
		"/groups/g/dataflows/f/upstreamDataflows":                     c.DataflowUpstreamDataflows(ctx, "g", "f"),
	} {
		s.requests = nil
		got, err := all(pages)
		must(t, err)
		equal(t, len(got), 1)
		equal(t, s.requests, []string{root + want})
	}
}

// entries gives a page that holds the numbers from one up to another.
func entries(from, to int, extra string) string {
	var list []string
	for i := from; i < to; i++ {
		list = append(list, fmt.Sprintf(`{"id":"%d"}`, i))
	}
	return `{` + extra + `"value":[` + strings.Join(list, ",") + `]}`
}

func TestSkipPagingReachesTheEnd(t *testing.T) {
	const later = `{"message":"Retry in 600 seconds."}`
	for name, c := range map[string]struct {
		replies []string
		skips   string
		err     error
	}{
		"one more than a page": {[]string{entries(0, 5000, ""), later, entries(5000, 5001, "")}, "0 5000 5000", nil},
		"exactly a page":       {[]string{entries(0, 5000, ""), entries(0, 0, "")}, "0 5000", nil},
		"capped pages":         {[]string{entries(0, 100, ""), entries(100, 101, "")}, "0 100", nil},
		"a count of more":      {[]string{entries(0, 3, `"@odata.count":4,`), entries(3, 4, `"@odata.count":4,`)}, "0 3", nil},
		"skip is ignored":      {[]string{entries(0, 5000, "")}, "0 5000", microsoft.ErrEndlessPaging},
		"a page is refused":    {[]string{entries(0, 5000, ""), "401"}, "0 5000 5000", microsoft.ErrNotAuthorized},
	} {
		synctest.Test(t, func(t *testing.T) {
			client, s := serve(t, c.replies...)
			_, err := all(client.AdminGroups(t.Context()))
			first := root + "/admin/groups?$top=5000"
			skips := strings.NewReplacer(first+"&$skip=", "", first, "0").Replace(strings.Join(s.requests, " "))
			if skips != c.skips || !errors.Is(err, c.err) {
				t.Errorf("%s: skipped %s, then %v", name, skips, err)
			}
		})
	}
}

func TestTokenPagingAndListKeys(t *testing.T) {
	c, s := serve(t,
		`{"ArtifactAccessEntities":[1],"continuationToken":"LD%3D"}`, `{"artifactAccessEntities":[],"continuationToken":""}`,
		`{"tenantSettings":[1],"continuationToken":"MS="}`, `{"value":[2],"tenantSettings":[2]}`,
		`{"SubscriptionEntities":[1]}`, `[1]`)
	var counts []int
	for _, pages := range []Pages{c.PublishedToWeb(t.Context()), c.TenantSettings(t.Context()), c.ReportSubscriptions(t.Context(), "r"), c.Capacities(t.Context())} {
		got, err := all(pages)
		must(t, err)
		counts = append(counts, len(got))
	}
	equal(t, counts, []int{2, 2, 1, 1})
	equal(t, s.requests[1], root+"/admin/widelySharedArtifacts/publishedToWeb?continuationToken='LD%3D'")
	equal(t, s.requests[3], "GET https://fabric.test/v1/admin/tenantsettings?continuationToken=MS%3D")
}

func TestExportDataflow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const model = `{"pbi:mashup":{"document":"section S;"}}`
		c, s := serve(t, `{"message":"busy"}`, "\ufeff"+model)
		body, err := c.ExportDataflow(t.Context(), "f")
		must(t, err)
		equal(t, string(body), model)
		equal(t, s.requests[1], root+"/admin/dataflows/f/export")
	})
}
