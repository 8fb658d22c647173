// Package storetest runs a test on both database engines.
package storetest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/testenv"
)

// URLVariable names the PostgreSQL database in which tests may create schemas.
const URLVariable = "TEST_POSTGRES_URL"

// Engine makes empty stores that are removed when the test ends.
type Engine func(testing.TB) store.Location

// Each runs the test once per engine.
func Each(t *testing.T, test func(*testing.T, Engine)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(t, SQLite) })
	t.Run("postgresql", func(t *testing.T) {
		postgresURL(t)
		test(t, Postgres)
	})
}

// SQLite is an Engine that uses a temporary folder.
func SQLite(t testing.TB) store.Location { return store.Location{Dir: t.TempDir()} }

func postgresURL(t testing.TB) string {
	t.Helper()
	address := os.Getenv(URLVariable)
	if address == "" {
		testenv.Missing(t, "needs PostgreSQL: set "+URLVariable)
	}
	return address
}

// Postgres is an Engine that uses a schema of its own.
func Postgres(t testing.TB) store.Location {
	t.Helper()
	address, schema := postgresURL(t), "test_"+strings.ToLower(rand.Text())
	run := func(statement string) {
		ctx := context.WithoutCancel(t.Context())
		conn, err := pgx.Connect(ctx, address)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = conn.Close(ctx) }()
		if _, err := conn.Exec(ctx, statement); err != nil {
			t.Fatal(err)
		}
	}
	run("CREATE SCHEMA " + schema)
	t.Cleanup(func() { run("DROP SCHEMA " + schema + " CASCADE") })
	parsed, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	query := parsed.Query()
	query.Set("search_path", schema)
	parsed.RawQuery = query.Encode()
	return store.Location{URL: parsed.String()}
}

// Open opens a store until the test ends.
func Open(t testing.TB, at store.Location) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), at)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return s
}
