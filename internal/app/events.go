package app

import "github.com/headwater-bi/headwater/internal/usage"

func activityQuestions() []Question {
	return []Question{
		{
			Name:  "usage",
			Brief: "Show how much items are used, and by whom",
			Help: "Lists every item of a kind, most viewed first, or one item with its days. Use rolls upstream, each person once.\n" +
				itemHelp,
			Example: `headwater usage report --days 28
headwater usage "Finance/General Ledger"
headwater usage "Finance/General Ledger" --viewers`,
			Forms: []Form{
				form("", "", usage.Measure),
				form("viewers", "list who used the item, as privacy allows", usage.Viewers),
				form("daily", "list the item's use day by day", usage.Daily),
			},
		},
		{
			Name:  "events",
			Brief: "List the stored activity events",
			Example: `headwater events --activity PublishToWebReport
headwater events --item "Finance/Margin" --days 7`,
			Forms: []Form{form("", "", usage.Events)},
		},
	}
}
