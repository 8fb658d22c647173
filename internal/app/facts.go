package app

import "github.com/headwater-bi/headwater/internal/catalog"

func factQuestions() []Question {
	return []Question{
		{
			Name:    "admin refreshes",
			Brief:   "List models with their last refresh and schedule",
			Help:    "Failures come first. Counts and durations cover the service's last seven days.",
			Example: "headwater admin refreshes --failed",
			Forms:   []Form{form("", "", catalog.ListRefreshes)},
		},
		{
			Name:  "admin apps",
			Brief: "List apps and who may open them",
			Forms: []Form{form("", "", catalog.ListApps)},
		},
		{
			Name:  "admin subscriptions",
			Brief: "List the subscriptions that mail reports and dashboards",
			Forms: []Form{form("", "", catalog.ListSubscriptions)},
		},
		{
			Name:  "admin capacities",
			Brief: "List capacities and count their workspaces",
			Forms: []Form{form("", "", catalog.ListCapacities)},
		},
		{
			Name:  "admin pipelines",
			Brief: "List the stages of deployment pipelines",
			Forms: []Form{form("", "", catalog.ListPipelines)},
		},
		{
			Name:    "admin settings",
			Brief:   "List the tenant settings and the groups that they apply to",
			Example: "headwater admin settings --as-of 2026-03-01",
			Forms:   []Form{form("", "", catalog.ListSettings)},
		},
		{
			Name:  "admin labels",
			Brief: "List sensitivity labels and count the items that carry them",
			Help:  "Names come from Microsoft Graph, or from labels in the settings, which win.",
			Forms: []Form{form("", "", catalog.ListLabels)},
		},
		{
			Name:  "admin links",
			Brief: "List items published to the web or shared with the whole organisation",
			Forms: []Form{form("", "", catalog.ListLinks)},
		},
	}
}
