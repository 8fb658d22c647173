package history

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/ingest"
)

var newRevenue = []string{"SUM(Sales[Amount])", "SUM(Sales[Amount]) * 2"}

func TestEachSortOfChange(t *testing.T) {
	const owner = `"configuredBy": "ana@example.com"`
	for want, edit := range map[string][]string{
		"Ledger: measure 'Sales'[Revenue] changed, meaning, SUM(Sales[Amount]) → SUM(Sales[Amount]) * 2":                              newRevenue,
		"Ledger: query or parameter Year changed, meaning, 2025 meta [IsParameterQuery = true] → 2026 meta [IsParameterQuery = true]": {"2025", "2026"},
		"Ledger: role North changed: filter on Sales, meaning, [Cost] > 0 → [Cost] > 9":                                               {"> 0", "> 9"},
		"Ledger: source changed, meaning, dw.example/sales (Sql) → test.example/sales (Sql)":                                          {`InstanceId": "dw"`, `InstanceId": "test"`},
		"Ledger: upstream removed, meaning, Orders → ":                                                                                {`{"targetDataflowId": "flow"}`, ""},
		"Ledger: owner changed, safe, ana@example.com → bo@example.com":                                                               {"ana@", "bo@"},
		"Ledger: endorsement added, safe,  → Certified":                                                                               {owner, owner + `, "endorsementDetails": {"endorsement": "Certified"}`},
		"Ledger: label added, safe,  → secret":                                                                                        {owner, owner + `, "sensitivityLabel": {"labelId": "secret"}`},
		"Ledger: semantic model removed, breaking,  → ":                                                                               {ledger + ", ", ""},
		"Books: semantic model renamed, safe, Ledger → Books":                                                                         {`"Ledger"`, `"Books"`},
		"Board: binding changed, meaning, Ledger → Spare":                                                                             {`"datasetId": "ledger"`, `"datasetId": "spare"`},
		"dw.example/hr: source changed, meaning, dw.example/sales (Sql) → dw.example/hr (Sql)":                                        {`"database": "sales"`, `"database": "hr"`},
	} {
		t.Run(strings.Split(want, ",")[0], func(t *testing.T) {
			c := newTenant(t)
			c.scan(1)
			c.scan(2, edit...)
			c.expect(c.history("board", Params{}).Rows, texts, "1-2 "+want)
			c.expect(c.changes(ChangeParams{}).Rows, texts, "1-2 "+want)
		})
	}
}

func TestAChangeThatWasUndoneStillShowsBetweenTheScansAroundIt(t *testing.T) {
	eachEngine(t, func(c tenant) {
		c.scan(1)
		c.scan(3)
		c.scan(4, newRevenue...)
		c.scan(6)
		made, undone := "3-4 Ledger: measure 'Sales'[Revenue] changed, meaning", "4-6 Ledger: measure 'Sales'[Revenue] changed, meaning"
		a := c.history("board", Params{From: "2026-03-01", To: "2026-03-06"})
		c.expect(a.Rows, nil, made, undone)
		if s := a.Summary; s.Verdict != Changed || len(s.OtherReports) != 1 || s.OtherReports[0].ID != "weekly" || !slices.Contains(a.Rows[0].Alters, "'Sales'[Margin]") {
			c.Errorf("got %+v and %+v", s, a.Rows[0])
		}
		c.expect(c.history("board", Params{To: "2026-03-05"}).Rows, nil, made)
		c.expect(c.history("board", Params{From: "2026-03-05"}).Rows, nil, undone)
		c.expect(c.history("board", Params{Own: true}).Rows, nil)
		c.expect(c.changes(ChangeParams{}).Rows, nil, undone)
		c.expect(c.changes(ChangeParams{From: "1", To: "2"}).Rows, nil, made)
	})
}

func TestAScanOfOtherWorkspacesDoesNotDateAChange(t *testing.T) {
	c := newTenant(t)
	c.scan(1)
	c.put(`{"workspaces": [`+finance+`]}`, ingest.Request{At: march(5, 6)})
	a := c.history("board", Params{})
	c.expectGap(a.Gaps, GapNotObserved, `"Data" was last scanned on 2026-03-01`)
	if a.Summary.Verdict != Unknown {
		t.Errorf("the verdict is %s", a.Summary.Verdict)
	}
	c.scan(6, newRevenue...)
	c.expect(c.history("board", Params{}).Rows, nil, "1-6 Ledger: measure 'Sales'[Revenue] changed, meaning")
}

func TestAModelThatWasUpstreamOnlyInBetweenCounts(t *testing.T) {
	c := newTenant(t)
	rebound := []string{`"datasetId": "ledger"`, `"datasetId": "spare"`}
	c.scan(1)
	c.scan(2, rebound...)
	c.scan(3, append(rebound, "41", "42")...)
	c.scan(4, "41", "42")
	c.scan(5, "41", "43")
	c.expect(c.history("board", Params{}).Rows, nil, "1-2 Board: binding changed, meaning", "2-3 Spare: measure 'T'[Total] changed, meaning",
		"3-4 Board: binding changed, meaning", "4-5 Spare: measure 'T'[Total] changed (not upstream then), meaning")
	c.expect(c.history("weekly", Params{}).Rows, nil)
}

func TestABadScanIsAGapAndHidesNoChange(t *testing.T) {
	bare := `, "tables": [{"name": "Sales", "columns": [{"name": "Amount"}, {"name": "Cost"}], "measures": [{"name": "Revenue"}, {"name": "Margin"}, {"name": "Rows"}]}]`
	for name, bad := range map[string]struct {
		edit []string
		gap  string
	}{
		"no schema":      {[]string{ledgerSchema, ""}, catalog.GapSchemaUnknown},
		"no tables":      {[]string{ledgerSchema, `, "tables": []`}, catalog.GapSchemaUnknown},
		"no expressions": {[]string{ledgerSchema, bare}, GapNotCompared},
		"no lineage":     {[]string{`"datasourceUsages": [{"datasourceInstanceId": "dw"}], "upstreamDataflows": [{"targetDataflowId": "flow"}]`, `"x": 1`}, GapLineageUnknown},
		"no workspace":   {[]string{data + ", ", ""}, GapLapse},
		"no items":       {[]string{data, `{"id": "data", "name": "Data", "datasets": [], "dataflows": [], "reports": []}`}, GapLapse},
	} {
		t.Run(name, func(t *testing.T) {
			c := newTenant(t)
			c.scan(1)
			c.scan(2, bad.edit...)
			c.scan(3, newRevenue...)
			during := c.history("board", Params{To: "2026-03-02"})
			c.expect(during.Rows, nil)
			c.expectGap(during.Gaps, bad.gap, "2026-03-02")
			if during.Summary.Verdict != Unknown {
				t.Errorf("the verdict is %s", during.Summary.Verdict)
			}
			want := "1-3 Ledger: measure 'Sales'[Revenue] changed, meaning"
			if bad.gap == GapLineageUnknown { // that scan still showed the measure
				want = "2" + want[1:]
			}
			c.expect(c.history("board", Params{}).Rows, nil, want)
			c.expect(c.changes(ChangeParams{From: "1"}).Rows, nil, want)
		})
	}
}

func TestAMoveOverTwoScansIsNoDeletion(t *testing.T) {
	eachEngine(t, func(c tenant) {
		c.scan(1)
		c.scan(2, ", "+weekly, "")
		c.scan(3, ", "+weekly, "", `"reports": []`, `"reports": [`+weekly+`]`)
		c.expect(c.changes(ChangeParams{From: "1"}).Rows, texts, "1-3 Weekly: report moved, safe, Finance → Data")
	})
}

func TestAWorkspaceIsNewOnlyIfTheTenantWasKnownWhole(t *testing.T) {
	for _, whole := range []bool{false, true} {
		c := newTenant(t)
		c.put(`{"workspaces": [`+data+`], `+sources+`}`, ingest.Request{At: march(1, 6), Full: whole})
		c.scan(2)
		if a := c.changes(ChangeParams{Kind: "report"}); whole {
			c.expect(a.Rows, nil, "1-2 Board: report added, safe", "1-2 Weekly: report added, safe")
		} else {
			c.expect(a.Rows, nil)
			c.expectGap(a.Gaps, GapFirstSeen, `"Finance" was first scanned`)
		}
	}
}

func TestAuthorsAreInferredFromTheActionThatFits(t *testing.T) {
	c := newTenant(t)
	saved := func(by string, day int) []string {
		return []string{`"name": "Board"`, fmt.Sprintf(`"name": "Board", "createdBy": "ana@example.com", "modifiedBy": %q, "modifiedDateTime": "2026-03-%02dT01:00:00Z"`, by, day)}
	}
	c.scan(1, saved("old@example.com", 1)...)
	c.scan(3, slices.Concat(newRevenue, []string{"2025", "2026", "ana@", "bo@", "41", "42"}, saved("saver@example.com", 2))...)
	c.events("1 5 EditDataset early@example.com DatasetId spare", "1 9 UpdateDatasetParameters tuner@example.com DatasetId ledger",
		"2 9 EditDataset first@example.com DatasetId ledger", "2 10 EditDataset editor@example.com DatasetId LEDGER",
		"2 11 TakeOverDataset bo@example.com DatasetId ledger", "2 12 RefreshDataset refresher@example.com DatasetId ledger",
		"3 7 EditDataset late@example.com DatasetId ledger")
	a := c.changes(ChangeParams{})
	c.expect(a.Rows, author, "1-3 Ledger: measure 'Sales'[Revenue] changed, meaning, editor@example.com",
		"1-3 Ledger: query or parameter Year changed, meaning, tuner@example.com", "1-3 Spare: measure 'T'[Total] changed, meaning, nobody",
		"1-3 Board: report saved, meaning, saver@example.com", "1-3 Ledger: owner changed, safe, bo@example.com")
	if want := "Inferred from EditDataset on 2026-03-02 10:00; it could also have been first@example.com."; string(a.Rows[0].AuthorEvidence) != want {
		t.Errorf("the evidence is %q", a.Rows[0].AuthorEvidence)
	}
	c.expect(c.changes(ChangeParams{Workspace: "Data", Severity: "meaning", Part: "expression"}).Rows, nil, "1-3 Ledger: query or parameter Year changed, meaning")
	c.expect(c.changes(ChangeParams{Severity: "breaking"}).Rows, nil)
	c.expect(c.history("finance", Params{Own: true}).Rows, nil, "1-3 Board: report saved, meaning")
}

func TestWithNoChangeItPointsAtTheData(t *testing.T) {
	eachEngine(t, func(c tenant) {
		for day, status := range []string{"Completed", "Failed", "Completed"} {
			c.scan(day+1, "[Revenue] - ", "[Revenue]"+strings.Repeat(" ", day)+"-")
			for hour := range 2 { // the same refresh, seen twice
				c.put(fmt.Sprintf(`{"value": [{"id": "ledger", "kind": "Dataset", "refreshCount": %d, "lastRefresh": {"status": %q, "startTime": "2026-03-0%dT05:00:00Z"}}]}`,
					hour, status, day+1), ingest.Request{At: march(day+1, 6+hour)})
			}
		}
		a := c.history("board", Params{})
		c.expect(a.Rows, nil, "2-2 Ledger: refresh failed, meaning")
		c.expect(c.changes(ChangeParams{From: "1"}).Rows, nil, "2-2 Ledger: refresh failed, meaning")
		said := strings.Join(a.Summary.Narrate(), " ")
		for _, want := range []string{"Nothing structural changed", "look at the data in dw.example/sales", "Ledger on 2026-03-03 05:00 (completed)"} {
			if !strings.Contains(said, want) {
				c.Errorf("%q is not in %q; the gaps are %v", want, said, a.Gaps)
			}
		}
	})
}

func TestADataflowsQueriesAreComparedAndMasked(t *testing.T) {
	c := newTenant(t)
	for day, secret := range []string{"hunter2", "hunter3"} {
		c.scan(day + 1)
		c.put(fmt.Sprintf(`{"name": "Orders", "entities": [], "pbi:mashup": {"document": "section S; shared Lines = Odbc.Query(\"dsn=a;pwd=%s\", \"select %d\");"}}`, secret, day),
			ingest.Request{At: march(day+1, 7), Item: "flow"})
	}
	const want = `1-2 Orders: query Lines changed, meaning, Odbc.Query("dsn=a;pwd=***", "select 0") → Odbc.Query("dsn=a;pwd=***", "select 1")`
	c.expect(c.history("board", Params{}).Rows, texts, want)
	c.expect(c.changes(ChangeParams{}).Rows, texts, want)
}

func TestAFieldKeepsOnlyWhatIsUnderIt(t *testing.T) {
	c := newTenant(t)
	edits := slices.Concat(newRevenue, []string{"1 + 1", "1 + 2", "ana@", "bo@", "2025", "2026"})
	c.scan(1)
	c.scan(2, edits...)
	c.scan(3, append(edits, `"Margin"`, `"Profit"`)...)
	c.expect(c.history("ledger", Params{Field: "sales[profit]"}).Rows, nil, "1-2 Ledger: measure 'Sales'[Revenue] changed, meaning",
		"1-2 Ledger: query or parameter Year changed, meaning", "2-3 Ledger: measure 'Sales'[Margin] → 'Sales'[Profit] renamed, breaking")
	c.expect(c.history("board", Params{Field: "Sales[Rows]"}).Rows, nil, "1-2 Ledger: measure 'Sales'[Rows] changed, meaning")
	if _, err := Of(t.Context(), c.scope(), Params{ItemParams: catalog.ItemParams{Item: "ledger"}, Field: "Sales[None]"}); !errors.Is(err, answer.ErrNotFound) {
		t.Errorf("an unknown field gave %v", err)
	}
}

const ledgerBIM = `{"compatibilityLevel": 1550, "model": {"tables": [
 {"name": "Sales", "columns": [{"name": "Amount"}, {"name": "Cost"}, {"name": "Ordered"}, {"name": "Shipped"}],
  "measures": [{"name": "Revenue", "expression": "SUM(Sales[Amount])"}, {"name": "Margin", "expression": "[Revenue] - SUM(Sales[Cost])"}, {"name": "Rows", "expression": "1 + 1"}]},
 {"name": "Date", "columns": [{"name": "Day"}]}],
 "relationships": [{"name": "r", "fromTable": "Sales", "fromColumn": "Ordered", "toTable": "Date", "toColumn": "Day"}]}}`

func boardFiles(pageFilter string) map[string]string {
	measure := func(name string) string {
		return `{"Measure": {"Expression": {"SourceRef": {"Entity": "Sales"}}, "Property": "` + name + `"}}`
	}
	return map[string]string{
		"definition.pbir": `{"datasetReference": {"byConnection": {"pbiModelDatabaseName": "ledger"}}}`, "definition/report.json": `{}`,
		"definition/pages/p/page.json": `{"name": "p", "displayName": "Summary", "filterConfig": {"filters": [{"field": ` + measure(pageFilter) + `}]}}`,
		"definition/pages/p/visuals/v/visual.json": `{"name": "v", "visual": {"visualType": "card",
		 "query": {"queryState": {"Values": {"projections": [{"field": ` + measure("Margin") + `}]}}}}}`,
	}
}

func reach(r Row) string {
	if r.Reaches == nil {
		return r.SeenIn + ", unknown"
	}
	return fmt.Sprintf("%s, %t %v", r.SeenIn, *r.Reaches, r.Visuals)
}

func TestDefinitionsShowRelationshipsAndVisuals(t *testing.T) {
	eachEngine(t, func(c tenant) {
		edits := slices.Concat(newRevenue, []string{"1 + 1", "1 + 2"})
		for day, bim := range []string{ledgerBIM, edited(c, ledgerBIM, edits...), edited(c, ledgerBIM, append(edits, `Column": "Ordered"`, `Column": "Shipped"`)...)} {
			c.scan(day+1, edits[:min(day, 1)*len(edits)]...)
			c.define("ledger", estate.Model, march(day+1, 7), map[string]string{"model.bim": bim})
			c.define("board", estate.Report, march(day+1, 7), boardFiles("Margin"))
		}
		c.expect(c.history("board", Params{}).Rows, reach,
			"1-2 Ledger: measure 'Sales'[Revenue] changed, meaning, definition, true [Board / Summary / card v]",
			"1-2 Ledger: measure 'Sales'[Rows] changed, meaning, definition, false []",
			"2-3 Ledger: relationship 'Sales'[Shipped] to 'Date'[Day] changed: fromColumn, meaning, definition, true [Board / Summary / card v]")
		c.expect(c.history("weekly", Params{To: "2026-03-02", Field: "Sales[Rows]"}).Rows, reach, "1-2 Ledger: measure 'Sales'[Rows] changed, meaning, definition, unknown")
	})
}

func TestAChangeCanReachAReportByItsFilters(t *testing.T) {
	c := newTenant(t)
	c.scan(1)
	c.define("board", estate.Report, march(1, 6), boardFiles("Rows"))
	c.scan(2, "1 + 1", "1 + 2")
	c.define("board", estate.Report, march(2, 6), boardFiles("Rows"))
	c.expect(c.history("board", Params{}).Rows, reach, "1-2 Ledger: measure 'Sales'[Rows] changed, meaning, scan, true [Board / Summary / card v]")
}

func TestAReportsOwnChanges(t *testing.T) {
	const page = "definition/pages/p/page.json"
	c, files := newTenant(t), boardFiles("Rows")
	c.scan(1)
	for day, edit := range [][]string{
		{`"field"`, `"filter": {"Where": [{"Condition": {"Literal": {"Value": "5L"}}}]}, "field"`}, {"5L", "6L"}, {`"name": "p"`, `"name": "p", "width": 900`},
	} {
		files[page] = edited(t, files[page], edit...)
		c.define("board", estate.Report, march(day+1, 6), files)
	}
	c.expect(c.history("board", Params{Own: true}).Rows, nil, "1-2 Board: page Board / Summary changed: conditions, meaning", "2-3 Board: report saved, meaning")
}

func TestExcerptsShowWhereLongTextsDiffer(t *testing.T) {
	long := strings.Repeat("step, ", 30)
	if was, is := excerpts(long+"one\n  two", long+"one three"); !strings.HasSuffix(was, "one two") || !strings.HasSuffix(is, "one three") || len(is) > 40 {
		t.Errorf("got %q and %q", was, is)
	}
}

// BenchmarkChanges has 2% of the workspaces change. Its time should follow that count, and not the tenant's size.
func BenchmarkChanges(b *testing.B) {
	const workspaces, changed = 2000, 40
	c := newTenant(b)
	for day := range 2 {
		var all []string
		for i := range workspaces {
			text := strings.NewReplacer(`"ledger"`, fmt.Sprintf(`"m%d"`, i), `"data"`, fmt.Sprintf(`"w%d"`, i), `"board"`, fmt.Sprintf(`"r%d"`, i)).
				Replace(`{"id": "data", "name": "Data", "datasets": [` + ledger + `], "reports": [` + board + `]}`)
			if day == 1 && i < changed {
				text = edited(b, text, newRevenue...)
			}
			all = append(all, text)
		}
		c.put(`{"workspaces": [`+strings.Join(all, ",")+`], `+sources+`}`, ingest.Request{At: march(day+1, 6), Full: true})
	}
	for b.Loop() {
		if got := len(c.changes(ChangeParams{}).Rows); got != changed {
			b.Fatalf("found %d changes", got)
		}
	}
}
