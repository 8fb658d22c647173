package app

import (
	"context"
	"reflect"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/sources"
)

func sourceQuestions() []Question {
	return []Question{{
		Name:  "sources",
		Brief: "Show which platforms and servers are read, and what depends on them",
		Help: "Alone, it lists the sources. Given a platform or servers, it sorts what depends on them into move, ask and retire.\n" +
			"The gate trips on any dependant, or on a new one; what cannot be identified trips both.",
		Example: `headwater sources
headwater sources teradata
headwater sources teradata --countdown --fail-on new
headwater sources "SQL Server" --server sql-dw --tables`,
		GateLevels: sources.GateLevels,
		Forms: []Form{
			sourcesOrDependants(),
			form("items", "list each model and dataflow with its connectors", sources.Items),
			form("mixed", "list the workspaces that mix connectors", sources.Mixed),
			form("fan-out", "rank dataflows by their dependent reports", sources.FanOut),
			form("countdown", "count the dependants at each snapshot, and name the newly attached", sources.Countdown),
			form("tables", "rank source tables by the people they serve", sources.Tables),
		},
	}}
}

// sourcesOrDependants lists the sources until the parameters choose some.
func sourcesOrDependants() Form {
	list, dependants := form("", "", sources.List), form("", "", sources.Dependants)
	either := list
	either.ask = func(ctx context.Context, s catalog.Scope, params reflect.Value) (answer.Reply, error) {
		if params.Interface().(sources.Params).Chooses() {
			return dependants.ask(ctx, s, params)
		}
		return list.ask(ctx, s, params)
	}
	return either
}
