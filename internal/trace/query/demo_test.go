package query

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/simulator/company"
)

func demo() *company.Tenant { return company.Demo(time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)) }

// scanned holds a model as a scan gives it.
func scanned(model *company.Model) *Document {
	var queries []Query
	for _, table := range model.Tables {
		q := Query{Name: table.Name, Texts: []string{table.Source}}
		for _, c := range table.Columns {
			if c.Expression == "" {
				q.Columns = append(q.Columns, c.Name)
			}
		}
		queries = append(queries, q)
	}
	for _, e := range model.Expressions {
		queries = append(queries, Query{Name: e.Name, Texts: []string{e.Text}, Shared: true})
	}
	return NewDocument(queries)
}

// declared reports whether an origin is among the sources that the tenant lists for an item.
func declared(o Origin, sources []*company.Source, dataflows []company.Ref) bool {
	return slices.Contains(dataflows, company.Ref{WorkspaceID: o.Workspace, ID: o.Item}) ||
		slices.ContainsFunc(sources, func(s *company.Source) bool {
			host, _, _ := strings.Cut(s.Path, ";")
			return o.Server != "" && (o.Server == ServerName(s.Server) || o.Server == host) ||
				o.Location != "" && (o.Location == s.Path || s.URL != "" && strings.HasPrefix(o.Location, s.URL)) ||
				s.ConnectionString == "dsn="+o.DSN
		})
}

func checkDemoTable(t *testing.T, name string, r *Result, columns []string, known func(Origin) bool) {
	t.Helper()
	if len(r.Gaps) > 0 || len(r.Origins) == 0 || slices.ContainsFunc(r.Origins, func(o Origin) bool { return !known(o) }) {
		t.Errorf("%s: %s", name, showResult(r))
	}
	for _, column := range columns {
		if origins := r.ColumnOrigins(column); len(origins) == 0 || !origins[0].Certain {
			t.Errorf("%s[%s]: %s", name, column, showColumn(origins))
		}
	}
}

func TestEveryDemoTableResolves(t *testing.T) {
	others := map[string]string{
		"Rooms": "", "Targets": "", // typed in
		"Date":   "!code",   // calculated
		"Orders": "!source", // in a datamart, of which the model's queries say nothing
	}
	for _, w := range demo().Workspaces() {
		for _, model := range w.Models {
			d := scanned(model)
			for _, table := range model.Tables {
				r := d.Trace(table.Name)
				if want, ok := others[table.Name]; ok && showResult(r) == want {
					continue
				}
				checkDemoTable(t, model.Name+"/"+table.Name, r, r.query.Columns, func(o Origin) bool {
					inLake := table.StorageMode == "DirectLake" && model.Relations[0].On.Is(o.Database) && o.Table == table.Source
					return inLake || declared(o, model.Sources, model.UpstreamDataflows)
				})
			}
		}
		for _, flow := range w.Dataflows {
			d := ParseSection(flow.Document())
			for _, entity := range flow.Entities {
				var columns []string
				for _, c := range entity.Columns {
					columns = append(columns, c.Name)
				}
				checkDemoTable(t, flow.Name+"/"+entity.Name, d.Trace(entity.Name), columns, func(o Origin) bool {
					return declared(o, flow.Sources, flow.UpstreamDataflows)
				})
			}
		}
	}
}

func discountTable(o Origin) bool {
	return o.Server == ServerName(company.WarehouseServer) && o.Table == "FactSales"
}

func TestAColumnIsFollowedThroughDataflows(t *testing.T) {
	tenant := demo()
	hub := scanned(tenant.ModelNamed(company.HubModel)).Trace("Sales")
	upstream := func(r *Result) *Result {
		return ParseSection(tenant.Dataflow(r.Origins[0].Item).Document()).Trace(r.Origins[0].Table)
	}
	curated := upstream(hub)
	for _, c := range []struct {
		effect Effect
		want   string
	}{
		{upstream(curated).Drop(discountTable, "discount"), "fails -Discount"},
		{curated.Drop(named("Order Lines"), "Discount"), "fails ~NetAmount -DiscountAmount"},
		{hub.Drop(named("Sales"), "DiscountAmount"), "fails -Discount Amount"},
	} {
		if got := showEffect(c.effect); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestOnlyModelsThatReadTheColumnAreAffected(t *testing.T) {
	var affected []string
	for _, w := range demo().Workspaces() {
		for _, model := range w.Models {
			d := scanned(model)
			for _, table := range model.Tables {
				if e := d.Trace(table.Name).Drop(discountTable, "Discount"); e.Affected() != No {
					affected = append(affected, model.Name+": "+showEffect(e))
				}
			}
		}
	}
	slices.Sort(affected)
	want := []string{"Regional Sales v2 FINAL: fails -Discount Amount", "Regional Sales: fails -Discount Amount", "Supplier Spend: fails?"}
	if !slices.Equal(affected, want) {
		t.Errorf("%q", affected)
	}
}
