package company

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// query builds M step by step. It tracks the columns that come out and what it
// reads, so that a table's text, schema and lineage cannot disagree.
type query struct {
	steps    []string
	last     string
	columns  []Column
	source   *Source
	dataflow Ref
}

// step adds a step, in which $ stands for the one before.
func (q query) step(name, text string) query {
	text = strings.ReplaceAll(text, "$", q.last)
	q.last = mName(name)
	q.steps = append(slices.Clip(q.steps), q.last+" = "+text)
	return q
}

// yields declares the columns that a step brings.
func (q query) yields(spec string) query {
	q.columns = slices.Concat(q.columns, columns(spec))
	return q
}

func (q query) keep(spec string) query {
	q.columns = columns(spec)
	names := mapped(q.columns, func(c Column) string { return mText(c.Name) })
	return q.step("Removed Other Columns", "Table.SelectColumns($, {"+strings.Join(names, ", ")+"})")
}

// rename takes old and new names in turn.
func (q query) rename(names ...string) query {
	q.columns = slices.Clone(q.columns)
	var pairs []string
	for pair := range slices.Chunk(names, 2) {
		q.columns[slices.IndexFunc(q.columns, func(c Column) bool { return c.Name == pair[0] })].Name = pair[1]
		pairs = append(pairs, "{"+mText(pair[0])+", "+mText(pair[1])+"}")
	}
	return q.step("Renamed Columns", "Table.RenameColumns($, {"+strings.Join(pairs, ", ")+"})")
}

func (q query) filter(condition string) query {
	return q.step("Filtered Rows", "Table.SelectRows($, each "+condition+")")
}

func (q query) addAmount(name, formula string) query {
	return q.step("Added "+name, fmt.Sprintf("Table.AddColumn($, %s, each %s, Currency.Type)", mText(name), formula)).yields(name + ":Decimal")
}

func (q query) text() string {
	return "let\n    " + strings.Join(q.steps, ",\n    ") + "\nin\n    " + q.last
}

// columns reads a list such as "Name, Amount:Decimal". The default type is String.
func columns(spec string) []Column {
	return mapped(strings.Split(spec, ", "), func(field string) Column {
		name, dataType, typed := strings.Cut(field, ":")
		if !typed {
			dataType = "String"
		}
		return Column{Name: name, Type: dataType, Hidden: strings.HasSuffix(name, "Key")}
	})
}

func mText(s string) string { return `"` + strings.ReplaceAll(s, `"`, `""`) + `"` }

func mName(s string) string {
	if strings.ContainsFunc(s, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		return "#" + mText(s)
	}
	return s
}

func mParameter(name, value string) Expression {
	return Expression{name, mText(value) + ` meta [IsParameterQuery=true, Type="Text", IsParameterQueryRequired=true]`}
}

func connect(s *Source, function string, arguments ...string) query {
	return query{source: s}.step("Source", function+"("+strings.Join(arguments, ", ")+")")
}

func (q query) open(table string) query {
	const schema = "dbo"
	return q.step(schema+"_"+table, fmt.Sprintf("${[Schema=%q,Item=%q]}[Data]", schema, table))
}

// descend navigates from a database through a schema to a table.
func (q query) descend(database, schema, table string) query {
	for _, level := range [][2]string{{database, "Database"}, {schema, "Schema"}, {table, "Table"}} {
		q = q.step(level[0]+"_"+level[1], fmt.Sprintf("${[Name=%q,Kind=%q]}[Data]", level[0], level[1]))
	}
	return q
}

func fromSQL(s *Source, table string) query {
	return connect(s, "Sql.Database", mText(s.Server), mText(s.Database)).open(table)
}

func fromNativeSQL(s *Source, statement string) query {
	return connect(s, "Sql.Database", mText(s.Server), mText(s.Database), "[Query="+mText(statement)+"]")
}

func fromSnowflake(s *Source, schema, table string) query {
	host, warehouse, _ := strings.Cut(s.Path, ";")
	return connect(s, "Snowflake.Databases", mText(host), mText(warehouse)).descend(s.Database, schema, table)
}

func fromDatabricks(s *Source, schema, table string) query {
	return connect(s, "Databricks.Catalogs", mText(s.Server), mText(s.URL), "[Catalog=null, Database=null]").
		descend(s.Database, schema, table)
}

func fromOracle(s *Source, schema, table string) query {
	return connect(s, "Oracle.Database", mText(s.Server), "[HierarchicalNavigation=true]").inSchema(schema, table)
}

func fromTeradata(s *Source, schema, table string) query {
	return connect(s, "Teradata.Database", mText(s.Server), "[HierarchicalNavigation=true]").inSchema(schema, table)
}

func (q query) inSchema(schema, table string) query {
	return q.step(schema, fmt.Sprintf("${[Schema=%q]}[Data]", schema)).step(table, fmt.Sprintf("${[Name=%q]}[Data]", table))
}

func fromWorkbook(s *Source, file, sheet string) query {
	return connect(s, "SharePoint.Files", mText(s.URL), "[ApiVersion = 15]").
		step("File", fmt.Sprintf(`${[Name=%q,#"Folder Path"=%q]}[Content]`, file, s.URL+"/Shared Documents/")).
		step("Workbook", "Excel.Workbook($, null, true)").
		step(sheet+"_Sheet", fmt.Sprintf(`${[Item=%q,Kind="Sheet"]}[Data]`, sheet)).
		step("Promoted Headers", "Table.PromoteHeaders($, [PromoteAllScalars=true])")
}

func fromDataflow(d *Dataflow, entity string) query {
	q := connect(nil, "PowerPlatform.Dataflows", "null").
		step("Workspaces", `${[Id="Workspaces"]}[Data]`).
		step("Workspace", fmt.Sprintf("${[workspaceId=%q]}[Data]", d.WorkspaceID)).
		step("Dataflow", fmt.Sprintf("${[dataflowId=%q]}[Data]", d.ID)).
		step("Entity", fmt.Sprintf(`${[entity=%q,version=""]}[Data]`, entity))
	q.dataflow, q.columns = d.Ref, d.entity(entity).Columns
	return q
}

// fromRows is a table typed into the model.
func fromRows(spec string, rows ...string) query {
	q := query{}.yields(spec)
	names := mapped(q.columns, func(c Column) string { return strconv.Quote(c.Name) })
	return q.step("Source", "#table({"+strings.Join(names, ", ")+"}, {{"+strings.Join(rows, "}, {")+"}})")
}
