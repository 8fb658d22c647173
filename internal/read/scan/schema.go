package scan

import (
	"errors"
	"fmt"
	"strings"

	"github.com/headwater-bi/headwater/internal/read/jsondoc"
	"github.com/headwater-bi/headwater/internal/tabular"
)

// Model reads the schema, and lists the parts that it had to leave out.
func (s Schema) Model() (*tabular.Model, []Skipped) {
	var r schemaReader
	for _, m := range s.members {
		r.read(m.Key, m.Value)
	}
	return &r.model, r.skipped
}

// ParseSchema reads a schema from the store, where Schema.Data put it.
func ParseSchema(data jsondoc.Valid) (*tabular.Model, []Skipped, error) {
	doc, err := jsondoc.Parse(data)
	if err != nil {
		return nil, nil, err
	}
	defer doc.Release()
	var r schemaReader
	for key, value := range doc.Root().Members() {
		r.read(key, value)
	}
	return &r.model, r.skipped, nil
}

type schemaReader struct {
	model   tabular.Model
	skipped []Skipped
}

func (r *schemaReader) read(key, value jsondoc.Node) {
	switch {
	case key.Is("tables"):
		r.model.Tables = append(r.model.Tables, readNamed(r, value.Elements(), "", "table", r.table)...)
	case key.Is("expressions"):
		r.model.Expressions = append(r.model.Expressions, readNamed(r, value.Elements(), "", "expression", readExpression)...)
	case key.Is("roles"):
		r.model.Roles = append(r.model.Roles, readNamed(r, value.Elements(), "", "role", readRole)...)
	}
}

// readNamed reads the entries that have a name, and notes the others.
func readNamed[T any](r *schemaReader, entries []jsondoc.Node, table, noun string, read func(string, jsondoc.Node) T) []T {
	parts := make([]T, 0, len(entries))
	for i, entry := range entries {
		if name := entry.Get("name").Text(); name != "" {
			parts = append(parts, read(name, entry))
			continue
		}
		cause := errors.New("it has no name")
		if !entry.IsObject() {
			cause = notAnObject(entry)
		}
		place := fmt.Sprintf("%ss/%d", noun, i)
		if table != "" {
			place = fmt.Sprintf("table %q, %s", table, place)
		}
		r.skipped = append(r.skipped, Skipped{place, describe(noun, "", cause)})
	}
	return parts
}

func (r *schemaReader) table(name string, node jsondoc.Node) tabular.Table {
	table := tabular.Table{
		Name: name, Description: node.Get("description").Text(), Hidden: node.Get("isHidden").Bool(),
		StorageMode: node.Get("storageMode").Text(),
		Columns:     readNamed(r, node.List("columns"), name, "column", readColumn),
		Measures:    readNamed(r, node.List("measures"), name, "measure", readMeasure),
	}
	for _, source := range node.List("source") {
		if expression := source.Get("expression").Text(); expression != "" {
			table.Sources = append(table.Sources, expression)
		}
	}
	return table
}

func readColumn(name string, node jsondoc.Node) tabular.Column {
	return tabular.Column{
		Name: name, Description: node.Get("description").Text(), Hidden: node.Get("isHidden").Bool(),
		DataType: node.Get("dataType").Text(), Expression: node.Get("expression").Text(),
		SourceColumn: node.Get("sourceColumn").Text(), Calculated: strings.EqualFold(node.Get("columnType").Text(), "Calculated"),
	}
}

func readMeasure(name string, node jsondoc.Node) tabular.Measure {
	return tabular.Measure{
		Name: name, Description: node.Get("description").Text(), Hidden: node.Get("isHidden").Bool(),
		Expression: node.Get("expression").Text(),
	}
}

func readExpression(name string, node jsondoc.Node) tabular.Expression {
	return tabular.Expression{Name: name, Description: node.Get("description").Text(), Text: node.Get("expression").Text()}
}

func readRole(name string, node jsondoc.Node) tabular.Role {
	role := tabular.Role{Name: name, Permission: node.Get("modelPermission").Text()}
	for _, member := range node.List("members") {
		role.Members = append(role.Members, person(member.First("memberName", "memberId")))
	}
	for _, filter := range node.List("tablePermissions") {
		role.Filters = append(role.Filters, tabular.Filter{Table: filter.First("name"), Expression: filter.First("filterExpression")})
	}
	return role
}
