package app

func cleanupQuestions() []Question { return nil }
