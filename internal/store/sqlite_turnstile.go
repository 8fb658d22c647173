package store

import (
	"context"
	"database/sql/driver"
	"time"

	"github.com/gofrs/flock"
)

// turnstile makes processes take turns at SQLite's one writer. Left to itself, a waiting
// process only polls, and can miss every gap between an import's transactions. Here it holds
// a file lock while it waits, which stops the other from beginning its next one.
type turnstile struct {
	driver.Connector
	path string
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
	path string
}

func (t turnstile) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := t.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return politeConn{conn.(sqliteConn), t.path}, nil
}

// BeginTx goes ahead without the lock if it must, as when its holder is suspended: only fairness rests on it.
func (c politeConn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	patient, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	lock := flock.New(c.path)
	if locked, _ := lock.TryLockContext(patient, time.Millisecond); locked {
		defer func() { _ = lock.Unlock() }()
	}
	return c.sqliteConn.BeginTx(ctx, options)
}
