package app

func historyQuestions() []Question { return nil }
