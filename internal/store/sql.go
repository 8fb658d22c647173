package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
)

func (s *Store) row(ctx context.Context, query string, args ...any) *sql.Row {
	return s.db.QueryRowContext(ctx, s.engine.statement(query), args...)
}

// each calls scan for every row of a query. scan must not use the store.
func (s *Store) each(ctx context.Context, scan func(*sql.Rows) error, query string, args ...any) error {
	rows, err := s.db.QueryContext(ctx, s.engine.statement(query), args...)
	if err != nil {
		return err
	}
	return scanAll(rows, scan)
}

func scanAll(rows *sql.Rows, scan func(*sql.Rows) error) error {
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// eachOf runs a query whose first parameter is a list of values, written "IN ?".
func (s *Store) eachOf(ctx context.Context, scan func(*sql.Rows) error, query string, values []string, args ...any) error {
	const perQuery = 10_000
	for chunk := range slices.Chunk(values, perQuery) {
		if err := s.each(ctx, scan, s.withList(query), append([]any{s.engine.list(chunk)}, args...)...); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) withList(query string) string {
	return strings.Replace(query, "IN ?", s.engine.oneOf(), 1)
}

func (s *Store) strings(ctx context.Context, query string, args ...any) ([]string, error) {
	var values []string
	err := s.each(ctx, appendString(&values), query, args...)
	return values, err
}

func appendString(values *[]string) func(*sql.Rows) error {
	return func(rows *sql.Rows) error {
		var value string
		err := rows.Scan(&value)
		*values = append(*values, value)
		return err
	}
}

// transaction is one short write.
type transaction struct {
	ctx      context.Context
	tx       *sql.Tx
	store    *Store
	prepared map[string]*sql.Stmt
}

// write commits what change does, or nothing.
func (s *Store) write(ctx context.Context, change func(*transaction) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if s.writer != nil {
		s.gate.queued.Add(1)
		s.writer <- struct{}{}
		s.gate.queued.Add(-1)
		defer func() { <-s.writer }()
	}
	// Slices are short, so one is left to finish: watching a context costs a goroutine per statement.
	ctx = context.WithoutCancel(ctx)
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := change(&transaction{ctx: ctx, tx: tx, store: s, prepared: map[string]*sql.Stmt{}}); err != nil {
		_ = tx.Rollback() // after a full disk the engine has rolled back already
		return err
	}
	return tx.Commit()
}

func (t *transaction) exec(query string, args ...any) error {
	statement, ok := t.prepared[query]
	if !ok {
		var err error
		// The transaction closes its statements when it ends.
		if statement, err = t.tx.PrepareContext(t.ctx, t.store.engine.statement(query)); err != nil {
			return err
		}
		t.prepared[query] = statement
	}
	_, err := statement.ExecContext(t.ctx, args...)
	return err
}

// insert adds rows several to a statement. values holds the rows end to end, and
// into is "table (columns)". onConflict may be empty.
func (t *transaction) insert(into, onConflict string, values []any) error {
	width := strings.Count(into, ",") + 1
	if len(values)%width != 0 {
		return errors.New("store: values do not fill the rows of " + into)
	}
	row := "(?" + strings.Repeat(",?", width-1) + ")"
	var query string
	rows := 0
	for chunk := range slices.Chunk(values, width*t.store.engine.rowsPerInsert()) {
		if len(chunk)/width != rows {
			rows = len(chunk) / width
			query = "INSERT INTO " + into + " VALUES " + row + strings.Repeat(","+row, rows-1) + " " + onConflict
		}
		if err := t.exec(query, chunk...); err != nil {
			return err
		}
	}
	return nil
}

// containing gives the parameter for "LIKE ? ESCAPE '\'" that matches text holding term.
func containing(term string) string {
	return "%" + strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`).Replace(term) + "%"
}

// containsAll gives a condition that column holds every term, and its parameters.
func containsAll(column string, terms []string) (string, []any) {
	conditions, args := []string{"1 = 1"}, []any{}
	for _, term := range terms {
		conditions = append(conditions, column+` LIKE ? ESCAPE '\'`)
		args = append(args, containing(term))
	}
	return strings.Join(conditions, " AND "), args
}
