package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/gofrs/flock"
	"modernc.org/sqlite"
)

// FileName is the SQLite database inside the data folder.
const FileName = "headwater.db"

type sqliteEngine struct {
	path string
	// absent marks the empty in-memory stand-in for a store that has not been made.
	absent bool
}

func openSQLite(dir string, create bool) (*Store, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	e := sqliteEngine{path: filepath.Join(dir, FileName)}
	if _, err := os.Stat(e.path); errors.Is(err, fs.ErrNotExist) && !create {
		e.absent = true
	} else if err != nil {
		if err := createPrivate(e.path); err != nil {
			return nil, fmt.Errorf("cannot create the store in %s: %w", dir, err)
		}
	}
	connector, err := sqlite.NewConnector(e.source(create))
	if err != nil {
		return nil, err
	}
	writes := &gate{path: filepath.Join(dir, "writer.lock"), longestRun: 250 * time.Millisecond}
	if !e.absent {
		connector = turnstile{connector, writes}
	}
	db := sql.OpenDB(connector)
	// Open connections have no limit, so that a write never waits for readers. Idle ones hold a cache each.
	db.SetMaxIdleConns(16)
	db.SetConnMaxIdleTime(10 * time.Minute)
	if e.absent {
		db.SetMaxOpenConns(1) // each connection would have a database of its own
	}
	return &Store{db: db, engine: e, writer: make(chan struct{}, 1), gate: writes}, nil
}

// createPrivate makes the file readable by its owner alone, since evidence can hold credentials.
func createPrivate(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

func (e sqliteEngine) source(writing bool) string {
	if e.absent {
		return ":memory:"
	}
	path := filepath.ToSlash(e.path)
	if !strings.HasPrefix(path, "/") {
		path = "/" + path // a Windows drive
	}
	// A question reads most pages once, and filling a large cache with them costs it a third of its time.
	cache := "cache_size(-1000)"
	if writing {
		cache = "cache_size(-24000)"
	}
	options := url.Values{
		"_txlock": {"immediate"},
		"_pragma": {"busy_timeout(60000)", "synchronous(FULL)", cache, "temp_store(MEMORY)",
			"wal_autocheckpoint(8000)", "journal_size_limit(33554432)"},
	}
	return (&url.URL{Scheme: "file", Path: path, RawQuery: options.Encode()}).String()
}

// Exists reports whether the store has been made.
func (s *Store) Exists() bool {
	e, isSQLite := s.engine.(sqliteEngine)
	return !isSQLite || !e.absent
}

func (sqliteEngine) name() string                  { return "sqlite" }
func (e sqliteEngine) place() string               { return e.path }
func (sqliteEngine) statement(query string) string { return query }
func (sqliteEngine) oneOf() string                 { return "IN (SELECT value FROM json_each(?))" }
func (sqliteEngine) rowsPerInsert() int            { return 32 }

func (sqliteEngine) list(values []string) any {
	data, _ := json.Marshal(values, jsontext.AllowInvalidUTF8(true)) // strings always marshal
	return string(data)
}

func (sqliteEngine) migration(ddl string) string {
	return strings.NewReplacer("BYTEA", "BLOB", "ROWNUMBER", "INTEGER", "/* clustered */", "WITHOUT ROWID").Replace(ddl)
}

func (sqliteEngine) prepare(ctx context.Context, db *sql.DB) error {
	_, err := db.ExecContext(ctx, `PRAGMA journal_mode = WAL`)
	return err
}

func (sqliteEngine) hasTable(ctx context.Context, db *sql.DB, name string) (found bool, err error) {
	err = db.QueryRowContext(ctx, `SELECT COUNT(*) > 0 FROM sqlite_schema WHERE name = ?`, name).Scan(&found)
	return found, err
}

func (e sqliteEngine) lock(ctx context.Context, _ *sql.DB, name string, waiting func()) (func() error, error) {
	if e.absent {
		return func() error { return nil }, nil
	}
	file := flock.New(filepath.Join(filepath.Dir(e.path), name+".lock"))
	locked, err := file.TryLock()
	if err == nil && !locked {
		waiting()
		_, err = file.TryLockContext(ctx, 50*time.Millisecond)
	}
	return file.Unlock, err
}

func (e sqliteEngine) check(ctx context.Context, db *sql.DB) ([]string, error) {
	s := Store{db: db, engine: e}
	problems, err := s.strings(ctx, `PRAGMA integrity_check`)
	if len(problems) == 1 && problems[0] == "ok" {
		return nil, err
	}
	return problems, err
}
