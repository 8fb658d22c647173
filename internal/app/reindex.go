package app

import (
	"context"
	"errors"

	"github.com/headwater-bi/headwater/internal/ingest"
)

// Reindex rebuilds what the whole store derives from its evidence.
func (a *App) Reindex(ctx context.Context, watcher ingest.Watcher) (ingest.Reindexing, error) {
	return ingest.Reindex(ctx, a.store, watcher)
}

type noticesKey struct{}

// notices is a Watcher that passes on messages, and no progress.
type notices func(message string)

func (notices) Progress(string, int64, int64) {}

func (n notices) Warn(message string) {
	if n != nil {
		n(message)
	}
}

// WithNotices returns a context in which opening a store tells of any long work that it has to do first.
func WithNotices(ctx context.Context, tell func(message string)) context.Context {
	return context.WithValue(ctx, noticesKey{}, notices(tell))
}

// upgraded reindexes a store that an older analyser wrote. If that fails the store
// still opens, since one that is damaged or read-only can be verified and asked.
func (a *App) upgraded(ctx context.Context) (*App, error) {
	tell, _ := ctx.Value(noticesKey{}).(notices)
	outdated, err := ingest.Outdated(ctx, a.store)
	var result ingest.Reindexing
	if outdated {
		tell.Warn("reindexing the store for this version of Headwater; this happens once")
		result, err = ingest.Upgrade(ctx, a.store, tell)
	}
	switch {
	case ctx.Err() != nil:
		return nil, errors.Join(ctx.Err(), a.Close())
	case err != nil:
		tell.Warn("the store's index may be out of date, and could not be rebuilt: " + err.Error())
	case result.Summary.Damaged > 0:
		tell.Warn("some of the stored evidence is damaged; run headwater verify")
	}
	return a, nil
}
