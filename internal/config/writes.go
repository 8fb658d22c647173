package config

// Writes is what may be changed in the tenant.
type Writes struct {
	// Enabled lets an approved request change the tenant through the API. Otherwise a person is given a task.
	Enabled bool `yaml:"enabled"`
}

func defaultWrites() Writes { return Writes{} }
