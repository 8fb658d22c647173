package powerbi

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestModifiedWorkspaces(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// None of the first four may pass for a tenant with no workspaces.
		c, s := serve(t, `null`, `{}`, `{"message":"later"}`, `[{"name":"x"}]`, `[{"Id":"A"},{"id":"a"},{"id":7},{"id":"b"}]`, `{"value":[]}`, "400")
		ids, err := c.ModifiedWorkspaces(t.Context(), time.Time{}, false)
		must(t, err)
		equal(t, ids, []string{"A", "b"})

		since := time.Date(2026, 3, 4, 7, 6, 5, 0, time.FixedZone("", 3600))
		ids, err = c.ModifiedWorkspaces(t.Context(), since, true)
		must(t, err)
		equal(t, ids, []string{})
		equal(t, s.requests[4:], []string{
			root + "/admin/workspaces/modified?excludePersonalWorkspaces=false",
			root + "/admin/workspaces/modified?excludePersonalWorkspaces=true&modifiedSince=2026-03-04T06:06:05.0000000Z",
		})

		_, err = c.ModifiedWorkspaces(t.Context(), since, true)
		equal(t, errors.Is(err, ErrSinceRefused), true)
	})
}

func TestScan(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const result = `{"Workspaces":[{"id":"a"}],"datasourceInstances":[],"datasourceInstances":[]}`
		c, s := serve(t, `{}`, `{"id":"s","status":"NotStarted"}`, `{"id":"s"}`, `{"status":"succeeded","error":null}`, `{"workspaces":[{"id"`, `{"error":{}}`, result)
		scan, err := c.StartScan(t.Context(), []string{"a", "b"})
		must(t, err)
		equal(t, scan, Scan{ID: "s", Status: "NotStarted"})
		scan, err = c.ScanStatus(t.Context(), scan.ID)
		must(t, err)
		equal(t, scan.Succeeded() && !scan.Failed(), true)
		body, err := c.ScanResult(t.Context(), scan.ID)
		must(t, err)
		equal(t, string(body), result)
		equal(t, []string{s.requests[1], s.requests[3], s.requests[6]}, []string{
			`POST https://api.test/v1.0/myorg/admin/workspaces/getInfo?lineage=true&datasourceDetails=true&datasetSchema=true&datasetExpressions=true&getArtifactUsers=true {"workspaces":["a","b"]}`,
			root + "/admin/workspaces/scanStatus/s",
			root + "/admin/workspaces/scanResult/s",
		})
	})
}

func TestScanTakesOneToAHundredWorkspaces(t *testing.T) {
	c, s := serve(t, `{"id":"s"}`)
	for count, accepted := range map[int]bool{0: false, 100: true, 101: false} {
		_, err := c.StartScan(t.Context(), make([]string, count))
		equal(t, err == nil, accepted)
	}
	equal(t, len(s.requests), 1)
}

func TestFailedAndExpiredScans(t *testing.T) {
	c, _ := serve(t, `{"status":"Failed","error":{"code":"Oops","message":"It broke."}}`, "404", "400")
	scan, err := c.ScanStatus(t.Context(), "s")
	must(t, err)
	equal(t, scan.Failed(), true)
	equal(t, scan.Problem, "Oops: It broke.")
	_, err = c.ScanStatus(t.Context(), "s")
	equal(t, errors.Is(err, ErrScanGone), true)
	_, err = c.ScanResult(t.Context(), "s")
	equal(t, errors.Is(err, ErrScanGone), true)
}
