package ui

// Table is one page of some rows.
type Table struct {
	ID, Title, Note string
	Headings        []Heading
	Rows            []Row
	// First and Last number the rows that are shown, out of Total.
	First, Last, Total int
	Previous, Next     string
	CSV, Excel         string
	Empty              Empty
}

// Heading names a column, and links to the table sorted by it.
type Heading struct {
	Text, Href string
	// Order is "ascending" or "descending" for the column that the table is sorted by.
	Order string
	Right bool
}

// Row is one line of a table.
type Row struct {
	Cells []Cell
	// Amber marks an item in another workspace.
	Amber bool
	// Detail takes the table's whole width, beneath the cells.
	Detail Block
}

func (Table) template() string { return "table" }
