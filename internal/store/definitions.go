package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/headwater-bi/headwater/internal/estate"
)

// DefinitionVersion is one content that an item's definition has had.
type DefinitionVersion struct {
	ItemID, Hash string
	// Since is when this content was first seen, and Observed when it last was.
	Since, Observed time.Time
	// Origin is the path or service that it came from, and DatedBy what gave it its date.
	Origin, DatedBy string
	LogicalID       string
	// Basis is what a scan said of the item then: the hash of a model's schema, or the id of a report's model.
	Basis string
}

// Definition is a sighting of a definition at the time Observed, with its evidence.
type Definition struct {
	DefinitionVersion
	Kind  estate.Kind
	Files Packed
	Index DefinitionIndex
	// Confirms says that the date is good enough to show that unchanged content was still current.
	Confirms bool
}

const definitionColumns = `item_id, first_seen, last_seen, hash, origin, dated_by, logical_id, basis`

func scanDefinition(scan func(...any) error) (d DefinitionVersion, err error) {
	var first, last int64
	err = scan(&d.ItemID, &first, &last, &d.Hash, &d.Origin, &d.DatedBy, &d.LogicalID, &d.Basis)
	d.Since, d.Observed = fromMillis(first), fromMillis(last)
	return d, err
}

// PutDefinition records a sighting in one short transaction, which needs no Intake.
// It reports whether the content differs from what was held for that time.
func (s *Store) PutDefinition(ctx context.Context, tenant string, d Definition) (changed bool, err error) {
	id, err := s.createTenant(ctx, tenant)
	if err != nil {
		return false, err
	}
	d.Observed = fromMillis(toMillis(d.Observed))
	d.Since = d.Observed
	err = s.write(ctx, func(tx *transaction) error {
		if err := tx.takeTurn(id); err != nil {
			return err
		}
		changed, err = tx.putDefinition(id, d)
		return err
	})
	return changed && err == nil, err
}

// takeTurn locks the tenant's row, which makes PostgreSQL's writers take turns as SQLite's do.
func (t *transaction) takeTurn(tenant int) error {
	return t.exec(`UPDATE tenants SET name = name WHERE id = ?`, tenant)
}

func (t *transaction) putDefinition(tenant int, d Definition) (changed bool, err error) {
	fresh := d.DefinitionVersion
	held, err := t.nearestDefinition(tenant, fresh, "first_seen <= ? ORDER BY first_seen DESC")
	if err != nil {
		return false, err
	}
	if held.Hash == fresh.Hash {
		if !d.Confirms || !fresh.Observed.After(held.Observed) {
			return false, nil
		}
		fresh.Since = held.Since
		return false, t.putDefinitionVersions(tenant, fresh)
	}
	next, err := t.nearestDefinition(tenant, fresh, "first_seen > ? ORDER BY first_seen")
	if err != nil || next.Hash == fresh.Hash && !d.Confirms {
		return false, err
	}
	if err := t.putDefinitionEvidence(tenant, d); err != nil {
		return false, err
	}
	switch {
	case held.Observed.After(fresh.Observed):
		// An old file falls between two sightings of another version, which must stay the current one.
		before, after := held, held
		before.Observed, after.Since = held.Since, held.Observed
		return true, t.putDefinitionVersions(tenant, before, fresh, after)
	case next.Hash == fresh.Hash:
		// The next version is only older than was known.
		if err := t.exec(`DELETE FROM definitions WHERE item_id = ? AND tenant = ? AND first_seen = ?`, next.ItemID, tenant, toMillis(next.Since)); err != nil {
			return false, err
		}
		next.Since = fresh.Since
		return false, t.putDefinitionVersions(tenant, next)
	}
	return true, t.putDefinitionVersions(tenant, fresh)
}

// nearestDefinition gives the zero version if the item has none on that side of the sighting.
func (t *transaction) nearestDefinition(tenant int, to DefinitionVersion, side string) (DefinitionVersion, error) {
	query := t.store.engine.statement(`SELECT ` + definitionColumns + ` FROM definitions WHERE item_id = ? AND tenant = ? AND ` + side + ` LIMIT 1`)
	d, err := scanDefinition(t.tx.QueryRowContext(t.ctx, query, to.ItemID, tenant, toMillis(to.Observed)).Scan)
	if errors.Is(err, sql.ErrNoRows) {
		return DefinitionVersion{}, nil
	}
	return d, err
}

func (t *transaction) putDefinitionEvidence(tenant int, d Definition) error {
	err := t.insert("definition_files (hash, tenant, kind, data)", "ON CONFLICT DO NOTHING", []any{d.Hash, tenant, string(d.Kind), []byte(d.Files)})
	if err != nil {
		return err
	}
	return t.putDefinitionIndex(tenant, d.Hash, d.Index)
}

func (t *transaction) putDefinitionVersions(tenant int, versions ...DefinitionVersion) error {
	for _, v := range versions {
		err := t.insert("definitions (tenant, "+definitionColumns+")", `ON CONFLICT (item_id, tenant, first_seen) DO UPDATE SET
			last_seen = excluded.last_seen, hash = excluded.hash, origin = excluded.origin, dated_by = excluded.dated_by,
			logical_id = excluded.logical_id, basis = excluded.basis`,
			[]any{tenant, v.ItemID, toMillis(v.Since), toMillis(v.Observed), v.Hash, v.Origin, v.DatedBy, v.LogicalID, v.Basis})
		if err != nil {
			return err
		}
	}
	return nil
}

// DefinitionHistory returns the versions of items' definitions up to the view's time, oldest first, by item id.
func (v *View) DefinitionHistory(ctx context.Context, itemIDs []string) (map[string][]DefinitionVersion, error) {
	history := map[string][]DefinitionVersion{}
	err := v.store.eachOf(ctx, func(rows *sql.Rows) error {
		d, err := scanDefinition(rows.Scan)
		// Content that was seen both before and after the view's time was current then.
		d.Observed = fromMillis(min(toMillis(d.Observed), v.deadline()))
		history[d.ItemID] = append(history[d.ItemID], d)
		return err
	}, `SELECT `+definitionColumns+` FROM definitions WHERE item_id IN ? AND tenant = ? AND first_seen <= ? ORDER BY item_id, first_seen`,
		itemIDs, v.tenant, v.deadline())
	return history, err
}

// Definitions returns the version that holds at the view's time for each item that has one.
func (v *View) Definitions(ctx context.Context, itemIDs []string) (map[string]DefinitionVersion, error) {
	history, err := v.DefinitionHistory(ctx, itemIDs)
	current := make(map[string]DefinitionVersion, len(history))
	for id, versions := range history {
		current[id] = versions[len(versions)-1]
	}
	return current, err
}

// DefinedItems returns the ids of the items that had a definition by the view's time.
func (v *View) DefinedItems(ctx context.Context) ([]string, error) {
	return v.store.strings(ctx, `SELECT DISTINCT item_id FROM definitions WHERE tenant = ? AND first_seen <= ?`, v.tenant, v.deadline())
}

// ItemsByLogicalID returns, by the id that Git integration gives, the items whose definitions have carried it.
func (v *View) ItemsByLogicalID(ctx context.Context) (map[string][]string, error) {
	items := map[string][]string{}
	err := v.store.each(ctx, func(rows *sql.Rows) error {
		var logical, item string
		err := rows.Scan(&logical, &item)
		items[logical] = append(items[logical], item)
		return err
	}, `SELECT DISTINCT logical_id, item_id FROM definitions WHERE tenant = ? AND logical_id <> ''`, v.tenant)
	return items, err
}
