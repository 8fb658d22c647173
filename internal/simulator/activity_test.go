package simulator_test

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/simulator"
	"github.com/headwater-bi/headwater/internal/simulator/company"
)

func eventIDs(events []company.Event) (ids []string) {
	for _, e := range events {
		ids = append(ids, e.ID)
	}
	return ids
}

func TestActivityPagesAddUpToTheDay(t *testing.T) {
	simulate(t, simulator.Options{ActivityPageSize: 100}, func(c *client) {
		for _, date := range []time.Time{time.Now().Add(-day), time.Now()} {
			ids, sizes := c.activity(activityPath(date))
			if !slices.Equal(ids, eventIDs(c.tenant.Events(date, time.Now()))) || len(sizes) < 3 || slices.Max(sizes) != 100 {
				t.Errorf("%v: wrong events, in pages of %v", date, sizes)
			}
		}
	})
}

func TestActivityWindowRules(t *testing.T) {
	simulate(t, simulator.Options{}, func(c *client) {
		c.get(activityPath(time.Now().Add(-27*day)), http.StatusOK)
		for _, path := range []string{
			activityPath(time.Now().Add(-28 * day)),
			strings.ReplaceAll(activityPath(time.Now()), "'", ""),
			"admin/activityevents?startDateTime='2026-03-09T00:00:00Z'&endDateTime='2026-03-10T00:00:00Z'",
			"admin/activityevents?startDateTime='2026-03-09T10:00:00Z'&endDateTime='2026-03-09T09:00:00Z'",
			"admin/activityevents",
			activityPath(time.Now()) + "&" + filter("ReportId eq 'x'"),
		} {
			c.get(path, http.StatusBadRequest)
		}
	})
}

func TestActivityFilterAndHoursHoldAcrossPages(t *testing.T) {
	simulate(t, simulator.Options{ActivityPageSize: 5}, func(c *client) {
		ids, _ := c.activity("admin/activityevents?startDateTime='2026-03-10T09:00:00'&endDateTime='2026-03-10T12:59:59'&" +
			filter("Activity eq 'viewdashboard'"))
		want := slices.DeleteFunc(c.tenant.Events(time.Now().Add(-day), time.Now()), func(e company.Event) bool {
			return e.Activity != "ViewDashboard" || e.Time.Hour() < 9 || e.Time.Hour() > 12
		})
		if len(ids) <= 5 || !slices.Equal(ids, eventIDs(want)) {
			t.Errorf("got %d events, want %d", len(ids), len(want))
		}
	})
}

func TestContinuationTokenRules(t *testing.T) {
	simulate(t, simulator.Options{ActivityPageSize: 10}, func(c *client) {
		first := c.page(activityPath(time.Now()))
		unescaped, _ := url.QueryUnescape(first.Token)
		const path = "admin/activityevents?continuationToken="
		for _, wrong := range []string{
			path + first.Token,
			path + "'" + url.QueryEscape(first.Token) + "'",
			path + "'" + unescaped + "'",
			activityPath(time.Now()) + "&continuationToken='" + first.Token + "'",
		} {
			c.get(wrong, http.StatusBadRequest)
		}
		c.get(path+"%27"+first.Token+"%27", http.StatusOK)

		c.base = "https://" + simulator.ForeignHost
		c.get(strings.TrimPrefix(first.URI, c.base), http.StatusMisdirectedRequest)
		equal(c.t, "strays", c.Count(simulator.OpUnknown), 1)
	})
}

func TestSomeEventsArriveLate(t *testing.T) {
	simulate(t, simulator.Options{ActivityLag: time.Hour}, func(c *client) {
		const morning = "admin/activityevents?startDateTime='2026-03-11T00:00:00Z'&endDateTime='2026-03-11T12:00:00Z'"
		all := len(c.tenant.Events(time.Now(), time.Now()))
		if early, _ := c.activity(morning); len(early) >= all {
			t.Errorf("all %d events were visible at once", all)
		}
		time.Sleep(time.Hour)
		late, _ := c.activity(morning)
		equal(c.t, "events an hour later", len(late), all)
	})
}

func TestLoggedEventAppears(t *testing.T) {
	simulate(t, simulator.Options{}, func(c *client) {
		path := activityPath(time.Now()) + "&" + filter("Activity eq 'DeleteDataset' and UserId eq 'PowerBI'")
		equal(c.t, "before", len(c.page(path).Events), 0)
		c.Change(func(tenant *company.Tenant) {
			tenant.Logged = append(tenant.Logged, company.Event{ID: "one-off", Time: time.Now(), Activity: "DeleteDataset"})
		})
		equal(c.t, "after", len(c.page(path).Events), 1)
	})
}

func TestOffSpecEndsWithANullToken(t *testing.T) {
	simulate(t, simulator.Options{OffSpec: true}, func(c *client) {
		contains(c.t, c.get(activityPath(time.Now().Add(day)), http.StatusOK).body, `"continuationToken":null`, true)
		subscriptions := "admin/reports/" + c.tenant.ReportNamed("Daily Sales Flash").ID + "/subscriptions"
		contains(c.t, c.get(subscriptions, http.StatusOK).body, `"11/11/2025 12:00:00 AM"`, true)
	})
}
