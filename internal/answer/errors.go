package answer

import (
	"errors"
	"fmt"
)

// The causes of a Refusal that a face may want to tell apart, with errors.Is.
var (
	ErrNotFound  = errors.New("nothing matches")
	ErrAmbiguous = errors.New("several things match")
)

// Refusal is an error in what was asked or supplied, not in Headwater or its store.
// Nothing has been stored when one is returned.
type Refusal struct {
	Reason error
	// Cause is ErrNotFound, ErrAmbiguous or nil.
	Cause error
	// Choices are what the asker could have meant.
	Choices []string
	// Candidates are the choices again, where they are items.
	Candidates []Candidate
}

// Candidate is an item that the asker could have meant.
type Candidate struct {
	ID   string `json:"id"`
	Kind Text   `json:"kind"`
	// Label is Workspace/Name.
	Label string `json:"label"`
}

// Refuse makes a Refusal as fmt.Errorf would.
func Refuse(format string, args ...any) *Refusal {
	return &Refusal{Reason: fmt.Errorf(format, args...)}
}

// NotFound is Refuse for something that does not exist.
func NotFound(format string, args ...any) *Refusal {
	return &Refusal{Reason: fmt.Errorf(format, args...), Cause: ErrNotFound}
}

func (r *Refusal) Error() string { return r.Reason.Error() }
func (r *Refusal) Unwrap() error { return r.Reason }

// Is matches the cause.
func (r *Refusal) Is(target error) bool { return target == r.Cause }
