package query

import (
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/estate"
)

// place is a connection, and how far navigation has gone in it.
type place struct {
	at        site
	connector *connector
	// origin may have holes and secrets until the place is opened.
	origin Origin
	levels []part
	// needs are the unknown values that went into the address.
	needs []value
	gap   *gap
	// entry marks a row of a navigation table, whose Data is the place itself.
	entry bool
	// loose marks a schema that was named without a Kind, and is a table if navigation ends there.
	loose  bool
	opened *table
}

func (*place) isValue() {}

// next returns a copy to be taken further.
func (e *evaluator) next(p *place) *place {
	next := *p
	next.at, next.needs, next.opened = e.at, slices.Clip(p.needs), nil
	return &next
}

// note records that the address depends on v, and returns it as text.
func (e *evaluator) note(p *place, v value) string {
	if !isScalar(v) {
		p.needs = append(p.needs, e.derive(v).from...)
	}
	s := textOf(v)
	e.fuel -= len(s) / 128
	return s
}

func (e *evaluator) connect(c *connector, args arguments) value {
	p := &place{at: e.at, connector: c, origin: Origin{Connector: c.name}, levels: c.levels}
	var statement value = null{}
	for i, arg := range args {
		role := noPart
		if i < len(c.args) {
			role = c.args[i]
		}
		switch r, isRecord := arg.(*record); {
		case role == serverPart && textOf(arg) == "":
			// A template leaves its parameters empty.
			p.origin.Partial = true
		case isNull(arg):
		case role == settingsPart:
			e.readSettings(p, arg)
		case isRecord:
			if query := e.readOptions(p, r); !isNull(query) {
				statement = query
			}
		case role == statementPart:
			statement = arg
		default:
			p.set(role, e.note(p, arg))
		}
	}
	if isNull(statement) {
		return p
	}
	return e.native(p, statement)
}

// readOptions returns the native query among a connector's options, or null.
func (e *evaluator) readOptions(p *place, options *record) value {
	var statement value = null{}
	for i, name := range options.names {
		switch v := options.values[i]; {
		case isNull(v):
		case name == "Query" && p.connector.style <= cube:
			statement = v
		case name == "RelativePath":
			p.extend(e.note(p, v))
		case name == "Catalog" && p.connector.name == "databricks":
			p.origin.Database = e.note(p, v)
		case name == "Database" && p.connector.name == "databricks":
			p.origin.Schema = e.note(p, v)
		default:
			e.note(p, v)
		}
	}
	return statement
}

// readSettings reads a connection string, or a record in its place.
func (e *evaluator) readSettings(p *place, v value) {
	if r, ok := v.(*record); ok {
		for i, name := range r.names {
			p.setting(name, e.note(p, r.values[i]))
		}
		return
	}
	rest := e.note(p, v)
	if !strings.Contains(rest, "=") {
		p.origin.DSN = rest
		return
	}
	for rest != "" {
		var name, setting string
		name, setting, rest = nextSetting(rest)
		p.origin.Partial = p.origin.Partial || hasHole(name)
		p.setting(name, setting)
	}
}

// nextSetting splits off one name=value; of a connection string.
func nextSetting(s string) (name, setting, rest string) {
	end := strings.IndexAny(s, "=;")
	if end < 0 {
		return s, "", ""
	}
	if s[end] == ';' {
		return s[:end], "", s[end+1:]
	}
	name, rest = s[:end], strings.TrimLeft(s[end+1:], " ")
	if closer := closerOf(rest); closer != 0 {
		setting, rest, _ = strings.Cut(rest[1:], string(closer))
		_, rest, _ = strings.Cut(rest, ";")
	} else {
		setting, rest, _ = strings.Cut(rest, ";")
	}
	return name, strings.TrimSpace(setting), rest
}

// closerOf returns what ends a value that starts with a quote or brace, or 0.
func closerOf(s string) byte {
	switch {
	case s == "":
	case s[0] == '{':
		return '}'
	case s[0] == '"' || s[0] == '\'':
		return s[0]
	}
	return 0
}

func (p *place) setting(name, setting string) {
	switch strings.ToLower(strings.TrimSpace(name)) {
	case "dsn":
		p.origin.DSN = setting
	case "driver", "provider":
		p.connector = p.connector.behindDriver(setting)
		p.origin.Connector = p.connector.name
	case "server", "host", "hostname", "servername", "servernode", "data source", "dbcname", "address":
		p.set(servicePart, setting)
	case "dbq":
		if strings.Contains(setting, `\`) {
			p.origin.Location = setting
		} else {
			p.set(servicePart, setting)
		}
	case "database", "initial catalog", "catalog", "db":
		p.origin.Database = setting
	case "schema":
		p.origin.Schema = setting
	}
}

// connectUnknown keeps the first argument only if it looks like an address, since it might be a key.
func (e *evaluator) connectUnknown(function string, args arguments) value {
	namespace, _, _ := strings.Cut(function, ".")
	c := &connector{name: strings.ToLower(namespace), style: uncharted}
	p := &place{at: e.at, connector: c, origin: Origin{Connector: c.name}, needs: e.derive(args...).from}
	p.gap = e.gap(GapConnector, "the connector "+function+" is not known")
	if s := textOf(args.at(0)); strings.ContainsAny(s, `.\`) && !strings.ContainsAny(s, " \n") {
		p.origin.Location = s
	}
	return p
}

func (p *place) set(role part, name string) {
	o := &p.origin
	switch role {
	case serverPart:
		o.Server = ServerName(name)
	case servicePart:
		var service string
		if o.Server, service = splitAddress(name); service != "" {
			o.Database = service
		}
	case databasePart:
		o.Database = name
	case schemaPart:
		o.Schema = name
	case tablePart:
		o.Table = name
	case locationPart:
		o.Location = name
	case workspacePart:
		o.Workspace = strings.ToLower(name)
	case itemPart:
		o.Item = strings.ToLower(name)
	}
	if i := slices.Index(p.levels, role); i >= 0 {
		p.levels = p.levels[i+1:]
	}
}

// extend adds a name to the location.
func (p *place) extend(name string) {
	location, separator := p.origin.Location, "/"
	if strings.Contains(location, `\`) {
		separator = `\`
	}
	if location != "" {
		name = strings.TrimRight(location, separator) + separator + strings.TrimLeft(name, separator)
	}
	p.origin.Location = name
}

// publish removes holes and secrets from an origin.
func (e *evaluator) publish(o Origin) Origin {
	for _, name := range [...]*string{&o.Server, &o.Database, &o.Schema, &o.Table, &o.DSN, &o.Workspace, &o.Item} {
		if hasHole(*name) {
			*name, o.Partial = "", true
		}
		if strings.ContainsAny(*name, "=:") {
			*name = estate.MaskSecrets(*name)
		}
	}
	if o.Location != "" {
		o.Partial = o.Partial || strings.HasPrefix(o.Location, holePrefix)
		o.Location = strings.ReplaceAll(strings.ReplaceAll(o.Location, hole, "*"), tameHole, "*")
		e.fuel -= len(o.Location) / 16
		if o.Connector != "file" {
			o.Location = e.document.findSecrets().scrub(o.Location)
		}
		o.Location = estate.MaskSecrets(o.Location)
	}
	// MySQL has one level, which navigation calls by either name.
	if o.Connector == "mysql" || o.Connector == "mariadb" {
		if o.Schema == "" {
			o.Schema = o.Database
		}
		o.Database = o.Schema
	}
	return o
}
