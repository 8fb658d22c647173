package store

import (
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

func TestAWaitingWriterGoesBeforeAnImportsNextSlice(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	open := func() *Store {
		s, err := Open(ctx, Location{Dir: dir})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = s.Close() })
		return s
	}
	importer, server := open(), open()
	order := make(chan string, 3)
	write := func(s *Store, name string, during func()) {
		if err := s.write(ctx, func(*transaction) error { order <- name; during(); return nil }); err != nil {
			t.Error(err)
		}
	}
	var group sync.WaitGroup
	write(importer, "first slice", func() {
		group.Go(func() { write(server, "server", func() {}) })
		probe := flock.New(filepath.Join(dir, "writer.lock"))
		for range 5000 {
			if free, _ := probe.TryLock(); !free {
				return
			}
			_ = probe.Unlock()
			time.Sleep(time.Millisecond)
		}
	})
	write(importer, "second slice", func() {})
	group.Wait()
	if got := []string{<-order, <-order, <-order}; !slices.Equal(got, []string{"first slice", "server", "second slice"}) {
		t.Errorf("got %q", got)
	}
}
