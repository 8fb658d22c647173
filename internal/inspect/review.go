// Package inspect answers what is inside models: which measures and models duplicate
// each other, how much of their code is understood, and what a definition file holds.
package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/lang/dax"
	"github.com/headwater-bi/headwater/internal/lang/m"
	"github.com/headwater-bi/headwater/internal/tabular"
	"github.com/headwater-bi/headwater/internal/trace"
	"github.com/headwater-bi/headwater/internal/trace/fields"
	"github.com/headwater-bi/headwater/internal/trace/query"
)

// The kinds of finding, besides those of query.GapKind.
const (
	findingDAX    = "dax"
	findingBroken = "broken_reference"
	findingSecret = "secret"
)

// Finding is something in a definition that was not understood, or a credential. It never quotes a value.
type Finding struct {
	Kind string `json:"kind" table:"Finding"`
	// Part is the kind of thing that holds it: a query, a measure, a connection and so on.
	Part  string      `json:"part"`
	Table answer.Text `json:"table"`
	Name  answer.Text `json:"name"`
	Step  answer.Text `json:"step"`
	// Line and Column count from 1 in the part's own text.
	Line   *int `json:"line"`
	Column *int `json:"column"`
	// Where says all of the above in words.
	Where  string `json:"-" table:"Where"`
	Reason string `json:"reason" table:"Reason"`
	// Tables are those whose queries run through it.
	Tables []string `json:"tables"`
}

// newFinding clones its texts, or each would keep a whole schema in memory.
func newFinding(kind, part, table, name string, line, column int, reason string) Finding {
	f := Finding{Kind: kind, Part: part, Table: answer.Text(strings.Clone(table)), Name: answer.Text(strings.Clone(name)), Reason: strings.Clone(reason)}
	f.Where = strings.ReplaceAll(part, "_", " ")
	if name != "" {
		f.Where += ` "` + name + `"`
	}
	if table != "" && table != name {
		f.Where += ` of "` + table + `"`
	}
	if line > 0 {
		f.Line, f.Where = &line, fmt.Sprintf("%s, line %d", f.Where, line)
	}
	if line > 0 && column > 0 {
		f.Column, f.Where = &column, fmt.Sprintf("%s:%d", f.Where, column)
	}
	return f
}

func (f *Finding) compare(other *Finding) int {
	return cmp.Or(catalog.CompareNames(cmp.Or(f.Table, f.Name), cmp.Or(other.Table, other.Name)), catalog.CompareNames(f.Name, other.Name),
		cmp.Compare(orZero(f.Line), orZero(other.Line)), cmp.Compare(orZero(f.Column), orZero(other.Column)),
		cmp.Compare(f.Kind, other.Kind), cmp.Compare(f.Reason, other.Reason))
}

func orZero(n *int) int {
	if n == nil {
		return 0
	}
	return *n
}

// Counts say how much was met, and how much of it was understood.
type Counts struct {
	DAX            int `json:"dax_expressions"`
	DAXParsed      int `json:"dax_parsed"`
	M              int `json:"m_expressions"`
	MParsed        int `json:"m_parsed"`
	Tables         int `json:"tables"`
	TablesResolved int `json:"tables_resolved"`
}

func (c *Counts) add(more Counts) {
	c.DAX, c.DAXParsed = c.DAX+more.DAX, c.DAXParsed+more.DAXParsed
	c.M, c.MParsed = c.M+more.M, c.MParsed+more.MParsed
	c.Tables, c.TablesResolved = c.Tables+more.Tables, c.TablesResolved+more.TablesResolved
}

// review is what one model or dataflow gave.
type review struct {
	Counts
	findings []Finding
	// listed finds a gap among the findings, since several tables can share it.
	listed map[query.Gap]int
}

func reviewModel(model *tabular.Model, graph *fields.Graph, queries *query.Document, secrets []catalog.Secret) *review {
	r := &review{Counts: Counts{DAX: graph.Expressions, DAXParsed: graph.Parsed}}
	for _, gap := range graph.Gaps {
		r.noteNode(findingDAX, gap.Node, gap.Position, gap.Reason)
	}
	for _, broken := range graph.Broken {
		r.noteNode(findingBroken, broken.Node, broken.Position, "the model has no "+broken.Reference)
	}
	for i := range model.Tables {
		if table := &model.Tables[i]; trace.Loaded(table) {
			r.traceTable(queries, table.Name)
			for _, text := range table.Sources {
				if text != table.Name && query.LanguageOf(text) == query.M && !isLegacy(table) {
					r.countM(parses(text))
				}
			}
		}
	}
	for _, shared := range model.Expressions {
		r.countM(r.checkSyntax(queries, shared.Name))
	}
	r.noteSecrets(secrets)
	return r
}

func isLegacy(table *tabular.Table) bool {
	return len(table.Partitions) > 0 && table.Partitions[0].Kind == tabular.QueryPartition
}

func parses(text string) bool {
	_, faults := m.Parse(text)
	return len(faults) == 0
}

func reviewDataflow(definition estate.DataflowModel) *review {
	r, queries := &review{}, query.ParseSection(definition.Mashup)
	names := queries.Names()
	for _, entity := range definition.Entities {
		if entity.LinkedTo == nil || slices.Contains(names, entity.Name) {
			r.traceTable(queries, entity.Name)
		} else {
			r.add(Counts{Tables: 1, TablesResolved: 1})
		}
	}
	for _, name := range names {
		r.countM(r.checkSyntax(queries, name))
	}
	// A fault between the queries belongs to none of them, and may hide one.
	if _, faults := m.ParseSection(definition.Mashup); len(faults) > 0 && r.M == r.MParsed {
		r.countM(false)
		r.findings = append(r.findings, newFinding(string(query.GapSyntax), "document", "", "", faults[0].Line, faults[0].Column, faults[0].Reason))
	}
	r.noteSecrets(catalog.Secrets(&tabular.Model{}, queries))
	return r
}

func (r *review) countM(parsed bool) {
	if r.M++; parsed {
		r.MParsed++
	}
}

func (r *review) traceTable(queries *query.Document, name string) {
	result := queries.Trace(name)
	if r.Tables++; result.Resolved {
		r.TablesResolved++
	}
	for _, gap := range result.Gaps {
		f := r.noteGap(gap)
		f.Tables = append(f.Tables, strings.Clone(name))
	}
}

// checkSyntax is all that a query needs if no table reads it: a parameter or function has no origins to resolve.
func (r *review) checkSyntax(queries *query.Document, name string) (parsed bool) {
	parsed = true
	for _, gap := range queries.Trace(name).Gaps {
		if gap.Kind == query.GapSyntax && gap.Query == name {
			r.noteGap(gap)
			parsed = false
		}
	}
	return parsed
}

func (r *review) noteGap(gap query.Gap) *Finding {
	at, known := r.listed[gap]
	if !known {
		if r.listed == nil {
			r.listed = map[query.Gap]int{}
		}
		f := newFinding(string(gap.Kind), "query", "", gap.Query, gap.Line, gap.Column, gap.Reason)
		f.Step = answer.Text(strings.Clone(gap.Step))
		at = len(r.findings)
		r.listed[gap], r.findings = at, append(r.findings, f)
	}
	return &r.findings[at]
}

func (r *review) noteNode(kind string, node fields.Node, at dax.Position, reason string) {
	r.findings = append(r.findings, newFinding(kind, string(node.Kind), node.Table, node.Name, at.Line, at.Column, reason))
}

func (r *review) noteSecrets(secrets []catalog.Secret) {
	for _, s := range secrets {
		r.findings = append(r.findings, newFinding(findingSecret, s.Part, s.Table, s.Name, s.Line, 0, secretReason(s.Kind)))
	}
}

func secretReason(kind query.SecretKind) string { return "a " + string(kind) + " is written here" }

// settingSecrets finds the credentials in one setting of a connection, by giving it to Power Query's masking as a record.
func settingSecrets(connection, setting, value string) (found []Finding) {
	quote := func(text string) string { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }
	record := "[#" + quote(setting) + " = " + quote(value) + "]"
	for _, s := range query.NewDocument([]query.Query{{Texts: []string{record}}}).Secrets() {
		found = append(found, newFinding(findingSecret, "connection", "", connection, 0, 0, secretReason(s.Kind)))
	}
	return found
}
