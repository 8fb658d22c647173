package project

import (
	"cmp"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/read/jsondoc"
	"github.com/headwater-bi/headwater/internal/tabular"
)

func (r *bimReader) table(name string, node jsondoc.Node, defaultMode string) tabular.Table {
	policy := node.Get("refreshPolicy")
	t := tabular.Table{
		Name: name, Description: r.text(node, "description"), Hidden: node.Get("isHidden").Bool(), LineageTag: node.First("lineageTag"),
		RefreshSource: r.text(policy, "sourceExpression"), RefreshPolling: r.text(policy, "pollingExpression"),
		DetailRows:   r.expressionOf(node, "defaultDetailRowsDefinition"),
		DataCategory: node.First("dataCategory"), Other: others(node, tableFields),
		RefreshWindow: tabular.RefreshWindow{
			KeepPeriods: whole(policy, "rollingWindowPeriods"), KeepUnit: choice(policy, "rollingWindowGranularity"),
			RefreshPeriods: whole(policy, "incrementalPeriods"), RefreshUnit: choice(policy, "incrementalGranularity"),
			Offset: whole(policy, "incrementalPeriodsOffset"),
		},
	}
	r.named(node, "columns", func(name string, n jsondoc.Node) {
		if !strings.EqualFold(n.First("type"), "rowNumber") {
			t.Columns = append(t.Columns, r.column(name, n))
		}
	})
	r.named(node, "measures", func(name string, n jsondoc.Node) { t.Measures = append(t.Measures, r.measure(name, n)) })
	r.named(node, "hierarchies", func(name string, n jsondoc.Node) { t.Hierarchies = append(t.Hierarchies, r.hierarchy(name, n)) })
	r.named(node, "calendars", func(name string, n jsondoc.Node) { t.Calendars = append(t.Calendars, r.calendar(name, n)) })
	r.each(node, "partitions", func(name string, n jsondoc.Node) {
		t.Partitions = append(t.Partitions, r.partition(name, n, defaultMode))
	})
	if group := node.Get("calculationGroup"); group.IsObject() {
		t.CalculationGroup = r.calculationGroup(group)
	}
	summarisePartitions(&t)
	return t
}

// summarisePartitions fills in what a scan would say of the same table.
func summarisePartitions(t *tabular.Table) {
	for _, p := range t.Partitions {
		switch p.Kind {
		case tabular.MPartition, tabular.CalculatedPartition:
			t.Sources = append(t.Sources, p.Expression)
		case tabular.EntityPartition:
			t.Sources = append(t.Sources, p.Entity)
		}
	}
	t.Sources = slices.DeleteFunc(append(t.Sources, t.RefreshSource), func(s string) bool { return s == "" })
	if len(t.Partitions) > 0 {
		t.StorageMode = capitalise(t.Partitions[0].Mode)
	}
}

// capitalise turns a model.bim's spelling of a choice into a scan's.
func capitalise(s string) string {
	if s == "" || s[0] < 'a' || s[0] > 'z' {
		return s
	}
	return strings.ToUpper(s[:1]) + s[1:]
}

func (r *bimReader) partition(name string, node jsondoc.Node, defaultMode string) tabular.Partition {
	source := node.Get("source")
	p := tabular.Partition{
		Name: name, Kind: partitionKind(source), Mode: cmp.Or(choice(node, "mode"), defaultMode),
		Expression: cmp.Or(r.text(source, "expression"), r.text(source, "query")),
		Entity:     source.First("entityName"), Schema: source.First("schemaName"),
		ExpressionSource: source.First("expressionSource"), DataSource: source.First("dataSource"),
		Coverage: r.expressionOf(node, "dataCoverageDefinition"), Other: others(node, partitionFields),
	}
	if !source.IsObject() {
		r.skip("source", "it is missing or not an object")
	}
	return p
}

func partitionKind(source jsondoc.Node) tabular.PartitionKind {
	written := source.First("type")
	if written == "" && source.IsObject() {
		return tabular.QueryPartition
	}
	for _, kind := range [...]tabular.PartitionKind{
		tabular.MPartition, tabular.CalculatedPartition, tabular.EntityPartition,
		tabular.QueryPartition, tabular.PolicyPartition, tabular.GroupPartition,
	} {
		if strings.EqualFold(written, string(kind)) {
			return kind
		}
	}
	return tabular.PartitionKind(written)
}

func (r *bimReader) column(name string, node jsondoc.Node) tabular.Column {
	alternate, nullable := node.Get("alternateOf"), node.Get("isNullable")
	c := tabular.Column{
		Name: name, Description: r.text(node, "description"), Hidden: node.Get("isHidden").Bool(),
		DataType: capitalise(node.First("dataType")), LineageTag: node.First("lineageTag"),
		Expression: r.text(node, "expression"), Calculated: strings.EqualFold(node.First("type"), "calculated"),
		SourceColumn: node.Get("sourceColumn").Text(), SortBy: node.Get("sortByColumn").Text(),
		AlternateOf:  columnName(alternate.Get("baseColumn"), "table", "column"),
		FormatString: node.Get("formatString").Text(), SummarizeBy: choice(node, "summarizeBy"),
		DataCategory: node.First("dataCategory"), DisplayFolder: node.First("displayFolder"),
		Key: node.Get("isKey").Bool(), Unique: node.Get("isUnique").Bool(), NotNull: !nullable.Absent() && !nullable.Bool(),
		Other: others(node, columnFields),
	}
	c.AlternateOf.Table = cmp.Or(c.AlternateOf.Table, alternate.Get("baseTable").Text())
	c.AlternateOf.Column = cmp.Or(c.AlternateOf.Column, alternate.Get("baseColumn").Text())
	r.each(node.Get("relatedColumnDetails"), "groupByColumns", func(_ string, n jsondoc.Node) {
		c.GroupBy = append(c.GroupBy, n.Get("groupingColumn").Text())
	})
	r.each(node, "variations", func(name string, n jsondoc.Node) {
		hierarchy, column := columnName(n.Get("defaultHierarchy"), "table", "hierarchy"), columnName(n.Get("defaultColumn"), "table", "column")
		c.Variations = append(c.Variations, tabular.Variation{
			Name: name, Default: n.Get("isDefault").Bool(), Relationship: n.Get("relationship").Text(),
			Table: cmp.Or(hierarchy.Table, column.Table), Hierarchy: hierarchy.Column, Column: column.Column,
		})
	})
	return c
}

func (r *bimReader) measure(name string, node jsondoc.Node) tabular.Measure {
	kpi := node.Get("kpi")
	return tabular.Measure{
		Name: name, Description: r.text(node, "description"), Hidden: node.Get("isHidden").Bool(),
		Expression: r.text(node, "expression"), LineageTag: node.First("lineageTag"),
		FormatExpression: r.expressionOf(node, "formatStringDefinition"), DetailRows: r.expressionOf(node, "detailRowsDefinition"),
		KPI:          tabular.KPI{Target: r.text(kpi, "targetExpression"), Status: r.text(kpi, "statusExpression"), Trend: r.text(kpi, "trendExpression")},
		FormatString: node.Get("formatString").Text(), DataCategory: node.First("dataCategory"), DisplayFolder: node.First("displayFolder"),
		Other: others(node, measureFields),
	}
}

func (r *bimReader) hierarchy(name string, node jsondoc.Node) tabular.Hierarchy {
	h := tabular.Hierarchy{Name: name, LineageTag: node.First("lineageTag")}
	ordinals := map[tabular.Level]float64{}
	r.each(node, "levels", func(name string, n jsondoc.Node) {
		level := tabular.Level{Name: name, Column: n.Get("column").Text(), LineageTag: n.First("lineageTag")}
		ordinals[level], _ = n.Get("ordinal").Number()
		h.Levels = append(h.Levels, level)
	})
	slices.SortStableFunc(h.Levels, func(a, b tabular.Level) int { return cmp.Compare(ordinals[a], ordinals[b]) })
	return h
}

func (r *bimReader) calendar(name string, node jsondoc.Node) tabular.Calendar {
	c := tabular.Calendar{Name: name}
	r.each(node, "calendarColumnGroups", func(_ string, group jsondoc.Node) {
		for _, column := range slices.Concat([]jsondoc.Node{group.Get("primaryColumn")}, group.List("associatedColumns"), group.List("columns")) {
			if name := cmp.Or(column.Text(), column.First("column", "name")); name != "" {
				c.Columns = append(c.Columns, name)
			}
		}
	})
	return c
}

func (r *bimReader) calculationGroup(node jsondoc.Node) *tabular.CalculationGroup {
	item := func(name string, n jsondoc.Node) tabular.CalculationItem {
		return tabular.CalculationItem{
			Name: name, Expression: r.text(n, "expression"), FormatExpression: r.expressionOf(n, "formatStringDefinition"),
			Ordinal: max(whole(n, "ordinal"), 0),
		}
	}
	g := &tabular.CalculationGroup{Precedence: whole(node, "precedence")}
	r.named(node, "calculationItems", func(name string, n jsondoc.Node) { g.Items = append(g.Items, item(name, n)) })
	for _, key := range [...]string{"noSelectionExpression", "multipleOrEmptySelectionExpression"} {
		if n := node.Get(key); n.IsObject() {
			g.Selections = append(g.Selections, item(key, n))
		}
	}
	return g
}
