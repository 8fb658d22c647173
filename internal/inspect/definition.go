package inspect

import (
	"context"
	"fmt"
	"slices"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/tabular"
	"github.com/headwater-bi/headwater/internal/trace"
	"github.com/headwater-bi/headwater/internal/trace/fields"
)

// Definition is the answer to Files.
type Definition = answer.Answer[DefinitionSummary, Field]

// DefinitionSummary sums the parts of every model that was read.
type DefinitionSummary struct {
	Models        int `json:"models"`
	Tables        int `json:"tables"`
	Columns       int `json:"columns"`
	Measures      int `json:"measures"`
	Relationships int `json:"relationships"`
	// Pages and Visuals are unknown if the path holds a report.
	Pages   *int `json:"pages"`
	Visuals *int `json:"visuals"`
}

// Narrate gives the counts.
func (s DefinitionSummary) Narrate() []string {
	return []string{fmt.Sprintf("%s with %s.", answer.Count(s.Models, "model"), answer.List([]string{answer.Count(s.Tables, "table"),
		answer.Count(s.Columns, "column"), answer.Count(s.Measures, "measure"), answer.Count(s.Relationships, "relationship")}))}
}

// Field is a table, column or measure.
type Field struct {
	Model string `json:"model"`
	// Among shows the model where there are several.
	Among string `json:"-" table:"Model,omitempty"`
	Kind  string `json:"kind" table:"Kind"`
	Table string `json:"table" table:"Table"`
	Name  string `json:"name" table:"Name"`
	// Referenced says whether anything in the model uses it. It is unknown if something that was not understood might.
	Referenced *bool  `json:"referenced"`
	Used       string `json:"-" table:"Referenced"`
	// Visuals is unknown if the path holds a report.
	Visuals *[]string `json:"visuals"`
	// Origins is unknown if none was found and some may have been missed.
	Origins *[]Origin `json:"origins" table:"Origins,omitempty"`
}

// Files describes the models in a model.bim or a folder. It needs no store.
func Files(ctx context.Context, path string) (a Definition, err error) {
	found, err := findModels(path)
	if err != nil {
		return a, err
	}
	for _, file := range found.models {
		if err := ctx.Err(); err != nil {
			return a, err
		}
		if err := addFile(&a, file); err != nil {
			return a, err
		}
	}
	for _, name := range found.unread {
		a.Gaps = append(a.Gaps, answer.Gap{Kind: "format_not_read", Subject: answer.Text(name),
			Reason: catalog.Sentence(`"%s" is not counted, since TMDL, .pbit and .pbix cannot be read yet`, name)})
	}
	reason := "No report was given, so a field that nothing in its model references may still be in use."
	if found.reports {
		reason = "Reports cannot be read yet, so their pages and visuals, and the fields that they use, are unknown."
	} else {
		a.Summary.Pages, a.Summary.Visuals = new(0), new(0)
	}
	for i := range a.Rows {
		if !found.reports {
			a.Rows[i].Visuals = &[]string{}
		}
		if len(found.models) > 1 {
			a.Rows[i].Among = a.Rows[i].Model
		}
	}
	a.Gaps = answer.SortGaps(append(a.Gaps, answer.Gap{Kind: "reports_not_read", Reason: reason}))
	return a, nil
}

func addFile(a *Definition, file modelFile) error {
	model, skipped, err := file.read()
	if err != nil {
		return err
	}
	note := func(kind, where, reason string) {
		a.Gaps = append(a.Gaps, answer.Gap{Kind: kind, Subject: answer.Text(file.name), Reason: fmt.Sprintf("In %s, %s: %s.", file.name, where, reason)})
	}
	for _, part := range skipped {
		note(catalog.GapUnreadRecord, fmt.Sprint("line ", part.Line), part.Reason)
	}
	graph, queries := trace.Fields(model), trace.Queries(model)
	findings := reviewModel(model, graph, queries).findings
	for _, source := range model.DataSources {
		findings = append(findings, settingSecrets(source.Name, "settings", source.ConnectionString)...)
	}
	for _, f := range findings {
		note(gapKind(f), f.Where, f.Reason)
	}
	doubt := len(skipped) > 0 || slices.ContainsFunc(graph.Gaps, func(g fields.Gap) bool { return g.Open })
	origins := traceOrigins(model, graph, queries)
	for part := range model.Parts() {
		node := fields.Node{Kind: fields.Kind(part.Kind), Table: part.Table, Name: part.Name}
		row := Field{Model: file.name, Kind: part.Kind, Table: part.Table, Name: part.Name, Origins: origins.of(node), Used: "unknown"}
		if graph.Referenced(node) {
			row.Referenced, row.Used = new(true), "yes"
		} else if !doubt {
			row.Referenced, row.Used = new(false), "no"
		}
		a.Rows = append(a.Rows, row)
	}
	a.Summary.add(model)
	return nil
}

func gapKind(f Finding) string {
	switch f.Kind {
	case findingSecret:
		return catalog.GapSecret
	case findingBroken:
		return findingBroken
	}
	return "not_understood"
}

func (s *DefinitionSummary) add(model *tabular.Model) {
	size := model.Size()
	s.Models++
	s.Tables += size.Tables
	s.Columns += size.Columns
	s.Measures += size.Measures
	s.Relationships += len(model.Relationships)
}
