package app

import "github.com/headwater-bi/headwater/internal/inspect"

func unusedQuestions() []Question {
	return []Question{{
		Name:  "fields",
		Brief: "Show where each field is used across the tenant, what nothing uses, and broken references",
		Help: "This is inspect for the stored tenant. A field is unused only if the model and every report on it have a fresh\n" +
			"definition, nothing else is built on the model, and the activity log shows no other reader.\n" + itemHelp,
		Example: `headwater fields "Finance/General Ledger"
headwater fields --unused --output unused.xlsx
headwater fields --broken`,
		Forms: []Form{
			form("", "", inspect.Fields),
			form("unused", "list only the fields that provably nothing uses", inspect.UnusedFields),
			form("broken", "list the references to fields that do not exist", inspect.BrokenFields),
		},
	}}
}
