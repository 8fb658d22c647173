package company

const fabricHost = "tidewater.datawarehouse.fabric.example"

// lakehouse adds one with the SQL endpoint that comes with it.
func (s studio) lakehouse(name string, age int) (lake, endpoint *FabricItem) {
	at := s.demo.ago(age, name)
	lake = s.AddFabricItem(Lakehouse, name, at)
	lake.SQLHost = fabricHost
	return lake, s.AddFabricItem(SQLEndpoint, name, at, Relation{lake.Ref, "CascadeDelete"})
}

// defaultModel adds the model that Fabric makes for a database, whose schema scans lack.
func (s studio) defaultModel(database *FabricItem) {
	m := s.AddModel(database.Name, database.Created)
	m.Provider, m.Relations = "InImportMode", []Relation{{database.Ref, "CascadeDelete"}}
}

func (d *demo) lakehouse() {
	e := d.studio("Lakehouse Engineering", "Web shop events, landed and cleaned.", engineer, d.teams.data)
	e.CapacityID = d.Capacities[1].ID
	lake, endpoint := e.lakehouse("Clickstream", 280)
	lake.Description = "Sessions and page views from the web shop."
	notebook := e.AddFabricItem(Notebook, "Build Sessions", d.ago(7, "Build Sessions"), Relation{lake.Ref, "Datasource"})
	notebook.Created = lake.Created
	e.AddFabricItem(DataPipeline, "Nightly Clickstream Load", d.ago(66, "Nightly"), Relation{notebook.Ref, "Orchestration"})
	d.habit("ReadArtifact", lake.Ref, 8, d.teams.data.Members...)
	d.habit("ReadArtifact", notebook.Ref, 3, d.teams.data.Members...)

	// Fabric makes these for itself as soon as a workspace has a newer dataflow.
	_, staging := e.lakehouse("DataflowsStagingLakehouse", 270)
	e.defaultModel(staging)
	e.defaultModel(e.AddFabricItem(Warehouse, "DataflowsStagingWarehouse", staging.Created))

	s := d.studio("Digital Analytics", "How people use the web shop.", "Wren Takahashi", d.teams.marketing)
	web := s.model("Web Traffic", "Sessions and conversion, straight from the lakehouse.", 250)
	web.Refresh, web.Endorsement = nil, Promoted
	web.directLake(fabricHost, endpoint)
	web.lakeTable("Sessions", "sessions", "session_id, started_at:DateTime, channel, device, converted:Boolean").
		measure("Visits", "COUNTROWS ( Sessions )").
		measure("Conversion Rate", "DIVIDE ( CALCULATE ( [Visits], Sessions[converted] = TRUE () ), [Visits] )")
	web.lakeTable("Page Views", "page_views", "session_id, path, seconds:Int64").
		measure("Pages per Visit", "DIVIDE ( COUNTROWS ( 'Page Views' ), [Visits] )")
	s.report("Conversion Funnel", web.Ref, 10, 15)
	s.report("Traffic Sources", web.Ref, 39, 7)
}

func (d *demo) supplyChain() {
	s := d.studio("Supply Chain", "Depots and what moves between them.", "Gideon Marsh", d.teams.supply)
	s.CapacityID = d.Capacities[1].ID
	warehouse := s.AddFabricItem(Warehouse, "Distribution", d.ago(230, "Distribution"))
	s.defaultModel(warehouse)
	d.habit("ViewWarehouse", warehouse.Ref, 2, d.teams.data.Members...)
	m := s.model("Depot Throughput", "Pallets in and out of each depot.", 220)
	m.Refresh = nil
	m.directLake(fabricHost, warehouse)
	m.lakeTable("Movements", "pallet_movements", "depot, moved_at:DateTime, direction, pallets:Int64").
		measure("Pallets Out", `CALCULATE ( SUM ( Movements[pallets] ), Movements[direction] = "out" )`)
	s.report("Depot Activity", m.Ref, 18, 12)
}

func (d *demo) procurement() {
	s := d.studio("Procurement", "Suppliers and purchase orders.", "Gideon Marsh", d.teams.supply)
	orders := s.dataflow("Purchase Orders", "Open and closed orders from the ERP system.", 340)
	orders.load("Orders", fromOracle(d.from.oracle, "PO", "ORDER_LINES").keep("SUPPLIER, ORDERED_ON:DateTime, LINE_TOTAL:Decimal"))
	mart := s.AddDatamart("Supplier Spend", d.ago(320, "Supplier Spend"))
	mart.UpstreamDataflows = []Ref{orders.Ref}
	m := s.AddModel(mart.Name, mart.Created)
	m.Provider, m.UpstreamDatamarts = "InDirectQueryMode", []Ref{mart.Ref}
	m.add(Table{Name: "Orders", StorageMode: "DirectQuery", Source: "Orders", Columns: columns("SUPPLIER, ORDERED_ON:DateTime, LINE_TOTAL:Decimal")}).
		measure("Spend", "SUM ( Orders[LINE_TOTAL] )")
	s.report("Spend by Supplier", m.Ref, 72, 5)
}
