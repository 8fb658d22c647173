// Package sql finds the tables and columns that a native query reads.
//
// It knows no catalog and accepts the union of several dialects. What it cannot
// follow becomes a [Problem], and the names seen there become uncertain references.
package sql

import (
	"cmp"
	"slices"
)

// Dialect settles what vendors read differently, such as quotes and comments.
type Dialect int

// The dialects. Generic suits a source of unknown make, such as an ODBC name.
const (
	Generic Dialect = iota
	TSQL
	PostgreSQL
	MySQL
	Oracle
	Snowflake
	BigQuery
	Spark
	Teradata
)

// Table is a table, view or procedure, unquoted and otherwise spelled as first
// written. Parts are filled from the right, so a two-part name has a Schema even
// where the vendor calls that level a database. Parts left out are empty.
type Table struct {
	Server, Database, Schema, Name string
	// Procedure marks a stored procedure or table function, whose contents are unknown.
	Procedure bool
}

// Ref is a column of a table.
type Ref struct {
	// Table is an index in [Result.Tables].
	Table  int
	Column string
	// Certain is false when the name could belong to several tables, or be no column at all.
	Certain bool
}

// Output is a column of the query's result.
type Output struct {
	// Name is empty for an expression without an alias.
	Name string
	From []Ref
	// Computed is false when the value is a source column, unchanged.
	Computed bool
}

// Problem is something that was not understood. Reason never quotes the query,
// which can hold secrets.
type Problem struct {
	// Offset counts bytes from the start of the text.
	Offset int
	Reason string
}

// Result is what a query reads. With any Problems, it may read more.
type Result struct {
	Tables []Table
	// Outputs are the result columns that the text names.
	Outputs []Output
	// Stars are the tables whose unnamed columns all pass through to the result.
	Stars []int
	// Excluded are the columns that EXCEPT, EXCLUDE or RENAME holds back from Stars.
	Excluded []Ref
	// Whole are the tables in which any column, named or not, can change the rows or
	// fail the query, as under DISTINCT *, a union of stars or a natural join.
	Whole []int
	// Named is every column named anywhere: removing one fails the query.
	Named []Ref
	// Filters are the columns that decide the rows: joins, WHERE, GROUP BY and the like.
	Filters  []Ref
	Problems []Problem
}

// The limits are far beyond real queries, and keep a hostile one to a fraction of a second.
const (
	maxDepth    = 200
	maxWork     = 4_000_000
	maxProblems = 50
	maxEmbedded = 4
)

// Analyse reads one statement or a batch of them. The result columns of several
// queries in a batch are merged by name.
func Analyse(text string, d Dialect) Result {
	a := newAnalyser(d)
	out := a.batch(text)
	a.publish(out)
	slices.SortStableFunc(a.result.Problems, func(x, y Problem) int { return cmp.Compare(x.Offset, y.Offset) })
	return a.result
}

// problems collects each problem once, up to a limit.
type problems []Problem

func (ps *problems) add(offset int, reason string) {
	if p := (Problem{offset, reason}); len(*ps) < maxProblems && !slices.Contains(*ps, p) {
		*ps = append(*ps, p)
	}
}

func (d Dialect) in(set ...Dialect) bool { return slices.Contains(set, d) }
