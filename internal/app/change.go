package app

import "github.com/headwater-bi/headwater/internal/approval"

func changeQuestions() []Question { return nil }

func changeActions() []Action { return nil }

func (a *App) changeWorkflows() []approval.Workflow { return nil }
