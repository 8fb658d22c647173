package company

import "time"

// leftovers adds what every tenant gathers: content that has lost its model,
// its source, its owner or its workspace.
func (d *demo) leftovers() {
	f := d.studio("Facilities", "Buildings and leases.", "Alder Finch", d.teams.stores)
	f.CapacityID = ""
	rooms := f.model("Meeting Rooms", "Typed in by hand.", 530)
	rooms.Refresh = nil
	rooms.load("Rooms", fromRows("Room, Seats:Int64", `"Estuary", 12`, `"Lighthouse", 6`, `"Slipway", 4`)).
		measure("Total Seats", "SUM ( Rooms[Seats] )")
	f.report("Room Guide", rooms.Ref, 390, 0.2).OrganisationLink = true
	leases := f.model("Lease Register", "", 700)
	leases.Refresh, leases.Provider = nil, "Unknown"
	leases.SchemaError = "The schema of a model made from an Excel workbook cannot be retrieved."
	f.report("Lease Expiries", leases.Ref, 460, 1)

	a := d.studio("Print Catalogue", "Mailings of the printed catalogue.", "Percival Wren", d.teams.marketing)
	a.State, a.CapacityID, a.Grants = Orphaned, "", a.Grants[1:]
	mailings := a.model("Catalogue Mailings", "", 860)
	mailings.Refresh.Failing = true
	mailings.load("Mailings", connect(d.from.lostFile, "Csv.Document", "File.Contents("+mText(d.from.lostFile.Path)+")").
		step("Promoted Headers", "Table.PromoteHeaders($)").keep("Edition, Postcode, Copies:Int64"))
	a.report("Catalogue Response", Ref{a.ID, ID(a.ID, "model", "Catalogue Orders")}, 640, 0)
	ancient := a.report("Mailing Coverage", mailings.Ref, 700, 0)
	ancient.Owner, ancient.Created, ancient.Modified = nil, time.Time{}, time.Time{}

	c := d.studio("Spring Campaign", "A campaign that has ended.", "Saffron Idris", d.teams.marketing)
	c.dashboard("Spring Countdown", 0, c.report("Spring Campaign Results", d.hub.Ref, 170, 0))
	c.Delete(d.ago(4, c.Name))

	d.studio("Power BI Training", "Emptied after each course.", steward, d.teams.data).CapacityID = ""
}

func (d *demo) personalWorkspaces() {
	personal := func(name string) studio {
		owner := d.person(name)
		w := d.AddWorkspace("PersonalWorkspace "+name, owner, d.ago(800, name))
		w.Type = Personal
		return studio{w, d, &Principal{Members: []*Principal{owner}}}
	}
	personal("Luz Arriaga").report("My Accounts", d.hub.Ref, 20, 2)

	s := personal(planner)
	m := s.model("Scratch Forecast", "", 210)
	m.Refresh.Disabled = true
	m.load("Draft", fromWorkbook(d.from.financeSite, "Forecast draft.xlsx", "Draft").keep("Month:DateTime, Amount:Decimal"))
	s.report("Forecast Draft", m.Ref, 60, 0.5)

	personal(engineer)
	personal("Finn Tregear")
}

// systemItems adds content that the service makes for itself.
func (d *demo) systemItems() {
	for _, in := range [][2]string{{HubWorkspace, "Usage Metrics Report"}, {"Marketing", "Report Usage Metrics Model"}} {
		w := d.WorkspaceNamed(in[0])
		w.AddModel(in[1], d.ago(300, in[1])).Provider = "UsageMetricsUserReport"
	}
	w := d.AddWorkspace("Admin monitoring", d.person(steward), d.ago(500, "Admin monitoring"))
	w.Type = AdminMonitoring
	m := w.AddModel("Feature Usage and Adoption", w.Modified)
	m.Provider = "Unknown"
	w.AddReport(m.Name, m.Ref, w.Modified)
}
