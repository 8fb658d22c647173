package report

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"github.com/headwater-bi/headwater/internal/tabular"
)

var (
	// connectionSetting matches name=value, where a value in quotes may hold semicolons.
	connectionSetting = regexp.MustCompile(`([^=;]+)=\s*(?:"((?:[^"]|"")*)"|'((?:[^']|'')*)'|([^;]*))`)
	modelIDForm       = regexp.MustCompile(`^(?:sobe_wowvirtualserver-)?([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})$`)
)

// Connection reads the model that a connection string names. Workspace is a name or an id.
func Connection(text string) (link tabular.ModelLink) {
	for _, match := range connectionSetting.FindAllStringSubmatch(text, -1) {
		value := strings.TrimSpace(cmp.Or(strings.ReplaceAll(match[2], `""`, `"`), strings.ReplaceAll(match[3], "''", "'"), match[4]))
		switch strings.ToLower(strings.TrimSpace(match[1])) {
		case "semanticmodelid":
			link.ID = cmp.Or(modelID(value), link.ID)
		case "initial catalog", "catalog", "database":
			if id := modelID(value); id != "" {
				link.ID = cmp.Or(link.ID, id)
			} else {
				link.Name = value
			}
		case "data source", "datasource":
			link.Workspace = workspace(value)
		}
	}
	return link
}

// modelID gives the id in text, or "" if it is none. A template's id of all zeros is none.
func modelID(text string) string {
	match := modelIDForm.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if match == nil || strings.Trim(match[1], "0-") == "" {
		return ""
	}
	return match[1]
}

// workspace reads powerbi://host/v1.0/tenant/workspace.
func workspace(address string) string {
	parts := strings.SplitN(address, "/", 6)
	if len(parts) < 6 || !strings.EqualFold(parts[0], "powerbi:") {
		return ""
	}
	name := strings.TrimSuffix(strings.TrimSuffix(parts[5], "?readonly"), "/")
	if plain, err := url.PathUnescape(name); err == nil {
		return plain
	}
	return name
}
