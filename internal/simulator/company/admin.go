package company

import "time"

// App is a workspace's content, published for readers.
type App struct {
	ID          string
	Name        string
	Description string
	WorkspaceID string
	Publisher   *Principal
	Updated     time.Time
	Grants      []Grant
}

// Capacity is dedicated computing power that workspaces are assigned to.
type Capacity struct {
	ID     string
	Name   string
	SKU    string
	Region string
	Admins []*Principal
}

// Pipeline is a deployment pipeline.
type Pipeline struct {
	ID   string
	Name string
	// Stages holds workspace ids, from development to production.
	Stages []string
	Admins []*Principal
}

// Label is a sensitivity label.
type Label struct {
	ID        string
	Name      string
	Sublabels []Label
}

// Setting is a tenant switch. With groups, it applies to their members only.
type Setting struct {
	Name    string
	Title   string
	Section string
	Enabled bool
	Groups  []*Principal
}

// The names of the settings that scanning depends on.
const (
	SettingAdminAPI    = "AllowServicePrincipalsUseReadAdminAPIs"
	SettingMetadata    = "AdminApisIncludeDetailedMetadata"
	SettingExpressions = "AdminApisIncludeExpressions"
)

func scanningSettings(scanners ...*Principal) []Setting {
	const section = "Admin API settings"
	return []Setting{
		{SettingAdminAPI, "Service principals can access read-only admin APIs", section, true, scanners},
		{SettingMetadata, "Enhance admin APIs responses with detailed metadata", section, true, nil},
		{SettingExpressions, "Enhance admin APIs responses with DAX and mashup expressions", section, true, nil},
	}
}
