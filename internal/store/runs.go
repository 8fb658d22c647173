package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// The outcomes of a run that has not reported one.
const (
	// RunUnfinished is under way, or was killed with no run since.
	RunUnfinished = "unfinished"
	RunStopped    = "stopped"
)

// Run is one collection. Ended is zero if it is unfinished or was killed.
type Run struct {
	Began, Ended time.Time
	Outcome      string
	RunDetail
}

// RunDetail is what a run did.
type RunDetail struct {
	// Done counts what each part fetched, by the part's name.
	Done map[string]int `json:"done,omitempty"`
	// Faulty names the parts that fell short, and Reason says why.
	Faulty []string `json:"faulty,omitempty"`
	Reason string   `json:"reason,omitempty"`
	Gaps   int      `json:"gaps"`
	// WaitedSeconds is for how long any call was held by a quota.
	WaitedSeconds int `json:"waited_seconds"`
}

// BeginRun records the start of a run. Any earlier one that never ended was killed, since this one has the lock.
func (c *Collection) BeginRun(ctx context.Context) (began time.Time, err error) {
	var latest int64
	if err := c.store.row(ctx, `SELECT COALESCE(MAX(began_at), 0) FROM collection_runs WHERE tenant = ?`, c.tenant).Scan(&latest); err != nil {
		return began, err
	}
	at := max(toMillis(time.Now()), latest+1)
	return fromMillis(at), c.store.write(ctx, func(tx *transaction) error {
		if err := tx.exec(`UPDATE collection_runs SET outcome = ? WHERE tenant = ? AND outcome = ?`, RunStopped, c.tenant, RunUnfinished); err != nil {
			return err
		}
		return tx.insert("collection_runs (tenant, began_at, ended_at, outcome, detail)", "", []any{c.tenant, at, int64(0), RunUnfinished, "{}"})
	})
}

// EndRun records how a run went.
func (c *Collection) EndRun(ctx context.Context, run Run) error {
	detail, err := json.Marshal(&run.RunDetail, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return c.store.write(ctx, func(tx *transaction) error {
		return tx.exec(`UPDATE collection_runs SET ended_at = ?, outcome = ?, detail = ? WHERE tenant = ? AND began_at = ?`,
			max(toMillis(run.Ended), toMillis(run.Began)), run.Outcome, string(detail), c.tenant, toMillis(run.Began))
	})
}

// Runs returns those begun from a time up to the view's, newest first.
func (v *View) Runs(ctx context.Context, since time.Time) ([]Run, error) {
	var runs []Run
	err := v.store.each(ctx, func(rows *sql.Rows) error {
		var run Run
		var began, ended int64
		var detail string
		if err := rows.Scan(&began, &ended, &run.Outcome, &detail); err != nil {
			return err
		}
		if ended > v.deadline() {
			ended, run.Outcome, detail = 0, RunUnfinished, "{}"
		}
		run.Began, run.Ended = fromMillis(began), fromMillis(ended)
		err := json.Unmarshal([]byte(detail), &run.RunDetail)
		runs = append(runs, run)
		return err
	}, `SELECT began_at, ended_at, outcome, detail FROM collection_runs WHERE tenant = ? AND began_at >= ? AND began_at <= ? ORDER BY began_at DESC`,
		v.tenant, toMillis(since), v.deadline())
	return runs, err
}

// QuotaUse is what the counters hold for one quota.
type QuotaUse struct {
	// Calls are oldest first.
	Calls     []time.Time
	HeldUntil time.Time
}

// QuotaUses returns the calls since a time and the holds, by quota. Counters keep no history, so the view's time does not apply.
func (v *View) QuotaUses(ctx context.Context, since time.Time) (map[string]QuotaUse, error) {
	uses := map[string]QuotaUse{}
	err := v.store.each(ctx, func(rows *sql.Rows) error {
		var quota string
		var at int64
		var isHold int
		err := rows.Scan(&quota, &at, &isHold)
		use := uses[quota]
		if isHold == 1 {
			use.HeldUntil = fromMillis(at)
		} else {
			use.Calls = append(use.Calls, fromMillis(at))
		}
		uses[quota] = use
		return err
	}, `SELECT quota, called_at, 0 FROM quota_calls WHERE tenant = ? AND called_at >= ?
		UNION ALL SELECT quota, held_until, 1 FROM quota_holds WHERE tenant = ? ORDER BY 2`, v.tenant, toMillis(since), v.tenant)
	return uses, err
}
