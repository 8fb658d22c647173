package collect

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/microsoft"
	"github.com/headwater-bi/headwater/internal/microsoft/powerbi"
	"github.com/headwater-bi/headwater/internal/read/jsondoc"
	"github.com/headwater-bi/headwater/internal/read/text"
	"github.com/headwater-bi/headwater/internal/store"
)

// memberInventory reads the workspaces that the caller belongs to, through the calls
// that need no administrator. One that has gone from view is not known to be deleted, and stays.
func (r *run) memberInventory(ctx context.Context) Row {
	tally := newScans(r)
	tally.why, tally.failures = "as a member", map[string]string{}
	limited := store.BlindSpot{Kind: store.Limited, Reason: "This is partial: it was collected without an administrator's rights, so it holds " +
		"only the workspaces that the caller belongs to, and no schemas, endorsements or Fabric items."}
	err := r.claimForMember(ctx, limited)
	if err == nil {
		err = r.readGroups(ctx, tally)
	}
	row := Row{Part: Inventory, Outcome: Done, Done: tally.done, Detail: answer.Text(tally.describe(tally.total))}
	spots := append(failedSpots(tally.failures), limited)
	if err == nil {
		err = r.state.SetBlindSpots(ctx, spots)
	}
	if err != nil {
		return r.failed(row, err)
	}
	for _, spot := range spots {
		r.gap(spot.Kind, spot.Subject, "%s", spot.Reason)
	}
	if len(tally.failures) > 0 || tally.faults > 0 {
		row.Outcome = Partial
	}
	return row
}

// claimForMember refuses to write over a scan, since what a member cannot see would look deleted.
func (r *run) claimForMember(ctx context.Context, limited store.BlindSpot) error {
	view, err := r.store.View(ctx, r.Settings.Tenant, time.Time{})
	if err != nil || slices.Contains(view.BlindSpots, limited) {
		return err
	}
	if view.Snapshot > 0 {
		return fmt.Errorf("the tenant %q holds scans, which a member's narrower view would overwrite; collect under another --tenant", r.Settings.Tenant)
	}
	return r.state.SetBlindSpots(ctx, []store.BlindSpot{limited})
}

func (r *run) readGroups(ctx context.Context, tally *scans) error {
	groups, err := entries(r.api.Groups(ctx))
	if err != nil {
		return err
	}
	if chosen := r.chosen(); len(chosen) > 0 {
		groups = slices.DeleteFunc(groups, func(g jsondoc.Node) bool { return !holds(chosen, estate.NormalID(g.First("id"))) })
	}
	tally.total = len(groups)
	for _, group := range groups {
		began := time.Now().UTC().Truncate(time.Millisecond)
		g := &groupReader{ctx: ctx, api: r.api, id: group.First("id")}
		scan := g.asScan(group)
		if g.err != nil && hopeless(g.err) && !refused(g.err) {
			return g.err
		}
		if g.err != nil {
			tally.giveUp([]string{estate.NormalID(g.id)}, g.err)
			continue
		}
		stored, err := r.feed.AddScan(ctx, scan, began)
		if err != nil {
			return err
		}
		tally.count(stored)
		tally.advance(1)
	}
	return nil
}

// refused is an answer about one item, where the caller's role is too low or the item has no such thing.
func refused(err error) bool {
	failure, ok := errors.AsType[*microsoft.Error](err)
	return ok && failure.Status/100 == 4 && !errors.Is(err, microsoft.ErrTokenExpired) && !errors.Is(err, microsoft.ErrUnavailable)
}

func entries(pages powerbi.Pages) ([]jsondoc.Node, error) {
	var found []jsondoc.Node
	for page, err := range pages {
		if err != nil {
			return nil, err
		}
		onPage, err := valueList(page)
		if err != nil {
			return nil, err
		}
		found = append(found, onPage...)
	}
	return found, nil
}

func parse(reply []byte) (jsondoc.Node, error) {
	valid, err := jsondoc.Check(bytes.TrimPrefix(reply, []byte(text.BOM)))
	if err != nil {
		return jsondoc.Node{}, &answer.Refusal{Reason: err}
	}
	doc, err := jsondoc.Parse(text.Repair(valid))
	if err != nil {
		return jsondoc.Node{}, &answer.Refusal{Reason: err}
	}
	return doc.Root(), nil
}

func valueList(page []byte) ([]jsondoc.Node, error) {
	root, err := parse(page)
	return root.List("value"), err
}

// groupReader puts one workspace's replies together in the shape of a scan result. Its first error stops it.
type groupReader struct {
	ctx     context.Context
	api     *powerbi.Client
	id      string
	sources []string
	err     error
}

func (g *groupReader) need(pages powerbi.Pages) (found []jsondoc.Node) {
	if g.err == nil {
		found, g.err = entries(pages)
	}
	return found
}

// want is need for what a viewer may not read. Without it the item has no source, which answers report.
func (g *groupReader) want(pages powerbi.Pages) []jsondoc.Node {
	before := g.err
	found := g.need(pages)
	if before == nil && refused(g.err) {
		g.err = nil
	}
	return found
}

func (g *groupReader) asScan(group jsondoc.Node) []byte {
	ctx, api := g.ctx, g.api
	flowLinks := g.want(api.DatasetUpstreamDataflows(ctx, g.id))
	models := g.each(api.GroupDatasets(ctx, g.id), func(_ jsondoc.Node, id string) []string {
		return []string{g.usages(api.DatasetSources(ctx, g.id, id)), list("upstreamDataflows", dataflowsOf(id, flowLinks))}
	})
	reports := g.each(api.GroupReports(ctx, g.id), func(report jsondoc.Node, id string) []string {
		if !strings.EqualFold(report.First("reportType"), "PaginatedReport") {
			return nil
		}
		return []string{g.usages(api.ReportSources(ctx, g.id, id))}
	})
	dashboards := g.each(api.GroupDashboards(ctx, g.id), func(_ jsondoc.Node, id string) []string {
		return []string{list("tiles", raws(g.need(api.DashboardTiles(ctx, g.id, id))))}
	})
	flows := g.each(api.GroupDataflows(ctx, g.id), func(_ jsondoc.Node, id string) []string {
		return []string{g.usages(api.DataflowSources(ctx, g.id, id)), list("upstreamDataflows", raws(g.want(api.DataflowUpstreamDataflows(ctx, g.id, id))))}
	})
	lists := []string{list("datasets", models), list("reports", reports), list("dashboards", dashboards), list("dataflows", flows)}
	if users := g.want(api.GroupUsers(ctx, g.id)); len(users) > 0 {
		lists = append(lists, list("users", raws(users)))
	}
	return []byte("{" + list("workspaces", []string{extended(group, lists...)}) + "," + list("datasourceInstances", g.sources) + "}")
}

func (g *groupReader) each(pages powerbi.Pages, more func(item jsondoc.Node, id string) []string) []string {
	var items []string
	for _, item := range g.need(pages) {
		if id := item.First("id", "objectId"); id != "" {
			items = append(items, extended(item, more(item, id)...))
		} else {
			items = append(items, item.Raw()) // the scan reader reports it
		}
	}
	return items
}

func (g *groupReader) usages(pages powerbi.Pages) string {
	var usages []string
	for _, source := range g.want(pages) {
		id := source.Get("datasourceId").Raw()
		if source.First("datasourceId") == "" {
			id = `"` + source.Digest() + `"` // only a source bound to a gateway has an id
			g.sources = append(g.sources, extended(source, `"datasourceInstanceId":`+id))
		} else {
			g.sources = append(g.sources, source.Raw())
		}
		usages = append(usages, `{"datasourceInstanceId":`+id+`}`)
	}
	return list("datasourceUsages", usages)
}

func dataflowsOf(modelID string, links []jsondoc.Node) (upstream []string) {
	for _, link := range links {
		if strings.EqualFold(link.First("datasetObjectId"), modelID) {
			upstream = append(upstream, fmt.Sprintf(`{"targetDataflowId":%s,"groupId":%s}`, link.Get("dataflowObjectId").Raw(), link.Get("workspaceObjectId").Raw()))
		}
	}
	return upstream
}

// extended adds members to an object. These calls always send an empty "users", which must not read as "nobody".
func extended(object jsondoc.Node, members ...string) string {
	for key, value := range object.Members() {
		if !key.Is("users") {
			members = append(members, key.Raw()+":"+value.Raw())
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

func list(name string, values []string) string {
	return `"` + name + `":[` + strings.Join(values, ",") + "]"
}

func raws(nodes []jsondoc.Node) []string {
	values := make([]string, len(nodes))
	for i, node := range nodes {
		values[i] = node.Raw()
	}
	return values
}
