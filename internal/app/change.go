package app

func changeQuestions() []Question { return nil }
