package store

import (
	"context"
	"database/sql/driver"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
)

// turnstile makes processes take turns at SQLite's one writer. Left to itself, a waiting
// process only polls, and can miss every gap between an import's transactions. Here it holds
// a file lock while it waits, which stops the other from beginning its next one.
type turnstile struct {
	driver.Connector
	gate *gate
}

// sqliteConn is all that database/sql looks for in the driver's connection.
type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.Pinger
	driver.SessionResetter
	driver.Validator
}

type politeConn struct {
	sqliteConn
	gate *gate
}

func (t turnstile) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := t.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return politeConn{conn.(sqliteConn), t.gate}, nil
}

func (c politeConn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	c.gate.enter(ctx)
	defer c.gate.pass()
	return c.sqliteConn.BeginTx(ctx, options)
}

// gate is one process's hold on the file lock. Writes that are queued go through together:
// if each let an import's transaction in, the last of ten would wait for ten of those.
type gate struct {
	path string
	// longestRun bounds how long the queue keeps other processes out.
	longestRun time.Duration
	// queued counts this process's writes that wait behind the one that is beginning.
	queued atomic.Int32

	mu     sync.Mutex
	held   *flock.Flock
	runEnd *time.Timer
}

// enter goes ahead without the lock if it must, as when its holder is suspended: only fairness rests on it.
func (g *gate) enter(ctx context.Context) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.held != nil {
		return
	}
	patient, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	lock := flock.New(g.path)
	if locked, _ := lock.TryLockContext(patient, time.Millisecond); locked {
		g.held = lock
	}
}

// pass follows the beginning of a transaction.
func (g *gate) pass() {
	if g.queued.Load() == 0 {
		g.leave()
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.held != nil && g.runEnd == nil {
		g.runEnd = time.AfterFunc(g.longestRun, g.leave)
	}
}

func (g *gate) leave() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.runEnd != nil {
		g.runEnd.Stop()
	}
	if g.held != nil {
		_ = g.held.Unlock() // closing the file frees it in any case
	}
	g.held, g.runEnd = nil, nil
}
