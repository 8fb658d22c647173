package query

import (
	"fmt"
	"slices"
	"strings"
)

// model makes a document from a query named Q and pairs of names and texts. All
// of them can use the connection DB, its tables A and B, and the flag Unknown.
func model(text string, others ...string) *Document {
	queries := []Query{{Name: "Q", Texts: []string{text}}}
	others = append(others, "DB", `Sql.Database("srv", "db")`, "Unknown", `DateTime.LocalNow() > #datetime(2030, 1, 1, 0, 0, 0)`,
		"A", `DB{[Schema="dbo",Item="A"]}[Data]`, "B", `DB{[Schema="dbo",Item="B"]}[Data]`)
	for pair := range slices.Chunk(others, 2) {
		queries = append(queries, Query{Name: pair[0], Texts: pair[1:], Shared: true})
	}
	return NewDocument(queries)
}

func when(on bool, s string) string {
	if on {
		return s
	}
	return ""
}

func showOrigin(o Origin) string {
	parts := []string{o.Connector, o.Server, when(o.DSN != "", "dsn:"+o.DSN), o.Location, o.Workspace, o.Item,
		strings.Trim(o.Database+"."+o.Schema+"."+o.Table, "."), when(o.Procedure, "procedure"), when(o.Native, "native"), when(o.Partial, "partial")}
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), " ")
}

// showResult lists origins, then the kinds of gap.
func showResult(r *Result) string {
	var origins, gaps []string
	for _, o := range r.Origins {
		origins = append(origins, showOrigin(o))
	}
	for _, g := range r.Gaps {
		gaps = append(gaps, "!"+string(g.Kind))
	}
	slices.Sort(origins)
	slices.Sort(gaps)
	return strings.Join(append(origins, slices.Compact(gaps)...), "; ")
}

// showColumn writes table.column, with f(...) if computed and ? if only possible.
func showColumn(origins []ColumnOrigin) string {
	var parts []string
	for _, o := range origins {
		parts = append(parts, when(o.Computed, "f(")+o.Origin.Table+"."+o.Column+when(o.Computed, ")")+when(!o.Certain, "?"))
	}
	slices.Sort(parts)
	return strings.Join(parts, " ")
}

// showEffect writes -column if lost and ~column if changed, with ? for what is only possible.
func showEffect(e Effect) string {
	var parts []string
	add := func(c Certainty, s string) {
		if c != No {
			parts = append(parts, s+when(c == Possibly, "?"))
		}
	}
	add(e.Fails, "fails")
	add(e.Rows, "rows")
	for _, c := range e.Columns {
		add(c.Certainty, when(c.Lost, "-")+when(!c.Lost, "~")+c.Name)
	}
	return strings.Join(parts, " ")
}

func showPath(path []Step) string {
	var parts []string
	for _, s := range path {
		parts = append(parts, s.Query+when(s.Name != "", "/"+s.Name))
	}
	return strings.Join(parts, " > ")
}

func named(table string) func(Origin) bool {
	return func(o Origin) bool { return strings.EqualFold(o.Table, table) || o.Partial && o.Table == "" }
}

// chain writes a let whose steps each apply a format to the name of the one before.
func chain(first, format string, count int) string {
	var b strings.Builder
	b.WriteString("let s0 = " + first)
	for i := range count {
		fmt.Fprintf(&b, ", s%d = %s", i+1, strings.ReplaceAll(format, "$", fmt.Sprint("s", i)))
	}
	return fmt.Sprintf("%s in s%d", b.String(), count)
}
