package estate

import (
	"cmp"
	"strings"
)

// Principal is a person, group or application.
type Principal struct {
	// ID is a lower-case mail address where there is one, else the service's identifier.
	ID   string `json:"id"`
	Name string `json:"name,omitempty"`
	// Type is "user", "group", "app", or "organization" for everyone.
	Type string `json:"type,omitempty"`
}

// Label is how to refer to the principal: its address, else its name, else its id.
func (p Principal) Label() string {
	if strings.Contains(p.ID, "@") {
		return p.ID
	}
	return cmp.Or(p.Name, p.ID)
}

// Grant is one entry of an access list.
type Grant struct {
	Principal
	GraphID string
	Guest   bool
	Right   string
}
