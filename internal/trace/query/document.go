// Package query evaluates Power Query symbolically, to say where a table's
// columns come from and what happens when a source column goes.
//
// Evaluation folds what is constant and builds a graph of the rest, in which
// each step is a table that says how its columns follow from its inputs.
// Questions are walks over that graph. Whatever is not understood becomes a
// [Gap], and makes the answers that it could touch "possibly".
package query

import (
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/lang/m"
)

// Query is a table or shared expression of a model.
type Query struct {
	Name string
	// Texts hold one source per partition, in any [Language].
	Texts []string
	// Shared marks a shared expression, whose text is always M.
	Shared bool
	// Columns are the source names of the loaded columns, if known.
	Columns []string
	// Entity, if set, is what the table reads in place.
	Entity *Entity
}

// Entity is a table in a lake or in another model. Any part may be unknown.
type Entity struct {
	Name, Schema string
	// Expression names the shared expression that holds the connection.
	Expression string
}

// Document is a set of queries that can refer to each other. It is not safe
// for concurrent use, but the results that it returns are.
type Document struct {
	members []*member
	byName  map[string]*member
	secrets *secrets
	walker  walker
	evaluator
}

// member is a query, with what has been learnt about it.
type member struct {
	Query
	// output marks a query that a dataflow generates in order to write its results.
	output bool
	// parsed is set for a section's member, whose text is not parsed again.
	parsed *script

	started bool
	value   value
	reads   []*member
	// gaps concern the query as a whole, whatever part of it is used.
	gaps   []*gap
	result *Result
}

// script is one text of a query.
type script struct {
	member *member
	text   string
	// base is the offset of text in what was parsed.
	base   int
	tree   m.Node
	errors []m.Error
	// undefined counts the uses of names that nothing defines.
	undefined int
}

// NewDocument holds the tables and shared expressions of one model. Nothing is parsed until it is needed.
func NewDocument(queries []Query) *Document {
	d := &Document{byName: make(map[string]*member, len(queries))}
	d.document = d
	for _, q := range queries {
		d.add(q)
	}
	return d
}

// add merges queries of one name, so that neither is lost.
func (d *Document) add(q Query) *member {
	if known := d.byName[q.Name]; known != nil {
		known.Texts, known.parsed = slices.Concat(known.Texts, q.Texts), nil
		return nil
	}
	added := &member{Query: q}
	d.members, d.byName[q.Name] = append(d.members, added), added
	return added
}

// ParseSection reads a section document, such as a dataflow's.
func ParseSection(text string) *Document {
	d := NewDocument(nil)
	section, errs := m.ParseSection(text)
	for _, part := range section.Members {
		own := text[part.Text.Start:part.Text.End]
		trimmed := strings.TrimLeft(own, " \t\r\n")
		q := d.add(Query{Name: part.Name, Texts: []string{trimmed}, Shared: true})
		if q == nil {
			continue
		}
		q.output = writesOutput(part.Name)
		q.parsed = &script{member: q, text: trimmed, base: part.Text.End - len(trimmed), tree: part.Value}
		for _, err := range errs {
			if part.Start <= err.Offset && err.Offset <= part.Text.End {
				q.parsed.errors = append(q.parsed.errors, err)
			}
		}
	}
	return d
}

// writesOutput knows the names that Fabric generates, which it cuts short when they are long.
func writesOutput(name string) bool {
	return name == "DefaultStaging" || name == "DefaultDestination" || strings.HasSuffix(name, "_DataDestination") ||
		strings.Contains(name, "_WriteToDataDest") || strings.Contains(name, "_TransformForWriteTo")
}

// Names lists the queries in order, without those that only write a dataflow's output.
func (d *Document) Names() []string {
	var names []string
	for _, q := range d.members {
		if !q.output {
			names = append(names, q.Name)
		}
	}
	return names
}

// Trace evaluates a query, once. A name that the document lacks gives a gap.
func (d *Document) Trace(name string) *Result {
	q := d.byName[name]
	switch {
	case q == nil:
		q = &member{Query: Query{Name: name}}
		q.gaps = []*gap{{kind: GapReference, at: q.site(), reason: "no query has this name", blind: true}}
		return d.newResult(q, &table{at: q.site()})
	case q.result != nil:
	case q.output:
		q.result = d.newResult(&member{Query: q.Query}, &table{at: q.site()})
	default:
		q.result = d.newResult(q, d.load(q))
	}
	return q.result
}

// site is where a query as a whole is.
func (q *member) site() site {
	return site{env: env{scope: &scope{script: &script{member: q}}}}
}
