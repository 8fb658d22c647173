package config

import (
	"net/mail"
	"slices"
	"strconv"
	"strings"

	"github.com/headwater-bi/headwater/internal/estate"
)

func (c *Certify) validate() *mistake {
	const mostMonths, mostDays = 120, 3650
	switch {
	case c.Months < 1 || c.Months > mostMonths:
		return mistakeAt("months", "a certificate lasts from 1 to %d months", mostMonths)
	case c.DescribedPercent > 100:
		return mistakeAt("described_percent", "it can be 100 at most")
	case c.RefreshDays > mostDays:
		return mistakeAt("refresh_days", "it can be %d at most; 0 sets no limit", mostDays)
	case c.ExpiryWarningDays > mostDays:
		return mistakeAt("expiry_warning_days", "it can be %d at most", mostDays)
	case c.QuickRevocationDays > mostDays:
		return mistakeAt("quick_revocation_days", "it can be %d at most", mostDays)
	}
	if wrong := checkAddresses("council", c.Council); wrong != nil {
		return wrong
	}
	for i, d := range c.Domains {
		at, council := "domains."+strconv.Itoa(i), c.CouncilOf(d)
		switch {
		case slices.ContainsFunc(c.Domains[:i], func(other Domain) bool { return strings.EqualFold(other.Name, d.Name) }):
			return mistakeAt(at+".name", "there is already a domain %q; merge the two, or rename one", d.Name)
		case len(council) == 0:
			return mistakeAt(at, "%s has no council; add council: [ana@example.com] to it, or to certify for every domain", d.Name)
		case onePerson(slices.Concat(d.Stewards, council)):
			return mistakeAt(at+".stewards", "one person is both the only steward and the whole council of %s, and nobody passes two gates; add another", d.Name)
		}
	}
	return nil
}

func (d *Domain) validate() *mistake {
	switch {
	case strings.TrimSpace(d.Name) == "":
		return mistakeAt("", "a domain needs a name; add name: Finance")
	case len(d.Stewards) == 0:
		return mistakeAt("", "%s has no steward; add stewards: [ana@example.com]", d.Name)
	case len(d.Workspaces)+len(d.Names)+len(d.FabricDomains) == 0:
		return mistakeAt("", "%s would match nothing; add workspaces, names or fabric_domains, such as workspaces: ['%[1]s*']", d.Name)
	}
	for i, id := range d.FabricDomains {
		if !estate.IsGUID(estate.NormalID(id)) {
			return mistakeAt("fabric_domains."+strconv.Itoa(i), "%q is not a domain's id; copy that from the domain's address in the admin portal", id)
		}
	}
	if wrong := checkAddresses("stewards", d.Stewards); wrong != nil {
		return wrong
	}
	return checkAddresses("council", d.Council)
}

func onePerson(people []string) bool {
	distinct := map[string]bool{}
	for _, person := range people {
		if address, err := mail.ParseAddress(person); err == nil {
			distinct[strings.ToLower(address.Address)] = true
		}
	}
	return len(distinct) == 1
}
