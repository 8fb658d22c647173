package store

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

func TestQueuedWritesGoThroughTogetherButNotForever(t *testing.T) {
	g := &gate{path: filepath.Join(t.TempDir(), "writer.lock"), longestRun: time.Hour}
	other := flock.New(g.path)
	defer func() { _ = other.Unlock() }()
	for _, queued := range []int32{2, 1, 0} {
		g.queued.Store(queued)
		g.enter(t.Context())
		g.pass()
		if free, err := other.TryLock(); err != nil || free != (queued == 0) {
			t.Fatalf("with %d queued, another process gets in: %v, %v", queued, free, err)
		}
	}
	if err := other.Unlock(); err != nil {
		t.Fatal(err)
	}
	g.longestRun = time.Millisecond
	g.queued.Store(1)
	g.enter(t.Context())
	g.pass()
	if _, err := other.TryLockContext(t.Context(), time.Millisecond); err != nil {
		t.Error(err)
	}
}
