package app

import "github.com/headwater-bi/headwater/internal/usage"

func activityQuestions() []Question {
	return []Question{
		{
			Name:  "events",
			Brief: "List the stored activity events",
			Example: `headwater events --activity PublishToWebReport
headwater events --item "Finance/Margin" --days 7`,
			Forms: []Form{form("", "", usage.Events)},
		},
	}
}
