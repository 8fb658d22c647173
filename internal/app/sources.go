package app

import (
	"context"
	"reflect"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/cleanup"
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
	list, dependants := form("", "", sources.List), form("", "", sourceDependants)
	either := list
	either.Answers = append(either.Answers, dependants.Answers...)
	either.ask = func(ctx context.Context, s catalog.Scope, params reflect.Value) (answer.Reply, error) {
		if params.Interface().(sources.Params).Chooses() {
			return dependants.ask(ctx, s, params)
		}
		return list.ask(ctx, s, params)
	}
	return either
}

func sourceDependants(ctx context.Context, s catalog.Scope, p sources.Params) (answer.Answer[sources.Summary, sources.Dependant], error) {
	return sources.Dependants(ctx, s, p, cleanupRulings)
}

// cleanupRulings lends clean-up's judge to sources, so that there is one rule for what is safe to retire.
func cleanupRulings(ctx context.Context, s catalog.Scope, days int, ids []string) (map[string]sources.Ruling, error) {
	rows, err := cleanup.JudgeItems(ctx, s, cleanup.Params{Days: days}, ids)
	rulings := make(map[string]sources.Ruling, len(rows))
	for id, row := range rows {
		rulings[id] = sources.Ruling{InUse: row.Verdict == cleanup.InUse, Retire: row.Verdict == cleanup.Retire, Reason: clause(row.Reason)}
	}
	return rulings, err
}

// clause undoes catalog.Sentence.
func clause(sentence string) string {
	first := min(len(sentence), 1)
	return strings.ToLower(sentence[:first]) + strings.TrimSuffix(sentence[first:], ".")
}
