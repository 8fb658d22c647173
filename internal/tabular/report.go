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
	// Queries are a paginated report's datasets that read something other than a model.
	Queries []ReportQuery
	// Limits say, in words, how readers can reach fields that no definition lists.
	Limits []string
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
	Place       Place
	Visuals     []Visual
	// Uses are the page's own, such as its filters and drill-through fields.
	Uses []Use
}

// Visual is one visual. Name is the internal one.
type Visual struct {
	Name, Type, Title string
	Place             Place
	Uses              []Use
	// Tooltip names the page that it shows as a tooltip.
	Tooltip string
	// Open marks a visual, such as Q&A, whose readers can ask for any field.
	Open bool
}

// Bookmark is a saved state of a report.
type Bookmark struct {
	Name, Title string
	Place       Place
	Uses        []Use
}

// ReportMeasure is a measure that a report adds to its model.
type ReportMeasure struct{ Table, Name, Expression string }

// ReportQuery is a query that a paginated report sends to a source.
type ReportQuery struct {
	Name, Provider string
	// Connection has been masked. Text can hold credentials.
	Connection, Text string
	// Visuals name the items that show its rows.
	Visuals []string
}

// Use is one reference to a field.
type Use struct {
	// Kind is "table", "column", "measure" or "hierarchy". From DAX it may also be "function",
	// or "field" for a column or measure, whose Table is empty if the text gives none.
	Kind, Table, Name string
	// Level is a hierarchy's.
	Level string `json:",omitempty"`
	// Date and Variation are set for an automatic date hierarchy or one of its columns. Name
	// is then in the hidden table that stands behind the column Date of Table.
	Date, Variation string `json:",omitempty"`
	// ReportLevel marks a reference to one of the report's own measures.
	ReportLevel bool `json:",omitempty"`
	// Optional marks a name in DAX that need not be the model's, such as a column that the query makes.
	Optional bool `json:",omitempty"`
	// As says how it is used.
	As string
}

// The ways in which a field is used.
const (
	// AsField is in a field well, or shown by an item of a paginated report.
	AsField  = "field"
	AsFilter = "filter"
	AsSort   = "sort"
	// AsFormat is conditional formatting, a reference line or dynamic text.
	AsFormat = "format"
	// AsTitle is a dynamic title, subtitle, link or background.
	AsTitle = "title"
	// AsSelection is a slicer's saved selection.
	AsSelection = "selection"
	// AsDrill is a field that a drill-through or tooltip page is given.
	AsDrill = "drill-through"
	// AsParameter is a field parameter.
	AsParameter = "parameter"
	// AsQuery is asked for without being shown.
	AsQuery  = "query"
	AsMobile = "mobile"
	// AsState is anything else that is saved, such as expanded rows and bookmarks.
	AsState = "state"
)
