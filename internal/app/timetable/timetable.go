// Package timetable reads schedules written in cron or NCRONTAB.
package timetable

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // Windows has no zone files

	"github.com/robfig/cron/v3"
)

// Timetable says when something is due.
type Timetable struct {
	schedule cron.Schedule
	zone     *time.Location
}

// Parse reads five fields as cron and six as NCRONTAB. It also takes @daily and its
// kin, and an interval as "@every 6h" or as Azure writes one, 06:00:00.
func Parse(text string, zone *time.Location) (Timetable, error) {
	schedule, err := parse(strings.Fields(strings.ToLower(text)))
	t := Timetable{schedule, zone}
	if err == nil && t.Next(time.Now()).IsZero() {
		err = errors.New("that date never comes")
	}
	if err != nil {
		return t, fmt.Errorf("%q is not a schedule: %w", text, err)
	}
	return t, nil
}

func parse(fields []string) (cron.Schedule, error) {
	text := strings.Join(fields, " ")
	switch {
	case strings.HasPrefix(text, "@every "):
		return every(time.ParseDuration(strings.TrimPrefix(text, "@every ")))
	case strings.HasPrefix(text, "@"):
		return cron.ParseStandard(text)
	case len(fields) == 1 && strings.Count(text, ":") == 2:
		return every(timeSpan(text))
	case len(fields) == 5:
		fields[4] = sundayAsZero(fields[4])
		return cron.ParseStandard(strings.Join(fields, " "))
	case len(fields) == 6:
		return parseNCrontab(fields)
	}
	return nil, errors.New(`cron has five fields and NCRONTAB six: daily at 02:00 is "0 2 * * *" or "0 0 2 * * *"`)
}

func every(interval time.Duration, err error) (cron.Schedule, error) {
	if err == nil && interval < time.Second {
		err = errors.New("an interval must be a second or more")
	}
	return cron.Every(interval), err
}

// timeSpan reads [d.]hh:mm:ss.
func timeSpan(text string) (time.Duration, error) {
	days, clock, hasDays := strings.Cut(text, ".")
	if !hasDays {
		days, clock = "0", text
	}
	count, badDays := strconv.ParseUint(days, 10, 16)
	at, badClock := time.Parse(time.TimeOnly, clock)
	if badDays != nil || badClock != nil {
		return 0, errors.New("an interval is hh:mm:ss below 24 hours, or with days, 1.00:00:00")
	}
	return time.Duration(count)*24*time.Hour + at.Sub(at.Truncate(24*time.Hour)), nil
}

// sundayAsZero rewrites cron's second number for Sunday, which the library lacks.
func sundayAsZero(field string) string {
	terms := strings.Split(field, ",")
	for i, term := range terms {
		if from, toSunday := strings.CutSuffix(term, "-7"); term == "7" || term == "7-7" {
			terms[i] = "0"
		} else if toSunday {
			terms[i] = from + "-6,0"
		}
	}
	return strings.Join(terms, ",")
}

// Next returns the first time that is strictly after another, or zero if none comes within five years.
func (t Timetable) Next(after time.Time) time.Time {
	const everyHour = 1<<24 - 1
	spec, byClock := t.schedule.(*cron.SpecSchedule)
	if !byClock || spec.Hour&everyHour == everyHour {
		return t.schedule.Next(after.In(t.zone))
	}
	// Counting on a clock without daylight saving makes a fixed time come once a day, even if its hour is skipped or repeated.
	for clock := spec.Next(sameClock(after.In(t.zone), time.UTC)); !clock.IsZero(); clock = spec.Next(clock) {
		if next := sameClock(clock, t.zone); next.After(after) {
			return next
		}
	}
	return time.Time{}
}

func sameClock(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, zone)
}
