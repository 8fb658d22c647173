// Package retiretest makes the scans and activity of a small tenant in which Old is replaced by New.
package retiretest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// Tenant can be edited between scans. Each id is its name in lower case.
type Tenant struct {
	// Description, Badge and Home are Old's. With no Home it is deleted.
	Description, Badge, Home string
	// Reports holds each report's model. A report called Ana belongs to ana@example.com.
	Reports map[string]string
}

// New gives the tenant before anything has moved.
func New() *Tenant {
	return &Tenant{Description: "Sales by day.", Badge: "Certified", Home: "Sales", Reports: map[string]string{"Ana": "old", "Bob": "old", "Cy": "old"}}
}

// Ago is noon on an earlier day.
func Ago(days int) time.Time {
	return time.Now().UTC().Truncate(24*time.Hour).AddDate(0, 0, -days).Add(12 * time.Hour)
}

func model(name, more, net, extra string) string {
	return fmt.Sprintf(`{"id": %q, "name": %q, "configuredBy": "olga@example.com", %s "tables": [{"name": "T",
		"source": [{"expression": "Sql.Database(\"db.example\", \"dw\"){[Schema=\"dbo\",Item=\"T\"]}[Data]"}],
		"columns": [{"name": "Gross", "dataType": "Double"}, {"name": "Tax", "dataType": "Double"}],
		"measures": [{"name": "Net", "expression": %q}, {"name": "Half", "expression": "[Net] / 2"}, %s]}]}`, strings.ToLower(name), name, more, net, extra)
}

// Scan is the whole tenant.
func (t *Tenant) Scan() string {
	description, _ := json.Marshal(t.Description) // a string always encodes
	more := fmt.Sprintf(`"description": %s, "endorsementDetails": {"endorsement": %q},`, description, cmp.Or(t.Badge, "None"))
	models := map[string][]string{
		"Sales": {
			model("New", "", "SUM(T[Gross]) - SUM(T[Tax])", `{"name": "Rows", "expression": "countrows ( T ) // same"}`),
			model("Other", "", "SUM(T[Gross])", `{"name": "Count", "expression": "COUNTROWS(T)"}`),
		},
	}
	models[t.Home] = append(models[t.Home], model("Old", more, "SUM(T[Gross])",
		`{"name": "Rows", "expression": "COUNTROWS(T)"}, {"name": "Peak", "expression": "MAX(T[Gross])"}`))
	var reports []string
	for _, name := range slices.Sorted(maps.Keys(t.Reports)) {
		id := strings.ToLower(name)
		reports = append(reports, fmt.Sprintf(`{"id": %q, "name": "%s's report", "datasetId": %q, "createdBy": "%[1]s@example.com"}`, id, name, t.Reports[name]))
	}
	return fmt.Sprintf(`{"workspaces": [{"id": "sales", "name": "Sales", "datasets": [%s]}, {"id": "attic", "name": "Sales-Deprecated", "datasets": [%s]},
		{"id": "field", "name": "Field", "reports": [%s]}]}`, strings.Join(models["Sales"], ","), strings.Join(models["Sales-Deprecated"], ","), strings.Join(reports, ","))
}

// Event is a record of the activity log: somebody's use of a model, some days ago.
func Event(daysAgo int, activity, person, modelID string) string {
	return fmt.Sprintf(`{"Id": "%d-%s-%s-%s", "CreationTime": %q, "Activity": %[2]q, "Operation": %[2]q, "Workload": "PowerBI", "UserId": %[3]q, "DatasetId": %[4]q}`,
		daysAgo, activity, person, modelID, Ago(daysAgo).Format(time.RFC3339))
}

// Activity is a log of the last 40 days, less some, in which only New is used.
func Activity(without ...int) string {
	var events []string
	for days := 1; days <= 40; days++ {
		if !slices.Contains(without, days) {
			events = append(events, Event(days, "AnalyzeInExcel", "nia@example.com", "new"))
		}
	}
	return Page(events...)
}

// Page is a file of events.
func Page(events ...string) string {
	return `{"activityEventEntities": [` + strings.Join(events, ",") + `]}`
}
