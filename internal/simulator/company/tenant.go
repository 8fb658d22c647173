// Package company models a Power BI tenant as plain Go values, builds fictional
// ones, and renders them as the Scanner and activity APIs would.
//
// Methods that take a time record it as the workspace's last change. Assigning
// to a field directly is a silent change, which the service would not list as
// a modification. A Tenant may be read concurrently, but not while it changes.
package company

import (
	"slices"
	"strings"
	"time"
)

// Tenant is one organisation's Power BI estate.
type Tenant struct {
	ID     string
	Name   string
	Domain string

	People     []*Principal
	Groups     []*Principal
	Apps       []*App
	Capacities []Capacity
	Pipelines  []Pipeline
	Labels     []Label
	Settings   []Setting
	// EncryptingLabels holds the ids of the labels that keep an item's definition from being read.
	EncryptingLabels []string

	// Habits generate the activity log; Logged holds one-off events besides.
	Habits []Habit
	Logged []Event

	workspaces []*Workspace
	byID       map[string]*Workspace
}

// WorkspaceType is a workspace's type as a scan spells it.
type WorkspaceType string

// The types of workspace.
const (
	Shared          WorkspaceType = "Workspace"
	Personal        WorkspaceType = "Personal"
	AdminMonitoring WorkspaceType = "AdminWorkspace"
)

// State is a workspace's place in its life cycle.
type State string

// The states of a workspace. An orphaned one has no administrator.
const (
	Active   State = "Active"
	Orphaned State = "Orphaned"
	Deleted  State = "Deleted"
)

// Workspace holds items and the people who may use them.
type Workspace struct {
	ID          string
	Name        string
	Description string
	Type        WorkspaceType
	State       State
	CapacityID  string
	// Modified decides whether the workspace is listed as changed since a given time.
	Modified time.Time
	// Owner is the author of items added to the workspace.
	Owner  *Principal
	Grants []Grant

	Models     []*Model
	Reports    []*Report
	Dashboards []*Dashboard
	Dataflows  []*Dataflow
	Datamarts  []*Datamart
	Fabric     []*FabricItem
}

// New returns a tenant with nothing in it.
func New(name, domain string) *Tenant {
	return &Tenant{ID: ID("tenant", domain), Name: name, Domain: domain, byID: map[string]*Workspace{}}
}

// Workspaces returns every workspace, deleted ones included, oldest first.
// The slice belongs to the tenant.
func (t *Tenant) Workspaces() []*Workspace { return t.workspaces }

// WorkspaceIDs returns the id of every workspace, personal and deleted ones included.
func (t *Tenant) WorkspaceIDs() []string {
	ids := make([]string, len(t.workspaces))
	for i, w := range t.workspaces {
		ids[i] = w.ID
	}
	return ids
}

// Workspace returns the workspace with an id in either case, or nil.
func (t *Tenant) Workspace(id string) *Workspace { return t.byID[strings.ToLower(id)] }

// WorkspaceNamed returns the first workspace with a name, or nil.
func (t *Tenant) WorkspaceNamed(name string) *Workspace {
	if i := slices.IndexFunc(t.workspaces, func(w *Workspace) bool { return w.Name == name }); i >= 0 {
		return t.workspaces[i]
	}
	return nil
}

// Model returns the semantic model with an id, or nil.
func (t *Tenant) Model(id string) *Model { return search(t, models, withID(id)) }

// ModelNamed returns the first semantic model with a name, or nil.
func (t *Tenant) ModelNamed(name string) *Model { return search(t, models, named(name)) }

// Report returns the report with an id, or nil.
func (t *Tenant) Report(id string) *Report { return search(t, reports, withID(id)) }

// ReportNamed returns the first report with a name, or nil.
func (t *Tenant) ReportNamed(name string) *Report { return search(t, reports, named(name)) }

// Dashboard returns the dashboard with an id, or nil.
func (t *Tenant) Dashboard(id string) *Dashboard {
	return search(t, func(w *Workspace) []*Dashboard { return w.Dashboards }, withID(id))
}

// Dataflow returns the dataflow with an id, or nil.
func (t *Tenant) Dataflow(id string) *Dataflow {
	return search(t, func(w *Workspace) []*Dataflow { return w.Dataflows }, withID(id))
}

// Item returns what the item with an id has in common with all others, or nil.
func (t *Tenant) Item(id string) *Item { return search(t, (*Workspace).Items, withID(id)) }

// Items returns the common part of every item in the workspace.
func (w *Workspace) Items() []*Item {
	return slices.Concat(common(w.Models), common(w.Reports), common(w.Dashboards),
		common(w.Dataflows), common(w.Datamarts), common(w.Fabric))
}

// anItem is a pointer to Item or to a type that embeds it.
type anItem interface{ item() *Item }

func (i *Item) item() *Item { return i }

func common[T anItem](list []T) []*Item {
	items := make([]*Item, len(list))
	for i, v := range list {
		items[i] = v.item()
	}
	return items
}

func search[T anItem](t *Tenant, list func(*Workspace) []T, match func(*Item) bool) (none T) {
	for _, w := range t.workspaces {
		for _, v := range list(w) {
			if match(v.item()) {
				return v
			}
		}
	}
	return none
}

func models(w *Workspace) []*Model   { return w.Models }
func reports(w *Workspace) []*Report { return w.Reports }

func withID(id string) func(*Item) bool {
	return func(i *Item) bool { return i.Is(id) }
}

func named(name string) func(*Item) bool {
	return func(i *Item) bool { return i.Name == name }
}
