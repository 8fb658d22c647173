package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/headwater-bi/headwater/internal/estate"
)

// Span says when the subjects of a stream were last seen.
type Span struct {
	Oldest, Newest time.Time
	Subjects       int
}

// StreamSpans returns the span of each stream that has been collected, even in part.
func (v *View) StreamSpans(ctx context.Context) (map[estate.Stream]Span, error) {
	spans := map[estate.Stream]Span{}
	err := v.store.each(ctx, func(rows *sql.Rows) error {
		var stream estate.Stream
		var oldest, newest int64
		var subjects int
		err := rows.Scan(&stream, &oldest, &newest, &subjects)
		spans[stream] = Span{fromMillis(oldest), fromMillis(newest), subjects}
		return err
	}, `SELECT stream, MIN(seen), MAX(seen), COUNT(*) FROM (
		SELECT stream, MAX(CASE WHEN last_seen > ? THEN first_seen ELSE last_seen END) AS seen FROM facts
		WHERE tenant = ? AND first_seen <= ? GROUP BY stream, subject) AS latest GROUP BY stream`, v.deadline(), v.tenant, v.deadline())
	return spans, err
}
