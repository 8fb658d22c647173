package ingest

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/read/activity"
	"github.com/headwater-bi/headwater/internal/store"
)

// GapPrivacyChanged says that new events are masked in another way than stored ones.
const GapPrivacyChanged = "privacy_changed"

func maskFor(privacy config.Privacy) (activity.Mask, error) {
	if privacy.Viewers == "" || privacy.Viewers == config.ViewersByName {
		return activity.Mask{}, nil
	}
	path, err := privacy.KeyFile()
	if err != nil {
		return activity.Mask{}, &answer.Refusal{Reason: err}
	}
	key, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		key, err = createKey(path)
	}
	const shortest = 16
	switch key = bytes.TrimSpace(key); {
	case err != nil:
		return activity.Mask{}, answer.Refuse("cannot use the privacy key: %w", err)
	case len(key) < shortest:
		return activity.Mask{}, answer.Refuse("the privacy key in %s is shorter than %d characters; restore it, or delete the file to get a new one", path, shortest)
	}
	return activity.Mask{Viewers: privacy.Viewers, Key: key}, nil
}

// createKey links a finished file into place, so that two first runs end with the same key.
func createKey(path string) ([]byte, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".key-") // readable by its owner alone
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.WriteString(rand.Text() + rand.Text() + "\n")
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return nil, err
	}
	if err := os.Link(file.Name(), path); err != nil && !errors.Is(err, fs.ErrExist) {
		if err := os.Rename(file.Name(), path); err != nil { // a file system without links
			return nil, err
		}
	}
	return os.ReadFile(path)
}

// privacyChange compares a masking with that of the newest stored day that has events.
func privacyChange(ctx context.Context, s *store.Store, tenant string, now estate.Masking) ([]answer.Gap, error) {
	view, err := s.View(ctx, tenant, time.Time{})
	if err != nil {
		return nil, err
	}
	days, err := view.ActivityDays(ctx)
	before := now
	for _, day := range days {
		if n := len(day.Maskings); n > 0 {
			before = day.Maskings[n-1]
		}
	}
	if before == now {
		return nil, err
	}
	oldMode, _, _ := strings.Cut(string(before), ":")
	newMode, _, _ := strings.Cut(string(now), ":")
	reason := fmt.Sprintf("The setting privacy.viewers is %s, but the stored events were kept under %s and stay that way.", newMode, oldMode)
	if oldMode == newMode {
		reason = "The privacy key is not the one that masked the stored events: it was changed or lost. Restore the old key file if you can."
	}
	return []answer.Gap{{Kind: GapPrivacyChanged, Reason: reason + " Someone who reads before and after the change counts as two viewers."}}, err
}

// retention holds the first days whose records and roll-ups are kept. Zero keeps all.
type retention struct{ records, rollups time.Time }

func retentionAt(privacy config.Privacy, now time.Time) retention {
	firstKept := func(days int) time.Time {
		const century = 36525
		if days == 0 || days > century {
			return time.Time{}
		}
		return estate.DayOf(now).AddDate(0, 0, 1-days)
	}
	return retention{firstKept(privacy.EventDays), firstKept(privacy.RollupDays)}
}

// tidy applies retention and compacts the tail.
func (r retention) tidy(ctx context.Context, w *store.EventWriter) error {
	if !r.rollups.IsZero() {
		if err := w.PruneDays(ctx, r.rollups); err != nil {
			return err
		}
	}
	if !r.records.IsZero() {
		if err := w.PruneRecords(ctx, r.records); err != nil {
			return err
		}
	}
	return w.Compact(ctx)
}
