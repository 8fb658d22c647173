package text

import (
	"fmt"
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
			clock     = `[T_ -]?(\d\d)[-_.:]?(\d\d)[-_.:]?(\d\d)(?:\d{3})?|T(\d\d)[-_.:]?(\d\d)|(\d\d)(\d\d)`
		)
		return regexp.MustCompile(`(?i)(?:^|\D)(?:` + separated + `|` + compact + `)(?:` + clock + `)?(?:\D|$)`)
	})
	yearLastPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|\D)((\d\d?)[-_.](\d\d?)[-_.](20\d\d))(?:\D|$)`)
	})
)

// DateInPath finds the date, and the time if there is one, nearest the end of a
// path: 2026-03-31, 20260331, 2026/03/31, 2026-03-31T14-00-00 and the like, in UTC.
// It gives the zero time if there is none, and an error if the date is ambiguous.
func DateInPath(path string) (time.Time, error) {
	path = idPattern().ReplaceAllString(strings.ReplaceAll(path, `\`, "/"), "x")
	found, end := yearFirstDate(path)
	if later, err := yearLastDate(path[end:]); err != nil || !later.IsZero() {
		return later, err
	}
	return found, nil
}

// yearFirstDate also returns where the date ends.
func yearFirstDate(path string) (found time.Time, foundEnd int) {
	for rest := path; ; {
		at := datePattern().FindStringSubmatchIndex(rest)
		if at == nil {
			return found, foundEnd
		}
		var numbers []int
		end := 0
		for group := 2; group < len(at); group += 2 {
			if at[group] >= 0 {
				numbers, end = append(numbers, number(rest[at[group]:at[group+1]])), at[group+1]
			}
		}
		// A later date only refines an earlier one if it says as much: see 2026-03-31T14-00/scan-2026-03-31.json.
		if t, valid := dateFrom(numbers); valid && !t.Equal(found.Truncate(24*time.Hour)) {
			found, foundEnd = t, len(path)-len(rest)+end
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

// yearLastDate reads 31-03-2026 or 03-31-2026, and refuses to guess at 01-02-2026.
func yearLastDate(path string) (time.Time, error) {
	match := yearLastPattern().FindStringSubmatch(path)
	if match == nil {
		return time.Time{}, nil
	}
	a, b, year := number(match[2]), number(match[3]), number(match[4])
	dayFirst, dayFirstValid := dateFrom([]int{year, b, a})
	monthFirst, monthFirstValid := dateFrom([]int{year, a, b})
	switch {
	case dayFirstValid && monthFirstValid && a != b:
		return time.Time{}, fmt.Errorf("the date %s could be %s or %s", match[1], dayFirst.Format("2 January"), monthFirst.Format("2 January"))
	case dayFirstValid:
		return dayFirst, nil
	case monthFirstValid:
		return monthFirst, nil
	}
	return time.Time{}, nil
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // the patterns admit only a few digits
	return n
}
