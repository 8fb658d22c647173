package store

import (
	"context"
	"database/sql"
	"maps"
	"slices"
	"time"

	"github.com/headwater-bi/headwater/internal/estate"
)

// AddFeedback stores the records whose fingerprints are new, and counts them.
// It writes in slices, so running it again completes an attempt that was cut short.
func (s *Store) AddFeedback(ctx context.Context, tenant string, records map[string]estate.Feedback) (added int, err error) {
	id, err := s.createTenant(ctx, tenant)
	if err != nil {
		return 0, err
	}
	const perWrite = 5_000
	for fingerprints := range slices.Chunk(slices.Sorted(maps.Keys(records)), perWrite) {
		held, err := s.setOf(ctx, `SELECT fingerprint FROM feedback WHERE fingerprint IN ? AND tenant = ?`, fingerprints, id)
		if err != nil {
			return added, err
		}
		var values []any
		for _, fingerprint := range fingerprints {
			if f := records[fingerprint]; !held[fingerprint] {
				values = append(values, id, fingerprint, toMillis(f.Time), f.ItemID, string(f.Type), f.Value)
			}
		}
		if err := s.write(ctx, func(tx *transaction) error {
			return tx.insert("feedback (tenant, fingerprint, given_at, item_id, type, value)", "ON CONFLICT DO NOTHING", values)
		}); err != nil {
			return added, err
		}
		added += len(fingerprints) - len(held)
	}
	return added, nil
}

// FeedbackSpan returns the times of the oldest and newest records up to the view's own, or zeros.
func (v *View) FeedbackSpan(ctx context.Context) (oldest, newest time.Time, err error) {
	var first, last int64
	err = v.store.row(ctx, `SELECT COALESCE(MIN(given_at), 0), COALESCE(MAX(given_at), 0) FROM feedback WHERE tenant = ? AND given_at <= ?`,
		v.tenant, v.deadline()).Scan(&first, &last)
	return fromMillis(first), fromMillis(last), err
}

// FeedbackCount is how many records say the same of one item.
type FeedbackCount struct {
	ItemID         string
	Type           estate.FeedbackType
	Value, Records int
}

// FeedbackSince counts the records from a time up to the view's own.
func (v *View) FeedbackSince(ctx context.Context, since time.Time) ([]FeedbackCount, error) {
	var counts []FeedbackCount
	err := v.store.each(ctx, func(rows *sql.Rows) error {
		var c FeedbackCount
		err := rows.Scan(&c.ItemID, &c.Type, &c.Value, &c.Records)
		counts = append(counts, c)
		return err
	}, `SELECT item_id, type, value, COUNT(*) FROM feedback WHERE tenant = ? AND given_at >= ? AND given_at <= ?
		GROUP BY item_id, type, value`, v.tenant, toMillis(since), v.deadline())
	return counts, err
}
