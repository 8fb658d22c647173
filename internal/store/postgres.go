package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// ErrBadURL is returned for a database address that cannot be understood.
var ErrBadURL = errors.New("the database address is not a PostgreSQL URL like postgres://user@host/database")

// postgresConnections leaves room for several servers within PostgreSQL's usual 100.
const postgresConnections = 20

type postgresEngine struct {
	address  string
	settings *pgx.ConnConfig
}

func openPostgres(url string) (*Store, error) {
	settings, err := pgx.ParseConfig(url)
	if err != nil {
		return nil, ErrBadURL // the parser's own message can quote the password
	}
	if settings.ConnectTimeout == 0 {
		settings.ConnectTimeout = 15 * time.Second
	}
	// Compiling a short query takes longer than running it.
	settings.RuntimeParams["jit"] = "off"
	db := stdlib.OpenDB(*settings)
	db.SetMaxOpenConns(postgresConnections)
	db.SetMaxIdleConns(postgresConnections)
	db.SetConnMaxIdleTime(3 * time.Minute) // before a gateway drops it as silent
	host := net.JoinHostPort(settings.Host, strconv.Itoa(int(settings.Port)))
	return &Store{db: db, engine: postgresEngine{fmt.Sprintf("postgres://%s@%s/%s", settings.User, host, settings.Database), settings}}, nil
}

func (postgresEngine) name() string             { return "postgresql" }
func (e postgresEngine) place() string          { return e.address }
func (postgresEngine) oneOf() string            { return "= ANY(?)" }
func (postgresEngine) list(values []string) any { return values }
func (postgresEngine) rowsPerInsert() int       { return 256 }

func (postgresEngine) statement(query string) string {
	var out strings.Builder
	for n := 1; ; n++ {
		before, after, found := strings.Cut(query, "?")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		out.WriteString("$" + strconv.Itoa(n))
		query = after
	}
}

func (postgresEngine) migration(ddl string) string {
	return strings.ReplaceAll(ddl, "ROWNUMBER", "BIGINT")
}

func (postgresEngine) prepare(ctx context.Context, db *sql.DB) error {
	var encoding string
	if err := db.QueryRowContext(ctx, `SHOW server_encoding`).Scan(&encoding); err != nil {
		return err
	}
	if encoding != "UTF8" && encoding != "SQL_ASCII" {
		return fmt.Errorf("the database is in %s, which cannot hold every name; create it with ENCODING 'UTF8'", encoding)
	}
	return nil
}

func (postgresEngine) hasTable(ctx context.Context, db *sql.DB, name string) (found bool, err error) {
	err = db.QueryRowContext(ctx, `SELECT to_regclass($1) IS NOT NULL`, name).Scan(&found)
	return found, err
}

// lock holds an advisory lock on a connection outside the pool, which those who wait could otherwise drain.
// Stores in different schemas do not share locks.
func (e postgresEngine) lock(ctx context.Context, _ *sql.DB, name string, waiting func()) (func() error, error) {
	conn, err := pgx.ConnectConfig(ctx, e.settings)
	if err != nil {
		return nil, err
	}
	const key = `(hashtextextended(COALESCE(current_schema(), '') || '.headwater.' || $1, 0))`
	var locked bool
	err = conn.QueryRow(ctx, `SELECT pg_try_advisory_lock`+key, name).Scan(&locked)
	if err == nil && !locked {
		waiting()
		_, err = conn.Exec(ctx, `SELECT pg_advisory_lock`+key, name)
	}
	ctx = context.WithoutCancel(ctx)
	if err != nil {
		return nil, errors.Join(err, conn.Close(ctx))
	}
	return func() error {
		_, err := conn.Exec(ctx, `SELECT pg_advisory_unlock`+key, name)
		return errors.Join(err, conn.Close(ctx))
	}, nil
}

// check has nothing to add: PostgreSQL verifies pages as the other checks read them.
func (postgresEngine) check(context.Context, *sql.DB) ([]string, error) { return nil, nil }
