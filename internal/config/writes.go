package config

// Writes is what may be changed in the tenant.
type Writes struct{}

func defaultWrites() Writes { return Writes{} }
