package tabular

import "strings"

// Property is a setting that has no field of its own. Name is its path in a model.bim, such as
// "kpi/statusGraphic". A list of them is sorted by name, and leaves out defaults, annotations,
// timestamps and tags. A value can hold credentials.
type Property struct{ Name, Value string }

// Cosmetic reports whether the property is known to change only how the model is presented.
func (p Property) Cosmetic() bool {
	first, _, _ := strings.Cut(p.Name, "/")
	switch first {
	case "perspectives", "cultures", "queryGroups":
		return true
	}
	switch p.Name[strings.LastIndexByte(p.Name, '/')+1:] {
	case "description", "displayFolder", "isHidden", "queryGroup", "displayOrdinal", "isDefaultLabel", "isDefaultImage",
		"isNameInferred", "isDataTypeInferred", "isSimpleMeasure", "statusGraphic", "trendGraphic", "encodingHint":
		return true
	}
	return false
}

// RefreshWindow says how much an incremental refresh policy keeps, and how much it loads again.
type RefreshWindow struct {
	KeepPeriods, RefreshPeriods, Offset int
	// The units are "day", "month", "quarter" or "year".
	KeepUnit, RefreshUnit string
}

// ColumnName names a column or, with Column empty, a table.
type ColumnName struct{ Table, Column string }

// Relationship joins two columns. From is normally the many side.
type Relationship struct {
	Name     string
	From, To ColumnName
	Active   bool
	// These are spelled as in a model.bim, with its defaults filled in.
	FromCardinality, ToCardinality    string
	CrossFiltering, SecurityFiltering string
	// DatePartOnly joins dates without their times.
	DatePartOnly bool
	// AssumeIntegrity allows inner joins.
	AssumeIntegrity bool
	Other           []Property
}

// PartitionKind says how a partition gets its rows. A kind not listed here is kept as written.
type PartitionKind string

// The kinds of partition.
const (
	// MPartition has Power Query in Expression.
	MPartition PartitionKind = "m"
	// CalculatedPartition has DAX in Expression.
	CalculatedPartition PartitionKind = "calculated"
	// EntityPartition names a table elsewhere, for Direct Lake or a chained model.
	EntityPartition PartitionKind = "entity"
	// QueryPartition has a query in its DataSource's own language in Expression.
	QueryPartition PartitionKind = "query"
	// PolicyPartition is made from the table's RefreshSource.
	PolicyPartition PartitionKind = "policyRange"
	// GroupPartition lists the items of a calculation group.
	GroupPartition PartitionKind = "calculationGroup"
)

// Partition is one source of a table's rows. Its expression can hold credentials.
type Partition struct {
	Name       string
	Kind       PartitionKind
	Mode       string
	Expression string
	// Entity, in Schema, is read through the shared expression named ExpressionSource, or through DataSource.
	Entity, Schema, ExpressionSource string
	DataSource                       string
	// Coverage is DAX that says which rows a DirectQuery partition holds.
	Coverage string
	Other    []Property
}

// DataSource is a connection that partitions refer to by name.
type DataSource struct {
	Name string
	// ConnectionString and Provider describe a legacy source. The string can hold credentials.
	ConnectionString, Provider string
	// The rest describe a structured source, which M refers to by Name.
	Protocol, Server, Database, Location string
	Other                                []Property
}

// Hierarchy is an ordered list of a table's columns.
type Hierarchy struct {
	Name       string
	LineageTag string
	Levels     []Level
}

// Level is a column in a hierarchy.
type Level struct{ Name, Column, LineageTag string }

// Calendar names the columns that time intelligence uses when given the calendar's name.
type Calendar struct {
	Name    string
	Columns []string
}

// Variation ties a date column to the table that stands behind it.
type Variation struct {
	Name         string
	Default      bool
	Relationship string
	// Table holds the Hierarchy or Column that is shown.
	Table, Hierarchy, Column string
}

// KPI holds the DAX that rates a measure.
type KPI struct{ Target, Status, Trend string }

// CalculationGroup is a set of transformations that apply to any measure.
type CalculationGroup struct {
	Precedence int
	Items      []CalculationItem
	// Selections apply when no single item does. They are named for the occasion.
	Selections []CalculationItem
}

// CalculationItem is one transformation. Both expressions are DAX.
type CalculationItem struct {
	Name             string
	Expression       string
	FormatExpression string
	// Ordinal is the item's place among the others.
	Ordinal int
}

// Function is a user-defined DAX function.
type Function struct {
	Name        string
	Description string
	LineageTag  string
	Expression  string
	Other       []Property
}
