package app

import (
	"context"

	"github.com/headwater-bi/headwater/internal/approval"
)

func healthQuestions() []Question { return nil }

func (a *App) reviewHealth(context.Context, approval.Desk) error { return nil }
