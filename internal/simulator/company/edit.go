package company

import (
	"slices"
	"strings"
	"time"
)

// AddPerson adds an employee, whose address derives from the name.
func (t *Tenant) AddPerson(name string) *Principal {
	email := strings.ToLower(strings.ReplaceAll(name, " ", ".")) + "@" + t.Domain
	p := &Principal{ID: ID(t.ID, "person", name), Name: name, Email: email, Type: "User"}
	t.People = append(t.People, p)
	return p
}

// AddGroup adds a security group.
func (t *Tenant) AddGroup(name string, members ...*Principal) *Principal {
	g := &Principal{ID: ID(t.ID, "group", name), Name: name, Type: "Group", Members: members}
	t.Groups = append(t.Groups, g)
	return g
}

// AddWorkspace adds an empty workspace that owner, if not nil, administers.
// Its id derives from the name, which must therefore be new.
func (t *Tenant) AddWorkspace(name string, owner *Principal, at time.Time) *Workspace {
	w := &Workspace{ID: ID(t.ID, "workspace", name), Name: name, Type: Shared, State: Active, Modified: at, Owner: owner}
	if owner != nil {
		w.Grants = []Grant{{owner, "Admin"}}
	}
	t.workspaces = append(t.workspaces, w)
	t.byID[w.ID] = w
	return w
}

// PurgeWorkspace removes every trace of a workspace, as the service does once
// a deleted one can no longer be restored. It reports whether there was one.
func (t *Tenant) PurgeWorkspace(id string) bool {
	w := t.Workspace(id)
	if w == nil {
		return false
	}
	delete(t.byID, w.ID)
	t.workspaces = slices.DeleteFunc(t.workspaces, func(other *Workspace) bool { return other == w })
	return true
}

// EditItem changes an item and marks it and its workspace modified.
// It reports whether there was such an item.
func (t *Tenant) EditItem(id string, at time.Time, edit func(*Item)) bool {
	item := t.Item(id)
	if item == nil {
		return false
	}
	edit(item)
	item.Modified = at
	t.Workspace(item.WorkspaceID).Touch(at)
	return true
}

// DeleteItem removes an item and marks its workspace modified. Links to it are
// left dangling. It reports whether there was such an item.
func (t *Tenant) DeleteItem(id string, at time.Time) bool {
	item := t.Item(id)
	if item == nil {
		return false
	}
	w := t.Workspace(item.WorkspaceID)
	w.Models = without(w.Models, item)
	w.Reports = without(w.Reports, item)
	w.Dashboards = without(w.Dashboards, item)
	w.Dataflows = without(w.Dataflows, item)
	w.Datamarts = without(w.Datamarts, item)
	w.Fabric = without(w.Fabric, item)
	w.Touch(at)
	return true
}

func without[T anItem](list []T, item *Item) []T {
	return slices.DeleteFunc(list, func(v T) bool { return v.item() == item })
}

// Touch marks the workspace modified, unless it has a later change already.
func (w *Workspace) Touch(at time.Time) {
	if at.After(w.Modified) {
		w.Modified = at
	}
}

// Delete marks the workspace deleted. Scans still return it with its content.
func (w *Workspace) Delete(at time.Time) {
	w.State = Deleted
	w.Touch(at)
}

func (w *Workspace) newItem(kind, name string, at time.Time) Item {
	w.Touch(at)
	return Item{Ref: Ref{w.ID, ID(w.ID, kind, name)}, Name: name, Owner: w.Owner, Created: at, Modified: at}
}

// AddModel adds an import model with no tables.
func (w *Workspace) AddModel(name string, at time.Time) *Model {
	m := &Model{Item: w.newItem("model", name, at), Provider: "PbixInImportMode"}
	w.Models = append(w.Models, m)
	return m
}

// AddReport adds a report on a model, which may be in another workspace.
func (w *Workspace) AddReport(name string, model Ref, at time.Time) *Report {
	r := &Report{Item: w.newItem("report", name, at), Model: model}
	w.Reports = append(w.Reports, r)
	return r
}

// AddDashboard adds a dashboard with one tile from each report.
func (w *Workspace) AddDashboard(name string, at time.Time, pinned ...*Report) *Dashboard {
	d := &Dashboard{Item: w.newItem("dashboard", name, at)}
	for _, r := range pinned {
		d.Tiles = append(d.Tiles, Tile{ID: ID(d.ID, r.ID), Title: r.Name, ReportID: r.ID, Model: r.Model})
	}
	w.Dashboards = append(w.Dashboards, d)
	return d
}

// AddDataflow adds a dataflow with no entities.
func (w *Workspace) AddDataflow(name string, at time.Time) *Dataflow {
	d := &Dataflow{Item: w.newItem("dataflow", name, at)}
	w.Dataflows = append(w.Dataflows, d)
	return d
}

// AddDatamart adds a datamart, without the model that the service would make for it.
func (w *Workspace) AddDatamart(name string, at time.Time) *Datamart {
	d := &Datamart{Item: w.newItem("datamart", name, at)}
	w.Datamarts = append(w.Datamarts, d)
	return d
}

// AddFabricItem adds a Fabric item that depends on others.
func (w *Workspace) AddFabricItem(kind FabricKind, name string, at time.Time, relations ...Relation) *FabricItem {
	f := &FabricItem{Item: w.newItem(string(kind), name, at), Kind: kind, Relations: relations}
	w.Fabric = append(w.Fabric, f)
	return f
}

// PublishApp publishes a workspace's reports and dashboards to readers, which
// adds a copy of each to the workspace.
func (t *Tenant) PublishApp(w *Workspace, name string, at time.Time, readers ...*Principal) *App {
	app := &App{ID: ID(w.ID, "app"), Name: name, Description: w.Description, WorkspaceID: w.ID, Publisher: w.Owner, Updated: at}
	for _, p := range readers {
		app.Grants = append(app.Grants, Grant{p, "Read"})
	}
	var copies []*Report
	for _, r := range w.Reports {
		c := w.AddReport("[App] "+r.Name, r.Model, at)
		c.Paginated, c.Sources, c.Grants = r.Paginated, slices.Clone(r.Sources), slices.Clone(app.Grants)
		c.AppID, c.OriginalID = app.ID, r.ID
		copies = append(copies, c)
	}
	for _, d := range w.Dashboards {
		c := w.AddDashboard("[App] "+d.Name, at)
		c.AppID, c.Grants = app.ID, slices.Clone(app.Grants)
		for _, tile := range d.Tiles {
			tile.ID = ID(c.ID, tile.ID)
			if i := slices.IndexFunc(copies, func(r *Report) bool { return r.OriginalID == tile.ReportID }); i >= 0 {
				tile.ReportID = copies[i].ID
			}
			c.Tiles = append(c.Tiles, tile)
		}
	}
	t.Apps = append(t.Apps, app)
	return app
}
