package config

import "slices"

// Certify is how items are certified.
type Certify struct {
	// Domains are tried in order, and an item belongs to the first that matches it.
	Domains []Domain `yaml:"domains"`
	// Council serves each domain that names none of its own.
	Council []string `yaml:"council"`
	Checks  Checks   `yaml:"checks"`
	// ApprovedSources are patterns of a server, an address, a path or a connector.
	ApprovedSources []string `yaml:"approved_sources" names:"true"`
	// MinDescription is in characters.
	MinDescription int `yaml:"min_description"`
	// DescribedPercent is the share of visible measures that need a description.
	DescribedPercent int `yaml:"described_percent"`
	// RefreshDays is the most that may have passed since a good refresh. 0 is no limit.
	RefreshDays int `yaml:"refresh_days"`
	// Months is how long a certificate lasts.
	Months            int `yaml:"months"`
	ExpiryWarningDays int `yaml:"expiry_warning_days"`
	// MaxRefreshFailures is how many in a row pass without a flag.
	MaxRefreshFailures  int  `yaml:"max_refresh_failures"`
	QuickRevocationDays int  `yaml:"quick_revocation_days"`
	WorkspaceConvention bool `yaml:"workspace_convention"`
	MonthlyReport       bool `yaml:"monthly_report"`
}

// Domain is a part of the business, and who reviews its items.
type Domain struct {
	Name     string   `yaml:"name"`
	Stewards []string `yaml:"stewards"`
	Council  []string `yaml:"council"`
	// Workspaces are ids or patterns of names, and Names patterns of items' names. In a pattern, * is any text.
	Workspaces []string `yaml:"workspaces" names:"true"`
	Names      []string `yaml:"names" names:"true"`
	// FabricDomains are ids, since a scan does not name them.
	FabricDomains []string `yaml:"fabric_domains"`
}

// Checks switches each check of the technical gate.
type Checks struct {
	Description bool `yaml:"description"`
	Label       bool `yaml:"label"`
	Owner       bool `yaml:"owner"`
	Refresh     bool `yaml:"refresh"`
	Sources     bool `yaml:"sources"`
	Measures    bool `yaml:"measures"`
	Secrets     bool `yaml:"secrets"`
	References  bool `yaml:"references"`
	Impact      bool `yaml:"impact"`
}

func defaultCertify() Certify {
	return Certify{
		Checks: Checks{
			Description: true, Label: true, Owner: true, Refresh: true, Sources: true, Measures: true, Secrets: true, References: true, Impact: true,
		},
		MinDescription: 50, DescribedPercent: 100, RefreshDays: 35, Months: 12,
		ExpiryWarningDays: 30, MaxRefreshFailures: 3, QuickRevocationDays: 30, MonthlyReport: true,
	}
}

// CouncilOf lists who sits on a domain's council.
func (c Certify) CouncilOf(d Domain) []string {
	if len(d.Council) > 0 {
		return d.Council
	}
	return c.Council
}

// HasCouncil reports whether anyone is named for any council.
func (c Certify) HasCouncil() bool {
	return len(c.Council) > 0 || slices.ContainsFunc(c.Domains, func(d Domain) bool { return len(d.Council) > 0 })
}
