package app

import (
	"cmp"
	"context"
	"time"

	"github.com/headwater-bi/headwater/internal/ingest"
	"github.com/headwater-bi/headwater/internal/viewer"
)

// Rating is what the feedback page asks about a report.
type Rating = ingest.Rating

// Rate stores the viewer's rating of a report or dashboard, in place of any that they gave it that day.
// Having its id is enough, so neither this nor its errors name the report.
func (a *App) Rate(ctx context.Context, v viewer.Viewer, reportID string, r Rating) error {
	if !v.Role.Includes(viewer.Reader) || v.ReadOnly {
		return ErrForbidden
	}
	return ingest.Rate(ctx, a.store, ingest.RatingRequest{
		Rating: r, Tenant: a.Settings.Tenant, Privacy: a.Settings.Privacy, ReportID: reportID, Person: cmp.Or(v.Person, v.Name), At: time.Now(),
	})
}
