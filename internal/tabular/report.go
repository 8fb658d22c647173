package tabular

// Report is what a report shows, as far as lineage needs it.
type Report struct {
	Identity
	// Format is "pbir", "legacy" or "paginated".
	Format string
	Model  ModelLink
	Pages  []Page
	// Groups counts the containers that only hold other visuals.
	Groups int
	// Uses are those of the whole report, such as its filters.
	Uses      []Use
	Bookmarks []Bookmark
	Measures  []ReportMeasure
	// With any Problems, the report may use fields that are not listed.
	Problems []Problem
}

// ModelLink is how a report names its model. Whatever it does not say is empty.
type ModelLink struct {
	// Path is that of a model in the same project.
	Path string
	// The rest come from a connection.
	ID, Workspace, Name string
}

// Page is a page of a report. Name is the internal one.
type Page struct {
	Name, Title string
	Hidden      bool
	Visuals     []Visual
	// Uses are the page's own, such as its filters and drill-through fields.
	Uses []Use
}

// Visual is one visual. Name is the internal one.
type Visual struct {
	Name, Type, Title string
	Place             Place
	Uses              []Use
}

// Bookmark is a saved state of a report.
type Bookmark struct {
	Name, Title string
	Uses        []Use
}

// ReportMeasure is a measure that a report adds to its model.
type ReportMeasure struct{ Table, Name, Expression string }

// Use is one reference to a field.
type Use struct {
	// Kind is "table", "column", "measure" or "hierarchy".
	Kind, Table, Name string
	// Level is a hierarchy's.
	Level string
	// ReportLevel marks a reference to one of the report's own measures.
	ReportLevel bool
	// As says how it is used: "field", "filter", "sort", "format" and so on.
	As string
}
