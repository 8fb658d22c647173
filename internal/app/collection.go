package app

func collectionQuestions() []Question { return nil }
