package tabular

import (
	"slices"
	"strconv"
)

// Project is what a folder, package or file defines.
type Project struct {
	// Root is the folder on disk from which paths start. It is empty for a tree that is not on disk.
	Root      string
	Models    []*ModelDefinition
	Reports   []*Report
	Dataflows []*Dataflow
	// Problems are those that belong to no one item.
	Problems []Problem
}

// AllProblems lists the project's own problems and those of its items.
func (p *Project) AllProblems() []Problem {
	all := slices.Clone(p.Problems)
	for _, m := range p.Models {
		all = append(all, m.Problems...)
	}
	for _, r := range p.Reports {
		all = append(all, r.Problems...)
	}
	for _, d := range p.Dataflows {
		all = append(all, d.Problems...)
	}
	return all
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

// String gives the file, the line if it is known, and the reason.
func (p Problem) String() string {
	if p.Line == 0 {
		return p.File + ": " + p.Reason
	}
	return p.File + ", line " + strconv.Itoa(p.Line) + ": " + p.Reason
}

// PartName names a part of a model. Kind is "table", "column", "measure", "relationship",
// "partition", "hierarchy", "calculation_item", "function", "expression", "role", "calendar",
// "data_source" or, with no name, "model".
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
	// File holds the Mashup.
	File string
	// Entities are its outputs. A Gen2 dataflow does not list them.
	Entities []Entity
	// Mashup is one M section document. It can hold credentials.
	Mashup   string
	Problems []Problem
}

// Entity is a table that a dataflow puts out.
type Entity struct {
	Name    string
	Columns []Column
	// LinkedDataflow is the id of the dataflow whose LinkedEntity this one stands for, if any.
	LinkedDataflow, LinkedEntity string
}
