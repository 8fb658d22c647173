package company

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// Document returns the dataflow's queries as one M section document.
func (d *Dataflow) Document() string {
	var b strings.Builder
	b.WriteString("section Section1;\n")
	for _, e := range d.Entities {
		fmt.Fprintf(&b, "shared %s = %s;\n", mName(e.Name), e.Query)
	}
	return strings.ReplaceAll(b.String(), "\n", "\r\n")
}

func (d *Dataflow) entity(name string) *Entity {
	return &d.Entities[slices.IndexFunc(d.Entities, func(e Entity) bool { return e.Name == name })]
}

func (d *Dataflow) load(name string, q query) {
	d.Entities = append(d.Entities, Entity{Name: name, Query: q.text(), Columns: slices.Clone(q.columns)})
	d.Sources = including(d.Sources, q.source)
	d.UpstreamDataflows = including(d.UpstreamDataflows, q.dataflow)
}

// link adds a linked entity and returns a query that starts from it.
func (d *Dataflow) link(from *Dataflow, entity string) query {
	d.load(entity, fromDataflow(from, entity))
	linked := d.entity(entity)
	linked.LinkedTo = from.Ref
	return query{columns: linked.Columns}.step("Source", mName(entity))
}

// Table returns the model's table with a name, or nil.
func (m *Model) Table(name string) *Table {
	if i := slices.IndexFunc(m.Tables, func(t Table) bool { return t.Name == name }); i >= 0 {
		return &m.Tables[i]
	}
	return nil
}

func (m *Model) load(name string, q query) *Table {
	m.Sources = including(m.Sources, q.source)
	m.UpstreamDataflows = including(m.UpstreamDataflows, q.dataflow)
	return m.add(Table{Name: name, StorageMode: "Import", Source: q.text(), Columns: slices.Clone(q.columns)})
}

// add returns a pointer that holds until the next table is added.
func (m *Model) add(t Table) *Table {
	m.Tables = append(m.Tables, t)
	return &m.Tables[len(m.Tables)-1]
}

func (t *Table) measure(name, dax string) *Table {
	t.Measures = append(t.Measures, Measure{Name: name, Expression: dax})
	return t
}

// explained describes the measure added last.
func (t *Table) explained(description string) *Table {
	t.Measures[len(t.Measures)-1].Description = description
	return t
}

func (t *Table) calculated(name, dataType, dax string) *Table {
	t.Columns = append(t.Columns, Column{Name: name, Type: dataType, Expression: dax})
	return t
}

// chain makes the model a composite one that inherits every table of another.
func (m *Model) chain(base *Model, in *Workspace) {
	connection := "DirectQuery to AS - " + base.Name
	server := &Source{Type: "AnalysisServices", Server: "powerbi://api.powerbi.com/v1.0/myorg/" + url.PathEscape(in.Name), Database: base.Name}
	server.ID = ID(base.ID, "xmla")
	q := connect(server, "AnalysisServices.Database", mText(server.Server), mText(base.Name)).
		step("Cubes", "Table.Combine($[Data])").
		step("Cube", `${[Id="Model", Kind="Cube"]}[Data]`)
	m.Provider = "PbixInCompositeMode"
	m.Sources = append(m.Sources, server)
	m.Relationships = append(m.Relationships, base.Relationships...)
	m.UpstreamModels = append(m.UpstreamModels, base.Ref)
	m.Expressions = append(m.Expressions, Expression{connection, q.text()})
	for _, t := range base.Tables {
		inherited := m.add(Table{Name: t.Name, StorageMode: "DirectQuery", Source: t.Name})
		inherited.Columns = mapped(t.Columns, func(c Column) Column { return Column{Name: c.Name, Type: c.Type, Hidden: c.Hidden} })
		for _, measure := range t.Measures {
			inherited.measure(measure.Name, fmt.Sprintf("EXTERNALMEASURE(%q, DOUBLE, %q)", measure.Name, connection))
		}
	}
}

// directLake makes the model read the tables of a SQL endpoint or warehouse in place.
func (m *Model) directLake(host string, endpoint *FabricItem) {
	q := query{}.step("database", fmt.Sprintf("Sql.Database(%q, %q)", host, endpoint.ID))
	m.Provider = "Unknown"
	m.Expressions = append(m.Expressions, Expression{"DatabaseQuery", q.text()})
	m.Relations = append(m.Relations, Relation{endpoint.Ref, "Datasource"})
}

func (m *Model) lakeTable(name, entity, spec string) *Table {
	return m.add(Table{Name: name, StorageMode: "DirectLake", Source: entity, Columns: columns(spec)})
}

// including adds a value to a set, unless it is zero.
func including[T comparable](set []T, v T) []T {
	var zero T
	if v == zero || slices.Contains(set, v) {
		return set
	}
	return append(set, v)
}
