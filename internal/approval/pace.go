package approval

import (
	"context"
	"time"

	"github.com/headwater-bi/headwater/internal/jobs"
	"github.com/headwater-bi/headwater/internal/notify"
	"github.com/headwater-bi/headwater/internal/store"
)

// patience is the longest wait that a job sits out. It covers a service that takes one message a second.
const patience = 1500 * time.Millisecond

// quotaPrefix keeps the channels' counters apart from those of the APIs, whose tables they share.
const quotaPrefix = "notify:"

// pace counts a message that is about to be sent, or returns a snooze until one can be.
func (p *post) pace(ctx context.Context, d Desk, channel string, rates []notify.Rate) error {
	for {
		var free, held time.Time
		err := d.Write(ctx, func(tx *Tx) (err error) {
			free, held, err = reserve(tx, quotaPrefix+channel, rates, p.now())
			return err
		})
		switch wait := free.Sub(p.now()); {
		case err != nil:
			return err
		case !held.IsZero():
			return jobs.Snooze{Until: held, Cause: errHeld}
		case free.IsZero():
			return nil
		case wait > patience:
			return jobs.Snooze{Until: free}
		default:
			time.Sleep(wait)
		}
	}
}

// reserve returns two zero times if it has counted a message.
func reserve(tx *Tx, quota string, rates []notify.Rate, now time.Time) (free, held time.Time, err error) {
	var until, frees int64
	err = tx.Each(tx.Context(), store.Into(&until), `SELECT held_until FROM quota_holds WHERE tenant = :tenant AND quota = ? AND held_until > ?`, quota, store.Millis(now))
	if err != nil || until > 0 || len(rates) == 0 {
		return free, store.Moment(until), err
	}
	var longest time.Duration
	for _, rate := range rates {
		// The window is full if it holds an Nth newest message, and frees when that one leaves it.
		var oldest int64
		err := tx.Each(tx.Context(), store.Into(&oldest), `SELECT called_at FROM quota_calls WHERE tenant = :tenant AND quota = ? AND called_at >= ?
			ORDER BY called_at DESC LIMIT 1 OFFSET ?`, quota, store.Millis(now.Add(-rate.Per)), rate.Messages-1)
		if err != nil {
			return free, held, err
		}
		if longest = max(longest, rate.Per); oldest > 0 {
			frees = max(frees, oldest+rate.Per.Milliseconds()+1)
		}
	}
	if frees > 0 {
		return store.Moment(frees), held, nil
	}
	if err := tx.Exec(`DELETE FROM quota_calls WHERE tenant = :tenant AND quota = ? AND called_at < ?`, quota, store.Millis(now.Add(-longest))); err != nil {
		return free, held, err
	}
	return free, held, tx.Exec(`INSERT INTO quota_calls (tenant, quota, called_at) VALUES (:tenant, ?, ?)`, quota, store.Millis(now))
}

// hold keeps every process off a channel until a time.
func hold(tx *Tx, channel string, until time.Time) error {
	return tx.Exec(`INSERT INTO quota_holds (tenant, quota, held_until) VALUES (:tenant, ?, ?)
		ON CONFLICT (tenant, quota) DO UPDATE SET held_until = excluded.held_until`, quotaPrefix+channel, store.Millis(until))
}

func liftHolds(tx *Tx) error {
	return tx.Exec(`DELETE FROM quota_holds WHERE tenant = :tenant AND quota LIKE ?`, quotaPrefix+"%")
}
