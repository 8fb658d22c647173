package simulator_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/simulator"
	"github.com/headwater-bi/headwater/internal/simulator/company"
)

func since(age time.Duration) string {
	return "admin/workspaces/modified?modifiedSince=" + time.Now().Add(-age).UTC().Format("2006-01-02T15:04:05.0000000Z")
}

func (c *client) count(path string) int {
	c.t.Helper()
	return len(decode[[]entry](c, c.get(path, http.StatusOK)))
}

func TestModifiedSinceMustBeThirtyMinutesToThirtyDaysOld(t *testing.T) {
	simulate(t, simulator.Options{}, func(c *client) {
		c.get(since(29*time.Minute), http.StatusBadRequest)
		c.get(since(30*time.Minute), http.StatusOK)
		c.get(since(30*day), http.StatusOK)
		contains(c.t, c.get(since(30*day+time.Second), http.StatusBadRequest).body, "InvalidRequest", true)
	})
}

func TestModifiedExcludesOnRequest(t *testing.T) {
	simulate(t, simulator.Options{}, func(c *client) {
		equal(c.t, "all", c.count("admin/workspaces/modified"), 40)
		equal(c.t, "shared", c.count("admin/workspaces/modified?excludePersonalWorkspaces=True"), 36)
		equal(c.t, "active", c.count("admin/workspaces/modified?excludeInActiveWorkspaces=true"), 38)
		c.get("admin/workspaces/modified?excludePersonalWorkspaces=yes", http.StatusBadRequest)
	})
}

func TestModifiedListsChangesAfterTheLagAndSilentOnesNever(t *testing.T) {
	simulate(t, simulator.Options{ChangeLag: 20 * time.Minute}, func(c *client) {
		c.Change(func(tenant *company.Tenant) {
			tenant.DeleteItem(tenant.ReportNamed("Board Pack").ID, time.Now())
			tenant.ModelNamed(company.HubModel).Description = "changed silently"
		})
		equal(c.t, "at once", c.count(since(time.Hour)), 0)
		time.Sleep(20 * time.Minute)
		equal(c.t, "after the lag", c.count(since(time.Hour)), 1)
	})
}

func TestScanTakesOneToHundredIDs(t *testing.T) {
	simulate(t, simulator.Options{}, func(c *client) {
		ids := slices.Repeat([]string{c.hubWorkspace()}, 101)
		for _, body := range []string{`{"workspaces":[]}`, `{`, scanBody("sales"), scanBody(ids...)} {
			c.post("admin/workspaces/getInfo", body, http.StatusBadRequest)
		}
		c.get("admin/workspaces/getInfo", http.StatusMethodNotAllowed)
		c.startScan(ids[:100]...)
	})
}

func TestScanRunsThenIsKeptForADay(t *testing.T) {
	simulate(t, simulator.Options{ScanDuration: time.Minute}, func(c *client) {
		id := c.startScan(c.hubWorkspace())
		equal(c.t, "at first", c.scanStatus(id), "Running")
		c.get("admin/workspaces/scanResult/"+id, http.StatusBadRequest)
		time.Sleep(time.Minute)
		equal(c.t, "later", c.scanStatus(id), "Succeeded")
		time.Sleep(day - time.Second)
		contains(c.t, c.scanResult(id), company.HubModel, true)
		time.Sleep(time.Second)
		c.get("admin/workspaces/scanResult/"+id, http.StatusNotFound)
	})
}

func TestScanKeepsTheTenantAsItWasAtTheStart(t *testing.T) {
	simulate(t, simulator.Options{}, func(c *client) {
		before := c.startScan(c.hubWorkspace())
		c.Change(func(tenant *company.Tenant) {
			tenant.EditItem(tenant.ModelNamed(company.HubModel).ID, time.Now(), func(i *company.Item) { i.Name = "Fresh Name" })
		})
		contains(c.t, c.scanResult(before), "Fresh Name", false)
		contains(c.t, c.scanResult(c.startScan(c.hubWorkspace())), "Fresh Name", true)
	})
}

func TestDetailSettingsEmptyAScanSilently(t *testing.T) {
	simulate(t, simulator.Options{MetadataOff: true}, func(c *client) {
		scan := c.scanResult(c.startScan(c.hubWorkspace()))
		contains(c.t, scan, "DatasetSchemaDisabledByAdmin", true)
		contains(c.t, scan, "Net Sales", false)
		settings := c.page("/v1/admin/tenantsettings").Value
		equal(c.t, "setting", slices.Contains(settings, entry{Setting: company.SettingMetadata, Enabled: false}), true)
	})
	simulate(t, simulator.Options{ExpressionsOff: true}, func(c *client) {
		scan := c.scanResult(c.startScan(c.hubWorkspace()))
		contains(c.t, scan, "Net Sales", true)
		for _, code := range []string{"SUMX", "Sql.Database", "USERPRINCIPALNAME", "IsParameterQuery"} {
			contains(c.t, scan, code, false)
		}
	})
}
