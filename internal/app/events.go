package app

func activityQuestions() []Question { return nil }
