package sources

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/trace/query"
)

// Place is where a connection or a query points. An empty part is not known, or does not apply.
type Place struct {
	// Connector is an identifier as in [query.Origin].
	Connector string
	// Server has been through [Names.Server].
	Server string
	// Database may also be a site, container or share, or the path of a local file.
	Database string
	// DSN is the ODBC data source name, whether or not settings map it.
	DSN string
	// Spelling is the server or DSN as it was written.
	Spelling string

	mapped bool
}

// Title gives the everyday name of the place's connector.
func (p Place) Title() string { return Title(p.Connector) }

// Identified reports whether the platform behind the place is known.
func (p Place) Identified() bool { return p.mapped || !generic(p.Connector) }

// OfConnection says where a scan's data source points.
func (n *Names) OfConnection(c *estate.Connection) Place {
	if c == nil {
		return Place{}
	}
	connector, _ := Connector(c.Connector)
	address := cmp.Or(c.Server, c.Location)
	origin := query.Origin{Connector: connector, Server: address, Database: c.Database}
	switch {
	case connector == "odbc" || generic(connector) && strings.Contains(address, "="):
		origin = opened("Odbc.DataSource", address)
		if generic(origin.Connector) {
			origin.Connector = connector
		}
	case connector == "oracle":
		origin.Database = opened("Oracle.Database", address).Database
	case connector == "athena":
		origin.Server, origin.DSN = "", address
	case strings.HasPrefix(address, "{"):
		origin.Server = hostIn(address)
	case byLocation(connector):
		origin.Server, origin.Location = "", address
	case strings.EqualFold(address, c.Connector):
		// A connector with no address repeats its own name as the path.
		origin.Server = ""
	case c.Server == "" && (connector == "redshift" || connector == "mariadb" || connector == "netezza" || connector == "vertica"):
		origin.Server, origin.Database, _ = strings.Cut(address, ";")
	}
	origin.Database = cmp.Or(origin.Database, c.Database)
	return n.OfOrigin(origin)
}

// opened reads an address as Power Query tracing does, so that a scan and a query agree on drivers and settings.
func opened(function, address string) query.Origin {
	literal := strings.NewReplacer(`"`, `""`, "#(", "#(#)(").Replace(address)
	text := function + `("` + literal + `")`
	origins := query.NewDocument([]query.Query{{Name: "Source", Texts: []string{text}, Shared: true}}).Trace("Source").Origins
	if len(origins) == 0 {
		return query.Origin{}
	}
	return origins[0]
}

// hostIn opens the JSON that some connectors keep in place of a path.
func hostIn(path string) string {
	var parts struct {
		Host    string `json:"host"`
		Server  string `json:"server"`
		Cluster string `json:"cluster"`
		URL     string `json:"url"`
	}
	if json.Unmarshal([]byte(path), &parts, json.MatchCaseInsensitiveNames(true)) != nil {
		return ""
	}
	return cmp.Or(parts.Host, parts.Server, parts.Cluster, parts.URL)
}

// OfOrigin says where a traced query points.
func (n *Names) OfOrigin(o query.Origin) Place {
	if o.DSN == "" && generic(o.Connector) && n.dsns[dsnKey(o.Server)].mapped {
		// OLE DB's bridge to ODBC gives the DSN as its data source.
		o.DSN, o.Server = o.Server, ""
	}
	p := Place{Connector: o.Connector, Database: o.Database, DSN: o.DSN}
	p.Spelling, _, _ = strings.Cut(o.Server, ";")
	if o.Server == "" && o.Location != "" {
		p.Spelling, p.Database = splitLocation(o.Location)
	}
	if !strings.Contains(p.Spelling, "*") {
		p.Server = n.Server(p.Spelling)
	}
	if byLocation(p.Connector) && p.Server != "" {
		p.Connector = behindHost(p.Connector, p.Server)
		p.Database = container(p.Connector, p.Database)
	}
	if o.DSN == "" {
		return p
	}
	p.Spelling = "dsn=" + o.DSN
	if to, ok := n.dsns[dsnKey(o.DSN)]; ok {
		// What the connection string says itself overrides the DSN.
		p.Connector, p.mapped = to.Connector, true
		p.Server, p.Database = cmp.Or(p.Server, to.Server), cmp.Or(p.Database, to.Database)
	}
	return p
}

// splitLocation parts a URL or network path into host and path. A local path has no host.
func splitLocation(location string) (host, path string) {
	if share, ok := strings.CutPrefix(location, `\\`); ok {
		host, path, _ = strings.Cut(strings.ReplaceAll(share, `\`, "/"), "/")
		return host, path
	}
	_, rest, isURL := strings.Cut(location, "://")
	if !isURL {
		if strings.Contains(location, `\`) || strings.Contains(location, ":/") || strings.HasPrefix(location, "/") {
			return "", location
		}
		rest = location
	}
	rest, _, _ = strings.Cut(rest, "?")
	host, path, _ = strings.Cut(rest, "/")
	return strings.TrimSuffix(host, ":80"), path
}

// behindHost finds the platform behind a plain web address.
func behindHost(connector, host string) string {
	switch {
	case connector != "web" && connector != "odata":
		return connector
	case strings.Contains(host, ".sharepoint."):
		return "sharepoint"
	case strings.Contains(host, ".dfs.core."):
		return "adls"
	case strings.Contains(host, ".blob.core."):
		return "blob"
	}
	return connector
}

// container keeps the part of a path that is to files what a database is to tables.
func container(connector, path string) string {
	if plain, err := url.PathUnescape(path); err == nil {
		path = plain
	}
	first, rest, _ := strings.Cut(strings.ToLower(path), "/")
	second, _, _ := strings.Cut(rest, "/")
	switch {
	case strings.Contains(first, "*"):
		return ""
	case connector == "adls" || connector == "blob" || connector == "file":
		return first
	case connector == "sharepoint" && second != "" && (first == "sites" || first == "teams" || first == "personal"):
		return first + "/" + second
	}
	return ""
}
