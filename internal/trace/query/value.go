package query

import (
	"slices"
	"strconv"
	"strings"

	"github.com/headwater-bi/headwater/internal/lang/m"
)

// value is what an expression evaluates to: one of the types here, a place, or a part of the graph.
type value interface{ isValue() }

type (
	text    string
	number  float64
	logical bool
	null    struct{}
	// failure is an error that is certain to be raised.
	failure struct{}
	// builtin is a function or constant that no query defines.
	builtin m.Name
	// typeValue is a type, of which only the field names matter.
	typeValue m.Type
)

type list struct {
	items []value
	// basis is set if the length is unknown, and is what decides it.
	// The items then stand for any number like them.
	basis value
	// namesOf is set if the items follow from the column names of a table.
	namesOf *table
}

type record struct {
	names  []string
	values []value
}

type closure struct {
	function *m.Function
	env      env
}

func (text) isValue()       {}
func (number) isValue()     {}
func (logical) isValue()    {}
func (null) isValue()       {}
func (failure) isValue()    {}
func (*builtin) isValue()   {}
func (*typeValue) isValue() {}
func (*list) isValue()      {}
func (*record) isValue()    {}
func (*closure) isValue()   {}

func (r *record) field(name string) (value, bool) {
	if i := slices.Index(r.names, name); i >= 0 {
		return r.values[i], true
	}
	return null{}, false
}

// with returns a copy in which a field has a value.
func (r *record) with(name string, v value) *record {
	if i := slices.Index(r.names, name); i >= 0 {
		values := slices.Clone(r.values)
		values[i] = v
		return &record{r.names, values}
	}
	return &record{append(slices.Clip(r.names), name), append(slices.Clip(r.values), v)}
}

// Holes stand for the unknown parts of a text. They are spelled as identifiers so that SQL around them still parses.
const (
	holePrefix = "zz0hole"
	hole       = holePrefix + "any"
	// tameHole is a number or date, which cannot bring a clause or a column with it.
	tameHole = holePrefix + "num"
)

func hasHole(s string) bool { return strings.Contains(s, holePrefix) }

// textOf returns what is known of a value as text.
func textOf(v value) string {
	switch v := v.(type) {
	case text:
		return string(v)
	case number:
		return strconv.FormatFloat(float64(v), 'f', -1, 64)
	case logical:
		return strconv.FormatBool(bool(v))
	case null:
		return ""
	case *derived:
		if v.text != "" {
			return v.text
		}
	}
	return hole
}

// isScalar reports whether v is a constant that can be compared.
func isScalar(v value) bool {
	switch v.(type) {
	case text, number, logical, null:
		return true
	}
	return false
}

func isNull(v value) bool { return v == value(null{}) }

// isData reports whether a value depends on the contents of a table.
func isData(v value) bool {
	switch v := v.(type) {
	case *table, *cell, every:
		return true
	case *derived:
		return v.data
	case *choice:
		return isData(v.when)
	}
	return false
}

// isUnknown reports whether v is a plain value that is not known.
func isUnknown(v value) bool {
	switch v.(type) {
	case *cell, *derived, every:
		return true
	}
	return false
}

// isPlain reports whether v shows no sign of being a table, a list or the like.
func isPlain(v value) bool { return isScalar(v) || isUnknown(v) || v == value(failure{}) }

// knownItems returns the items of a list whose length is known.
func knownItems(v value) ([]value, bool) {
	if l, ok := v.(*list); ok && l.basis == nil {
		return l.items, true
	}
	return nil, false
}

// arguments are those of a call.
type arguments []value

// at treats an argument that was left out as null.
func (a arguments) at(i int) value {
	if i < len(a) {
		return a[i]
	}
	return null{}
}

func (a arguments) from(i int) arguments { return a[min(i, len(a)):] }
