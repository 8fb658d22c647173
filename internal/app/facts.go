package app

func factQuestions() []Question { return nil }
