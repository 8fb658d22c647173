// Package answer defines the envelope that every question returns, and the
// values in it. Every face (terminal, JSON, CSV, Excel) derives from these.
package answer

import (
	"cmp"
	"slices"
)

// Answer is the reply to one question: a summary S, rows R, and what could not be seen.
//
// Rows are structs. Each field has a `json` tag, which also names its column in
// CSV and Excel. Fields with a `table:"Heading"` tag form the terminal table.
type Answer[S, R any] struct {
	// AsOf is when the data behind the answer was observed.
	AsOf    Time  `json:"as_of"`
	Summary S     `json:"summary"`
	Rows    []R   `json:"rows"`
	Gaps    []Gap `json:"gaps"`
}

// Narrator is a summary that can introduce its answer in words.
type Narrator interface {
	// Narrate returns the lines shown above the table; "" is a blank line.
	Narrate() []string
}

// Gap is something that an answer could not see. It is never the same as "no".
type Gap struct {
	Kind string `json:"kind"`
	// Subject is the id of what the gap is about, unknown if it is the whole tenant.
	Subject Text   `json:"subject"`
	Reason  string `json:"reason"`
}

// SortGaps puts gaps in a stable order and drops repeats.
func SortGaps(gaps []Gap) []Gap {
	slices.SortFunc(gaps, func(a, b Gap) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Reason, b.Reason))
	})
	return slices.Compact(gaps)
}

// Reply is any Answer, for the faces, which handle them all alike.
type Reply interface {
	// Parts returns the summary and the slice of rows, whose types only reflection can know.
	Parts() Parts
}

// Parts is an Answer without its type parameters.
type Parts struct {
	AsOf    Time  `json:"as_of"`
	Summary any   `json:"summary"`
	Rows    any   `json:"rows"`
	Gaps    []Gap `json:"gaps"`
}

// Parts implements Reply.
func (a Answer[S, R]) Parts() Parts { return Parts{a.AsOf, &a.Summary, a.Rows, a.Gaps} }

// Gate is a summary that a pipeline can fail on.
type Gate interface {
	// Trips returns why the answer fails at a level, or "" if it passes.
	Trips(level string, allowUnknown bool) string
}
