package app

import (
	"context"

	"github.com/headwater-bi/headwater/internal/approval"
	"github.com/headwater-bi/headwater/internal/certify"
)

func certifyQuestions() []Question { return healthQuestions() }

func certifyActions() []Action { return nil }

func (a *App) certifyWorkflows() []approval.Workflow {
	return []approval.Workflow{{
		Kind: certify.Kind, Single: true, Review: a.reviewHealth,
		Active: func(_ context.Context, d approval.Desk) (bool, error) { return d.Settings.Certify.HasCouncil(), nil },
	}}
}
