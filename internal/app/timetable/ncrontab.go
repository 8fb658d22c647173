package timetable

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// parseNCrontab rewrites what differs from cron, and leaves the rest to the library.
func parseNCrontab(fields []string) (cron.Schedule, error) {
	const monthField, weekdayField = 4, 5
	names := map[int][]string{monthField: {""}}
	for month := time.January; month <= time.December; month++ {
		names[monthField] = append(names[monthField], strings.ToLower(month.String()))
	}
	for day := time.Sunday; day <= time.Saturday; day++ {
		names[weekdayField] = append(names[weekdayField], strings.ToLower(day.String()))
	}
	for i, field := range fields {
		terms := strings.Split(field, ",")
		for j, term := range terms {
			var err error
			if terms[j], err = plainTerm(term, names[i]); err != nil {
				return nil, err
			}
		}
		fields[i] = strings.Join(terms, ",")
	}
	schedule, err := cron.NewParser(cron.Second | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow).Parse(strings.Join(fields, " "))
	if spec, ok := schedule.(*cron.SpecSchedule); ok {
		// The library's mark for a "*" day makes it need both day and weekday to match, as NCRONTAB always does.
		spec.Dom |= 1 << 63
	}
	return schedule, err
}

// plainTerm turns names into numbers, and a reversed range the right way round.
func plainTerm(term string, names []string) (string, error) {
	span, _, _ := strings.Cut(term, "/")
	if span == "*" {
		return term, nil
	}
	step := term[len(span):]
	first, last, isRange := strings.Cut(span, "-")
	from, err := number(first, names)
	if err != nil || !isRange {
		return strconv.Itoa(from) + step, err
	}
	to, err := number(last, names)
	return fmt.Sprintf("%d-%d%s", min(from, to), max(from, to), step), err
}

// number reads digits, or the start of a name, whose place in names is its value.
func number(word string, names []string) (int, error) {
	if n, err := strconv.Atoi(word); err == nil {
		return n, nil
	}
	for n, name := range names {
		if word != "" && strings.HasPrefix(name, word) {
			return n, nil
		}
	}
	return 0, fmt.Errorf("NCRONTAB does not know %q there", word)
}
