package app

import "github.com/headwater-bi/headwater/internal/approval"

func retireQuestions() []Question { return nil }

func retireActions() []Action { return nil }

func (a *App) retireWorkflows() []approval.Workflow { return nil }
