package ingest

import (
	"bytes"
	"context"
	"runtime"
	"sync"

	"github.com/headwater-bi/headwater/internal/read/jsondoc"
	"github.com/headwater-bi/headwater/internal/store"
)

// sliceBytes is how much evidence is written in one transaction.
const sliceBytes = 4 << 20

// stager turns records into staged evidence. One goroutine reads, several parse, and one writes.
type stager struct {
	intake *store.Intake
	// ctx ends when a worker fails.
	ctx             context.Context
	stop            context.CancelCauseFunc
	records         chan record
	slices          chan []store.Blob
	parsers, writer sync.WaitGroup
	// busy counts the records sent and not yet handled.
	busy sync.WaitGroup

	mu sync.Mutex
	// claimed holds the hashes that this run has staged, and sightings its workspaces by raw hash.
	claimed      map[string]bool
	sightings    map[string]store.Sighting
	pending      []store.Blob
	pendingBytes int
}

// record is a piece of an input, on its way to a worker.
type record struct {
	from     *input
	list     string
	data     jsondoc.Valid
	place    string
	position int
}

func newStager(ctx context.Context, intake *store.Intake) *stager {
	s := &stager{
		intake: intake, claimed: map[string]bool{}, sightings: map[string]store.Sighting{},
		records: make(chan record, 16), slices: make(chan []store.Blob, 1),
	}
	s.ctx, s.stop = context.WithCancelCause(ctx)
	// Beyond a few, the reader cannot keep them busy.
	for range min(runtime.GOMAXPROCS(0), 8) {
		s.parsers.Go(s.parse)
	}
	s.writer.Go(s.write)
	return s
}

// parse goes on draining after a failure, so that the reader never blocks.
func (s *stager) parse() {
	for r := range s.records {
		if s.ctx.Err() == nil {
			if err := s.handle(r); err != nil {
				s.stop(err)
			}
		}
		s.busy.Done()
	}
}

func (s *stager) write() {
	for blobs := range s.slices {
		if err := s.intake.PutBlobs(s.ctx, blobs); err != nil {
			s.stop(err)
		}
	}
}

func (s *stager) send(from *input, r jsondoc.Record) error {
	if err := s.ctx.Err(); err != nil {
		return err
	}
	from.records++
	s.busy.Add(1)
	s.records <- record{from: from, list: r.List, data: bytes.Clone(r.Data), place: r.Place(), position: from.records}
	return nil
}

// finish waits for the workers. The last slice stays in memory until flush, so a
// small import that turns out bad or changes nothing writes nothing.
func (s *stager) finish() error {
	close(s.records)
	s.parsers.Wait()
	close(s.slices)
	s.writer.Wait()
	defer s.stop(nil)
	return context.Cause(s.ctx)
}

func (s *stager) flush(ctx context.Context) error {
	blobs := s.pending
	s.pending = nil
	return s.intake.PutBlobs(ctx, blobs)
}

// claim reports whether the caller is the first in this run to have the hash.
func (s *stager) claim(hash string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.claimed[hash] {
		return false
	}
	s.claimed[hash] = true
	return true
}

func (s *stager) put(blob store.Blob) {
	s.mu.Lock()
	s.pending = append(s.pending, blob)
	s.pendingBytes += len(blob.Data)
	var full []store.Blob
	if s.pendingBytes >= sliceBytes {
		full, s.pending, s.pendingBytes = s.pending, nil, 0
	}
	s.mu.Unlock()
	if full != nil {
		s.slices <- full
	}
}
