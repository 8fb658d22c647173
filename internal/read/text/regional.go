package text

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// DateOrder says whether the day or the month comes first in a date like 03/04/2025.
type DateOrder string

// The orders. The zero DateOrder is unknown.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
)

// ErrAmbiguous is the cause of an error about a date that reads both ways.
var ErrAmbiguous = errors.New("could have the day or the month first")

// ParseRegional reads what ParseTime does, and dates as regional settings and spreadsheets
// write them: 13/03/2025 20:07, 3/13/2025 8:07:56 PM, 13.03.25, 13 Mar 2025, 45729.84.
// shown is the order that the text itself proves, if it proves one. Where the text reads
// both ways, order decides, and without one the error is ErrAmbiguous. No zone means UTC.
func ParseRegional(s string, order DateOrder) (t time.Time, shown DateOrder, err error) {
	if t, err := ParseTime(s); err == nil {
		return t, "", nil
	}
	if t, ok := parseNumeric(strings.TrimSpace(s)); ok {
		return t, "", nil
	}
	date, sinceMidnight, ok := cutClock(strings.ToLower(s))
	dayFirst, monthFirst, ordered := readDate(date)
	switch {
	case !ok || dayFirst.IsZero() && monthFirst.IsZero():
		return time.Time{}, "", fmt.Errorf("%q is not a date or time", s)
	case !ordered || dayFirst.Equal(monthFirst):
		t = dayFirst
	case monthFirst.IsZero():
		t, shown = dayFirst, DayFirst
	case dayFirst.IsZero():
		t, shown = monthFirst, MonthFirst
	case order == DayFirst:
		t = dayFirst
	case order == MonthFirst:
		t = monthFirst
	default:
		return time.Time{}, "", fmt.Errorf("%q %w", s, ErrAmbiguous)
	}
	return t.Add(sinceMidnight), shown, nil
}

// parseNumeric reads 20250313, an Excel serial or a Unix time, each only where it gives a recent year.
func parseNumeric(s string) (time.Time, bool) {
	for _, layout := range []string{"20060102", "20060102150405", "20060102T150405", "20060102T150405Z"} {
		if t, err := time.Parse(layout, s); err == nil && t.Year() >= 1970 {
			return t, true
		}
	}
	const serialOf1970 = 25569
	switch n, err := strconv.ParseFloat(strings.Replace(s, ",", ".", 1), 64); {
	case err != nil:
	case n >= serialOf1970 && n < 80_000:
		return time.Unix(int64(math.Round((n-serialOf1970)*86400)), 0).UTC(), true
	case n >= 1e9 && n < 4e9:
		return time.Unix(int64(n), 0).UTC(), true
	case n >= 1e12 && n < 4e12:
		return time.UnixMilli(int64(n)).UTC(), true
	}
	return time.Time{}, false
}

// cutClock splits off the time of day, which comes last, and gives it as a distance from midnight UTC.
func cutClock(s string) (date string, sinceMidnight time.Duration, ok bool) {
	throughHour, _, found := strings.Cut(s, ":")
	if !found {
		return s, 0, true
	}
	date = strings.TrimRightFunc(throughHour, unicode.IsDigit)
	clock := strings.ToUpper(strings.Join(strings.Fields(s[len(date):]), ""))
	clock = strings.NewReplacer("A.M.", "AM", "P.M.", "PM", "UTC", "", "GMT", "").Replace(clock)
	for _, layout := range []string{"15:04:05", "3:04:05PM", "15:04", "3:04PM"} {
		for _, zone := range []string{"", "Z07:00", "Z0700", "Z07"} {
			if t, err := time.Parse(layout+zone, clock); err == nil {
				return date, t.Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)), true
			}
		}
	}
	return "", 0, false
}

// readDate gives both readings of a date, each zero if it is no date. ordered is false,
// and only the first is set, where a month's name or a leading year leaves no choice.
func readDate(s string) (dayFirst, monthFirst time.Time, ordered bool) {
	numbers, month, ok := dateParts(s)
	switch {
	case !ok:
	case month > 0 && len(numbers) == 2 && numbers[0] > 31:
		dayFirst = civil(numbers[0], month, numbers[1])
	case month > 0 && len(numbers) == 2:
		dayFirst = civil(numbers[1], month, numbers[0])
	case month == 0 && len(numbers) == 3 && numbers[0] > 31:
		dayFirst = civil(numbers[0], numbers[1], numbers[2])
	case month == 0 && len(numbers) == 3:
		return civil(numbers[2], numbers[1], numbers[0]), civil(numbers[2], numbers[0], numbers[1]), true
	}
	return dayFirst, time.Time{}, false
}

func dateParts(s string) (numbers []int, month int, ok bool) {
	for _, word := range strings.FieldsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		digits := strings.TrimRightFunc(word, unicode.IsLetter) // 13th
		named := func(name string) bool { return len(word) >= 3 && strings.HasPrefix(name, word) }
		if n, err := strconv.Atoi(digits); err == nil {
			numbers = append(numbers, n)
		} else if at := slices.IndexFunc(strings.Fields(monthNames), named); at >= 0 {
			month = at + 1
		} else if word != "at" && !slices.ContainsFunc(strings.Fields(dayNames), named) {
			return nil, 0, false
		}
	}
	return numbers, month, true
}

const (
	monthNames = "january february march april may june july august september october november december"
	dayNames   = "monday tuesday wednesday thursday friday saturday sunday"
)

func civil(year, month, day int) time.Time {
	if year < 100 {
		year += 2000
	}
	t := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if year < 1900 || year > 9999 || int(t.Month()) != month || t.Day() != day {
		return time.Time{}
	}
	return t
}
