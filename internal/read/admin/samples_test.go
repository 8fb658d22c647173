package admin_test

import (
	"bytes"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/read/admin"
	"github.com/headwater-bi/headwater/internal/testenv"
)

func sample(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(testenv.Shared(t, "samples/tenant/admin/"+name+".json"))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func parsed[T any](t *testing.T, read func([]byte) ([]T, error), page []byte) []T {
	t.Helper()
	values, err := read(page)
	if err != nil || len(values) == 0 {
		t.Fatalf("read %d entries: %v", len(values), err)
	}
	return values
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestSamplesAreRecognised(t *testing.T) {
	type found struct {
		stream  estate.Stream
		subject string
		entries int
		ends    bool
	}
	definition := found{estate.DataflowDefinition, "", 1, true}
	const subscribed = "7b71b90a-a333-4006-b12c-ef3d767fa4e9"
	for name, want := range map[string]found{
		"dataflow_activity_monitor": definition, "dataflow_linked_entities": definition, "dataflow_snowflake": definition,
		"dataflow_utf8_bom": definition, "dataflow_without_entities": definition,
		"dataflow_gen2_lakehouse":         {estate.DataflowDefinition, "0b44ae35-0f90-404f-ab72-1a4c830c1772", 1, true},
		"fabric_tenant_settings":          {estate.TenantSettings, "", 3, true},
		"tenant_settings_real":            {estate.TenantSettings, "", 142, true},
		"metaphor_user_subscriptions":     {estate.Subscriptions, "dashboard-uuid", 1, false},
		"ms_user_subscriptions":           {estate.Subscriptions, "0b50f0bf-b22b-4685-83b9-b6d17f7f4e46", 1, false},
		"ms_report_subscriptions":         {estate.Subscriptions, subscribed, 1, true},
		"ms_dashboard_subscriptions":      {estate.Subscriptions, subscribed, 1, true},
		"ms_app_users":                    {estate.AppUsers, "", 1, true},
		"ms_apps":                         {estate.Apps, "", 2, true},
		"ms_capacities":                   {estate.Capacities, "", 1, true},
		"ms_links_shared_to_organization": {estate.OrganizationLinks, "", 1, false},
		"ms_published_to_web":             {estate.PublicLinks, "", 1, false},
		"ms_refreshables_expanded":        {estate.Refreshes, "", 1, true},
	} {
		t.Run(name, func(t *testing.T) {
			data := sample(t, name)
			equal(t, admin.Recognise(data[:min(len(data), 64<<10)]), true)
			saved, err := admin.Read(bytes.NewReader(data))
			if err != nil || len(saved.Batches) != 1 || len(saved.Strays) > 0 {
				t.Fatalf("%+v, %v", saved, err)
			}
			batch := saved.Batches[0]
			listing := admin.NewListing(batch.Stream)
			listing.Add(batch.Entries...)
			equal(t, found{batch.Stream, batch.Subject, listing.Len(), batch.Ends}, want)
		})
	}
}

func TestOtherSamplesAreLeftAlone(t *testing.T) {
	others := []string{
		"capacity_setting_overrides_real", "fabric_capacity_setting_overrides", "fabric_domains", "fabric_items",
		"metaphor_dataflow_transactions", "ms_modified_workspaces", "ms_unused_artifacts", "scan_summary_not_a_scan",
	}
	for _, name := range others {
		if admin.Recognise(sample(t, name)) {
			t.Errorf("%s was claimed", name)
		}
	}
	tenant := os.DirFS(testenv.Shared(t, "samples/tenant"))
	for _, path := range otherFiles(t, tenant) {
		data, err := fs.ReadFile(tenant, path)
		if err != nil || admin.Recognise(data[:min(len(data), 64<<10)]) {
			t.Errorf("%s was claimed or unreadable: %v", path, err)
		}
	}
}

func otherFiles(t *testing.T, tenant fs.FS) []string {
	t.Helper()
	paths, err := fs.Glob(tenant, "*/*.json*")
	paths = slices.DeleteFunc(paths, func(path string) bool { return strings.HasPrefix(path, "admin/") })
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no scans or activity files: %v", err)
	}
	return paths
}

func TestSampleRefreshable(t *testing.T) {
	r := parsed(t, admin.Refreshes, sample(t, "ms_refreshables_expanded"))[0]
	equal(t, []string{r.Status, r.Type, r.ErrorCode, r.CapacityName}, []string{"Completed", "ViaApi", "", "MyCapacity"})
	equal(t, []int{*r.Count, *r.Failures, *r.PerDay, len(r.ConfiguredBy)}, []int{22, 0, 11, 1})
	equal(t, r.Ended.Sub(r.Started), 6*time.Minute)
	equal(t, r.Schedule.Days, []string{"Friday", "Saturday", "Sunday"})
	equal(t, len(r.Schedule.Times), 4)
}

func TestSampleSettingsAreReadOnce(t *testing.T) {
	settings := parsed(t, admin.TenantSettings, sample(t, "tenant_settings_real"))
	equal(t, len(settings), 142)
	equal(t, settings[2].Name, "AdminApisIncludeDetailedMetadata")
	equal(t, settings[2].Enabled, new(false))
	equal(t, len(parsed(t, admin.TenantSettings, sample(t, "fabric_tenant_settings"))[1].EnabledFor), 3)
}

func TestSampleSharing(t *testing.T) {
	report := parsed(t, admin.Subscriptions, sample(t, "ms_report_subscriptions"))[0]
	equal(t, report.Start, time.Date(2021, time.October, 13, 0, 0, 0, 0, time.UTC))
	equal(t, report.Recipients[0].ID, "user1@example.com")
	equal(t, parsed(t, admin.Subscriptions, sample(t, "ms_dashboard_subscriptions"))[0].ItemKind, estate.Dashboard)
	equal(t, parsed(t, admin.Subscriptions, sample(t, "ms_user_subscriptions"))[0].Enabled, new(false))
	owned := parsed(t, admin.Subscriptions, sample(t, "metaphor_user_subscriptions"))[0]
	equal(t, owned.Start, time.Date(2023, time.September, 12, 0, 0, 0, 0, time.UTC))
	equal(t, owned.Owner.ID, "user7@example.com")
	equal(t, owned.Recipients, []estate.Principal{})

	equal(t, parsed(t, admin.Links, sample(t, "ms_links_shared_to_organization"))[0].Right, "ReadWrite")
	equal(t, parsed(t, admin.Links, sample(t, "ms_published_to_web"))[0].Sharer.ID, "user1@example.com")
	equal(t, parsed(t, admin.AppUsers, sample(t, "ms_app_users"))[0].Right, "ReadExplore")
	equal(t, parsed(t, admin.Apps, sample(t, "ms_apps"))[0].Updated, time.Date(2019, time.January, 13, 7, 46, 53, 94e6, time.UTC))
	equal(t, parsed(t, admin.Capacities, sample(t, "ms_capacities"))[0].SKU, "A1")
}

func TestSampleDataflows(t *testing.T) {
	for name, entities := range map[string]int{"activity_monitor": 16, "gen2_lakehouse": 1, "snowflake": 1, "utf8_bom": 2, "without_entities": 0} {
		d := parsed(t, admin.Dataflow, sample(t, "dataflow_"+name))[0]
		if len(d.Entities) != entities || (d.Entities == nil) != (entities == 0) || !strings.Contains(d.Mashup, "section Section1;") {
			t.Errorf("%s: %d entities, and %d bytes of M", name, len(d.Entities), len(d.Mashup))
		}
	}
	linked := parsed(t, admin.Dataflow, sample(t, "dataflow_linked_entities"))[0].Entities
	equal(t, linked[1].LinkedTo, &estate.EntityLink{
		WorkspaceID: "f19bbb97-c031-441a-8bd1-61b9181c0b83", DataflowID: "1a7ef9c8-c7e8-45f8-9d8a-b80f8ffe4612", Entity: "Products",
	})
	equal(t, linked[2].LinkedTo, nil)
	equal(t, len(linked[2].Attributes), 11)
}
