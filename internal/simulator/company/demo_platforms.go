package company

// teradata adds what still reads the platform being retired: one report that
// is still needed, some that are fading, and some that nobody opens.
func (d *demo) teradata() {
	l := d.studio("Loyalty", "The Tidewater Club.", "Saffron Idris", d.teams.marketing)
	club := l.model("Loyalty Members", "Members and their points.", 880)
	club.load("Members", fromTeradata(d.from.teradata, "CLUB", "MEMBER").keep("MEMBER_ID:Int64, TIER, JOINED_DT:DateTime")).
		measure("Active Customers", "DISTINCTCOUNT ( Members[MEMBER_ID] )")
	club.load("Points", connect(d.from.teradata, "Teradata.Database", mText(RetiringServer),
		"[Query="+mText("SELECT MEMBER_ID, EARNED_DT, POINTS FROM CLUB.POINTS_LEDGER WHERE POINTS <> 0")+"]").
		yields("MEMBER_ID:Int64, EARNED_DT:DateTime, POINTS:Int64")).
		measure("Points Outstanding", "SUM ( Points[POINTS] )")
	l.report("Points Liability", club.Ref, 125, 5)
	d.fading(l, "Club Membership", club, 30, 20)
	l.report("Tier Movements", club.Ref, 520, 0)

	i := d.studio("Inventory Planning", "Stock cover and replenishment.", "Yusuf Brightwater", d.teams.supply)
	extract := i.dataflow("Stock Extract", "Nightly stock positions from Teradata.", 610)
	extract.load("Stock", fromTeradata(d.from.teradata, "INV", "STOCK_DAILY").keep("SKU, STORE_ID:Int64, STOCK_DT:DateTime, ON_HAND:Int64"))
	old := i.model("Stock History", "Being replaced by Stock Position.", 600)
	old.load("Stock", fromDataflow(extract, "Stock").rename("ON_HAND", "On Hand")).
		measure("Units on Hand", "CALCULATE ( SUM ( Stock[On Hand] ), LASTDATE ( Stock[STOCK_DT] ) )")
	d.fading(i, "Stock Cover (old)", old, 40, 8)
	d.fading(i, "Slow Movers", old, 12, -35)

	moved := i.model("Stock Position", "Stock positions from Snowflake.", 140)
	moved.load("Stock", fromSnowflake(d.from.snowflake, "INVENTORY", "STOCK_DAILY").
		keep("SKU, STORE_ID:Int64, STOCK_DT:DateTime, ON_HAND:Int64").rename("ON_HAND", "On Hand")).
		measure("Units on Hand", "CALCULATE ( SUM ( Stock[On Hand] ), LASTDATE ( Stock[STOCK_DT] ) )")
	// Somebody has just added a small table from the old platform.
	moved.Modified = d.ago(6, "Stock Cover")
	moved.load(relapseTable, fromTeradata(d.from.teradata, "INV", "REORDER_LEVEL").keep("SKU, MIN_UNITS:Int64")).
		measure("Shortfall", "MAX ( 0, SUM ( 'Reorder Levels'[MIN_UNITS] ) - [Units on Hand] )")
	i.report("Stock Cover", moved.Ref, 6, 28)
}

// fading adds a report whose readers drift away, the last some days from today.
func (d *demo) fading(s studio, name string, m *Model, views float64, endsIn int) {
	h := d.habit("ViewReport", s.report(name, m.Ref, 290, 0).Ref, views, s.team.Members...)
	h.Rhythm, h.Until = Fading, d.today.AddDate(0, 0, endsIn)
}

func (d *demo) cloudPlatforms() {
	l := d.studio("Logistics", "Deliveries to stores and customers.", "Yusuf Brightwater", d.teams.supply)
	deliveries := l.model("Deliveries", "Shipments and the carriers that took them.", 330)
	deliveries.Endorsement = Promoted
	deliveries.load("Carriers", fromSnowflake(d.from.snowflake, "LOGISTICS", "CARRIERS").keep("CARRIER_ID:Int64, CARRIER_NAME")).Hidden = true
	deliveries.load("Shipments", fromSnowflake(d.from.snowflake, "LOGISTICS", "SHIPMENTS").
		keep("SHIPMENT_ID:Int64, CARRIER_ID:Int64, PROMISED_ON:DateTime, DELIVERED_ON:DateTime").
		step("Merged Queries", `Table.NestedJoin($, {"CARRIER_ID"}, Carriers, {"CARRIER_ID"}, "Carriers", JoinKind.LeftOuter)`).
		step("Expanded Carriers", `Table.ExpandTableColumn($, "Carriers", {"CARRIER_NAME"}, {"Carrier"})`).yields("Carrier")).
		calculated("Days Late", "Int64", "MAX ( 0, DATEDIFF ( Shipments[PROMISED_ON], Shipments[DELIVERED_ON], DAY ) )").
		measure("On-Time Rate", "DIVIDE ( COUNTROWS ( FILTER ( Shipments, Shipments[Days Late] = 0 ) ), COUNTROWS ( Shipments ) )")
	l.dashboard("Dispatch Board", 0, l.report("On-Time Delivery", deliveries.Ref, 13, 18), l.report("Carrier Comparison", deliveries.Ref, 83, 3))
	// A scan tells nothing about what this one reads.
	d.paginated(l, "Packing Slips", 9)

	s := d.studio("Data Science", "Forecasts and propensity scores.", "Ottoline Park", d.teams.data)
	demand := s.model("Demand Forecast", "Weekly demand for each product.", 190)
	demand.load("Forecast", fromDatabricks(d.from.databricks, "forecasting", "weekly_demand").
		keep("sku, week_start:DateTime, predicted:Double, actual:Double")).
		measure("Forecast Error", "AVERAGEX ( Forecast, ABS ( Forecast[predicted] - Forecast[actual] ) )")
	s.report("Forecast Accuracy", demand.Ref, 16, 4)
	d.habit("ConnectFromExternalApplication", demand.Ref, 1, s.Owner)

	churn := s.model("Churn Scores", "Scores from a pilot.", 440)
	churn.load("Scores", fromDatabricks(d.from.databricks, "customers", "churn_scores").keep("customer_key:Int64, score:Double"))
	churn.load("Customer", fromDataflow(d.customers, "Customers"))

	// Too new for its lack of readers to mean anything.
	s.AddReport("Seasonality Study", demand.Ref, d.ago(5, "Seasonality Study"))
}
