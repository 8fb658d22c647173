package tabular

// Logic is what a report does with its fields, beyond naming them, for comparing two versions of it.
type Logic map[Scope]Rules

// Scope is a visual, a page or a bookmark, by its internal names. The zero Scope is the whole report.
type Scope struct{ Page, Visual, Bookmark string }

// Rules are written alike for every format of report, with each field as [Name].
type Rules struct {
	// Conditions are those of filters and of slicers' selections.
	Conditions []string
	// Calculations are the aggregations and visual calculations in field wells.
	Calculations []string
	// Interactions say how other visuals filter this one, and which slicers it keeps in step with.
	Interactions []string
}
