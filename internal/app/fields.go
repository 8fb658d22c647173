package app

func fieldQuestions() []Question { return nil }
