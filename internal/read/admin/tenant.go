package admin

import (
	"slices"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/read/jsondoc"
)

// Capacities reads the list of capacities.
func Capacities(page []byte) ([]estate.Capacity, error) {
	return parse(estate.Capacities, page, func(n jsondoc.Node) estate.Capacity {
		return estate.Capacity{
			ID: idOf(n, "id"), Name: n.First("displayName"), SKU: n.First("sku"),
			State: n.First("state"), Region: n.First("region"), Admins: addresses(n, "admins"),
		}
	})
}

// Pipelines reads the list of deployment pipelines.
func Pipelines(page []byte) ([]estate.Pipeline, error) {
	return parse(estate.Pipelines, page, func(n jsondoc.Node) estate.Pipeline {
		return estate.Pipeline{ID: idOf(n, "id"), Name: n.First("displayName"), Stages: each(n, "stages", stage), Users: each(n, "users", grant)}
	})
}

func stage(n jsondoc.Node) estate.Stage {
	return estate.Stage{Order: count(n.Get("order")), WorkspaceID: idOf(n, "workspaceId"), WorkspaceName: n.First("workspaceName")}
}

// TenantSettings reads the tenant's switches, each once.
func TenantSettings(page []byte) ([]estate.TenantSetting, error) {
	return parse(estate.TenantSettings, page, func(n jsondoc.Node) estate.TenantSetting {
		return estate.TenantSetting{
			Name: n.First("settingName"), Title: n.First("title"), Section: n.First("tenantSettingGroup"), Enabled: flag(n.Get("enabled")),
			EnabledFor:  sorted(each(n, "enabledSecurityGroups", securityGroup)),
			ExcludedFor: sorted(each(n, "excludedSecurityGroups", securityGroup)),
			Properties: each(n, "properties", func(p jsondoc.Node) estate.SettingProperty {
				return estate.SettingProperty{Name: p.First("name"), Value: p.Get("value").Text()}
			}),
		}
	})
}

func securityGroup(n jsondoc.Node) estate.Principal {
	return estate.Principal{ID: estate.NormalID(n.First("graphId", "name")), Name: n.First("name"), Type: "group"}
}

// Labels reads Graph's sensitivity labels, whether sublabels are inside or beside their parents.
func Labels(page []byte) ([]estate.Label, error) {
	families, err := parse(estate.Labels, page, func(n jsondoc.Node) []estate.Label { return family(n, n.Get("parent")) })
	var labels []estate.Label
	for _, label := range slices.Concat(families...) {
		at := slices.IndexFunc(labels, func(l estate.Label) bool { return l.ID == label.ID })
		switch {
		case at < 0:
			labels = append(labels, label)
		case label.ParentID != "":
			labels[at] = label
		}
	}
	return labels, err
}

func family(n, parent jsondoc.Node) []estate.Label {
	label := estate.Label{
		ID: idOf(n, "id"), Name: n.First("displayName", "name"), Priority: count(n.Get("priority")),
		ParentID: idOf(parent, "id"), ParentName: parent.First("displayName", "name"),
	}
	if label.Priority == nil {
		label.Priority = count(n.Get("sensitivity"))
	}
	children := each(n, "sublabels", func(child jsondoc.Node) []estate.Label { return family(child, n) })
	return append([]estate.Label{label}, slices.Concat(children...)...)
}
