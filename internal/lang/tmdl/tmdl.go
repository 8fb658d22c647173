// Package tmdl parses the Tabular Model Definition Language into a tree. It knows the
// syntax only: which objects and properties exist is the caller's concern.
package tmdl

import (
	"fmt"
	"strings"
)

// MaxDepth is how deep declarations may nest.
const MaxDepth = 32

// Form is how a node is given its value.
type Form uint8

// The forms of a line.
const (
	// Bare has no value: "isHidden", "table Sales".
	Bare Form = iota
	// Property has one after a colon: "dataType: string".
	Property
	// Assigned has one after an equals sign, perhaps on the lines below: "measure Total = 1".
	Assigned
)

// Node is an object or a property.
type Node struct {
	// Word is the keyword or the property's name, as written. TMDL ignores its case.
	Word string
	// Name is without its quotes.
	Name string
	// Ref marks "ref table Sales", which mentions an object that is declared elsewhere.
	Ref         bool
	Form        Form
	fenced      bool
	Description string
	// Line counts from 1.
	Line     int
	Children []*Node

	// inline is the value on the node's own line, and block the lines below with their margin.
	inline, block string
	margin        int
}

// Is reports whether the node has the keyword.
func (n *Node) Is(word string) bool { return strings.EqualFold(n.Word, word) }

// IsSettings reports whether the node is one of a data source's groups of settings, which can have both JSON and properties.
func (n *Node) IsSettings() bool {
	return n.Is("connectionDetails") || n.Is("credential") || n.Is("options")
}

// Value gives the text of a property or expression. A long one costs nothing until it is asked for.
func (n *Node) Value() string {
	if n.Form == Property {
		return unquoteValue(n.inline)
	}
	if n.block == "" {
		return n.inline
	}
	var text strings.Builder
	text.Grow(len(n.inline) + len(n.block))
	if n.inline != "" {
		text.WriteString(n.inline + "\n")
	}
	for line := range strings.Lines(n.block) {
		line = dedent(strings.TrimRight(line, "\r\n"), n.margin)
		if !n.fenced {
			line = strings.TrimRight(line, blanks)
		}
		text.WriteString(line)
		text.WriteByte('\n')
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// unquoteValue leaves alone a format such as "$"0;"-"0, whose quotes are its own.
func unquoteValue(value string) string {
	if strings.HasPrefix(value, `"`) {
		if inner, rest, closed := cutQuoted(value); closed && rest == "" {
			return inner
		}
	}
	return value
}

// cutQuoted reads the text that starts with a quote, in which that quote is doubled.
func cutQuoted(s string) (inner, rest string, closed bool) {
	quote := s[:1]
	for i := 1; i < len(s); i++ {
		if s[i] != quote[0] {
			continue
		}
		if !strings.HasPrefix(s[i+1:], quote) {
			return strings.ReplaceAll(s[1:i], quote+quote, quote), s[i+1:], true
		}
		i++
	}
	return "", s, false
}

// Names splits a reference such as Sales.'Order Date' into its names.
func Names(reference string) []string {
	var names []string
	for more := true; more; {
		var name string
		reference = strings.Trim(reference, blanks)
		if strings.HasPrefix(reference, "'") {
			if inner, rest, closed := cutQuoted(reference); closed {
				_, reference, more = strings.Cut(rest, ".")
				names = append(names, inner)
				continue
			}
		}
		name, reference, more = strings.Cut(reference, ".")
		names = append(names, strings.Trim(name, blanks))
	}
	return names
}

// Name reads a reference to one object, whose name may hold dots.
func Name(reference string) string {
	if names := Names(reference); len(names) == 1 {
		return names[0]
	}
	return reference
}

// Error is a line that could not be read.
type Error struct {
	Line   int
	Reason string
}

func (e Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Reason) }
