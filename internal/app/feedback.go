package app

import (
	"context"

	"github.com/headwater-bi/headwater/internal/ingest"
)

// ImportFeedback reads files of clicks and survey answers into the configured tenant.
func (a *App) ImportFeedback(ctx context.Context, r ingest.Request) (ingest.FeedbackResult, error) {
	r.Tenant = a.Settings.Tenant
	return ingest.ImportFeedback(ctx, a.store, r)
}
