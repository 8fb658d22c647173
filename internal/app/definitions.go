package app

import "github.com/headwater-bi/headwater/internal/catalog"

func definitionQuestions() []Question {
	return []Question{{
		Name:  "definitions",
		Brief: "List which models, reports and dataflows have a definition, and whether it is current",
		Help: `A definition adds what a scan lacks: relationships, pages and visuals. It comes from
import or from collect --definitions, and is stale once its item is known to have changed.

ITEM narrows the list to a workspace's items, a model and its reports, or one item.`,
		Example: "headwater definitions --state stale\nheadwater definitions \"Enterprise Sales\"\nheadwater definitions \"Enterprise Sales\" --versions",
		Forms: []Form{
			form("", "", catalog.ListDefinitions),
			form("versions", "list every stored version of the models' and reports' definitions", catalog.ListDefinitionVersions),
		},
	}}
}
