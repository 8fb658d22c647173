package config

// Retire is how models are retired.
type Retire struct{}

func defaultRetire() Retire { return Retire{} }
