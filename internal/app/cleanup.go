package app

import "github.com/headwater-bi/headwater/internal/catalog"

func cleanupQuestions() []Question {
	return []Question{
		{
			Name:  "consumers list",
			Brief: "List registered consumers and public links",
			Help:  itemHelp,
			Forms: []Form{form("", "", catalog.ListConsumers)},
		},
	}
}
