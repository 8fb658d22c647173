package app

func unusedQuestions() []Question { return nil }
