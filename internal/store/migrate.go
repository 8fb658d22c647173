package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
)

// Migrations are numbered from 1 in the order of their names, and never edited once released.
//
//go:embed migrations/*.sql
var migrationFiles embed.FS

// ErrNewerStore is returned for a store whose format this program does not know yet.
var ErrNewerStore = errors.New("it was written by a newer version of Headwater")

// Format returns the number of the store format that this program writes.
func Format() int { return len(migrationNames()) }

func migrationNames() []string {
	names, _ := fs.Glob(migrationFiles, "migrations/*.sql") // the pattern is constant
	return names
}

// migrate costs two queries when there is nothing to do, which is nearly always.
func (s *Store) migrate(ctx context.Context) (err error) {
	if current, err := s.isCurrent(ctx); current || err != nil {
		return err
	}
	unlock, err := s.engine.lock(ctx, s.db, "migration", func() {})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	if current, err := s.isCurrent(ctx); current || err != nil {
		return err
	}
	if err := s.engine.prepare(ctx, s.db); err != nil {
		return err
	}
	provider, err := s.migrations()
	if err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
}

func (s *Store) isCurrent(ctx context.Context) (bool, error) {
	found, err := s.engine.hasTable(ctx, s.db, goose.DefaultTablename)
	if err != nil || !found {
		return false, err
	}
	var format int
	if err := s.row(ctx, `SELECT COALESCE(MAX(version_id), 0) FROM `+goose.DefaultTablename).Scan(&format); err != nil {
		return false, err
	}
	if format > Format() {
		return false, fmt.Errorf("%w (format %d; this version reads up to %d). Upgrade Headwater; the store has not been changed",
			ErrNewerStore, format, Format())
	}
	return format == Format(), nil
}

func (s *Store) migrations() (*goose.Provider, error) {
	var steps []*goose.Migration
	for i, name := range migrationNames() {
		ddl, err := migrationFiles.ReadFile(name)
		if err != nil {
			return nil, err
		}
		up := func(ctx context.Context, tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, s.engine.migration(string(ddl)))
			return err
		}
		steps = append(steps, goose.NewGoMigration(int64(i+1), &goose.GoFunc{RunTx: up}, nil))
	}
	dialect := goose.DialectSQLite3
	if _, isPostgres := s.engine.(postgresEngine); isPostgres {
		dialect = goose.DialectPostgres
	}
	return goose.NewProvider(dialect, s.db, nil, goose.WithGoMigrations(steps...), goose.WithDisableGlobalRegistry(true))
}
