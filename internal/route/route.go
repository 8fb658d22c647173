// Package route is how the site and the API tell the server what to serve, and to whom.
package route

import (
	"net/http"

	"github.com/headwater-bi/headwater/internal/viewer"
)

// Route is one address. Its handler sees a path without the server's prefix, and the viewer in its context.
type Route struct {
	// Pattern has a method and a path, as http.ServeMux takes them.
	Pattern string
	// Role is the least that is let in. Left empty, nobody is.
	Role    viewer.Role
	Handler http.Handler
	// Upload lets the body be as large as a file may be.
	Upload bool
}

// Problem is a refusal, for a face to put in its own form.
type Problem struct {
	Status int
	Detail string
}

// Face is a set of routes.
type Face interface {
	Routes() []Route
	// Refuse answers a request that no handler will see.
	Refuse(http.ResponseWriter, *http.Request, Problem)
}
