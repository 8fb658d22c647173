package sql

// name is a dotted name. A part left out, as in db..table, is empty.
type name []string

func (n name) last() string { return n[len(n)-1] }

// mention is a name in the place of a value.
type mention struct {
	name name
	// doubtful is set where the word may be a keyword or a string instead.
	doubtful bool
}

// expr keeps only what lineage needs of an expression: what it reads.
type expr struct {
	columns   []mention
	variables []string
	queries   []*query
	tests     []*query // under EXISTS, where only the rows matter
	rows      []name   // qualifiers of stars in calls, as in CHECKSUM(*)
	windows   bool     // names a window of the WINDOW clause
	cast      bool     // ends in ::type, which keeps a column's name
	// parts counts operands and operators, so that 1 means a lone value.
	parts   int
	ordinal int // the value of an integer literal
}

func (e *expr) isColumn() bool { return e.parts == 1 && len(e.columns) == 1 }

type query struct {
	offset    int
	with      []cte
	recursive bool
	branches  []branch
	order     []expr
	limited   bool
}

type cte struct {
	name    string
	columns []string
	query   *query
}

// branch is one side of a set operation. At most one of core, nested and values is set.
type branch struct {
	offset int
	core   *core
	nested *query
	values []expr // by column, all rows together
	// compares is set when the operation before it compares whole rows: all but UNION ALL.
	compares bool
	subtract bool
	byName   bool
}

// core is one SELECT.
type core struct {
	items    []item
	into     name
	from     []source
	filters  []expr
	groups   []expr
	windows  expr
	groupAll bool
	distinct bool
	limited  bool
	folded   bool // FOR XML or FOR JSON: one value holds every column
}

type item struct {
	expr
	alias    string
	variable string // SELECT @v = ...
	star     *starItem
}

type starItem struct {
	qualifier name
	except    []string
	replace   []item
	rename    []item
}

// source is an entry of FROM, with the join that brings it in.
type source struct {
	offset int
	name   name
	link   string // a linked server
	call   *expr  // the arguments of a function
	query  *query
	remote *string // the text of OPENQUERY
	joined []source
	opaque bool // reads something that has no name here

	alias   string
	columns []string
	pivots  []pivot

	on      expr
	using   []string
	natural bool
	lateral bool // may read the sources before it
}

// pivot is a PIVOT or UNPIVOT. Its inputs leave the row and its outputs join it.
type pivot struct {
	inputs  expr
	outputs []string
	groups  bool
	alias   string
}

// statement has the fields that its kind needs.
type statement struct {
	kind    statementKind
	offset  int
	name    name
	columns []string
	query   *query
	value   expr
	text    string
	// target is the table that a call's rows are inserted into.
	target name
}

type statementKind uint8

const (
	sQuery statementKind = iota
	sUseDatabase
	sUseSchema
	sAssign
	sCreate
	sInsert
	sCall
	sDynamic
)
