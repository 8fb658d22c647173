package app

func certifyQuestions() []Question { return nil }
