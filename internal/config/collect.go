package config

import "time"

// SignIn says who collects. It never holds a secret, only where one is.
type SignIn struct {
	Method   string `yaml:"method" choices:"client-secret certificate managed-identity workload-identity azure-cli device-code token"`
	TenantID string `yaml:"tenant_id"`
	ClientID string `yaml:"client_id"`
	// SecretFile holds the client secret, the certificate's password, or a ready token.
	SecretFile         string `yaml:"secret_file" path:"true"`
	CertificateFile    string `yaml:"certificate_file" path:"true"`
	FederatedTokenFile string `yaml:"federated_token_file" path:"true"`
}

// Network says where the services are and how to reach them.
type Network struct {
	Cloud string `yaml:"cloud" choices:"public gcc gcc-high dod china"`
	// APIURL and Authority replace the cloud's own hosts.
	APIURL    string `yaml:"api_url"`
	Authority string `yaml:"authority"`
	// FabricURL is for a cloud in which the address of Fabric's API is not known.
	FabricURL string `yaml:"fabric_url"`
	Proxy     string `yaml:"proxy"`
	CAFile    string `yaml:"ca_file" path:"true"`
	// Timeout is the longest silence from a service before a call is tried again.
	Timeout time.Duration `yaml:"timeout"`
}

// Collect says what to collect, and how hard.
type Collect struct {
	// Parts is empty for all of them.
	Parts []string `yaml:"parts"`
	// Workspaces limits the inventory to these ids.
	Workspaces []string `yaml:"workspaces"`
	Personal   bool     `yaml:"personal"`
	// Definitions holds the ids of the workspaces whose models and reports are fetched whole, or "all".
	Definitions []string `yaml:"definitions"`
	// AsMember reads the workspaces that the caller belongs to, for someone who is not an administrator.
	AsMember bool `yaml:"as_member"`
	// QuotaPercent is our share of each of the tenant's API quotas.
	QuotaPercent int `yaml:"quota_percent"`
	// PollInterval is the longest pause between asking whether a scan is ready.
	PollInterval  time.Duration `yaml:"poll_interval"`
	FullScanEvery time.Duration `yaml:"full_scan_every"`
}

func defaultCollect() Collect {
	return Collect{QuotaPercent: 50, PollInterval: 30 * time.Second, FullScanEvery: 7 * 24 * time.Hour}
}

// Portal returns the address under which people open items.
func (s Settings) Portal() string {
	switch s.Network.Cloud {
	case "gcc":
		return "https://app.powerbigov.us"
	case "gcc-high":
		return "https://app.high.powerbigov.us"
	case "dod":
		return "https://app.mil.powerbigov.us"
	case "china":
		return "https://app.powerbi.cn"
	}
	return "https://app.powerbi.com"
}
