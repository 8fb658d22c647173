// Package store keeps tenants and their history in SQLite or PostgreSQL.
//
// Rows are valid for a range of snapshots. An Intake writes the rows of the next
// snapshot in short transactions, and a View reads a published one, so a reader
// needs no lock and never sees half an import.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"
)

// Location says where a store is: the PostgreSQL URL if there is one, else the folder.
type Location struct {
	Dir string
	URL string
}

// Store is an open store. It is safe for concurrent use.
type Store struct {
	db     *sql.DB
	engine engine
	// writer, for SQLite, queues this process's writes in order, which its own polling for the lock would not.
	writer chan struct{}
	gate   *gate
}

// engine holds everything that differs between SQLite and PostgreSQL.
type engine interface {
	name() string
	// place says where the store is, without credentials.
	place() string
	// statement adapts SQL whose parameters are written ?.
	statement(query string) string
	// oneOf is a condition, to follow a column, that takes one parameter made by list.
	oneOf() string
	list(values []string) any
	// migration adapts a migration's types.
	migration(ddl string) string
	// prepare sets up a new database before its first migration.
	prepare(ctx context.Context, db *sql.DB) error
	hasTable(ctx context.Context, db *sql.DB, name string) (bool, error)
	// lock waits for a named lock that is freed if the process dies. It calls waiting first if it must wait.
	lock(ctx context.Context, db *sql.DB, name string, waiting func()) (unlock func() error, err error)
	// check runs the engine's own integrity check.
	check(ctx context.Context, db *sql.DB) ([]string, error)
	rowsPerInsert() int
}

// Open opens a store, creating or upgrading it as needed.
func Open(ctx context.Context, at Location) (*Store, error) {
	return open(ctx, at, true)
}

// OpenExisting is Open, except that a folder with no store is left alone and reads as empty.
func OpenExisting(ctx context.Context, at Location) (*Store, error) {
	return open(ctx, at, false)
}

func open(ctx context.Context, at Location, create bool) (s *Store, err error) {
	if at.URL != "" {
		s, err = openPostgres(at.URL)
	} else {
		s, err = openSQLite(at.Dir, create)
	}
	if err != nil {
		return nil, err
	}
	if err := s.migrate(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the store at %s: %w", s.Place(), err), s.Close())
	}
	return s, nil
}

// Close releases the store.
func (s *Store) Close() error { return s.db.Close() }

// Engine is "sqlite" or "postgresql".
func (s *Store) Engine() string { return s.engine.name() }

// Place says where the store is, without credentials.
func (s *Store) Place() string { return s.engine.place() }

// Tenants lists the names of the stored tenants.
func (s *Store) Tenants(ctx context.Context) ([]string, error) {
	return s.strings(ctx, `SELECT name FROM tenants ORDER BY id`)
}

// tenantID gives 0, which no row has, for a tenant that is not stored.
func (s *Store) tenantID(ctx context.Context, name string) (int, error) {
	var id int
	err := s.row(ctx, `SELECT COALESCE(MAX(id), 0) FROM tenants WHERE name = ?`, name).Scan(&id)
	return id, err
}

// createTenant returns a tenant's id, storing the tenant first if it is new.
func (s *Store) createTenant(ctx context.Context, name string) (id int, err error) {
	if id, err = s.tenantID(ctx, name); err != nil || id != 0 {
		return id, err
	}
	unlock, err := s.engine.lock(ctx, s.db, "migration", func() {})
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	err = s.write(ctx, func(tx *transaction) error {
		// SQLite needs the WHERE to tell ON CONFLICT from a join's ON.
		return tx.exec(`INSERT INTO tenants (id, name) SELECT COALESCE(MAX(id), 0) + 1, ? FROM tenants WHERE 1 = 1 ON CONFLICT DO NOTHING`, name)
	})
	if err != nil {
		return 0, err
	}
	return s.tenantID(ctx, name)
}

func toMillis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

func fromMillis(ms int64) time.Time {
	if ms == 0 {
		return time.Time{}
	}
	return time.UnixMilli(ms).UTC()
}

func toFlag(b bool) int64 {
	if b {
		return 1
	}
	return 0
}
