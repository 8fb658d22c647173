package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/ingest"
	"github.com/headwater-bi/headwater/internal/microsoft"
	"github.com/headwater-bi/headwater/internal/microsoft/powerbi"
	"github.com/headwater-bi/headwater/internal/store"
)

const (
	scansAtOnce = 16
	// resultsAtOnce bounds memory: a result is held whole from fetching until it is stored.
	resultsAtOnce = 3
	scanDeadline  = time.Hour
	// slowScan is when a scan has run long enough to be mentioned.
	slowScan = 15 * time.Second
	// hopelessAfter is more failures in a row than isolating a bad workspace in every running batch can cause.
	hopelessAfter = scansAtOnce * 10
)

var (
	errScanFailed = errors.New("the scan failed")
	errScanStuck  = fmt.Errorf("%w to finish within an hour", errScanFailed)
)

// started is a scan that the service is running, kept so that a rerun can fetch it.
type started struct {
	Workspaces []string  `json:"workspaces"`
	At         time.Time `json:"at"`
}

// scans runs batches of workspaces through the scanner and into the store.
type scans struct {
	*run
	bookmark store.Bookmark[map[string]started]
	// fetching and storing are counting locks, as channels so that a simulated clock can see them wait.
	fetching, storing, saving chan struct{}
	// running is guarded by saving.
	running map[string]started
	why     string
	// failedBefore holds the workspaces that the last pass could not scan.
	failedBefore map[string]string

	tallies sync.Mutex
	// failures maps a workspace to why it could not be scanned.
	failures                map[string]string
	done, total             int
	faults, failedInARow    int
	added, changed, deleted int
}

func newScans(r *run) *scans {
	return &scans{
		run: r, bookmark: store.Bookmark[map[string]started]{In: r.state, Name: "running scans"}, why: "changes only",
		fetching: make(chan struct{}, resultsAtOnce), storing: make(chan struct{}, 1), saving: make(chan struct{}, 1),
	}
}

// scanAll returns the workspaces that could not be scanned. An error means that the pass is unfinished.
func (s *scans) scanAll(ctx context.Context, ids []string, passBegan time.Time) (map[string]string, error) {
	s.failures, s.total = map[string]string{}, s.done+len(ids)
	earlier, err := s.bookmark.Load(ctx)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(earlier, func(_ string, scan started) bool {
		return scan.At.Before(passBegan) || len(among(scan.Workspaces, ids)) != len(scan.Workspaces)
	})
	s.running = map[string]started{}
	maps.Copy(s.running, earlier)
	s.Watcher.Progress(Inventory, "workspace", s.done, s.total)

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(scansAtOnce)
	for scanID, scan := range earlier {
		ids = slices.DeleteFunc(ids, func(id string) bool { return holds(scan.Workspaces, id) })
		group.Go(func() error { return s.scan(ctx, scan, scanID) })
	}
	for batch := range slices.Chunk(ids, powerbi.MaxScanWorkspaces) {
		group.Go(func() error { return s.scan(ctx, started{Workspaces: batch}, "") })
	}
	return s.failures, group.Wait()
}

// scan sees a batch through, halving it until whatever makes it fail stands alone.
func (s *scans) scan(ctx context.Context, batch started, scanID string) error {
	left, err := s.attempt(ctx, batch, scanID)
	// A lost scan says nothing about its workspaces, and one alone deserves a second try before it is blamed.
	if err != nil && !hopeless(err) && (errors.Is(err, powerbi.ErrScanGone) || len(left) == 1 && !slow(err)) {
		left, err = s.attempt(ctx, started{Workspaces: left}, "")
	}
	switch {
	case err == nil || hopeless(err):
		return err
	// Halving through slow failures takes long, so it waits until a second run shows that they are not passing.
	case len(left) == 1, slow(err) && !slices.ContainsFunc(left, func(id string) bool { return s.failedBefore[id] != "" }):
		s.giveUp(left, err)
		return nil
	}
	half := len(left) / 2
	if err := s.scan(ctx, started{Workspaces: left[:half]}, ""); err != nil {
		return err
	}
	return s.scan(ctx, started{Workspaces: left[half:]}, "")
}

func slow(err error) bool {
	return errors.Is(err, microsoft.ErrUnavailable) || errors.Is(err, errScanStuck)
}

// attempt scans a batch once, or picks up the scan of an earlier run. It returns the workspaces not stored.
func (s *scans) attempt(ctx context.Context, batch started, scanID string) (left []string, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	defer func() { err = s.watchForCollapse(err) }()
	status := powerbi.Scan{ID: scanID}
	if scanID == "" {
		batch.At = time.Now().UTC().Truncate(time.Millisecond)
		if status, err = s.api.StartScan(ctx, batch.Workspaces); err != nil {
			return batch.Workspaces, err
		}
		if err := s.remember(ctx, func() { s.running[status.ID] = batch }); err != nil {
			return nil, err
		}
	}
	left, err = batch.Workspaces, s.await(ctx, status.ID)
	if err == nil {
		left, err = s.fetch(ctx, status.ID, batch)
	}
	if err != nil && hopeless(err) {
		return left, err // the scan stays on record for the next run
	}
	return left, cmp.Or(s.remember(ctx, func() { delete(s.running, status.ID) }), err)
}

func (s *scans) remember(ctx context.Context, change func()) error {
	s.saving <- struct{}{}
	defer func() { <-s.saving }()
	change()
	return s.bookmark.Save(ctx, s.running)
}

// await polls, quickly at first since small scans take seconds. It keeps on through statuses that it does not know.
func (r *run) await(ctx context.Context, scanID string) error {
	longest := r.Settings.Collect.PollInterval
	deadline := time.Now().Add(scanDeadline)
	for pause := min(longest, time.Second); ; pause = min(longest, pause*2) {
		if err := microsoft.Sleep(ctx, pause); err != nil {
			return err
		}
		status, err := r.api.ScanStatus(ctx, scanID)
		switch {
		case err != nil || status.Succeeded():
			return err
		case status.Failed():
			return fmt.Errorf("%w (%s)", errScanFailed, cmp.Or(status.Problem, "the service gave no reason"))
		case time.Now().After(deadline):
			return fmt.Errorf("%w (its status was %q)", errScanStuck, status.Status)
		case time.Until(deadline) < scanDeadline-slowScan:
			r.Watcher.Waiting(microsoft.Wait{What: "scans", Why: "the service is still working on them; that is the longest they are given", Until: deadline})
		}
	}
}

func (s *scans) fetch(ctx context.Context, scanID string, batch started) (left []string, err error) {
	s.fetching <- struct{}{}
	defer func() { <-s.fetching }()
	result, err := s.api.ScanResult(ctx, scanID)
	if err != nil {
		return batch.Workspaces, err
	}
	s.storing <- struct{}{}
	stored, err := s.feed.AddScan(ctx, result, batch.At)
	<-s.storing
	if err != nil {
		return batch.Workspaces, err
	}
	left = slices.DeleteFunc(slices.Clone(batch.Workspaces), func(id string) bool { return holds(stored.Workspaces, id) })
	s.count(stored)
	s.advance(len(batch.Workspaces) - len(left))
	if len(left) > 0 {
		return left, fmt.Errorf("%w: its result left the workspace out", errScanFailed)
	}
	return nil, nil
}

// watchForCollapse stops a run in which nothing scans, before halving batches has spent the quota.
func (s *scans) watchForCollapse(err error) error {
	s.tallies.Lock()
	defer s.tallies.Unlock()
	if err == nil || hopeless(err) {
		s.failedInARow = 0
		return err
	}
	s.failedInARow++
	if errors.Is(err, microsoft.ErrUnavailable) {
		s.failedInARow += hopelessAfter / (2 * scansAtOnce) // each of these has been through every retry
	}
	if s.failedInARow >= hopelessAfter {
		return errors.New("scan after scan is failing; the last: " + err.Error())
	}
	return err
}

func (s *scans) giveUp(ids []string, cause error) {
	s.tallies.Lock()
	defer s.tallies.Unlock()
	for _, id := range ids {
		s.failures[id] = explain(cause)
	}
}

func (s *scans) advance(workspaces int) {
	s.tallies.Lock()
	defer s.tallies.Unlock()
	s.done += workspaces
	s.Watcher.Progress(Inventory, "workspace", s.done, s.total)
}

func (s *scans) count(stored ingest.Stored) {
	s.addGaps(stored.Gaps...)
	s.tallies.Lock()
	defer s.tallies.Unlock()
	s.added, s.changed, s.deleted = s.added+stored.Added, s.changed+stored.Changed, s.deleted+stored.Deleted
	s.faults += len(stored.Gaps)
}

func (s *scans) describe(inScope int) string {
	return fmt.Sprintf("scanned %s of %s (%s); %s added, %s changed, %s deleted", answer.Number(s.done), answer.Count(inScope, "workspace"),
		s.why, answer.Count(s.added, "item"), answer.Number(s.changed), answer.Number(s.deleted))
}
