package answer

import "fmt"

// Refusal is an error in what was asked or supplied, not in Headwater or its store.
// Nothing has been stored when one is returned.
type Refusal struct {
	Reason error
	// Choices are what the asker could have meant.
	Choices []string
}

// Refuse makes a Refusal as fmt.Errorf would.
func Refuse(format string, args ...any) *Refusal {
	return &Refusal{Reason: fmt.Errorf(format, args...)}
}

func (r *Refusal) Error() string { return r.Reason.Error() }
func (r *Refusal) Unwrap() error { return r.Reason }
