package collect_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/collect"
	"github.com/headwater-bi/headwater/internal/simulator"
	"github.com/headwater-bi/headwater/internal/simulator/company"
	"github.com/headwater-bi/headwater/internal/simulator/conformance"
	"github.com/headwater-bi/headwater/internal/store/storetest"
)

// studio is a workspace with a model, reports, a paginated report and a Gen2 dataflow, beside another that is not opted in.
func studio(reports int) (*company.Tenant, *company.Workspace) {
	tenant, long := company.New("Studio", "studio.example"), start.Add(-90*day)
	tenant.AddWorkspace("Other", nil, long).AddModel("Elsewhere", long)
	w := tenant.AddWorkspace("Studio", nil, long)
	m := w.AddModel("Sales", long)
	m.Tables = []company.Table{{Name: "Orders", StorageMode: "Import", Source: "let A = 1 in A", Measures: []company.Measure{{Name: "Total", Expression: "1"}}}}
	for n := range reports {
		w.AddReport(fmt.Sprint("Report ", n), m.Ref, long).Pages = []company.Page{{Title: "Home", Visuals: []company.Visual{{Type: "card", Fields: []string{"[Total]"}}}}}
	}
	statement := w.AddReport("Statement", company.Ref{}, long)
	statement.Paginated, statement.Query = true, &company.ModelQuery{Model: m.Ref, Measures: []string{"Total"}}
	flow := w.AddDataflow("Feed", long)
	flow.Gen2, flow.Entities = true, []company.Entity{{Name: "Orders", Query: "1"}}
	return tenant, w
}

func (w *world) optIn(ids ...string) {
	w.only(collect.Inventory, collect.Definitions)
	w.Settings.Collect.Definitions = ids
}

func (w *world) definitions() catalog.DefinitionList {
	return must(catalog.ListDefinitions(w.Context(), w.scope(), catalog.DefinitionsParams{Item: "Studio"}))
}

func (w *world) definitionCalls() int {
	return len(w.calls(simulator.OpModelDefinition)) + len(w.calls(simulator.OpReportDefinition)) + len(w.calls(simulator.OpItemDefinition))
}

func TestOnlyChangedDefinitionsAreFetchedAgain(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		tenant, ws := studio(2)
		simulateOn(t, engine, tenant, simulator.Options{MemberOf: []string{ws.ID}, DefinitionDuration: 40 * time.Second}, func(w *world) {
			w.transport = conformance.Wrap(w.T, w.transport)
			w.optIn(strings.ToUpper(ws.ID))
			w.collect()
			same(w.T, "states", catalog.DefinitionsSummary{Current: 5}, w.definitions().Summary)
			same(w.T, "calls, and two polls for each as Retry-After asks", []int{5, 10}, []int{w.definitionCalls(), len(w.calls(simulator.OpOperationState))})
			w.collect()
			same(w.T, "calls with nothing changed", 0, w.definitionCalls())

			time.Sleep(day)
			w.cloud.Change(func(tenant *company.Tenant) {
				ws.Models[0].Tables[0].Measures[0].Description = "Only a scan shows this."
				tenant.EditItem(ws.Reports[0].ID, time.Now(), func(*company.Item) {})
			})
			time.Sleep(time.Hour)
			w.collect()
			same(w.T, "calls after two changes", 2, w.definitionCalls())
			time.Sleep(8 * day)
			w.collect()
			same(w.T, "calls after a week", 5, w.definitionCalls())
			same(w.T, "calls to the host in Location", 0, w.cloud.Count(simulator.OpUnknown))
		})
	})
}

func TestRefusedDefinitionsAreGaps(t *testing.T) {
	for _, takes := range []time.Duration{0, time.Second} {
		tenant, ws := studio(3)
		tenant.EncryptingLabels, ws.Reports[0].LabelID, ws.Reports[1].Pages = []string{company.ID("secret")}, company.ID("secret"), nil
		simulate(t, tenant, simulator.Options{MemberOf: []string{ws.ID}, DefinitionDuration: takes}, func(w *world) {
			w.optIn("all")
			result := w.collect()
			same(w.T, "gaps", []bool{true, true}, []bool{hasGap(result.Gaps, "definition_not_fetched"), hasGap(result.Gaps, "definitions_denied")})
			rows := w.definitions().Rows
			for i, why := range []string{"sensitivity label", "OperationNotSupportedForItem"} {
				if row := rows[2+i]; row.State != catalog.DefinitionNone || !strings.Contains(string(row.Reason), why) {
					w.Errorf("want none because of %s, got %+v", why, row)
				}
			}
			w.definitionCalls()
			w.collect()
			same(w.T, "calls soon after a refusal", 0, w.definitionCalls())
		})
	}
}

func TestAMissingRoleIsExplainedAndThenMended(t *testing.T) {
	tenant, ws := studio(40)
	simulate(t, tenant, simulator.Options{}, func(w *world) {
		diagnose := func() collect.Check {
			checks := must(w.Diagnose(w.Context(), collect.Request{Outside: collect.Outside{Transport: w.transport}})).Rows
			return checks[len(checks)-1]
		}
		w.optIn(ws.ID)
		w.expect(collect.Partial, collect.Request{})
		if calls := w.definitionCalls(); calls > 24 {
			w.Errorf("made %d calls in a workspace that refuses them all", calls)
		}
		if check := diagnose(); check.State != collect.CheckProblem || !strings.Contains(string(check.Fix), "Contributor") {
			w.Errorf("got %+v", check)
		}
		w.serve(simulator.Options{MemberOf: []string{ws.ID}})
		same(w.T, "the check", collect.Check{Check: "Definitions", State: collect.CheckOK, Finding: "can be read in the workspace " + ws.ID}, diagnose())
		w.collect()
		same(w.T, "states", catalog.DefinitionsSummary{Current: 43}, w.definitions().Summary)
	})
}

func TestDefinitionsSurviveFaultsAndAKill(t *testing.T) {
	tenant, ws := studio(27)
	simulate(t, tenant, simulator.Options{MemberOf: []string{ws.ID}, DefinitionDuration: 4 * time.Second}, func(w *world) {
		w.only(collect.Inventory)
		w.collect()
		w.optIn(ws.ID)
		w.only(collect.Definitions)
		w.killAt(70, collect.Request{})
		kept := w.definitions().Summary.Current
		for _, kind := range []simulator.FaultKind{simulator.ServerError, simulator.BrokenJSON, simulator.Drop} {
			w.cloud.Inject(simulator.Fault{Kind: kind, Operation: simulator.OpOperationResult, Times: 2}, simulator.Fault{Kind: kind, Operation: simulator.OpOperationState, Times: 2})
		}
		if fetched := w.collect().Rows[0].Done; kept == 0 || kept+fetched != 30 {
			w.Errorf("kept %d, then fetched %d", kept, fetched)
		}
		var outcomes []string
		for _, run := range must(catalog.ListRuns(w.Context(), w.scope(), catalog.RunsParams{})).Rows {
			outcomes = append(outcomes, run.Outcome)
		}
		same(w.T, "runs", []string{"done", "stopped", "done"}, outcomes)
	})
}

func TestDefinitionsInASovereignCloudNeedAnAddress(t *testing.T) {
	tenant, ws := studio(1)
	simulate(t, tenant, simulator.Options{MemberOf: []string{ws.ID}}, func(w *world) {
		w.optIn(ws.ID)
		w.Settings.Network.Cloud = "gcc"
		if detail := w.expect(collect.Partial, collect.Request{}).Rows[1].Detail; !strings.Contains(string(detail), "network.fabric_url") {
			w.Errorf("got %q", detail)
		}
		w.Settings.Network.FabricURL = "https://fabric.simulator.example"
		w.collect()
		same(w.T, "host", "fabric.simulator.example", w.calls(simulator.OpModelDefinition)[0].URL.Host)
	})
}

func TestRunsQuotasAndDaysAreListed(t *testing.T) {
	tenant, _ := studio(0)
	simulate(t, tenant, simulator.Options{}, func(w *world) {
		w.only(collect.Activity)
		w.Settings.Collect.QuotaPercent = 1
		w.expect(collect.Done, collect.Request{Days: 4})
		run := must(catalog.ListRuns(w.Context(), w.scope(), catalog.RunsParams{})).Rows[0]
		if *run.Days != 4 || run.Workspaces != nil || *run.WaitedSeconds < 3600 || *run.WaitedSeconds > *run.Seconds {
			w.Errorf("got %+v, waiting %d s", run, *run.WaitedSeconds)
		}
		quotas := must(catalog.ListQuotas(w.Context(), w.scope(), struct{}{})).Rows
		pages := quotas[slices.IndexFunc(quotas, func(q catalog.QuotaRow) bool { return q.Quota == "activity pages" })]
		same(w.T, "activity pages", "2 2 200 false", fmt.Sprint(*pages.Used, *pages.Limit, *pages.ServiceLimit, pages.WaitUntil.IsZero()))

		time.Sleep(29 * day)
		days := must(catalog.ListDays(w.Context(), w.scope(), struct{}{}))
		same(w.T, "days", catalog.DaysSummary{Complete: 3, Partial: 1, Missing: 28, Unavailable: 1, DaysLeft: new(1)}, days.Summary)
		same(w.T, "today", catalog.DayRow{Day: "2026-04-08", State: catalog.DayMissing, DaysLeft: new(28)}, days.Rows[0])
	})
}
