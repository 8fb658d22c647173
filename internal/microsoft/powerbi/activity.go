package powerbi

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"time"

	"github.com/headwater-bi/headwater/internal/microsoft"
)

var (
	// ErrWindowRefused means that the service will not give events for that time, as for a day older than it keeps.
	ErrWindowRefused = errors.New("the service does not serve events for this time")
	// ErrContinuationRefused means that a continuation token is no longer good: read the window again from its start.
	ErrContinuationRefused = errors.New("the service refused the continuation token")
)

// ActivityPage is one page of the activity log. It may hold no events and still not be the last.
type ActivityPage struct {
	Body   []byte
	Events int
	// Next resumes the window after this page. It is empty on the last, and only then is the window complete.
	Next string
}

// Activity yields the events from one time to another, both included, within
// one UTC day; to may be the midnight that ends it. A resume token, saved from
// an earlier page's Next, carries on from there. An error comes last.
func (c *Client) Activity(ctx context.Context, from, to time.Time, resume string) iter.Seq2[ActivityPage, error] {
	return func(yield func(ActivityPage, error) bool) {
		query, err := windowQuery(from.UTC(), to.UTC())
		if err != nil {
			yield(ActivityPage{}, err)
			return
		}
		call := endpoint(activityPages, "/admin/activityevents")
		call.Query = query
		continued := resume != ""
		for p, err := range c.follow(ctx, call, resume, readActivityPage) {
			if err != nil {
				yield(ActivityPage{}, refusal(err, continued))
				return
			}
			if continued = true; !yield(ActivityPage{p.body, p.list.Len, p.token}, nil) {
				return
			}
		}
	}
}

// readActivityPage takes no other shape of list, since an empty one would mark the window complete.
func readActivityPage(body []byte) (page, error) {
	reply, err := microsoft.Decode[struct {
		Events        microsoft.List `json:"activityEventEntities"`
		Token         string         `json:"continuationToken"`
		LastResultSet bool           `json:"lastResultSet"`
	}](body)
	if err == nil && !reply.Events.Present && reply.Token == "" && !reply.LastResultSet {
		err = errNoList
	}
	return page{body: body, list: reply.Events, token: reply.Token}, err
}

func windowQuery(from, to time.Time) (string, error) {
	const quoted = "'2006-01-02T15:04:05.000Z'"
	midnight := time.Date(from.Year(), from.Month(), from.Day()+1, 0, 0, 0, 0, time.UTC)
	if to.Before(from) || to.After(midnight) {
		return "", fmt.Errorf("activity is read within one UTC day, not from %s to %s", from.Format(time.RFC3339), to.Format(time.RFC3339))
	}
	if to.Equal(midnight) {
		to = to.Add(-time.Nanosecond)
	}
	return "startDateTime=" + from.Format(quoted) + "&endDateTime=" + to.Format(quoted), nil
}

func refusal(err error, continued bool) error {
	switch {
	case continued && hasStatus(err, http.StatusBadRequest, http.StatusNotFound, http.StatusGone):
		return fmt.Errorf("%w: %w", ErrContinuationRefused, err)
	case hasStatus(err, http.StatusBadRequest):
		return fmt.Errorf("%w: %w", ErrWindowRefused, err)
	}
	return err
}
