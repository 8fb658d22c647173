package m

// Node is a part of a syntax tree. Brackets that only group leave no node.
type Node interface{ Bounds() Span }

// Bad stands where an expression was expected and none could be read.
type Bad struct{ Span }

// Literal is a constant. Its Kind is Text, Verbatim, Number, True, False, Null,
// or Ellipsis for the expression that is not implemented.
type Literal struct {
	Span
	Kind Kind
	// Value is decoded text, or the literal as written.
	Value string
}

// Name refers to a variable.
type Name struct {
	Span
	Name string
	// Inclusive marks @name, which can refer to the variable being defined.
	Inclusive bool
}

// SectionAccess is Section!Member.
type SectionAccess struct {
	Span
	Section, Member string
}

// List is {a, b}. A range is an item that is a Binary with the operator DotDot.
type List struct {
	Span
	Items []Node
}

// Record is [a = 1, b = 2].
type Record struct {
	Span
	Fields []Binding
}

// Binding gives a name to a value: a step, a field or a section's member.
// For a parameter or a field of a type, Value is the type and may be nil.
type Binding struct {
	Span
	Name  string
	Value Node
	// Optional marks an optional parameter or field of a type.
	Optional bool
}

// LetExpr is let Steps in Body. Body is Bad if the text ends before it.
type LetExpr struct {
	Span
	Steps []Binding
	Body  Node
}

// IfExpr is if Condition then Then else Else.
type IfExpr struct {
	Span
	Condition, Then, Else Node
}

// TryExpr is try Body, with the expression after otherwise, the function after catch, or neither.
type TryExpr struct {
	Span
	Body      Node
	Otherwise Node
	Catch     Node
}

// Function is (Parameters) as Returns => Body. For each, the one parameter is _.
type Function struct {
	Span
	Parameters []Binding
	Returns    Node
	Body       Node
}

// Call is Function(Arguments).
type Call struct {
	Span
	Function  Node
	Arguments []Node
}

// FieldAccess is Target[Field]. A nil Target is the implicit _.
type FieldAccess struct {
	Span
	Target   Node
	Field    string
	Optional bool
}

// Projection is Target[[a], [b]]. A nil Target is the implicit _.
type Projection struct {
	Span
	Target   Node
	Fields   []string
	Optional bool
}

// ItemAccess is Target{Selector}.
type ItemAccess struct {
	Span
	Target, Selector Node
	Optional         bool
}

// Unary applies Plus, Minus, Not or ErrorWord.
type Unary struct {
	Span
	Operator Kind
	Operand  Node
}

// Binary applies an operator, which may be Meta, or Is or As with a Type on the right.
type Binary struct {
	Span
	Operator    Kind
	Left, Right Node
}

// Type is a type written out.
type Type struct {
	Span
	// Name is a primitive type, which for the compound ones is list, record, table or function.
	// It is empty where nullable precedes an expression.
	Name     string
	Nullable bool
	// Open marks a record type that allows more fields.
	Open bool
	// Fields are a record's fields, a table's columns or a function's parameters.
	Fields []Binding
	// Of is a list's item, a function's result, a table's computed row, or what is made nullable.
	Of Node
}

// Section is a section document.
type Section struct {
	Span
	Name       string
	Attributes *Record
	Members    []Member
}

// Member is a named expression of a section.
type Member struct {
	Binding
	Shared     bool
	Attributes *Record
	// Text runs from after the equals sign to the semicolon, comments and faulty text included.
	Text Span
}
