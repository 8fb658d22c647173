package app

func approvalQuestions() []Question { return nil }
