// Package approvaltest kills a real process around each of its commits.
//
// The process must be the test binary itself, as "headwater" is in the command line's tests.
// The program has no hook for this: SQLite is watched through its driver, and PostgreSQL
// through a proxy.
package approvaltest

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/headwater-bi/headwater/internal/store"
)

// Crash is one point at which to kill a process.
type Crash struct {
	// Commit counts from 1. The process dies just before it, or just After.
	Commit int
	After  bool
	killed bool
}

func (c *Crash) String() string {
	if c.After {
		return fmt.Sprintf("after commit %d", c.Commit)
	}
	return fmt.Sprintf("before commit %d", c.Commit)
}

// EachCommit runs a scenario once per point, until its process ends without being killed. The
// scenario sets up a store, calls Run once, carries on as a restart would, and checks the result.
func EachCommit(t *testing.T, scenario func(*testing.T, *Crash)) {
	t.Helper()
	eachCommit(t, 1, scenario)
}

// EachCommitAtOnce is EachCommit for a scenario that shares nothing between its runs, and sets no variable.
// Most of a run is spent waiting, so several go together.
func EachCommitAtOnce(t *testing.T, scenario func(*testing.T, *Crash)) {
	t.Helper()
	eachCommit(t, 6, scenario)
}

func eachCommit(t *testing.T, atOnce int, scenario func(*testing.T, *Crash)) {
	t.Helper()
	var next atomic.Int64
	var ended atomic.Bool
	var runners sync.WaitGroup
	for range atOnce {
		runners.Go(func() {
			for !ended.Load() {
				point := int(next.Add(1)) - 1
				c := &Crash{Commit: point/2 + 1, After: point%2 == 1}
				passed := t.Run(c.String(), func(t *testing.T) { scenario(t, c) })
				if passed && !c.killed && point == 0 {
					t.Error("the process was never killed: it commits nothing, or is not this test binary")
				}
				if !passed || !c.killed {
					ended.Store(true)
				}
			}
		})
	}
	runners.Wait()
}

// Run starts the command that is made for a store, and reports whether it was killed. If not, it must succeed.
func (c *Crash) Run(t *testing.T, at store.Location, command func(store.Location) *exec.Cmd) (killed bool) {
	t.Helper()
	var output bytes.Buffer
	start := func(at store.Location, variables ...string) *exec.Cmd {
		process := command(at)
		process.Env, process.Stdout, process.Stderr = append(process.Environ(), variables...), &output, &output
		if err := process.Start(); err != nil {
			t.Fatal(err)
		}
		return process
	}
	var err error
	if at.URL == "" {
		witness := filepath.Join(t.TempDir(), "killed")
		err = start(at, fmt.Sprintf("%s=%d %t %q", crashVariable, c.Commit, c.After, witness)).Wait()
		_, missing := os.Stat(witness)
		c.killed = missing == nil
	} else {
		p := newProxy(t, at.URL, *c)
		c.killed, err = p.watch(start(store.Location{URL: p.url}))
	}
	if err != nil && !c.killed {
		t.Fatalf("%v: %s", err, &output)
	}
	return c.killed
}
