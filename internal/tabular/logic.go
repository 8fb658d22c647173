package tabular

// Logic is what a report does with its fields, beyond naming them, for comparing two versions of it.
type Logic map[Scope]Rules

// Scope is a visual, or with no Visual a page, or with no Page the whole report. The names are internal ones.
type Scope struct{ Page, Visual string }

// Rules are written alike for every format of report, with each field as [Name].
type Rules struct {
	// Conditions are those of filters and of slicers' selections.
	Conditions []string
	// Calculations are the aggregations and visual calculations in field wells.
	Calculations []string
}
