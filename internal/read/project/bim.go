// Package project reads the files in which a semantic model is defined.
package project

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/headwater-bi/headwater/internal/read/jsondoc"
	"github.com/headwater-bi/headwater/internal/tabular"
)

// The ways in which valid JSON can fail to be a model.bim.
var (
	ErrNoModel       = errors.New(`it is JSON but not a model definition: there is no "model" object`)
	ErrSeveralModels = errors.New("it holds more than one model definition")
)

// Skipped is a part of a definition that could not be read.
type Skipped struct {
	// Place is a path such as tables/"Sales"/columns/3.
	Place  string
	Reason string
}

// ReadBIM reads a model.bim in any encoding, or a script that deploys one. It lists
// the parts that it had to leave out. Invalid JSON gives a [*jsondoc.SyntaxError].
func ReadBIM(r io.Reader) (*tabular.Model, []Skipped, error) {
	var (
		reader bimReader
		model  *tabular.Model
	)
	err := jsondoc.Split(r, nil, func(record jsondoc.Record) error {
		doc, err := jsondoc.Parse(record.Data)
		if err != nil {
			return err
		}
		defer doc.Release()
		for _, node := range findModels(doc.Root()) {
			if model != nil {
				return ErrSeveralModels
			}
			model = reader.model(node)
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	if model == nil {
		return nil, nil, ErrNoModel
	}
	return model, reader.skipped, nil
}

// findModels looks through the commands that can wrap a database.
func findModels(node jsondoc.Node) (models []jsondoc.Node) {
	for key, value := range node.Members() {
		switch {
		case key.Is("model") && value.IsObject():
			models = append(models, value)
		case key.Is("createOrReplace"), key.Is("create"), key.Is("database"), key.Is("sequence"):
			models = append(models, findModels(value)...)
		case key.Is("operations"):
			for _, operation := range value.Elements() {
				models = append(models, findModels(operation)...)
			}
		}
	}
	return models
}

type bimReader struct {
	skipped []Skipped
	// path leads to the part being read.
	path []step
}

type step struct {
	list, name string
	index      int
}

func (r *bimReader) skip(key, reason string) {
	var place []string
	for _, s := range r.path {
		if s.name == "" {
			place = append(place, fmt.Sprintf("%s/%d", s.list, s.index))
		} else {
			place = append(place, fmt.Sprintf("%s/%q", s.list, s.name))
		}
	}
	if key != "" {
		place = append(place, key)
	}
	r.skipped = append(r.skipped, Skipped{strings.Join(place, "/"), reason})
}

// each calls read for the objects listed under key, and notes whatever else is there.
func (r *bimReader) each(parent jsondoc.Node, key string, read func(name string, node jsondoc.Node)) {
	if list := parent.Get(key); !list.Absent() && !list.IsArray() && !list.IsObject() {
		r.skip(key, "it is not a list")
		return
	}
	for i, node := range parent.List(key) {
		name := node.Get("name").Text()
		r.path = append(r.path, step{key, name, i})
		if node.IsObject() {
			read(name, node)
		} else {
			r.skip("", "it is not an object")
		}
		r.path = r.path[:len(r.path)-1]
	}
}

// named is each for parts that are of no use without a name.
func (r *bimReader) named(parent jsondoc.Node, key string, read func(name string, node jsondoc.Node)) {
	r.each(parent, key, func(name string, node jsondoc.Node) {
		if name == "" {
			r.skip("", "it has no name")
		} else {
			read(name, node)
		}
	})
}

// text reads a string, which may be written as a list of lines.
func (r *bimReader) text(parent jsondoc.Node, key string) string {
	node := parent.Get(key)
	if !node.IsArray() && !node.IsObject() {
		return node.Text()
	}
	var lines []string
	for _, line := range node.Elements() {
		if line.IsArray() || line.IsObject() {
			r.skip(key, "it is not text")
			return ""
		}
		lines = append(lines, line.Text())
	}
	return strings.Join(lines, "\n")
}

// definition reads the expression of an object such as a formatStringDefinition.
func (r *bimReader) definition(parent jsondoc.Node, key string) string {
	if node := parent.Get(key); node.IsObject() {
		return r.text(node, "expression")
	}
	return r.text(parent, key)
}

func (r *bimReader) model(node jsondoc.Node) *tabular.Model {
	m := &tabular.Model{RelationshipsKnown: true}
	mode := cmp.Or(node.First("defaultMode"), "import")
	r.named(node, "tables", func(name string, n jsondoc.Node) { m.Tables = append(m.Tables, r.table(name, n, mode)) })
	r.named(node, "roles", func(name string, n jsondoc.Node) { m.Roles = append(m.Roles, r.role(name, n)) })
	r.named(node, "dataSources", func(name string, n jsondoc.Node) { m.DataSources = append(m.DataSources, dataSource(name, n)) })
	r.named(node, "expressions", func(name string, n jsondoc.Node) {
		m.Expressions = append(m.Expressions, tabular.Expression{
			Name: name, Description: r.text(n, "description"), Text: r.text(n, "expression"), LineageTag: n.First("lineageTag"),
		})
	})
	r.named(node, "functions", func(name string, n jsondoc.Node) {
		m.Functions = append(m.Functions, tabular.Function{
			Name: name, Description: r.text(n, "description"), Expression: r.text(n, "expression"), LineageTag: n.First("lineageTag"),
		})
	})
	r.each(node, "relationships", func(name string, n jsondoc.Node) {
		if rel := relationship(name, n); min(rel.From.Table, rel.From.Column, rel.To.Table, rel.To.Column) == "" {
			r.skip("", "it does not name both of its columns")
		} else {
			m.Relationships = append(m.Relationships, rel)
		}
	})
	return m
}

func columnName(node jsondoc.Node, table, column string) tabular.ColumnName {
	return tabular.ColumnName{Table: node.Get(table).Text(), Column: node.Get(column).Text()}
}

func relationship(name string, node jsondoc.Node) tabular.Relationship {
	active := node.Get("isActive")
	return tabular.Relationship{
		Name: name, Active: active.Absent() || active.Bool(),
		From: columnName(node, "fromTable", "fromColumn"), To: columnName(node, "toTable", "toColumn"),
		FromCardinality:   cmp.Or(node.First("fromCardinality"), "many"),
		ToCardinality:     cmp.Or(node.First("toCardinality"), "one"),
		CrossFiltering:    cmp.Or(node.First("crossFilteringBehavior"), "oneDirection"),
		SecurityFiltering: cmp.Or(node.First("securityFilteringBehavior"), "oneDirection"),
	}
}

func dataSource(name string, node jsondoc.Node) tabular.DataSource {
	details := node.Get("connectionDetails")
	address := details.Get("address")
	return tabular.DataSource{
		Name: name, ConnectionString: node.First("connectionString"), Provider: node.First("provider"),
		Protocol: details.First("protocol"), Server: address.First("server"), Database: address.First("database"),
		Location: address.First("url", "path"),
	}
}

func (r *bimReader) role(name string, node jsondoc.Node) tabular.Role {
	role := tabular.Role{Name: name, Permission: node.First("modelPermission")}
	r.each(node, "members", func(_ string, n jsondoc.Node) {
		role.Members = append(role.Members, n.First("memberName", "memberId"))
	})
	r.named(node, "tablePermissions", func(table string, n jsondoc.Node) {
		if filter := r.text(n, "filterExpression"); filter != "" {
			role.Filters = append(role.Filters, tabular.Filter{Table: table, Expression: filter})
		}
		if denied(n) {
			role.Denied = append(role.Denied, tabular.ColumnName{Table: table})
		}
		r.named(n, "columnPermissions", func(column string, n jsondoc.Node) {
			if denied(n) {
				role.Denied = append(role.Denied, tabular.ColumnName{Table: table, Column: column})
			}
		})
	})
	return role
}

func denied(permission jsondoc.Node) bool {
	return strings.EqualFold(permission.First("metadataPermission"), "none")
}
