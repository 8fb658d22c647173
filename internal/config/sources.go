package config

// Sources says which names mean the same server.
type Sources struct {
	// Aliases maps another name of a server to its usual one.
	Aliases map[string]string `yaml:"aliases"`
	// DSNs maps an ODBC data source name to connector://server/database.
	DSNs map[string]string `yaml:"dsns"`
}
