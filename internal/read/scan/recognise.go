// Package scan reads Power BI Scanner API results. It first cuts a result into
// evidence, which is what the store keeps, and derives items from that evidence.
package scan

import (
	"strings"

	"github.com/headwater-bi/headwater/internal/read/jsondoc"
)

// The top-level lists of a scan result.
const (
	Workspaces    = "workspaces"
	Sources       = "datasourceInstances"
	Misconfigured = "misconfiguredDatasourceInstances"
)

// Shape is what a document with no list of workspaces turns out to be.
type Shape int

// The shapes in which people re-save the parts of a scan.
const (
	Other Shape = iota
	// BareWorkspace is a workspace with its lists of items.
	BareWorkspace
	// WorkspaceStub has no lists of items. It is part of a scan only beside
	// other parts: alone, it could be a row of any listing of workspaces.
	WorkspaceStub
	// SourceLine and MisconfiguredLine hold data sources under "instances".
	SourceLine
	MisconfiguredLine
)

// Recognise tells which part of a scan a document is, if any.
func Recognise(doc jsondoc.Node) Shape {
	kind := doc.Get("type").Text()
	switch {
	case strings.EqualFold(kind, Sources):
		return SourceLine
	case strings.EqualFold(kind, Misconfigured):
		return MisconfiguredLine
	// Only the listings of workspaces have isReadOnly, and their lists of items are empty or partial.
	case doc.First("id") == "", !doc.Get("isReadOnly").Absent():
		return Other
	}
	for key, value := range doc.Members() {
		if _, known := knownKinds[strings.ToLower(key.Text())]; known && (value.IsArray() || value.IsObject()) {
			return BareWorkspace
		}
		// A workspace of a Fabric kind that we have never met still has a workspace's type.
		if isWorkspaceType(kind) && holdsItems(key, value) {
			return BareWorkspace
		}
	}
	if isWorkspaceType(kind) || (kind == "" && doc.First("state") != "") {
		return WorkspaceStub
	}
	return Other
}

func isWorkspaceType(kind string) bool {
	switch strings.ToLower(kind) {
	case "workspace", "personal", "personalgroup", "group", "adminworkspace", "admininsights":
		return true
	}
	return false
}
