package store

import (
	"context"
	"database/sql"
	"strings"
	"time"
)

// TaskRun is the state of one periodic task.
type TaskRun struct {
	// Running stays set if the run's process died.
	Requested, Running           bool
	Started, Finished, Succeeded time.Time
	// Failures counts those in a row, and Problem describes the last.
	Failures int
	Problem  string
}

// TaskRuns returns the tasks that have run or been asked for, by name.
func (s *Store) TaskRuns(ctx context.Context, tenant string) (map[string]TaskRun, error) {
	runs := map[string]TaskRun{}
	err := s.each(ctx, func(rows *sql.Rows) error {
		var name string
		var r TaskRun
		var started, finished, succeeded int64
		err := rows.Scan(&name, &r.Requested, &r.Running, &started, &finished, &succeeded, &r.Failures, &r.Problem)
		r.Started, r.Finished, r.Succeeded = fromMillis(started), fromMillis(finished), fromMillis(succeeded)
		runs[name] = r
		return err
	}, `SELECT name, requested, running, started_at, finished_at, succeeded_at, failures, problem FROM task_runs WHERE `+ofNamedTenant, tenant)
	return runs, err
}

// RequestTask asks whichever server is free to run a task.
func (s *Store) RequestTask(ctx context.Context, tenant, name string) error {
	return s.updateTask(ctx, tenant, name, `requested = 1`)
}

// StartTask records the start of a run, which meets any request for one.
func (s *Store) StartTask(ctx context.Context, tenant, name string, at time.Time) error {
	return s.updateTask(ctx, tenant, name, `requested = 0, running = 1, started_at = ?`, toMillis(at))
}

// FinishTask records the end of a run, which failed unless failure is nil.
func (s *Store) FinishTask(ctx context.Context, tenant, name string, at time.Time, failure error) error {
	if failure == nil {
		return s.updateTask(ctx, tenant, name, `running = 0, finished_at = ?, succeeded_at = ?, failures = 0, problem = ''`, toMillis(at), toMillis(at))
	}
	problem := strings.ToValidUTF8(strings.ReplaceAll(failure.Error(), "\x00", ""), "?")
	return s.updateTask(ctx, tenant, name, `running = 0, finished_at = ?, failures = failures + 1, problem = ?`, toMillis(at), problem)
}

func (s *Store) updateTask(ctx context.Context, tenant, name, set string, args ...any) error {
	id, err := s.createTenant(ctx, tenant)
	if err != nil {
		return err
	}
	return s.write(ctx, func(tx *transaction) error {
		if err := tx.insert("task_runs (tenant, name)", "ON CONFLICT DO NOTHING", []any{id, name}); err != nil {
			return err
		}
		return tx.exec(`UPDATE task_runs SET `+set+` WHERE tenant = ? AND name = ?`, append(args, id, name)...)
	})
}

// Ping checks that the store can be read.
func (s *Store) Ping(ctx context.Context) error {
	_, err := s.tenantID(ctx, "")
	return err
}
