package powerbi

import (
	"time"

	"github.com/headwater-bi/headwater/internal/microsoft"
)

// adminCalls is the hourly quota of most admin endpoints.
const adminCalls = 200

var (
	workspaceIDListings           = hourly("workspace id listings", 30)
	scanRequests                  = hourly("scan requests", 500)
	scanStatusChecks              = hourly("scan status checks", 10_000)
	scanResults                   = hourly("scan results", 500)
	activityPages                 = hourly("activity pages", 200)
	workspaceListings             = perMinute(hourly("workspace listings", 50), 15)
	modelListings                 = perMinute(hourly("model listings", 50), 5)
	refreshListings               = hourly("refresh listings", adminCalls)
	appListings                   = hourly("app listings", adminCalls)
	appUserListings               = hourly("app user listings", adminCalls)
	reportSubscriptionListings    = hourly("report subscription listings", adminCalls)
	dashboardSubscriptionListings = hourly("dashboard subscription listings", adminCalls)
	capacityListings              = hourly("capacity listings", adminCalls)
	pipelineListings              = hourly("pipeline listings", adminCalls)
	publishToWebListings          = hourly("publish-to-web listings", adminCalls)
	organisationWideLinkListings  = hourly("organisation-wide link listings", adminCalls)
	tenantSettingListings         = perMinute(microsoft.Quota{Name: "tenant setting listings"}, 25)
	dataflowExports               = hourly("dataflow exports", adminCalls)
	workspaceReads                = microsoft.Quota{Name: "workspace reads"}
	definitionRequests            = microsoft.Quota{Name: "definition requests"}
)

// Quotas lists those of every call that a Client makes.
func Quotas() []microsoft.Quota {
	return []microsoft.Quota{
		workspaceIDListings, scanRequests, scanStatusChecks, scanResults, activityPages,
		workspaceListings, modelListings, refreshListings, appListings, appUserListings,
		reportSubscriptionListings, dashboardSubscriptionListings, capacityListings, pipelineListings, publishToWebListings,
		organisationWideLinkListings, tenantSettingListings, dataflowExports, workspaceReads, definitionRequests,
	}
}

func hourly(name string, calls int) microsoft.Quota {
	return microsoft.Quota{Name: name, Limits: []microsoft.Limit{{Calls: calls, Per: time.Hour}}}
}

func perMinute(q microsoft.Quota, calls int) microsoft.Quota {
	q.Limits = append(q.Limits, microsoft.Limit{Calls: calls, Per: time.Minute})
	return q
}
