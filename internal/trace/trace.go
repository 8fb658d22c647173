// Package trace joins the two analyses of a model: where its tables come from
// (package query) and which of its parts depend on which (package fields).
package trace

import (
	"cmp"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/tabular"
	"github.com/headwater-bi/headwater/internal/trace/fields"
	"github.com/headwater-bi/headwater/internal/trace/query"
)

// Fields works out a model's field graph.
func Fields(model *tabular.Model) *fields.Graph {
	return fields.Build(model, fields.Options{IsDAX: isDAX})
}

func isDAX(source string) bool { return query.LanguageOf(source) == query.DAX }

// Loaded reports whether a table's rows come from outside the model, and not from DAX.
func Loaded(table *tabular.Table) bool {
	if len(table.Partitions) == 0 {
		return table.CalculationGroup == nil && !slices.ContainsFunc(table.Sources, isDAX)
	}
	kind := table.Partitions[0].Kind
	return kind != tabular.CalculatedPartition && kind != tabular.GroupPartition
}

// Stored reports whether a column of a loaded table comes from its query.
func Stored(column *tabular.Column) bool {
	return !column.Calculated && column.Expression == "" && !strings.HasPrefix(column.Name, "RowNumber-")
}

// SourceName is what a stored column is called in its query. A scan does not
// say, so there a column that was renamed in the model goes by its new name.
func SourceName(column *tabular.Column) string { return cmp.Or(column.SourceColumn, column.Name) }

// Queries gathers a model's loaded tables and shared expressions. Trace a table by its name.
func Queries(model *tabular.Model) *query.Document {
	var queries []query.Query
	for i := range model.Tables {
		if table := &model.Tables[i]; Loaded(table) {
			queries = append(queries, tableQuery(model, table))
		}
	}
	for _, e := range model.Expressions {
		queries = append(queries, query.Query{Name: e.Name, Texts: []string{e.Text}, Shared: true})
	}
	for _, source := range model.DataSources {
		if text := structuredSource(source); text != "" {
			queries = append(queries, query.Query{Name: source.Name, Texts: []string{text}, Shared: true})
		}
	}
	return query.NewDocument(queries)
}

func tableQuery(model *tabular.Model, table *tabular.Table) query.Query {
	q := query.Query{Name: table.Name, Texts: table.Sources, Columns: make([]string, 0, len(table.Columns))}
	for i := range table.Columns {
		if column := &table.Columns[i]; Stored(column) {
			q.Columns = append(q.Columns, SourceName(column))
		}
	}
	// A scan may give no source at all for a table that a chained model inherits.
	if len(table.Sources)+len(table.Partitions) == 0 && slices.ContainsFunc(model.Expressions, leadsToAnotherModel) {
		q.Entity = &query.Entity{Name: table.Name}
	}
	var legacy []string
	for _, p := range table.Partitions {
		at := slices.IndexFunc(model.DataSources, func(s tabular.DataSource) bool { return s.Name == p.DataSource })
		switch {
		case p.Kind == tabular.EntityPartition:
			q.Entity = &query.Entity{Name: p.Entity, Schema: p.Schema, Expression: cmp.Or(p.ExpressionSource, p.DataSource)}
		case p.Kind == tabular.QueryPartition && at >= 0:
			legacy = append(legacy, legacyQuery(model.DataSources[at], p.Expression))
		}
	}
	if len(legacy) > 0 && len(legacy) == len(table.Partitions) {
		q.Texts = legacy
	}
	return q
}

func leadsToAnotherModel(e tabular.Expression) bool {
	return strings.HasPrefix(e.Name, "DirectQuery to AS")
}

// legacyQuery writes a partition of an older model as the M that would do the same.
func legacyQuery(source tabular.DataSource, statement string) string {
	if source.ConnectionString == "" {
		return "Value.NativeQuery(#" + quote(source.Name) + ", " + quote(statement) + ")"
	}
	settings := source.ConnectionString
	if !strings.Contains(strings.ToLower(settings), "provider=") && strings.Contains(source.Provider, "SqlClient") {
		settings = "Provider=MSOLEDBSQL;" + settings
	}
	return "OleDb.Query(" + quote(settings) + ", " + quote(statement) + ")"
}

// structuredSource gives the M for a data source that queries refer to by name, or "" for a protocol that is not known.
func structuredSource(source tabular.DataSource) string {
	server, database := quote(source.Server), quote(source.Database)
	switch strings.ToLower(source.Protocol) {
	case "tds":
		return "Sql.Database(" + server + ", " + database + ")"
	case "postgresql":
		return "PostgreSQL.Database(" + server + ", " + database + ")"
	case "mysql":
		return "MySQL.Database(" + server + ", " + database + ")"
	case "analysis-services":
		return "AnalysisServices.Database(" + server + ", " + database + ")"
	case "oracle":
		return "Oracle.Database(" + server + ")"
	case "teradata":
		return "Teradata.Database(" + server + ")"
	case "odata":
		return "OData.Feed(" + quote(source.Location) + ")"
	case "file":
		return "File.Contents(" + quote(source.Location) + ")"
	}
	return ""
}

func quote(text string) string {
	return `"` + strings.NewReplacer(`"`, `""`, "#(", "#(#)(").Replace(text) + `"`
}

// InTenant reports whether an origin is a dataflow or a model, and so is reached by the scan's links and not by its name.
func InTenant(o query.Origin) bool {
	return o.Connector == "dataflow" || o.Connector == "analysisservices"
}

// Summary is what a model reads. It is indexed at import, so that questions open only the models that matter.
type Summary struct {
	Reads []Read `json:"reads,omitempty"`
	// Unresolved names the tables that may read something more.
	Unresolved []string `json:"unresolved,omitempty"`
}

// Read is one origin of one table.
type Read struct {
	Table  string       `json:"table"`
	Origin query.Origin `json:"origin"`
}

// Summarise traces every loaded table, in order of name.
func Summarise(model *tabular.Model) Summary {
	var names []string
	for i := range model.Tables {
		if Loaded(&model.Tables[i]) {
			names = append(names, model.Tables[i].Name)
		}
	}
	slices.Sort(names)
	var summary Summary
	queries := Queries(model)
	for _, name := range slices.Compact(names) {
		result := queries.Trace(name)
		for _, origin := range result.Origins {
			summary.Reads = append(summary.Reads, Read{name, origin})
		}
		if !result.Resolved {
			summary.Unresolved = append(summary.Unresolved, name)
		}
	}
	return summary
}
