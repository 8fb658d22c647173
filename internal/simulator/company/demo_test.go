package company

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

func noon() time.Time { return time.Date(2026, time.March, 11, 12, 0, 0, 0, time.UTC) }

func scanAll(t *testing.T, tenant *Tenant, detail Detail) []byte {
	t.Helper()
	data, err := tenant.Scan(tenant.WorkspaceIDs(), detail)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestDemoIsTheSameAllDayAndItsIDsForEver(t *testing.T) {
	if !bytes.Equal(scanAll(t, Demo(noon()), AllDetail), scanAll(t, Demo(noon().Add(11*time.Hour)), AllDetail)) {
		t.Error("the demo changed within a day")
	}
	if got := Demo(noon().AddDate(3, 0, 0)).ModelNamed(HubModel).ID; got != "c0a8a13b-5512-419d-ba12-b8ba825a4ab8" {
		t.Errorf("the hub's id became %s", got)
	}
}

// links returns everything that a workspace's items point at, with the name of the item that points.
func (w *Workspace) links() map[Ref]string {
	found := map[Ref]string{}
	add := func(name string, relations []Relation, refs ...Ref) {
		for _, ref := range append(refs, mapped(relations, func(r Relation) Ref { return r.On })...) {
			found[ref] = name
		}
	}
	for _, m := range w.Models {
		add(m.Name, m.Relations, slices.Concat(m.UpstreamModels, m.UpstreamDataflows, m.UpstreamDatamarts)...)
	}
	for _, r := range w.Reports {
		add(r.Name, nil, r.Model)
	}
	for _, d := range w.Dashboards {
		for _, tile := range d.Tiles {
			add(d.Name, nil, tile.Model, Ref{w.ID, tile.ReportID})
		}
	}
	for _, d := range w.Dataflows {
		add(d.Name, nil, d.UpstreamDataflows...)
	}
	for _, d := range w.Datamarts {
		add(d.Name, nil, d.UpstreamDataflows...)
	}
	for _, f := range w.Fabric {
		add(f.Name, f.Relations)
	}
	delete(found, Ref{})
	return found
}

func dangling(tenant *Tenant) (names []string) {
	for _, w := range tenant.Workspaces() {
		for ref, name := range w.links() {
			if target := tenant.Item(ref.ID); target == nil || target.Ref != ref {
				names = append(names, name)
			}
		}
	}
	return names
}

func TestOnlyTheIntendedLinkDangles(t *testing.T) {
	if got := dangling(Demo(noon())); !slices.Equal(got, []string{"Catalogue Response"}) {
		t.Errorf("dangling links from %v", got)
	}
}

func TestItemsAreDistinctAndInThePast(t *testing.T) {
	seen := map[string]bool{}
	for _, w := range Demo(noon()).Workspaces() {
		for _, item := range w.Items() {
			if seen[item.ID] || item.Modified.After(w.Modified) || !w.Modified.Before(noon().Truncate(day)) {
				t.Errorf("%s in %s has a repeated id or a wrong date", item.Name, w.Name)
			}
			seen[item.ID] = true
			if strings.Contains(item.Name, HubModel) && (w.Name != HubWorkspace || item.Name != HubModel) {
				t.Errorf("%s in %s could be taken for the hub", item.Name, w.Name)
			}
		}
	}
}

func TestHubIsWidelyRead(t *testing.T) {
	tenant := Demo(noon())
	hub, reports, workspaces := tenant.ModelNamed(HubModel), 0, map[string]bool{}
	for _, w := range tenant.Workspaces() {
		for _, r := range w.Reports {
			if r.Model == hub.Ref && r.AppID == "" && w.State == Active && w.Type == Shared {
				reports, workspaces[w.ID] = reports+1, true
			}
		}
	}
	if hub.Endorsement != Certified || reports < 25 || len(workspaces) < 8 {
		t.Errorf("the hub is %q with %d reports in %d workspaces", hub.Endorsement, reports, len(workspaces))
	}
}

func TestDAXNamesOnlyFieldsThatExist(t *testing.T) {
	reference := regexp.MustCompile(`(?:'([^']+)'|(\w+))?\[([^\]]+)\]`)
	for _, w := range Demo(noon()).Workspaces() {
		for _, m := range w.Models {
			known, dax := fieldsAndDAX(m)
			for _, match := range reference.FindAllStringSubmatch(dax, -1) {
				if !known[match[1]+match[2]+"."+match[3]] {
					t.Errorf("%s has no %s", m.Name, match[0])
				}
			}
		}
	}
}

func fieldsAndDAX(m *Model) (known map[string]bool, dax string) {
	known = map[string]bool{}
	var parts []string
	for _, table := range m.Tables {
		for _, c := range table.Columns {
			known[table.Name+"."+c.Name], known["."+c.Name] = true, true
			parts = append(parts, c.Expression)
		}
		for _, measure := range table.Measures {
			known["."+measure.Name] = true
			parts = append(parts, measure.Expression)
		}
		if !strings.HasPrefix(table.Source, "let") {
			parts = append(parts, table.Source)
		}
	}
	for _, role := range m.Roles {
		parts = append(parts, role.Filter)
	}
	return known, strings.Join(parts, "\n")
}

func TestScanFlagsEachAddTheirPart(t *testing.T) {
	tenant := Demo(noon())
	bare := scanAll(t, tenant, Detail{})
	for key, detail := range map[string]Detail{
		`"upstreamDatasets"`:    {Lineage: true},
		`"datasourceInstances"`: {DatasourceDetails: true},
		`"columns"`:             {DatasetSchema: true},
		`EXTERNALMEASURE`:       {DatasetSchema: true, DatasetExpressions: true},
		`"users"`:               {ArtifactUsers: true},
	} {
		if bytes.Contains(bare, []byte(key)) || !bytes.Contains(scanAll(t, tenant, detail), []byte(key)) {
			t.Errorf("%s does not follow %+v", key, detail)
		}
	}
}

func TestPurgedWorkspaceScansAsNotFound(t *testing.T) {
	tenant := Demo(noon())
	id := tenant.WorkspaceNamed("Treasury").ID
	tenant.PurgeWorkspace(strings.ToUpper(id))
	data, err := tenant.Scan([]string{id}, AllDetail)
	if err != nil || !bytes.Contains(data, []byte(`{"id":"`+id+`","state":"Not found"`)) || slices.Contains(tenant.WorkspaceIDs(), id) {
		t.Errorf("got %s, %v", data, err)
	}
}

func TestSyntheticFollowsItsSeedAndHasNoDanglingLinks(t *testing.T) {
	tenant := Synthetic(250, 7, noon())
	scan := scanAll(t, tenant, AllDetail)
	if !bytes.Equal(scan, scanAll(t, Synthetic(250, 7, noon()), AllDetail)) || bytes.Equal(scan, scanAll(t, Synthetic(250, 8, noon()), AllDetail)) {
		t.Error("the seed does not decide the tenant")
	}
	if n, broken := len(tenant.Workspaces()), dangling(tenant); n != 250 || broken != nil {
		t.Errorf("%d workspaces, dangling links from %v", n, broken)
	}
}
