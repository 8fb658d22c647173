package app

import "github.com/headwater-bi/headwater/internal/approval"

func certifyQuestions() []Question { return nil }

func certifyActions() []Action { return nil }

func (a *App) certifyWorkflows() []approval.Workflow { return nil }
