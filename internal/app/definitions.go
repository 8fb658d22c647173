package app

func definitionQuestions() []Question { return nil }
