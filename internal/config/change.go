package config

// Change is how changes are requested.
type Change struct{}

func defaultChange() Change { return Change{} }
