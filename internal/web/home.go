package web

func showHome(v *visit) error    { return showSearch(v) }
func showCatalog(v *visit) error { return showSearch(v) }
