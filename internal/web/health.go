package web

func healthPages() []page { return nil }
