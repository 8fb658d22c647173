package simulator

import (
	"errors"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/headwater-bi/headwater/internal/simulator/company"
)

// activityCursor is a query and how far it has got: the content of a continuation token.
type activityCursor struct {
	Start  time.Time `json:"s"`
	End    time.Time `json:"e"`
	Filter string    `json:"f,omitempty"`
	// Next indexes all of the day's events, visible or not, so that one which
	// arrives late does not shift the pages.
	Next       uint `json:"n"`
	AfterEmpty bool `json:"a,omitzero"`
}

type activityJSON struct {
	Events []company.EventJSON `json:"activityEventEntities"`
	continuation
	Last bool `json:"lastResultSet"`
}

func (s *Server) activityEvents(c *call) reply {
	cursor, err := s.activityQuery(c)
	if err != nil {
		return c.invalid(err)
	}
	wanted, err := parseFilter(cursor.Filter, fields[*company.Event]{
		"Activity": func(e *company.Event) string { return e.Activity },
		"UserId":   eventUser,
	})
	if err != nil {
		return c.invalid(err)
	}
	if cursor.AfterEmpty = !cursor.AfterEmpty && s.fires(c, EmptyPage); cursor.AfterEmpty {
		return ok(activityJSON{continuation: continueAt(c, cursor)})
	}
	var page []company.Event
	for all := s.eventsOf(cursor.Start); cursor.Next < uint(len(all)); cursor.Next++ {
		e := &all[cursor.Next]
		if e.Time.Before(cursor.Start) || e.Time.After(cursor.End) || s.visibleAt(e).After(c.now) || !wanted(e) {
			continue
		}
		if len(page) == s.options.ActivityPageSize {
			return ok(activityJSON{Events: s.tenant.EventsJSON(page), continuation: continueAt(c, cursor)})
		}
		page = append(page, *e)
	}
	return ok(activityJSON{Events: s.tenant.EventsJSON(page), continuation: s.finished(), Last: true})
}

func eventUser(e *company.Event) string {
	if e.User == nil {
		return "PowerBI"
	}
	return e.User.Identifier()
}

func (s *Server) activityQuery(c *call) (activityCursor, error) {
	if c.query.Has("continuationToken") {
		if len(c.query) > 1 {
			return activityCursor{}, errors.New("continuationToken must be sent alone")
		}
		return resume[activityCursor](c)
	}
	start, startErr := c.quotedTime("startDateTime")
	end, endErr := c.quotedTime("endDateTime")
	err := errors.Join(startErr, endErr)
	switch {
	case err != nil:
	case end.Before(start) || !start.Truncate(day).Equal(end.Truncate(day)):
		err = errors.New("startDateTime and endDateTime must be in order and in one UTC day")
	case c.now.Sub(start) > time.Duration(s.options.ActivityDays)*day:
		err = fmt.Errorf("startDateTime must be within the last %d days", s.options.ActivityDays)
	}
	return activityCursor{Start: start, End: end, Filter: c.query.Get("$filter")}, err
}

func (c *call) quotedTime(name string) (time.Time, error) {
	text, err := c.quoted(name)
	if err != nil {
		return time.Time{}, err
	}
	for _, layout := range []string{"2006-01-02T15:04:05Z", "2006-01-02T15:04:05"} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%s must be an ISO 8601 time in UTC", name)
}

// eventsOf returns a whole day's events, those still to come included.
func (s *Server) eventsOf(date time.Time) []company.Event {
	date = date.UTC().Truncate(day)
	events, known := s.activity[date]
	if !known {
		events = s.tenant.Events(date, date.Add(day))
		s.activity[date] = events
	}
	return events
}

func (s *Server) visibleAt(e *company.Event) time.Time {
	if crc32.ChecksumIEEE([]byte(e.ID))%4 == 0 {
		return e.Time.Add(s.options.ActivityLag)
	}
	return e.Time
}
