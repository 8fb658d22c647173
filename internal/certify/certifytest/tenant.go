// Package certifytest is a small tenant whose model passes the technical gate, and can be edited so that it does not.
package certifytest

import (
	_ "embed"
	"strings"

	"github.com/headwater-bi/headwater/internal/config"
)

// The people.
const (
	Requester = "rita@example.com"
	Owner     = "olga@example.com"
	Steward   = "stan@example.com"
	Council   = "carl@example.com"
	// Both is a steward who also sits on the council.
	Both = "bea@example.com"
)

// Scan has the model "ledger", its report "board", the dataflow "flow", the datamart "mart" and the certified model "rival".
//
//go:embed scan.json
var Scan string

// Refreshes says that the model's last refresh completed.
const Refreshes = `{"value": [{"id": "ledger", "kind": "Dataset", "lastRefresh": {"status": "Completed"}}]}`

// Edit replaces the first of each old text in Scan.
func Edit(oldNew ...string) string {
	scan := Scan
	for i := 0; i < len(oldNew); i += 2 {
		if !strings.Contains(scan, oldNew[i]) {
			panic("the scan has no " + oldNew[i])
		}
		scan = strings.Replace(scan, oldNew[i], oldNew[i+1], 1)
	}
	return scan
}

// Badge gives the model its badge, and Redefined changes its revenue. Both are for Edit.
var (
	Badge     = []string{`"name": "Ledger",`, `"name": "Ledger", "endorsementDetails": {"endorsement": "Certified"},`}
	Redefined = []string{"SUM(Entries[Amount])", "SUM(Entries[Amount]) * 1.2"}
)

// Measures passes the business gate.
var Measures = []string{"Revenue | 1,200 | 1200.0 | March close", "Cost | 700 | 700 | March close", "Margin | 500 | 500 | March close"}

// Configure puts the workspace in the domain Finance.
func Configure(s *config.Settings) {
	s.Certify.Domains = []config.Domain{{Name: "Finance", Workspaces: []string{"Fin*"}, Stewards: []string{Steward, Both}, Council: []string{Council, Both}}}
}
