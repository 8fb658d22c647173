// Package sources says which platforms and servers the tenant reads, and what depends on each.
package sources

import (
	"maps"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/trace/query"
)

// Names gives each server one name, however it is spelled. It is safe for concurrent use.
type Names struct {
	aliases map[string]string
	// dsns is keyed by the name in lower case.
	dsns map[string]Place
}

// NewNames reads the aliases and DSN mappings. A mistake in them is an [answer.Refusal].
func NewNames(settings config.Sources) (*Names, error) {
	n := &Names{aliases: map[string]string{}, dsns: map[string]Place{}}
	if err := n.readAliases(settings.Aliases); err != nil {
		return nil, err
	}
	for _, dsn := range slices.Sorted(maps.Keys(settings.DSNs)) {
		platform, rest, _ := strings.Cut(strings.TrimSpace(settings.DSNs[dsn]), "://")
		server, database, _ := strings.Cut(rest, "/")
		if platform == "" || server == "" {
			return nil, answer.Refuse("sources.dsns: write %q as connector://server/database, such as teradata://td.example.com/sales", dsn)
		}
		connector, known := Connector(platform)
		if !known {
			// A misspelt connector would hide the entry from questions about the real one.
			return nil, answer.Refuse("sources.dsns: %q is mapped to %q, which is not a known connector; use odbc://server for one that is not listed", dsn, platform)
		}
		n.dsns[dsnKey(dsn)] = Place{Connector: connector, Server: n.Server(server), Database: database, mapped: true}
	}
	return n, nil
}

func dsnKey(dsn string) string { return strings.ToLower(strings.TrimSpace(dsn)) }

// readAliases follows each chain of aliases to its end, so that one look-up is enough.
func (n *Names) readAliases(aliases map[string]string) error {
	next := map[string]string{}
	for _, alias := range slices.Sorted(maps.Keys(aliases)) {
		from, to := spell(alias), spell(aliases[alias])
		switch {
		case from == "" || to == "":
			return answer.Refuse("sources.aliases: %q needs a server's name on both sides", alias)
		case next[from] != "" && next[from] != to:
			return answer.Refuse("sources.aliases: %s stands for both %s and %s", from, next[from], to)
		case from != to:
			next[from] = to
		}
	}
	for _, from := range slices.Sorted(maps.Keys(next)) {
		to := next[from]
		for steps := 0; next[to] != ""; steps++ {
			if steps > len(next) {
				return answer.Refuse("sources.aliases: the aliases of %s go round in a circle", from)
			}
			to = next[to]
		}
		n.aliases[from] = to
	}
	return nil
}

// Server gives the one spelling of an address, after aliases.
func (n *Names) Server(address string) string {
	server := spell(address)
	if usual, ok := n.aliases[server]; ok {
		return usual
	}
	// An alias of a host holds for its instances and ports too.
	host, suffix := splitHost(server)
	if usual, ok := n.aliases[host]; ok {
		if _, own := splitHost(usual); own == "" {
			return usual + suffix
		}
	}
	return server
}

// SameServer reports whether what a person typed names a known server. A short host name
// and its qualified form match each other, and a host matches all its instances and ports.
func (n *Names) SameServer(typed, known string) bool {
	return n.MatchServer(typed, known) != query.No
}

// MatchServer is [Names.SameServer], but a named instance that was not typed, or is reached by port, only possibly matches.
func (n *Names) MatchServer(typed, known string) query.Certainty {
	typed, known = n.Server(typed), n.Server(known)
	match := covers(typed, known)
	for alias, usual := range n.aliases {
		match = max(match, min(covers(typed, alias), covers(usual, known)), min(covers(typed, usual), covers(alias, known)))
	}
	return match
}

func covers(typed, known string) query.Certainty {
	typedHost, typedSuffix := splitHost(typed)
	knownHost, knownSuffix := splitHost(known)
	switch {
	case typedHost == "", typedHost != knownHost && !shortFor(typedHost, knownHost) && !shortFor(knownHost, typedHost):
		return query.No
	case typedSuffix != "":
		return sameListener(typedSuffix, knownSuffix)
	case strings.HasPrefix(knownSuffix, `\`):
		return query.Possibly
	}
	return query.Certainly
}

// sameListener compares what follows two hosts. An instance can be reached by its name, its port or both.
func sameListener(a, b string) query.Certainty {
	instanceA, portA, _ := strings.Cut(a, ":")
	instanceB, portB, _ := strings.Cut(b, ":")
	switch {
	case portA != "" && portA == portB, instanceA != "" && instanceA == instanceB:
		return query.Certainly
	case b != "" && (portA == "" && instanceB == "" || portB == "" && instanceA == ""):
		return query.Possibly
	}
	return query.No
}

func shortFor(short, host string) bool {
	label, _, qualified := strings.Cut(host, ".")
	if !qualified || label != short {
		return false
	}
	_, err := netip.ParseAddr(host)
	return err != nil
}

// spell removes the differences between addresses that never make them different servers.
func spell(address string) string {
	if plain, err := url.PathUnescape(address); err == nil {
		address = plain
	}
	address, _, _ = strings.Cut(address, ";")
	server := strings.ToLower(query.ServerName(address))
	if strings.Contains(server, "://") {
		return strings.TrimRight(server, "/")
	}
	for _, protocol := range []string{"np:", "lpc:"} {
		server = strings.TrimPrefix(server, protocol)
	}
	host, suffix := splitHost(strings.TrimLeft(server, `\`))
	suffix = strings.NewReplacer(",", ":", " ", "", `\\`, `\`).Replace(suffix)
	if suffix == `\mssqlserver` || strings.HasPrefix(suffix, `\pipe\sql\`) {
		// Both name SQL Server's default instance.
		suffix = ""
	}
	return strings.TrimRight(host, ". ") + suffix
}

// splitHost parts a host from its instance or port.
func splitHost(server string) (host, suffix string) {
	at := strings.IndexAny(server, `\,:`)
	if at < 0 || strings.Contains(server, "://") || strings.Count(server, ":") > 1 {
		return server, ""
	}
	return server[:at], server[at:]
}
