package approvaltest

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"sync/atomic"

	"modernc.org/sqlite"
)

const crashVariable = "APPROVALTEST_CRASH"

// init arms the process that Run starts.
func init() {
	var c Crash
	var witness string
	if _, err := fmt.Sscanf(os.Getenv(crashVariable), "%d %t %q", &c.Commit, &c.After, &witness); err != nil {
		return
	}
	var commits atomic.Int64
	sqlite.RegisterConnectionHook(func(conn sqlite.ExecQuerierContext, source string) error {
		conn.(sqlite.HookRegisterer).RegisterCommitHook(func() int32 {
			n := int(commits.Add(1))
			if n < c.Commit {
				return 0
			}
			_ = os.WriteFile(witness, nil, 0o600) // without it, Run reports the death as a failure
			if !c.After || n > c.Commit {
				die()
			}
			go dieOnceCommitted(source)
			return 0
		})
		return nil
	})
}

// dieOnceCommitted waits for the write lock, since SQLite has no hook that follows a commit.
func dieOnceCommitted(source string) {
	if db, err := sql.Open("sqlite", source); err == nil {
		_, _ = db.ExecContext(context.Background(), "BEGIN IMMEDIATE")
	}
	die()
}

func die() {
	if self, err := os.FindProcess(os.Getpid()); err == nil {
		_ = self.Kill()
	}
	select {}
}
