package store

import (
	"context"
	"database/sql"
	"time"
)

// Quotas remembers a tenant's recent API calls, so that a new run does not start with a clean slate.
type Quotas struct {
	store  *Store
	tenant int
}

// Quotas opens a tenant's counters.
func (s *Store) Quotas(ctx context.Context, tenant string) (*Quotas, error) {
	id, err := s.createTenant(ctx, tenant)
	return &Quotas{s, id}, err
}

// Load returns the calls since a time and the latest hold, and forgets the calls before it.
func (q *Quotas) Load(ctx context.Context, quota string, since time.Time) (calls []time.Time, heldUntil time.Time, err error) {
	err = q.store.write(ctx, func(tx *transaction) error {
		return tx.exec(`DELETE FROM quota_calls WHERE tenant = ? AND quota = ? AND called_at < ?`, q.tenant, quota, toMillis(since))
	})
	if err != nil {
		return nil, heldUntil, err
	}
	var held int64
	err = q.store.row(ctx, `SELECT COALESCE(MAX(held_until), 0) FROM quota_holds WHERE tenant = ? AND quota = ?`, q.tenant, quota).Scan(&held)
	if err != nil {
		return nil, heldUntil, err
	}
	err = q.store.each(ctx, func(rows *sql.Rows) error {
		var at int64
		err := rows.Scan(&at)
		calls = append(calls, fromMillis(at))
		return err
	}, `SELECT called_at FROM quota_calls WHERE tenant = ? AND quota = ?`, q.tenant, quota)
	return calls, fromMillis(held), err
}

// RecordCall counts a call that is about to be sent.
func (q *Quotas) RecordCall(ctx context.Context, quota string, at time.Time) error {
	return q.store.write(ctx, func(tx *transaction) error {
		return tx.insert("quota_calls (tenant, quota, called_at)", "", []any{q.tenant, quota, toMillis(at)})
	})
}

// RecordHold notes that the service wants no call before a time.
func (q *Quotas) RecordHold(ctx context.Context, quota string, until time.Time) error {
	return q.store.write(ctx, func(tx *transaction) error {
		return tx.insert("quota_holds (tenant, quota, held_until)",
			"ON CONFLICT (tenant, quota) DO UPDATE SET held_until = excluded.held_until WHERE excluded.held_until > quota_holds.held_until",
			[]any{q.tenant, quota, toMillis(until)})
	})
}
