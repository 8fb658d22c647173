package store

import (
	"context"
	"database/sql"
	"errors"
	"math"
	"time"

	"github.com/headwater-bi/headwater/internal/estate"
)

// notRemoved is the removed_at of a consumer that is still registered.
const notRemoved = int64(math.MaxInt64)

// Registration is an owner's statement that a consumer depends on an item.
type Registration struct {
	estate.Consumer
	ItemID string
	Added  time.Time
}

const currentConsumer = `tenant = ? AND item_id = ? AND type = ? AND name_key = ? AND removed_at = ?`

// AddConsumer registers a consumer, in place of any with the same item, type and name.
// It changes nothing if that one says the same.
func (s *Store) AddConsumer(ctx context.Context, tenant string, r Registration) error {
	id, err := s.createTenant(ctx, tenant)
	if err != nil {
		return err
	}
	return s.write(ctx, func(tx *transaction) error {
		held, at, err := tx.heldConsumer(id, r, r.Added)
		if err != nil || held == r.Consumer {
			return err
		}
		if err := tx.endConsumer(id, r, at); err != nil {
			return err
		}
		return tx.exec(`INSERT INTO consumers (tenant, item_id, type, name_key, removed_at, added_at, name, owner) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
			id, r.ItemID, r.Type, estate.Fold(r.Name), notRemoved, at, r.Name, r.Owner)
	})
}

// RemoveConsumer ends a registration. Views of earlier times still show it.
func (s *Store) RemoveConsumer(ctx context.Context, tenant string, r Registration, now time.Time) error {
	id, err := s.tenantID(ctx, tenant)
	if err != nil {
		return err
	}
	return s.write(ctx, func(tx *transaction) error {
		_, at, err := tx.heldConsumer(id, r, now)
		if err != nil {
			return err
		}
		return tx.endConsumer(id, r, at)
	})
}

// heldConsumer returns what is registered under the same key, if anything, and the time to give
// a change. That is later than the registration, even if the clock is not.
func (t *transaction) heldConsumer(tenant int, r Registration, now time.Time) (held estate.Consumer, at int64, err error) {
	// Locking the tenant's row makes PostgreSQL's writers take turns, as SQLite's do.
	if err := t.exec(`UPDATE tenants SET name = name WHERE id = ?`, tenant); err != nil {
		return held, 0, err
	}
	var added int64
	err = t.tx.QueryRowContext(t.ctx, t.store.engine.statement(`SELECT type, name, owner, added_at FROM consumers WHERE `+currentConsumer),
		tenant, r.ItemID, r.Type, estate.Fold(r.Name), notRemoved).Scan(&held.Type, &held.Name, &held.Owner, &added)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return held, max(toMillis(now), added+1), err
}

func (t *transaction) endConsumer(tenant int, r Registration, at int64) error {
	return t.exec(`UPDATE consumers SET removed_at = ? WHERE `+currentConsumer, at, tenant, r.ItemID, r.Type, estate.Fold(r.Name), notRemoved)
}

// Registrations returns the consumers that were registered at the view's time, in no particular order.
func (v *View) Registrations(ctx context.Context) ([]Registration, error) {
	var found []Registration
	at := min(v.deadline(), notRemoved-1)
	err := v.store.each(ctx, func(rows *sql.Rows) error {
		var r Registration
		var added int64
		err := rows.Scan(&r.ItemID, &r.Type, &r.Name, &r.Owner, &added)
		r.Added = fromMillis(added)
		found = append(found, r)
		return err
	}, `SELECT item_id, type, name, owner, added_at FROM consumers WHERE tenant = ? AND added_at <= ? AND removed_at > ?`, v.tenant, at, at)
	return found, err
}
