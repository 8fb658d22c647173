package app

func retireQuestions() []Question { return nil }
