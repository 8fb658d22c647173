package app

import "github.com/headwater-bi/headwater/internal/catalog"

func collectionQuestions() []Question {
	return []Question{
		{
			Name:  "collection runs",
			Brief: "List the runs of collect, with what each fetched and how long it waited",
			Forms: []Form{form("", "", catalog.ListRuns)},
		},
		{
			Name:  "collection quotas",
			Brief: "Show how much of each API quota is used, and any wait",
			Help:  "Only Headwater's own calls are counted. Other tools in the tenant share the same quotas.",
			Forms: []Form{form("", "", catalog.ListQuotas)},
		},
		{
			Name:  "collection days",
			Brief: "List the days of activity, and how long is left to fill each gap",
			Forms: []Form{form("", "", catalog.ListDays)},
		},
	}
}
