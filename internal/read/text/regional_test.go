package text

import (
	"errors"
	"testing"
	"time"
)

func TestParseRegional(t *testing.T) {
	for _, c := range []struct {
		in           string
		order, shown DateOrder
		want         string
	}{
		{"13/03/2025 20:07", "", DayFirst, "2025-03-13 20:07:00"},
		{"3/13/2025 8:07:56 PM", "", MonthFirst, "2025-03-13 20:07:56"},
		{"3/13/2025 12:07:56\u202fa.m.", DayFirst, MonthFirst, "2025-03-13 00:07:56"},
		{"13.03.25", "", DayFirst, "2025-03-13 00:00:00"},
		{"13-03-2025 01:07:56 +02:00", "", DayFirst, "2025-03-12 23:07:56"},
		{"04/03/2025", DayFirst, "", "2025-03-04 00:00:00"},
		{"04/03/2025", MonthFirst, "", "2025-04-03 00:00:00"},
		{"03/03/2025", "", "", "2025-03-03 00:00:00"},
		{"4 Mar 2025", "", "", "2025-03-04 00:00:00"},
		{"04-Mar-25 9:05", "", "", "2025-03-04 09:05:00"},
		{"Tuesday, March 4th, 2025 8:07:56 PM", "", "", "2025-03-04 20:07:56"},
		{"Tue, 04 Mar 2025 20:07:56 GMT", "", "", "2025-03-04 20:07:56"},
		{"2025/3/4 7:05:00", "", "", "2025-03-04 07:05:00"},
		{"2025-03-04T20:07:56.0000000Z", "", "", "2025-03-04 20:07:56"},
		{"20250304", "", "", "2025-03-04 00:00:00"},
		{"45729,75", "", "", "2025-03-13 18:00:00"},
		{"1741896476", "", "", "2025-03-13 20:07:56"},
	} {
		got, shown, err := ParseRegional(c.in, c.order)
		if err != nil || got.Format(time.DateTime) != c.want || shown != c.shown {
			t.Errorf("%q as %q: got %v, %q, %v", c.in, c.order, got, shown, err)
		}
	}
}

func TestParseRegionalNeverGuesses(t *testing.T) {
	if _, _, err := ParseRegional("04/03/2025 10:00", ""); !errors.Is(err, ErrAmbiguous) {
		t.Errorf("got %v", err)
	}
	for _, in := range []string{"", "soon", "31/02/2025", "13/13/2025", "12", "07:56.0", "13/03/2025 25:00", "13/03/2025 20:07 CET", "Mar 2025"} {
		if got, _, err := ParseRegional(in, DayFirst); err == nil || errors.Is(err, ErrAmbiguous) {
			t.Errorf("%q: got %v, %v", in, got, err)
		}
	}
}
