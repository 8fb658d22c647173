package ingest_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/ingest"
	"github.com/headwater-bi/headwater/internal/simulator/company"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/store/storetest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func march(day int) time.Time { return time.Date(2020, time.March, day, 0, 0, 0, 0, time.UTC) }

// shop is a tenant whose workspaces Dev and Prod each hold a model and a report called Sales, last modified on 1 March.
type shop struct {
	*testing.T
	store     *store.Store
	tenant    *company.Tenant
	dev, prod *company.Workspace
	dir       string
}

func newShop(t *testing.T, engine storetest.Engine) *shop {
	s := &shop{T: t, store: storetest.Open(t, engine(t)), tenant: company.New("Shop", "shop.example"), dir: t.TempDir()}
	t.Chdir(s.dir)
	s.dev, s.prod = s.tenant.AddWorkspace("Dev", nil, march(1)), s.tenant.AddWorkspace("Prod", nil, march(1))
	for _, w := range []*company.Workspace{s.dev, s.prod} {
		m := w.AddModel("Sales", march(1))
		m.Tables = []company.Table{{
			Name: "Orders", StorageMode: "Import", Source: `let Source = Sql.Database("db", "shop") in Source`,
			Columns:  []company.Column{{Name: "Amount", Type: "Decimal"}},
			Measures: []company.Measure{{Name: "Total", Expression: "SUM ( Orders[Amount] )"}},
		}}
		addReport(w, "Sales", m)
	}
	return s
}

func addReport(w *company.Workspace, name string, m *company.Model) *company.Report {
	r := w.AddReport(name, m.Ref, march(1))
	r.Pages = []company.Page{{Title: "Home", Visuals: []company.Visual{{Type: "card", Title: "Takings", Fields: []string{"[Total]"}}}}}
	return r
}

func (s *shop) scanJSON() []byte {
	return must(s.tenant.Scan(s.tenant.WorkspaceIDs(), company.AllDetail))
}

func (s *shop) scan(day int) {
	s.Helper()
	s.want(s.load(ingest.Request{Stdin: bytes.NewReader(s.scanJSON()), At: march(day)}, "-"), "")
}

// write saves files under a folder, dated on 5 March.
func (s *shop) write(folder string, files company.Files) {
	for name, data := range files {
		name = filepath.Join(folder, name)
		must(0, errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, data, 0o600), os.Chtimes(name, march(5), march(5))))
	}
}

// project saves a workspace's model and report as Power BI Desktop would.
func (s *shop) project(folder string, w *company.Workspace) {
	report := s.tenant.ReportDefinition(w.Reports[0])
	report["definition.pbir"] = []byte(`{"version": "4.0", "datasetReference": {"byPath": {"path": "../Sales.SemanticModel"}}}`)
	report[".pbi/localSettings.json"], report["StaticResources/theme.json"], report["semanticModelDiagramLayout.json"] = nil, []byte("{}"), []byte("{}")
	s.write(folder+"/Sales.Report", report)
	s.write(folder+"/Sales.SemanticModel", w.Models[0].Definition())
	s.write(folder, company.Files{"Sales.pbip": []byte(`{"artifacts": [{"report": {"path": "Sales.Report"}}]}`), "README.md": []byte("# Sales")})
}

func (s *shop) try(r ingest.Request, paths ...string) (ingest.Result, error) {
	r.Tenant, r.Paths = "default", paths
	return ingest.Import(s.Context(), s.store, r)
}

// load imports, and says what became of each definition.
func (s *shop) load(r ingest.Request, paths ...string) string {
	s.Helper()
	result, err := s.try(r, paths...)
	if refusal, refused := errors.AsType[*answer.Refusal](err); refused {
		return "refused: " + refusal.Error() + " " + strings.Join(refusal.Choices, " ")
	}
	must(0, err)
	var lines []string
	for _, a := range result.Summary.Definitions {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprint(a.Kind, " ", a.Outcome, " ", a.Item, " ", a.MatchedBy)), " "))
	}
	if result.Summary.SkippedFiles > 0 {
		lines = append(lines, fmt.Sprint("skipped ", result.Gaps))
	}
	return strings.Join(lines, ", ")
}

func (s *shop) scope(asOf time.Time) catalog.Scope {
	return catalog.Scope{View: must(s.store.View(s.Context(), "default", asOf))}
}

func (s *shop) row(id string, asOf time.Time) catalog.DefinitionRow {
	for _, row := range must(catalog.ListDefinitions(s.Context(), s.scope(asOf), catalog.DefinitionsParams{Item: id})).Rows {
		if row.ID == id {
			return row
		}
	}
	return catalog.DefinitionRow{}
}

func (s *shop) state(id string) string {
	row := s.row(id, time.Time{})
	return strings.TrimSuffix(row.State+": "+string(row.Reason), ": ")
}

func (s *shop) want(got, want string) {
	s.Helper()
	if got != want {
		s.Errorf("got  %q\nwant %q", got, want)
	}
}

func (s *shop) wantIn(got string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			s.Errorf("%q lacks %q", got, part)
		}
	}
}
