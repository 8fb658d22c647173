package app

func sourceQuestions() []Question { return nil }
