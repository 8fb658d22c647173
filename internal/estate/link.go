package estate

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
)

// LinkKind says how an item depends on another.
type LinkKind string

// The ways in which a scan says that one item depends on another.
const (
	ReadsModel    LinkKind = "model"
	ReadsDataflow LinkKind = "dataflow"
	ReadsDatamart LinkKind = "datamart"
	ReadsSource   LinkKind = "source"
	// Tile joins a dashboard to the report or model behind one of its tiles.
	Tile LinkKind = "tile"
	// Relation is a Fabric dependency, whose target may be of any kind.
	Relation LinkKind = "relation"
	// Pushes is a relation in which data also flows from the item to the target.
	Pushes LinkKind = "push"
	// Copies joins an app's copy to its original.
	Copies LinkKind = "copy"
	// Aliases joins a data source to the item in the tenant that it points at.
	Aliases LinkKind = "alias"
)

// Link is an item's statement that it depends on something, which may not exist.
type Link struct {
	Kind LinkKind `json:"kind"`
	// Target is an id. It is empty when the target is known only by Address.
	Target  string  `json:"target,omitempty"`
	Address Address `json:"address,omitzero"`
	// Workspace is where the target is said to be.
	Workspace string `json:"workspace,omitempty"`
	// Tiles are the titles of the tiles behind a Tile link.
	Tiles []string `json:"tiles,omitempty"`
	// FromQuery marks a link that a model's Power Query shows and the scan's lineage does not.
	FromQuery bool `json:"from_query,omitzero"`
}

// Key is what the link is indexed under: the target's id, or the key of its address.
func (l Link) Key() string {
	if l.Target != "" {
		return l.Target
	}
	return l.Address.Key()
}

// Address is how a connection names an item without its id. XMLA names a model's
// workspace by name; a Fabric SQL host carries the id of a database's workspace.
type Address struct {
	SQL           bool   `json:"sql,omitzero"`
	WorkspaceName string `json:"workspace_name,omitempty"`
	WorkspaceID   string `json:"workspace_id,omitempty"`
	Name          string `json:"name,omitempty"`
}

// Key is equal for addresses that differ only in case, and is never an item's id.
func (a Address) Key() string {
	parts := strconv.FormatBool(a.SQL) + strconv.Quote(a.WorkspaceName) + strconv.Quote(a.WorkspaceID) + strconv.Quote(a.Name)
	sum := sha256.Sum256([]byte(strings.ToLower(parts)))
	return "@" + hex.EncodeToString(sum[:16])
}

// Addresses lists the ways in which a connection could name the item.
func (i *Item) Addresses(workspaceName string) []Address {
	inWorkspace := Address{WorkspaceID: i.WorkspaceID, Name: i.Name}
	switch i.Kind {
	case Workspace, Source, Report, Dashboard, Dataflow, "notebook", "datapipeline":
		return nil
	case Model:
		return []Address{{WorkspaceName: workspaceName, Name: i.Name}, inWorkspace}
	}
	// Fabric keeps adding kinds that have a SQL endpoint, so the rest may all be
	// databases. A connection that names no database reaches each of them.
	inWorkspace.SQL = true
	return []Address{inWorkspace, {SQL: true, WorkspaceID: i.WorkspaceID}}
}

// ScanLinks reports whether the scan's own lineage gives the item a link of a kind. One from a query may be one of several.
func (i *Item) ScanLinks(kind LinkKind) bool {
	return slices.ContainsFunc(i.Links, func(l Link) bool { return l.Kind == kind && !l.FromQuery })
}

// Addressed reports whether the item is a data source or model that points into the tenant by name.
func (i *Item) Addressed() bool {
	return slices.ContainsFunc(i.Links, func(l Link) bool { return l.Target == "" })
}

// TargetKind is the kind of item that such a link points at, or "" if it can be several.
func (k LinkKind) TargetKind() Kind {
	switch k {
	case ReadsModel, ReadsDataflow, ReadsDatamart, ReadsSource:
		return Kind(k)
	}
	return ""
}
