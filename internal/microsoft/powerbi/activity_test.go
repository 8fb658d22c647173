package powerbi

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/headwater-bi/headwater/internal/microsoft"
)

var day = time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC)

func TestActivityEndsOnlyWithoutAToken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		replies := []string{
			`{"activityEventEntities":[],"continuationToken":"%2BRID%3Aa%3D","continuationUri":"https://elsewhere.test/x","lastResultSet":true}`,
			`[]`,
			`{"ActivityEventEntities":[{"Id":"1"}],"ContinuationToken":"+a=#&' 5%"}`,
			`{"activityEventEntities":[{"Id":"2"},{"Id":"3"}],"continuationToken":null,"lastResultSet":false}`,
		}
		c, s := serve(t, replies...)
		pages, err := all(c.Activity(t.Context(), day, day.AddDate(0, 0, 1), ""))
		must(t, err)
		equal(t, pages, []ActivityPage{{[]byte(replies[0]), 0, "%2BRID%3Aa%3D"}, {[]byte(replies[2]), 1, "+a=#&' 5%"}, {[]byte(replies[3]), 2, ""}})
		equal(t, s.requests, []string{
			root + "/admin/activityevents?startDateTime='2026-03-04T00:00:00.000Z'&endDateTime='2026-03-04T23:59:59.999Z'",
			root + "/admin/activityevents?continuationToken='%2BRID%3Aa%3D'",
			root + "/admin/activityevents?continuationToken='%2BRID%3Aa%3D'",
			root + "/admin/activityevents?continuationToken='%2Ba%3D%23%26%27%205%25'",
		})
	})
}

func TestActivityFailures(t *testing.T) {
	const looping = `{"activityEventEntities":[],"continuationToken":"t"}`
	for _, c := range []struct {
		resume   string
		replies  []string
		want     error
		requests int
	}{
		{"", []string{"400"}, ErrWindowRefused, 1},
		{"saved", []string{"400"}, ErrContinuationRefused, 1},
		{"", []string{looping, "400"}, ErrContinuationRefused, 2},
		{"", []string{looping}, microsoft.ErrEndlessPaging, 4},
	} {
		client, s := serve(t, c.replies...)
		if _, err := all(client.Activity(t.Context(), day, day.Add(time.Hour), c.resume)); !errors.Is(err, c.want) || len(s.requests) != c.requests {
			t.Errorf("after %v: got %v, want %v", s.requests, err, c.want)
		}
	}
}

func TestActivityStaysWithinADay(t *testing.T) {
	c, s := serve(t, "500")
	for _, to := range []time.Time{day.Add(-time.Second), day.Add(24*time.Hour + time.Second)} {
		_, err := all(c.Activity(t.Context(), day, to, ""))
		equal(t, err != nil, true)
	}
	equal(t, len(s.requests), 0)
}
