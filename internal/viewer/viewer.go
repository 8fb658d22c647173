// Package viewer says who is asking. It does no I/O.
package viewer

import (
	"context"
	"slices"
)

// Role is what someone may see and do. Each includes those before it.
type Role string

// The roles. Anyone needs no sign-in, and the zero Role admits nobody.
const (
	Anyone        Role = "anyone"
	Reader        Role = "reader"
	Steward       Role = "steward"
	Certifier     Role = "certifier"
	Administrator Role = "administrator"
)

// Roles lists those that a person can hold, least first.
func Roles() []Role { return []Role{Reader, Steward, Certifier, Administrator} }

// Includes reports whether the role may do what needs another.
func (r Role) Includes(needed Role) bool {
	need := slices.Index(Roles(), needed)
	return needed == Anyone || need >= 0 && slices.Index(Roles(), r) >= need
}

// Viewer is a person or a token.
type Viewer struct {
	// Person is a lower-case sign-in name or mail address. It is empty for the local operator.
	Person string
	Name   string
	// Principals are the other lower-case ids by which an access list can name them: their object id and their groups'.
	Principals []string
	Role       Role
	// Operator marks whoever runs the program, who can read the store's files anyway.
	Operator bool
	// ReadOnly marks a token that may ask and not act.
	ReadOnly bool
}

// Operator is the viewer of the command line.
func Operator() Viewer { return Viewer{Name: "Operator", Role: Administrator, Operator: true} }

type contextKey struct{}

// With returns a context that carries the viewer.
func With(ctx context.Context, v Viewer) context.Context {
	return context.WithValue(ctx, contextKey{}, v)
}

// From returns the context's viewer. Without one it has no role.
func From(ctx context.Context) Viewer {
	v, _ := ctx.Value(contextKey{}).(Viewer)
	return v
}
