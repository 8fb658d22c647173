package web

func governPages() []page { return nil }
