package history

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/ingest"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/store/storetest"
)

const (
	ledger = `{"id": "ledger", "name": "Ledger", "configuredBy": "ana@example.com",
	 "datasourceUsages": [{"datasourceInstanceId": "dw"}], "upstreamDataflows": [{"targetDataflowId": "flow"}]` + ledgerSchema + `}`
	ledgerSchema = `,
	 "roles": [{"name": "North", "tablePermissions": [{"name": "Sales", "filterExpression": "[Cost] > 0"}]}],
	 "expressions": [{"name": "Year", "expression": "2025 meta [IsParameterQuery = true]"}],
	 "tables": [{"name": "Sales", "columns": [{"name": "Amount", "dataType": "Double"}, {"name": "Cost", "dataType": "Double"}],
	   "source": [{"expression": "Sql.Database(\"dw.example\", \"sales\", [Query = \"select * from lines where y = \" & Year])"}],
	   "measures": [{"name": "Revenue", "expression": "SUM(Sales[Amount])"}, {"name": "Margin", "expression": "[Revenue] - SUM(Sales[Cost])"},
	     {"name": "Rows", "expression": "1 + 1"}]}]`
	spare = `{"id": "spare", "name": "Spare", "datasourceUsages": [{"datasourceInstanceId": "dw"}],
	 "tables": [{"name": "T", "measures": [{"name": "Total", "expression": "41"}]}]}`
	data = `{"id": "data", "name": "Data", "datasets": [` + ledger + `, ` + spare + `], "reports": [],
	 "dataflows": [{"objectId": "flow", "name": "Orders", "datasourceUsages": [{"datasourceInstanceId": "dw"}]}]}`
	board   = `{"id": "board", "name": "Board", "datasetId": "ledger"}`
	weekly  = `{"id": "weekly", "name": "Weekly", "datasetId": "ledger"}`
	finance = `{"id": "finance", "name": "Finance", "reports": [` + board + `, ` + weekly + `]}`
	sources = `"datasourceInstances": [
	 {"datasourceId": "dw", "datasourceType": "Sql", "connectionDetails": {"server": "dw.example", "database": "sales"}},
	 {"datasourceId": "test", "datasourceType": "Sql", "connectionDetails": {"server": "test.example", "database": "sales"}}]`
	wholeScan = `{"workspaces": [` + data + `, ` + finance + `], ` + sources + `}`
)

// march gives a time in March 2026.
func march(day, hour int) time.Time { return time.Date(2026, 3, day, hour, 0, 0, 0, time.UTC) }

// edited replaces the first of each pair of texts by the second.
func edited(t testing.TB, text string, pairs ...string) string {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if !strings.Contains(text, pair[0]) {
			t.Fatalf("the fixture has no %q", pair[0])
		}
		text = strings.Replace(text, pair[0], pair[1], 1)
	}
	return text
}

type tenant struct {
	testing.TB
	store *store.Store
}

func eachEngine(t *testing.T, test func(tenant)) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) { test(tenant{t, storetest.Open(t, engine(t))}) })
}

func newTenant(t testing.TB) tenant { return tenant{t, storetest.Open(t, storetest.SQLite(t))} }

func (t tenant) check(err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

func (t tenant) put(content string, r ingest.Request) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "reply.json")
	t.check(os.WriteFile(path, []byte(content), 0o600))
	r.Tenant, r.Paths, r.Privacy, r.Watcher = "default", []string{path}, config.Defaults().Privacy, ingest.Unwatched{}
	_, err := ingest.Import(t.Context(), t.store, r)
	t.check(err)
}

// scan stores the whole tenant, with edits, at 06:00 on a day.
func (t tenant) scan(day int, edits ...string) {
	t.Helper()
	t.put(edited(t, wholeScan, edits...), ingest.Request{At: march(day, 6), Full: true})
}

// events stores some, each written "day hour activity user key id".
func (t tenant) events(lines ...string) {
	var records []string
	for i, line := range lines {
		var day, hour int
		var activity, user, key, id string
		_, err := fmt.Sscan(line, &day, &hour, &activity, &user, &key, &id)
		t.check(err)
		records = append(records, fmt.Sprintf(`{"Id": "e%d", "CreationTime": %q, "Activity": %q, "UserId": %q, %q: %q}`,
			i, march(day, hour).Format(time.RFC3339), activity, user, key, id))
	}
	t.put("["+strings.Join(records, ",")+"]", ingest.Request{})
}

func (t tenant) define(id string, kind estate.Kind, at time.Time, files map[string]string) {
	t.Helper()
	d := ingest.Definition{ItemID: id, Kind: kind, At: at, DatedBy: ingest.DatedByService, Files: ingest.DefinitionFiles{}}
	for name, content := range files {
		d.Files[name] = []byte(content)
	}
	_, err := ingest.PutDefinition(t.Context(), t.store, "default", d)
	t.check(err)
}

func (t tenant) scope() catalog.Scope {
	view, err := t.store.View(t.Context(), "default", time.Time{})
	t.check(err)
	return catalog.Scope{View: view, Settings: config.Defaults(), Now: march(31, 0)}
}

func (t tenant) history(item string, p Params) History {
	t.Helper()
	p.Item = item
	a, err := Of(t.Context(), t.scope(), p)
	t.check(err)
	return a
}

func (t tenant) changes(p ChangeParams) Listing {
	t.Helper()
	a, err := Changes(t.Context(), t.scope(), p)
	t.check(err)
	return a
}

// expect compares rows, each as "days item: what, class" and then what more gives.
func (t tenant) expect(rows []Row, more func(Row) string, want ...string) {
	t.Helper()
	var got []string
	for _, r := range rows {
		line := fmt.Sprintf("%d-%d %s: %s, %s", time.Time(r.Earliest).Day(), time.Time(r.Latest).Day(), r.Name, r.What, r.Severity)
		if more != nil {
			line += ", " + more(r)
		}
		got = append(got, line)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func texts(r Row) string  { return fmt.Sprintf("%s → %s", r.Before, r.After) }
func author(r Row) string { return string(cmp.Or(r.LikelyAuthor, "nobody")) }

func (t tenant) expectGap(gaps []answer.Gap, kind, words string) {
	t.Helper()
	if !slices.ContainsFunc(gaps, func(g answer.Gap) bool { return g.Kind == kind && strings.Contains(g.Reason, words) }) {
		t.Errorf("no %s gap says %q: %v", kind, words, gaps)
	}
}
