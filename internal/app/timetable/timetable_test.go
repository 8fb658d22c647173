package timetable

import (
	"strings"
	"testing"
	"time"
)

func nextThree(t *testing.T, text, zoneName, after string) string {
	t.Helper()
	zone, err := time.LoadLocation(zoneName)
	if err != nil {
		t.Fatal(err)
	}
	table, err := Parse(text, zone)
	if err != nil {
		t.Fatal(err)
	}
	at, err := time.Parse(time.DateTime, after)
	if err != nil {
		t.Fatal(err)
	}
	var times []string
	for range 3 {
		at = table.Next(at)
		times = append(times, at.UTC().Format("01-02 15:04:05"))
	}
	return strings.Join(times, ", ")
}

func TestNext(t *testing.T) {
	const monday = "2026-03-02 02:00:00"
	for text, want := range map[string]string{
		"0 2 * * *":         "03-03 02:00:00, 03-04 02:00:00, 03-05 02:00:00",
		" 0  0 2 * *\t* ":   "03-03 02:00:00, 03-04 02:00:00, 03-05 02:00:00",
		"30 */5 * * * *":    "03-02 02:00:30, 03-02 02:05:30, 03-02 02:10:30",
		"0 50/5 2 * * *":    "03-02 02:50:00, 03-02 02:55:00, 03-03 02:50:00",
		"0 0 13 * FRI":      "03-06 00:00:00, 03-13 00:00:00, 03-20 00:00:00", // cron takes either
		"0 0 0 13 * Friday": "03-13 00:00:00, 11-13 00:00:00, 08-13 00:00:00", // NCRONTAB needs both
		"0 0 22-2/10 * * *": "03-02 12:00:00, 03-02 22:00:00, 03-03 02:00:00", // swapped, not wrapped
		"0 0 0 1 Ja,sept *": "09-01 00:00:00, 01-01 00:00:00, 09-01 00:00:00",
		"0 0 0 * * th-Tu":   "03-03 00:00:00, 03-04 00:00:00, 03-05 00:00:00",
		"0 0 * * 7":         "03-08 00:00:00, 03-15 00:00:00, 03-22 00:00:00",
		"0 0 * * 6-7":       "03-07 00:00:00, 03-08 00:00:00, 03-14 00:00:00",
		"@Daily":            "03-03 00:00:00, 03-04 00:00:00, 03-05 00:00:00",
		"@every 90m":        "03-02 03:30:00, 03-02 05:00:00, 03-02 06:30:00",
		"06:30:00":          "03-02 08:30:00, 03-02 15:00:00, 03-02 21:30:00",
		"1.12:00:00":        "03-03 14:00:00, 03-05 02:00:00, 03-06 14:00:00",
	} {
		if got := nextThree(t, text, "UTC", monday); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestDaylightSaving(t *testing.T) {
	for _, c := range []struct{ name, text, after, want string }{
		{"a skipped hour still runs", "30 2 * * *", "2026-03-28 00:00:00", "03-28 01:30:00, 03-29 01:30:00, 03-30 00:30:00"},
		{"a repeated hour runs once", "0 30 2 * * *", "2026-10-24 00:00:00", "10-24 00:30:00, 10-25 01:30:00, 10-26 01:30:00"},
		{"hourly goes on through it", "0 15 * * * *", "2026-10-25 00:00:00", "10-25 00:15:00, 10-25 01:15:00, 10-25 02:15:00"},
	} {
		if got := nextThree(t, c.text, "Europe/Oslo", c.after); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestBadSchedules(t *testing.T) {
	for text, want := range map[string]string{
		"": "five fields", "daily": "five fields", "0 0 2 * * * 2026": "five fields", "TZ=UTC 0 2 * *": "not a schedule",
		"0 0 2 * * 7": "above maximum", "0 0 2 ? * *": `does not know "?"`, "0 0 2 L * *": `does not know "l"`, "0 0 2, * * *": `does not know ""`,
		"61 * * * *": "above maximum", "*/0 * * * *": "positive", "0 0 30 2 *": "never comes",
		"00:00:00": "a second or more", "@every -1h": "a second or more", "25:00:00": "below 24 hours", "@often": "descriptor",
	} {
		if _, err := Parse(text, time.UTC); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
