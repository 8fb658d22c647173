package collect_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/headwater-bi/headwater/internal/collect"
	"github.com/headwater-bi/headwater/internal/simulator"
	"github.com/headwater-bi/headwater/internal/simulator/company"
)

func TestDoctorNamesTheFix(t *testing.T) {
	noFabric := func(w *world) {
		w.transport = rewrite{w.transport, func(r *http.Request) (int, string) {
			if strings.HasSuffix(r.URL.Path, "/tenantsettings") {
				return http.StatusNotFound, ""
			}
			return 0, ""
		}}
	}
	for name, c := range map[string]struct {
		options    simulator.Options
		prepare    func(*world)
		check, fix string
	}{
		"healthy":                   {},
		"no way to sign in":         {prepare: func(w *world) { w.Settings.SignIn.Method = "" }, check: "Settings", fix: "docs/connect.md"},
		"wrong secret":              {prepare: func(w *world) { w.Setenv("AZURE_CLIENT_SECRET", "wrong") }, check: "Sign-in", fix: "secret"},
		"admin consent":             {options: simulator.Options{AdminConsent: true}, check: "Permissions", fix: "must not hold"},
		"switch off":                {options: simulator.Options{AdminAPIOff: true}, check: "Admin API", fix: "can access read-only admin APIs"},
		"no metadata":               {options: simulator.Options{MetadataOff: true}, check: "Tables and columns", fix: "detailed metadata"},
		"no expressions":            {options: simulator.Options{ExpressionsOff: true}, check: "DAX and M", fix: "DAX and mashup"},
		"no metadata, no Fabric":    {simulator.Options{MetadataOff: true}, noFabric, "Tables and columns", "detailed metadata"},
		"no expressions, no Fabric": {simulator.Options{ExpressionsOff: true}, noFabric, "DAX and M", "DAX and mashup"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("PBI_TOKEN", "")
			simulate(t, company.Demo(start), c.options, func(w *world) {
				if c.prepare != nil {
					c.prepare(w)
				}
				diagnosis := must(w.Diagnose(w.Context(), collect.Request{Outside: collect.Outside{Transport: w.transport}}))
				var first collect.Check
				for _, check := range diagnosis.Rows {
					if check.State != collect.CheckOK && first.Check == "" {
						first = check
					}
				}
				if first.Check != c.check || !strings.Contains(string(first.Fix), c.fix) || (diagnosis.Summary.Problems > 0) != (c.check != "") {
					t.Errorf("got %+v", diagnosis.Rows)
				}
				same(t, "workspaces stored", 0, w.workspaces())
			})
		})
	}
}
