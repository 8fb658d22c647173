package app

func approvalQuestions() []Question { return nil }

func approvalActions() []Action { return nil }
