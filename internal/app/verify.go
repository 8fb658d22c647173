package app

import (
	"context"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/approval"
	"github.com/headwater-bi/headwater/internal/ingest"
	"github.com/headwater-bi/headwater/internal/store"
)

// Verify checks the whole store, with each tenant's audit log and requests.
func (a *App) Verify(ctx context.Context, watcher ingest.Watcher) (ingest.Verification, error) {
	result, err := ingest.Verify(ctx, a.store, watcher)
	if err != nil {
		return result, err
	}
	tenants, _ := a.store.Tenants(ctx) // the result already says so if they cannot be read
	for _, tenant := range tenants {
		records, err := a.store.Records(ctx, tenant)
		var problems []store.Problem
		if err == nil {
			problems, err = approval.Verify(ctx, records)
		}
		if err != nil {
			problems = append(problems, store.Problem{Check: "audit", Detail: err.Error()})
		}
		for _, p := range problems {
			result.Rows = append(result.Rows, ingest.Damage{Tenant: answer.Text(tenant), Check: p.Check, Subject: answer.Text(p.Subject), Problem: p.Detail})
		}
	}
	result.Summary.Problems, result.Summary.OK = len(result.Rows), len(result.Rows) == 0
	return result, ctx.Err()
}
