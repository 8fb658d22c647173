package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/headwater-bi/headwater/internal/estate"
)

// Rating is one answer on the feedback page. It does not say whose.
type Rating struct {
	ItemID         string
	Time           time.Time
	Satisfaction   int
	Recommendation *int
	Comment        string
}

// PutRating stores a rating as feedback, in place of any with the same fingerprint.
func (s *Store) PutRating(ctx context.Context, tenant, fingerprint string, r Rating) error {
	id, err := s.tenantID(ctx, tenant)
	if err != nil {
		return err
	}
	recommended := fingerprint + "-nps"
	values := []any{id, fingerprint, toMillis(r.Time), r.ItemID, string(estate.CSAT), r.Satisfaction, r.Comment}
	if r.Recommendation != nil {
		values = append(values, id, recommended, toMillis(r.Time), r.ItemID, string(estate.NPS), *r.Recommendation, "")
	}
	return s.write(ctx, func(tx *transaction) error {
		if err := tx.exec(`DELETE FROM feedback WHERE tenant = ? AND fingerprint = ?`, id, recommended); err != nil {
			return err
		}
		return tx.insert("feedback (tenant, fingerprint, given_at, item_id, type, value, comment)",
			"ON CONFLICT (tenant, fingerprint) DO UPDATE SET given_at = excluded.given_at, value = excluded.value, comment = excluded.comment", values)
	})
}

// CommentsSince returns the ratings that have a comment, from a time up to the view's own, without their recommendations.
func (v *View) CommentsSince(ctx context.Context, since time.Time) ([]Rating, error) {
	var ratings []Rating
	err := v.store.each(ctx, func(rows *sql.Rows) error {
		var r Rating
		var given int64
		err := rows.Scan(&r.ItemID, &given, &r.Satisfaction, &r.Comment)
		r.Time = fromMillis(given)
		ratings = append(ratings, r)
		return err
	}, `SELECT item_id, given_at, value, comment FROM feedback WHERE tenant = ? AND given_at >= ? AND given_at <= ? AND comment <> ''`,
		v.tenant, toMillis(since), v.deadline())
	return ratings, err
}
