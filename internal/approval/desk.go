package approval

import (
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/viewer"
)

// Actor is who acts. Its zero value is Headwater itself.
type Actor struct {
	viewer.Viewer
	// Entered marks a person whom the operator named, and who did not sign in.
	Entered bool
}

// Desk is where someone acts on a tenant's requests, with the tenant as it is now.
type Desk struct {
	catalog.Scope
	Actor Actor
	// Seen is the version of the request that the actor was shown, or 0 if they did not say.
	Seen      int
	Workflows []Workflow
}

// Workflow is one kind of request.
type Workflow struct {
	Kind string
}

// File is a parameter of an action that holds a file's content.
type File struct {
	Name    string
	Content []byte
}
