package query

import (
	"slices"
	"strings"
	"unicode"
)

// words splits a name at signs and at changes of case, in lower case.
func words(name string) []string {
	var all []string
	start, previous := -1, ' '
	for i, r := range name + " " {
		letter := unicode.IsLetter(r)
		if start >= 0 && (!letter || unicode.IsUpper(r) && unicode.IsLower(previous)) {
			all, start = append(all, strings.ToLower(name[start:i])), -1
		}
		if letter && start < 0 {
			start = i
		}
		previous = r
	}
	return all
}

// secretName says what kind of credential a name suggests, if any. It is stricter than
// estate.SecretName about keys, since in a query most of those are columns.
func secretName(name string) SecretKind {
	const longest = 80
	if len(name) > longest {
		return ""
	}
	parts := words(name)
	if len(parts) == 0 || describesSecret(parts[len(parts)-1]) {
		return ""
	}
	joined := strings.Join(parts, "")
	contains := func(some ...string) bool {
		return slices.ContainsFunc(some, func(word string) bool { return strings.Contains(joined, word) })
	}
	switch {
	case contains("password", "passwd", "passphrase", "passwort", "kennwort", "wachtwoord", "motdepasse", "contraseña", "credential"),
		slices.Contains(parts, "pwd"), strings.HasSuffix(joined, "pwd"), slices.Contains([]string{"pass", "pw", "senha"}, parts[len(parts)-1]):
		return Password
	case contains("token", "authorization", "bearer", "sharedaccesssignature"), slices.Contains([]string{"jwt", "sas", "pat", "auth", "cookie"}, joined):
		return Token
	case contains("secret") && !contains("secretar"), joined == "key", namesKey(joined):
		return Key
	}
	return ""
}

// describesSecret knows the last words of names that are about a secret without being one.
func describesSecret(word string) bool {
	switch word {
	case "url", "uri", "endpoint", "path", "type", "name", "id", "column", "columns", "count", "length", "date",
		"expiry", "expires", "lifetime", "timeout", "scope", "method", "mode", "rows", "table":
		return true
	}
	return false
}

func namesKey(joined string) bool {
	before, _, found := strings.Cut(joined, "key")
	return found && slices.ContainsFunc([]string{
		"api", "access", "account", "app", "application", "auth", "client", "consumer", "developer", "encryption", "function",
		"functions", "licence", "license", "master", "private", "sas", "service", "shared", "signing", "storage", "subscription",
	}, func(word string) bool { return strings.HasSuffix(before, word) })
}

// secretParameter also knows the short names that URLs give to credentials.
func secretParameter(name string) SecretKind {
	switch strings.ToLower(name) {
	case "sig", "signature", "x-amz-signature", "code", "appid", "app_id":
		return Key
	}
	return secretName(name)
}

// secretField also heeds the name of the record, since most headers carry credentials.
func secretField(owner, name string) SecretKind {
	switch kind := secretName(name); {
	case kind != "":
		return kind
	case strings.HasSuffix(strings.ToLower(owner), "headers") && !isPlainHeader(name):
		return Key
	case owner == "Query":
		return secretParameter(name)
	}
	return ""
}

// isPlainHeader knows the request headers that never carry a credential.
func isPlainHeader(name string) bool {
	name = strings.ToLower(name)
	for _, word := range []string{"accept", "content", "version", "agent", "cache", "prefer", "origin", "referer", "host", "consistency"} {
		if strings.Contains(name, word) {
			return true
		}
	}
	return false
}

// isWords reports whether s has only letters and spaces, as an ordinary name has.
func isWords(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r != ' ' && !unicode.IsLetter(r) })
}
