package store

import (
	"context"
	"database/sql"
	"math"
	"slices"
	"time"
)

// The kinds of blind spot.
const (
	// Unfinished lasts while a pass over the tenant has workspaces left to scan.
	Unfinished = "collection_unfinished"
	// ScanFailed has a workspace as its subject, or none for one that an import could not read.
	ScanFailed = "scan_failed"
	// Limited is a collection of chosen workspaces, or of a member's own.
	Limited         = "partial_scan"
	PersonalLeftOut = "personal_workspaces"
)

const (
	notEnded         = int64(math.MaxInt64)
	blindSpotColumns = "blind_spots (tenant, kind, subject, reason, began_at, ended_at)"
	endBlindSpot     = `UPDATE blind_spots SET ended_at = ? WHERE tenant = ? AND ended_at = ? AND kind = ? AND subject = ?`
)

// BlindSpot is something that a collection or an import is known to have left out.
type BlindSpot struct{ Kind, Subject, Reason string }

func (s *Store) blindSpots(ctx context.Context, tenant int, at int64) ([]BlindSpot, error) {
	var spots []BlindSpot
	at = min(at, math.MaxInt64-1)
	err := s.each(ctx, func(rows *sql.Rows) error {
		var spot BlindSpot
		err := rows.Scan(&spot.Kind, &spot.Subject, &spot.Reason)
		spots = append(spots, spot)
		return err
	}, `SELECT kind, subject, reason FROM blind_spots WHERE tenant = ? AND ended_at > ? AND began_at <= ?`, tenant, at, at)
	return spots, err
}

// SetBlindSpots makes these the tenant's blind spots from now on.
func (c *Collection) SetBlindSpots(ctx context.Context, spots []BlindSpot) error {
	held, err := c.store.blindSpots(ctx, c.tenant, notEnded)
	if err != nil {
		return err
	}
	wanted := make(map[BlindSpot]bool, len(spots))
	for _, spot := range spots {
		wanted[spot] = true
	}
	now := toMillis(time.Now())
	return c.store.write(ctx, func(tx *transaction) error {
		for _, spot := range held {
			if wanted[spot] {
				delete(wanted, spot)
			} else if err := tx.exec(endBlindSpot, now, c.tenant, notEnded, spot.Kind, spot.Subject); err != nil {
				return err
			}
		}
		var rows []any
		for spot := range wanted {
			rows = append(rows, c.tenant, spot.Kind, spot.Subject, spot.Reason, now, notEnded)
		}
		return tx.insert(blindSpotColumns, "", rows)
	})
}

// NoteLostWorkspace records that, from a time on, a workspace whose id is not known is missing. The earliest such note stands.
func (in *Intake) NoteLostWorkspace(ctx context.Context, at time.Time, reason string) error {
	held, err := in.store.blindSpots(ctx, in.Head.tenant, notEnded)
	if err != nil || slices.ContainsFunc(held, func(b BlindSpot) bool { return b.Kind == ScanFailed && b.Subject == "" }) {
		return err
	}
	return in.store.write(ctx, func(tx *transaction) error {
		return tx.insert(blindSpotColumns, "", []any{in.Head.tenant, ScanFailed, "", reason, toMillis(at), notEnded})
	})
}

// EndLostWorkspaces records that a scan of the whole tenant has made up for them.
func (in *Intake) EndLostWorkspaces(ctx context.Context, at time.Time) error {
	return in.store.write(ctx, func(tx *transaction) error {
		return tx.exec(endBlindSpot, toMillis(at), in.Head.tenant, notEnded, ScanFailed, "")
	})
}
