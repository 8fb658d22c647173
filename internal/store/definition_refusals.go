package store

import (
	"context"
	"database/sql"
	"time"
)

// DefinitionRefusal is the service's last reason for not giving an item's definition.
type DefinitionRefusal struct {
	At     time.Time
	Reason string
}

// NoteRefusal replaces an item's refusal. One with no reason clears it.
func (c *Collection) NoteRefusal(ctx context.Context, itemID string, r DefinitionRefusal) error {
	return c.store.write(ctx, func(tx *transaction) error {
		if err := tx.exec(`DELETE FROM definition_refusals WHERE item_id = ? AND tenant = ?`, itemID, c.tenant); err != nil || r.Reason == "" {
			return err
		}
		return tx.insert("definition_refusals (item_id, tenant, tried_at, reason)", "", []any{itemID, c.tenant, toMillis(r.At), r.Reason})
	})
}

// DefinitionRefusals returns those made by the view's time, by item id.
func (v *View) DefinitionRefusals(ctx context.Context) (map[string]DefinitionRefusal, error) {
	refusals := map[string]DefinitionRefusal{}
	err := v.store.each(ctx, func(rows *sql.Rows) error {
		var id, reason string
		var at int64
		err := rows.Scan(&id, &at, &reason)
		refusals[id] = DefinitionRefusal{fromMillis(at), reason}
		return err
	}, `SELECT item_id, tried_at, reason FROM definition_refusals WHERE tenant = ? AND tried_at <= ?`, v.tenant, v.deadline())
	return refusals, err
}
