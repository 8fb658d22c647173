package simulator

import (
	"slices"

	"github.com/headwater-bi/headwater/internal/simulator/company"
)

// switchedOff reports whether the options or the tenant itself turn a setting off.
func (s *Server) switchedOff(name string) bool {
	o := s.options
	return name == company.SettingAdminAPI && o.AdminAPIOff ||
		name == company.SettingMetadata && o.MetadataOff ||
		name == company.SettingExpressions && o.ExpressionsOff ||
		slices.ContainsFunc(s.tenant.Settings, func(t company.Setting) bool { return t.Name == name && !t.Enabled })
}

type settingJSON struct {
	Name      string             `json:"settingName"`
	Title     string             `json:"title"`
	Enabled   bool               `json:"enabled"`
	ByGroup   bool               `json:"canSpecifySecurityGroups"`
	Groups    []settingGroupJSON `json:"enabledSecurityGroups,omitempty"`
	InSection string             `json:"tenantSettingGroup"`
}

type settingGroupJSON struct {
	ID   string `json:"graphId"`
	Name string `json:"name"`
}

func (s *Server) tenantSettings(c *call) reply {
	offset, err := c.plainOffset("continuationToken")
	if err != nil {
		return c.invalid(err)
	}
	page, next := cut(s.tenant.Settings, offset, s.options.PageSize)
	more := s.finished()
	if next > 0 {
		more = continuationOf(c, plainToken(next), plainToken(next))
	}
	return ok(struct {
		Settings []settingJSON `json:"value"`
		continuation
	}{mapped(page, func(t company.Setting) settingJSON {
		groups := mapped(t.Groups, func(g *company.Principal) settingGroupJSON { return settingGroupJSON{g.ID, g.Name} })
		return settingJSON{t.Name, t.Title, !s.switchedOff(t.Name), true, groups, t.Section}
	}), more})
}
