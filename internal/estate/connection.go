package estate

import (
	"cmp"
	"strings"
)

// Connection is where a data source points. Its text has been through MaskSecrets.
type Connection struct {
	// Connector is the source's type, or the real one behind the type "Extension".
	Connector string `json:"connector,omitempty"`
	Server    string `json:"server,omitempty"`
	Database  string `json:"database,omitempty"`
	// Location is a URL, path, connection string or account, for sources with no server.
	Location      string `json:"location,omitempty"`
	GatewayID     string `json:"gateway_id,omitempty"`
	Misconfigured bool   `json:"misconfigured,omitzero"`
}

// Name stands in for the name that data sources lack.
func (c Connection) Name() string {
	place := cmp.Or(c.Server, c.Location)
	if place != "" && c.Database != "" {
		place += "/"
	}
	return cmp.Or(place+c.Database, c.Connector)
}

// Masked replaces a secret.
const Masked = "***"

// MaskSecrets hides the credentials that a URL or connection string can hold:
// a password before the host, every query value, and any setting named like a secret.
func MaskSecrets(s string) string {
	return maskSettings(maskURL(maskOracleLogin(s)))
}

// maskOracleLogin covers user/password@server, which stands first or after "thin:".
func maskOracleLogin(s string) string {
	at := strings.LastIndexByte(s, '@')
	user, _, hasPassword := strings.Cut(s[:max(at, 0)], "/")
	if !hasPassword || user == "" || strings.HasSuffix(user, ":") || strings.ContainsAny(user, `\;={ `) {
		return s
	}
	return user + "/" + Masked + s[at:]
}

func maskURL(s string) string {
	scheme, rest, isURL := strings.Cut(s, "://")
	if !isURL {
		return s
	}
	rest, query, hasQuery := strings.Cut(rest, "?")
	host, _, _ := strings.Cut(rest, "/")
	// What follows the colon is no port, so it is a password with a slash in it.
	if _, port, found := strings.Cut(host, ":"); found && !strings.Contains(host, "@") && strings.Trim(port, "0123456789") != "" {
		host = rest
	}
	// A user with no password stays: abfss://container@account is a place.
	if at := strings.LastIndexByte(host, '@'); at >= 0 {
		if user, _, hasPassword := strings.Cut(host[:at], ":"); hasPassword {
			rest = user + ":" + Masked + rest[at:]
		}
	}
	if !hasQuery {
		return scheme + "://" + rest
	}
	pairs := strings.Split(query, "&")
	for i, pair := range pairs {
		pairs[i] = Masked
		if name, _, named := strings.Cut(pair, "="); named {
			pairs[i] = name + "=" + Masked
		}
	}
	return scheme + "://" + rest + "?" + strings.Join(pairs, "&")
}

// maskSettings covers both name=value; and "name":"value".
func maskSettings(s string) string {
	var out strings.Builder
	for {
		at := strings.IndexAny(s, "=:")
		if at < 0 {
			return out.String() + s
		}
		name := s[strings.LastIndexAny(s[:at], ";,&?{/")+1 : at]
		quoted := strings.HasSuffix(strings.TrimSpace(name), `"`)
		secret := SecretName(name) && (s[at] == '=' || quoted)
		out.WriteString(s[:at+1])
		s = s[at+1:]
		if secret && !strings.HasPrefix(s, Masked) {
			out.WriteString(Masked)
			s = s[valueEnd(s):]
		}
	}
}

// valueEnd finds the end of a setting's value, which may be quoted or in braces.
func valueEnd(s string) int {
	start := len(s) - len(strings.TrimLeft(s, " "))
	if start == len(s) || s[start] != '"' && s[start] != '\'' && s[start] != '{' {
		if end := strings.IndexByte(s, ';'); end >= 0 {
			return end
		}
		return len(s)
	}
	closer := s[start]
	if closer == '{' {
		closer = '}'
	}
	// Only a closer before a separator counts, since the value may hold escaped ones.
	for i := start + 1; i < len(s)-1; i++ {
		if s[i] == closer && s[i-1] != '\\' && s[i-1] != closer && (s[i+1] == ';' || s[i+1] == ',') {
			return i + 1
		}
	}
	return len(s)
}

// SecretName reports whether a setting's name suggests that its value is a credential.
func SecretName(name string) bool {
	name = strings.ToLower(strings.Trim(name, ` "'\`))
	for _, word := range []string{"password", "passwd", "pwd", "passphrase", "secret", "token", "signature", "credential"} {
		if strings.Contains(name, word) {
			return true
		}
	}
	return strings.HasSuffix(name, "key") || name == "sig" || name == "pass" || name == "authorization"
}
