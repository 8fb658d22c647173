package store

import (
	"context"
	"strings"
)

// CheckFacts looks, in all history, for facts that lack their evidence or overlap in time.
func (v *View) CheckFacts(ctx context.Context) ([]Problem, error) {
	checks := []struct{ detail, condition string }{
		{"its evidence is missing", `NOT EXISTS (SELECT 1 FROM fact_blobs b WHERE b.hash = f.hash AND b.tenant = f.tenant)`},
		{"two of its versions overlap", `f.last_seen > (SELECT MIN(o.first_seen) FROM facts o
			WHERE o.tenant = f.tenant AND o.stream = f.stream AND o.subject = f.subject AND o.first_seen > f.first_seen)`},
	}
	var problems []Problem
	for _, check := range checks {
		subjects, err := v.store.strings(ctx, `SELECT DISTINCT stream || ' ' || subject FROM facts f WHERE f.tenant = ? AND `+check.condition, v.tenant)
		if err != nil {
			return problems, err
		}
		for _, subject := range subjects {
			problems = append(problems, Problem{"admin data", strings.TrimSpace(subject), check.detail})
		}
	}
	return problems, nil
}

// EachFactBlob visits the evidence of all the tenant's facts.
func (v *View) EachFactBlob(ctx context.Context, visit func(hash string, data Packed)) error {
	return v.store.each(ctx, visitBlob(visit), `SELECT hash, data FROM fact_blobs WHERE tenant = ?`, v.tenant)
}
