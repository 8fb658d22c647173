package app

import "github.com/headwater-bi/headwater/internal/history"

func historyQuestions() []Question {
	return []Question{{
		Name:  "history",
		Brief: "List what changed in an item and upstream of it between two dates",
		Help: "Each change is dated by the observations between which it happened, and classed breaking, meaning or safe.\n" +
			"Its author is inferred from the activity log. --format json has the whole text before and after.",
		Example: `headwater history "Finance/Board pack" --from 2026-03-02 --to 2026-03-09
headwater history Sales --kind model --field 'Sales[Margin]'
headwater history Sales --kind model --own`,
		Forms: []Form{form("", "", history.Of)},
	}, {
		Name:  "changes",
		Brief: "List what changed across the tenant between two scans",
		Help:  "Alone, it compares the last scan that changed anything with the one before. headwater status numbers the snapshots.",
		Example: `headwater changes
headwater changes --from 2026-03-01 --severity meaning
headwater changes --from 4 --to 7 --workspace Finance --kind model`,
		Forms: []Form{form("", "", history.Changes)},
	}}
}
