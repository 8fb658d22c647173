package simulator_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/simulator"
)

func TestHourlyQuotaSlides(t *testing.T) {
	const path = "admin/workspaces/modified"
	simulate(t, simulator.Options{}, func(c *client) {
		for range 30 {
			c.get(path, http.StatusOK)
			time.Sleep(time.Minute)
		}
		equal(c.t, "breaches within the limit", len(c.Breaches()), 0)
		equal(c.t, "wait", c.get(path, http.StatusTooManyRequests).header.Get("Retry-After"), "1800")
		time.Sleep(30 * time.Minute)
		c.get(path, http.StatusOK)
		equal(c.t, "next wait", c.get(path, http.StatusTooManyRequests).header.Get("Retry-After"), "60")

		want := simulator.Quota{Operation: simulator.OpModified, Limit: 30, Window: time.Hour, Peak: 30, Breaches: 2}
		equal(c.t, "breach", c.Breaches()[0], want)
		equal(c.t, "requests", c.Count(simulator.OpModified), 33)
	})
}

func TestMinuteQuotaAppliesBesideTheHourlyOne(t *testing.T) {
	simulate(t, simulator.Options{}, func(c *client) {
		for range 10 {
			for range 5 {
				c.get("admin/datasets", http.StatusOK)
			}
			c.get("admin/datasets", http.StatusTooManyRequests)
			time.Sleep(time.Minute)
		}
		equal(c.t, "wait", c.get("admin/datasets", http.StatusTooManyRequests).header.Get("Retry-After"), "3000")
		equal(c.t, "peak in a minute", c.Peak(simulator.OpAdminDatasets, time.Minute), 5)
	})
}

func TestSeventeenthScanIsRefusedWithoutRetryAfter(t *testing.T) {
	simulate(t, simulator.Options{ScanDuration: time.Minute}, func(c *client) {
		for range 16 {
			c.startScan(c.hubWorkspace())
		}
		refusal := c.post("admin/workspaces/getInfo", scanBody(c.hubWorkspace()), http.StatusTooManyRequests)
		equal(c.t, "Retry-After", refusal.header.Get("Retry-After"), "")
		time.Sleep(time.Minute)
		c.startScan(c.hubWorkspace())
		equal(c.t, "breach", c.Breaches()[0].String(), "admin/workspaces/getInfo: peak 16 of 16 at once, 1 breaches")
	})
}

func TestUnlimitedServesButStillCounts(t *testing.T) {
	simulate(t, simulator.Options{Unlimited: true}, func(c *client) {
		for range 7 {
			c.get("admin/datasets", http.StatusOK)
		}
		equal(c.t, "breaches", c.Breaches()[0].Breaches, 2)
	})
}
