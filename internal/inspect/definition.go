package inspect

import (
	"fmt"
	"slices"

	"github.com/headwater-bi/headwater/internal/answer"
)

// Definition lists fields.
type Definition = answer.Answer[DefinitionSummary, Field]

// BrokenReferences lists the references to fields that do not exist.
type BrokenReferences = answer.Answer[DefinitionSummary, BrokenReference]

// DefinitionSummary sums the parts of everything that was read.
type DefinitionSummary struct {
	Models        int `json:"models"`
	Tables        int `json:"tables"`
	Columns       int `json:"columns"`
	Measures      int `json:"measures"`
	Relationships int `json:"relationships"`
	Reports       int `json:"reports"`
	Pages         int `json:"pages"`
	Visuals       int `json:"visuals"`
	Dataflows     int `json:"dataflows"`
	// These count the verdicts on the models' tables, columns and measures.
	Used      int `json:"used"`
	Unused    int `json:"unused"`
	Undecided int `json:"undecided"`
	Broken    int `json:"broken_references"`
}

// Narrate gives the counts.
func (s DefinitionSummary) Narrate() (lines []string) {
	if s.Models > 0 || s.Reports+s.Dataflows == 0 {
		lines = append(lines, fmt.Sprintf("%s with %s.", answer.Count(s.Models, "model"), answer.List([]string{answer.Count(s.Tables, "table"),
			answer.Count(s.Columns, "column"), answer.Count(s.Measures, "measure"), answer.Count(s.Relationships, "relationship")})))
	}
	if s.Reports > 0 {
		lines = append(lines, fmt.Sprintf("%s with %s and %s.", answer.Count(s.Reports, "report"), answer.Count(s.Pages, "page"), answer.Count(s.Visuals, "visual")))
	}
	if s.Dataflows > 0 {
		lines = append(lines, answer.Count(s.Dataflows, "dataflow")+".")
	}
	if s.Models > 0 {
		lines = append(lines, fmt.Sprintf("Fields: %s used, %s unused and %s that cannot be told. %s.", answer.Number(s.Used),
			answer.Number(s.Unused), answer.Number(s.Undecided), answer.Count(s.Broken, "broken reference")))
	}
	return lines
}

// InModel says which model, or dataflow, a row is about.
type InModel struct {
	// Model is a path among files, and a name in a tenant.
	Model string `json:"model"`
	// Among shows the model where there are several.
	Among     string      `json:"-" table:"Model,omitempty"`
	ModelID   answer.Text `json:"model_id"`
	Workspace answer.Text `json:"workspace" table:"Workspace,omitempty"`
}

// InFile says where something is written.
type InFile struct {
	File answer.Text `json:"file"`
	Line *int        `json:"line"`
}

// Field is a table, column or measure.
type Field struct {
	InModel
	Kind  string `json:"kind" table:"Kind"`
	Table string `json:"table" table:"Table"`
	Name  string `json:"name" table:"Name"`
	// Declared is false where a report names the field and its model is not at hand.
	Declared bool `json:"declared"`
	// Referenced says whether anything in the model uses it. It is unknown if something that was not understood might.
	Referenced      *bool  `json:"referenced"`
	ShownReferenced string `json:"-" table:"Referenced"`
	// Visuals name it directly. It is unknown if none does and some could not be read.
	Visuals      *[]string `json:"visuals"`
	ShownVisuals *int      `json:"-" table:"Visuals,omitempty"`
	Verdict      string    `json:"verdict" table:"Verdict"`
	Reason       string    `json:"reason"`
	// Origins is unknown if none was found and some may have been missed.
	Origins      *[]Origin `json:"origins"`
	ShownOrigins string    `json:"-" table:"Origins,omitempty"`
	// DependsOn and UsedBy are its direct neighbours in the model, and are unknown unless it is declared.
	DependsOn *[]string `json:"depends_on"`
	UsedBy    *[]string `json:"used_by"`
	Uses      []Use     `json:"uses"`
	InFile
}

// InReport is a visual, page, bookmark or report-level measure, or a report itself.
type InReport struct {
	Report   answer.Text `json:"report"`
	ReportID answer.Text `json:"report_id"`
	Place    answer.Text `json:"place"`
	// Page and Name are internal names.
	Page      answer.Text `json:"page"`
	PageTitle answer.Text `json:"page_title"`
	Name      answer.Text `json:"name"`
	Title     answer.Text `json:"title"`
}

// Use is a place in a report that uses a field.
type Use struct {
	InReport
	As string `json:"as"`
	// Route is how it reaches a field that it does not name.
	Route answer.Text `json:"route"`
}

func (u Use) String() string { return u.where() + " (" + u.As + ")" }

// BrokenReference is a name that the model does not have.
type BrokenReference struct {
	InModel
	Reference string `json:"reference" table:"Missing"`
	// Where names the part of the model, or of the report, that holds the reference.
	Where string `json:"where" table:"Named by"`
	// Meant is a field of that name elsewhere in the model.
	Meant answer.Text `json:"meant" table:"Perhaps,omitempty"`
	InReport
	InFile
}

// Inspection is all that was found in some models and their reports.
type Inspection struct {
	Definition
	broken []BrokenReference
}

// Unused keeps the fields that provably nothing uses.
func (in *Inspection) Unused() Definition {
	a := in.Definition
	a.Rows = slices.DeleteFunc(slices.Clone(a.Rows), func(f Field) bool { return f.Verdict != Unused })
	return a
}

// Broken gives the broken references as rows, and so no longer as gaps.
func (in *Inspection) Broken() BrokenReferences {
	gaps := slices.DeleteFunc(slices.Clone(in.Gaps), func(g answer.Gap) bool { return g.Kind == findingBroken })
	return BrokenReferences{AsOf: in.AsOf, Summary: in.Summary, Rows: in.broken, Gaps: gaps}
}

// finish names each row's model in the terminal if there are several.
func (in *Inspection) finish(several bool) {
	in.Gaps, in.Summary.Broken = answer.SortGaps(in.Gaps), len(in.broken)
	if !several {
		return
	}
	for i := range in.Rows {
		in.Rows[i].Among = in.Rows[i].Model
	}
	for i := range in.broken {
		in.broken[i].Among = in.broken[i].Model
	}
}
