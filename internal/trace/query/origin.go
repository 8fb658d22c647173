package query

import "strings"

// Origin is a table, file or feed that a query reads. An empty part is one that
// the platform lacks or the query leaves to a default. No part holds a secret.
type Origin struct {
	// Connector is a lower-case identifier such as sqlserver, snowflake or dataflow.
	// Behind ODBC or OLE DB it is the platform, if the driver names one.
	Connector string
	// Server has been through ServerName. For a dataflow or Fabric item that is found
	// by name, Server and Database hold the names of the workspace and the item.
	Server   string
	Database string
	// Schema is the level above the table, even where the vendor calls it a database.
	Schema string
	// Table may also be a view, procedure, entity or sheet.
	Table string
	// Location is a path or URL, with * for any part that is not known.
	Location string
	// DSN is an ODBC data source name.
	DSN string
	// Workspace and Item are the lower-case ids of a dataflow or Fabric item.
	Workspace, Item string

	// Procedure marks a stored procedure or function, whose contents are unknown.
	Procedure bool
	// Native marks what is read by a hand-written query.
	Native bool
	// Partial marks an origin that could not be worked out in full: its empty parts may be anything.
	Partial bool
}

// ServerName gives one spelling to the addresses of a server: lower case, and
// without protocol, user, usual port or Oracle service. A powerbi:// or similar
// address keeps its form, since its path names a workspace.
func ServerName(address string) string {
	server, _ := splitAddress(address)
	return server
}

// splitAddress also returns what follows the host, which for Oracle is the service.
func splitAddress(address string) (server, service string) {
	address = strings.TrimSpace(address)
	if scheme, rest, ok := strings.Cut(address, "://"); ok {
		if !strings.EqualFold(scheme, "http") && !strings.EqualFold(scheme, "https") {
			return address, ""
		}
		address = rest
	}
	if strings.HasPrefix(address, "(") && strings.Contains(address, "=") {
		return splitDescriptor(address)
	}
	address = strings.TrimPrefix(address[strings.LastIndexByte(address, '@')+1:], "//")
	server, service, _ = strings.Cut(address, "/")
	server = strings.TrimPrefix(strings.ToLower(server), "tcp:")
	if at := strings.LastIndexAny(server, ":,"); at >= 0 && usualPort(strings.TrimSpace(server[at+1:])) {
		server = strings.TrimSpace(server[:at])
	}
	return server, service
}

func usualPort(port string) bool {
	switch port {
	case "443", "1025", "1433", "1521", "3306", "5432", "5439":
		return true
	}
	return false
}

// splitDescriptor reads Oracle's (DESCRIPTION=(ADDRESS=(HOST=h))...) form. The first address counts.
func splitDescriptor(descriptor string) (server, service string) {
	var host, port string
	for part := range strings.FieldsFuncSeq(descriptor, func(r rune) bool { return r == '(' || r == ')' }) {
		name, setting, _ := strings.Cut(part, "=")
		setting = strings.TrimSpace(setting)
		switch name = strings.ToUpper(strings.TrimSpace(name)); {
		case name == "HOST" && host == "":
			host = strings.ToLower(setting)
		case name == "PORT" && port == "":
			port = setting
		case name == "SERVICE_NAME" || name == "SID":
			service = setting
		}
	}
	if host != "" && port != "" && !usualPort(port) {
		host += ":" + port
	}
	return host, service
}

// anyTable stands for whatever else is on an origin's connection.
func (o Origin) anyTable() Origin {
	o.Schema, o.Table, o.Procedure, o.Partial = "", "", false, true
	return o
}
