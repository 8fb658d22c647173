package company

import (
	"slices"
	"time"
)

// govern sets up capacities, labels and tenant settings.
func (d *demo) govern() {
	admins := []*Principal{d.person(steward), d.person(engineer)}
	d.Capacities = []Capacity{
		{ID(d.ID, "capacity", "reporting"), "Tidewater Reporting", "F64", "North Europe", admins},
		{ID(d.ID, "capacity", "engineering"), "Tidewater Engineering", "F16", "North Europe", admins[1:]},
	}
	label := func(name string, sublabels ...Label) Label { return Label{d.label(name), name, sublabels} }
	d.Labels = []Label{label("Public"), label("Internal"), label("Confidential", label("Finance"), label("Restricted"))}
	d.EncryptingLabels = []string{d.label("Restricted")}

	scanners := d.AddGroup("Governance Tools")
	const sharing = "Export and sharing settings"
	d.Settings = append(scanningSettings(scanners),
		Setting{"ServicePrincipalAccessPermissionAPIs", "Service principals can call Fabric public APIs", "Developer settings", true, []*Principal{scanners}},
		Setting{"CertifyDatasets", "Certification", sharing, true, []*Principal{d.AddGroup("Data Stewards", admins[0])}},
		Setting{"PublishToWeb", "Publish to web", sharing, true, nil},
		Setting{"ShareLinkToEntireOrg", "Links for everyone in the organization", sharing, true, nil},
		Setting{"ExternalSharingV2", "Invite guest users", sharing, false, nil},
		Setting{"CreateAppWorkspaces", "Create workspaces", "Workspace settings", true, nil},
		Setting{"UseDatasetsAcrossWorkspaces", "Use semantic models across workspaces", "Workspace settings", true, nil},
	)
}

func (d *demo) label(name string) string { return ID(d.ID, "label", name) }

func (d *demo) subscribe(list *[]Subscription, item Ref, title string, to []*Principal) {
	start := d.today.AddDate(0, 0, -HistoryDays)
	*list = append(*list, Subscription{ID(item.ID, title), title, "Daily", start, slices.Clone(to)})
	h := d.habit("RunEmailSubscription", item, 1, to[0])
	h.Rhythm, h.At = Daily, 6*time.Hour+30*time.Minute
}

// publish adds the apps, and the activity that follows from the content there is.
func (d *demo) publish() {
	for _, h := range d.Habits {
		if h.Event.Activity == "ViewReport" && h.Rhythm == Workdays && h.PerDay >= 10 {
			d.aroundViews(d.Report(h.Event.Item.ID), h)
		}
	}
	for _, w := range d.workspaces {
		if w.State != Deleted {
			d.upkeep(w)
		}
	}
	d.app("Store Operations", "Store Companion", d.teams.stores)
	d.app(HubWorkspace, "Sales Essentials", d.teams.sales, d.teams.leaders)
	d.habit("ExportActivityEvents", Ref{}, 12, d.person(steward)).Rhythm = Steady
}

// aroundViews adds what else happens to a popular report.
func (d *demo) aroundViews(r *Report, views Habit) {
	d.habit("ExportReport", r.Ref, views.PerDay/20, views.People...)
	d.habit("PrintReport", r.Ref, views.PerDay/100, views.People...)
	d.habit("ShareReport", r.Ref, 0.05, r.Owner).Event.Recipient = views.People[0]
	r.Grants = append(r.Grants, Grant{views.People[0], "Read"})
}

// upkeep logs the refreshes and edits that the workspace's items imply.
func (d *demo) upkeep(w *Workspace) {
	refresh := func(activity string, item *Item, r *Refresh) {
		if r != nil && !r.Disabled {
			h := d.habit(activity, item.Ref, 1, item.Owner)
			h.Rhythm, h.At, h.Event.Failed = Daily, r.At, r.Failing
		}
	}
	for _, m := range w.Models {
		refresh("RefreshDataset", &m.Item, m.Refresh)
	}
	for _, f := range w.Dataflows {
		refresh("RequestDataflowRefresh", &f.Item, f.Refresh)
	}
	for _, r := range w.Reports {
		if r.Modified.Before(d.today.AddDate(0, 0, -HistoryDays)) {
			continue
		}
		activity := "CreateReport"
		if r.Modified.After(r.Created) {
			activity = "EditReport"
			d.habit(activity, r.Ref, 0.15, r.Owner).Until = r.Modified
		}
		d.Logged = append(d.Logged, Event{
			ID: ID(r.ID, activity, Zoned(r.Modified)), Time: r.Modified.Truncate(time.Second),
			Activity: activity, User: r.Owner, Subject: d.About(r.Ref),
		})
	}
}

// app publishes a workspace and moves most views of its reports into the app.
func (d *demo) app(workspace, name string, readers ...*Principal) {
	w := d.WorkspaceNamed(workspace)
	app := d.PublishApp(w, name, w.Modified, readers...)
	for _, appCopy := range w.Reports {
		i := slices.IndexFunc(d.Habits, func(h Habit) bool {
			return h.Event.Activity == "ViewReport" && h.Event.Item.ID == appCopy.OriginalID
		})
		if i < 0 {
			continue
		}
		through := d.Habits[i]
		through.Event.ID, through.Event.App, through.Event.AppReportID = ID(appCopy.ID, "views"), Named{app.ID, app.Name}, appCopy.ID
		through.PerDay *= 0.8
		d.Habits[i].PerDay *= 0.2
		d.Habits = append(d.Habits, through)
	}
}
