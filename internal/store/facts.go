package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/headwater-bi/headwater/internal/estate"
)

// Fact is the content of a stream for one subject, as it was seen at one time.
type Fact struct {
	Stream  estate.Stream
	Subject string
	Seen    time.Time
	// Partial marks a list that may lack entries.
	Partial bool
	Hash    string
	Data    Packed
}

// factVersion is a row of the facts table.
type factVersion struct {
	first, last int64
	partial     bool
	hash        string
}

// PutFact records a sighting in one short transaction, which needs no Intake.
// It reports whether the content differs from what was held for that time.
func (s *Store) PutFact(ctx context.Context, tenant string, f Fact) (changed bool, err error) {
	id, err := s.createTenant(ctx, tenant)
	if err != nil {
		return false, err
	}
	err = s.write(ctx, func(tx *transaction) error {
		if err := tx.takeTurn(id); err != nil {
			return err
		}
		changed, err = tx.putFact(id, f)
		return err
	})
	return changed && err == nil, err
}

func (t *transaction) putFact(tenant int, f Fact) (changed bool, err error) {
	at := toMillis(f.Seen)
	var held factVersion
	err = t.tx.QueryRowContext(t.ctx, t.store.engine.statement(`SELECT first_seen, last_seen, is_partial, hash FROM facts
		WHERE tenant = ? AND stream = ? AND subject = ? AND first_seen <= ? ORDER BY first_seen DESC LIMIT 1`),
		tenant, string(f.Stream), f.Subject, at).Scan(&held.first, &held.last, &held.partial, &held.hash)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return false, err
	}
	if held.hash == f.Hash && held.partial == f.Partial {
		held.last = max(held.last, at)
		return false, t.putVersions(tenant, f, held)
	}
	if err := t.exec(`INSERT INTO fact_blobs (hash, tenant, data) VALUES (?, ?, ?) ON CONFLICT DO NOTHING`, f.Hash, tenant, []byte(f.Data)); err != nil {
		return false, err
	}
	fresh := factVersion{at, at, f.Partial, f.Hash}
	if held.last <= at {
		return true, t.putVersions(tenant, f, fresh)
	}
	// An old reply falls between two sightings of another version, which must stay the current one.
	before, after := held, held
	before.last, after.first = held.first, held.last
	return true, t.putVersions(tenant, f, before, fresh, after)
}

func (t *transaction) putVersions(tenant int, f Fact, versions ...factVersion) error {
	for _, v := range versions {
		err := t.exec(`INSERT INTO facts (tenant, stream, subject, first_seen, last_seen, is_partial, hash) VALUES (?, ?, ?, ?, ?, ?, ?)
			ON CONFLICT (tenant, stream, subject, first_seen)
			DO UPDATE SET last_seen = excluded.last_seen, is_partial = excluded.is_partial, hash = excluded.hash`,
			tenant, string(f.Stream), f.Subject, v.first, v.last, toFlag(v.partial), v.hash)
		if err != nil {
			return err
		}
	}
	return nil
}

// currentFact is the condition for the version f that holds at the view's time. Its parameter is the stream.
func (v *View) currentFact() string {
	return fmt.Sprintf(`f.tenant = %d AND f.stream = ? AND f.first_seen = (SELECT MAX(o.first_seen) FROM facts o
		WHERE o.tenant = f.tenant AND o.stream = f.stream AND o.subject = f.subject AND o.first_seen <= %d)`, v.tenant, v.deadline())
}

// sighting gives the last time up to the view's own at which a version is known to have been seen.
func (v *View) sighting(version factVersion) time.Time {
	if version.last > v.deadline() {
		return fromMillis(version.first)
	}
	return fromMillis(version.last)
}

// FactsSeen returns when each subject of a stream was last seen. It leaves out
// those that are only partly known, since they have yet to be collected.
func (v *View) FactsSeen(ctx context.Context, stream estate.Stream) (map[string]time.Time, error) {
	seen := map[string]time.Time{}
	err := v.store.each(ctx, func(rows *sql.Rows) error {
		var subject string
		var version factVersion
		err := rows.Scan(&subject, &version.first, &version.last)
		seen[subject] = v.sighting(version)
		return err
	}, `SELECT subject, first_seen, last_seen FROM facts f WHERE is_partial = 0 AND `+v.currentFact(), string(stream))
	return seen, err
}

const selectFacts = `SELECT f.subject, f.first_seen, f.last_seen, f.is_partial, f.hash, b.data
	FROM facts f LEFT JOIN fact_blobs b ON b.hash = f.hash AND b.tenant = f.tenant WHERE `

// Facts returns a stream's facts for some subjects, leaving out those never seen.
func (v *View) Facts(ctx context.Context, stream estate.Stream, subjects []string) (map[string]Fact, error) {
	facts := map[string]Fact{}
	return facts, v.store.eachOf(ctx, v.addFact(facts, stream), selectFacts+`f.subject IN ? AND `+v.currentFact(), subjects, string(stream))
}

// AllFacts returns a stream's facts by subject.
func (v *View) AllFacts(ctx context.Context, stream estate.Stream) (map[string]Fact, error) {
	facts := map[string]Fact{}
	return facts, v.store.each(ctx, v.addFact(facts, stream), selectFacts+v.currentFact(), string(stream))
}

func (v *View) addFact(facts map[string]Fact, stream estate.Stream) func(*sql.Rows) error {
	return func(rows *sql.Rows) error {
		var subject string
		var version factVersion
		var data []byte
		if err := rows.Scan(&subject, &version.first, &version.last, &version.partial, &version.hash, &data); err != nil {
			return err
		}
		if data == nil {
			return fmt.Errorf("the stored evidence %s is missing; run headwater verify", version.hash)
		}
		facts[subject] = Fact{stream, subject, v.sighting(version), version.partial, version.hash, data}
		return nil
	}
}
