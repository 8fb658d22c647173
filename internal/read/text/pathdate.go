package text

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

var (
	// Runs of digits in a GUID or a hash are not dates.
	idPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{24,}`)
	})
	datePattern = sync.OnceValue(func() *regexp.Regexp {
		const (
			separated = `(20\d\d)[-_./](?:month=)?(\d\d?)[-_./](?:day=)?(\d\d?)`
			compact   = `(20\d\d)(\d\d)(\d\d)`
			clock     = `[T_ -]?(\d\d)[-_.:]?(\d\d)[-_.:]?(\d\d)(?:\d{3})?|T(\d\d)[-_.:]?(\d\d)`
		)
		return regexp.MustCompile(`(?i)(?:^|\D)(?:` + separated + `|` + compact + `)(?:` + clock + `)?(?:\D|$)`)
	})
	yearLastPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|\D)(\d\d?[-_.]\d\d?[-_.]20\d\d)(?:\D|$)`)
	})
)

// DateInPath finds the date, and the time if there is one, nearest the end of a
// path: 2026-03-31, 20260331, 2026/03/31, 2026-03-31T14-00-00 and the like, in UTC.
func DateInPath(path string) (found time.Time, ok bool) {
	rest := idPattern().ReplaceAllString(strings.ReplaceAll(path, `\`, "/"), "x")
	for {
		at := datePattern().FindStringSubmatchIndex(rest)
		if at == nil {
			return found, ok
		}
		var numbers []int
		end := 0
		for group := 2; group < len(at); group += 2 {
			if at[group] >= 0 {
				n, _ := strconv.Atoi(rest[at[group]:at[group+1]]) // the pattern admits only digits
				numbers, end = append(numbers, n), at[group+1]
			}
		}
		// A later date only refines an earlier one if it says as much: see 2026-03-31T14-00/scan-2026-03-31.json.
		if t, valid := dateFrom(numbers); valid && !t.Equal(found.Truncate(24*time.Hour)) {
			found, ok = t, true
		}
		rest = rest[end:]
	}
}

// dateFrom takes year, month, day, then up to three parts of a time, which is dropped if impossible.
func dateFrom(numbers []int) (time.Time, bool) {
	var n [6]int
	copy(n[:], numbers)
	if n[3] > 23 || n[4] > 59 || n[5] > 59 {
		n[3], n[4], n[5] = 0, 0, 0
	}
	t := time.Date(n[0], time.Month(n[1]), n[2], n[3], n[4], n[5], 0, time.UTC)
	return t, int(t.Month()) == n[1] && t.Day() == n[2]
}

// YearLastDateInPath returns a date such as 01-02-2026, whose day and month could be either way round.
func YearLastDateInPath(path string) (string, bool) {
	match := yearLastPattern().FindStringSubmatch(path)
	if match == nil {
		return "", false
	}
	return match[1], true
}
