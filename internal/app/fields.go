package app

import "github.com/headwater-bi/headwater/internal/inspect"

func fieldQuestions() []Question {
	return []Question{
		{
			Name:  "duplicates",
			Brief: "Find measures of one name that differ, and near-duplicate models",
			Help:  "Formatting is no difference; a changed underlying measure is. Each group starts with the one to keep.",
			Example: `headwater duplicates "Net Sales"
headwater duplicates --definitions --top 20
headwater duplicates --models`,
			Forms: []Form{
				form("", "", inspect.SameName),
				form("definitions", "list the definitions that go by several names", inspect.SameDefinition),
				form("models", "list the models with mostly the same source tables or fields", inspect.SimilarModels),
			},
		},
		{
			Name:  "coverage",
			Brief: "Show how much DAX and Power Query is understood, and find credentials",
			Help:  "Lists each failure with its position and reason, and where each password, key or token is written.\n" + itemHelp,
			Example: `headwater coverage
headwater coverage "Finance/General Ledger"
headwater coverage --secrets`,
			Forms: []Form{
				form("", "", inspect.Cover),
				form("secrets", "list only the credentials", inspect.ListSecrets),
			},
		},
	}
}
