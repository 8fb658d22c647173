package tabular

// Project is what a folder, package or file defines.
type Project struct {
	Models    []*ModelDefinition
	Reports   []*Report
	Dataflows []*Dataflow
	// Problems are those that belong to no one item.
	Problems []Problem
}

// Identity is what a definition says of the item that it defines.
type Identity struct {
	// Path is the item's folder or file from the project's root, with forward slashes.
	Path string
	// Name is the display name, else the folder's or file's without its ending.
	Name string
	// LogicalID is the id that Git integration gives, and ItemID the service's own. Either may be empty.
	LogicalID, ItemID string
}

// Place is where something is written. File is from the project's root, and Line is 0 if unknown.
type Place struct {
	File string
	Line int
}

// Problem is a part of a definition that could not be read.
type Problem struct {
	Place
	Reason string
}

// PartName names a part of a model. Kind is "table", "column", "measure", "relationship",
// "partition", "hierarchy", "calculation_item", "function", "expression" or "role".
// A table has its name in both fields; a part that belongs to no table has Table empty.
type PartName struct{ Kind, Table, Name string }

// ModelDefinition is a model as its files define it.
type ModelDefinition struct {
	Identity
	// Format is "tmdl" or "model.bim".
	Format string
	Model  *Model
	Places map[PartName]Place
	// With any Problems, the model may have parts that are not listed.
	Problems []Problem
}

// Dataflow is a dataflow as its files define it.
type Dataflow struct {
	Identity
	// Mashup is one M section document. It can hold credentials.
	Mashup   string
	Problems []Problem
}
