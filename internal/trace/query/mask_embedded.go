package query

import (
	"cmp"
	"strings"

	"github.com/headwater-bi/headwater/internal/lang/m"
)

// The SQL and XML in a literal are often only a piece, so they are read from a telling word on, not parsed.

// sqlPassword finds the password that a keyword, which ends at an offset, brings without an equals sign.
func sqlPassword(s, word string, end int) (password m.Span) {
	switch {
	case strings.EqualFold(word, "identified"):
		return identifiedBy(s, end)
	case strings.EqualFold(word, "password") && skipBlanks(s, end) > end:
		password, _ = sqlLiteral(s, end)
	case strings.EqualFold(word, "openrowset"):
		// The provider comes first, then 'server';'user';'password'.
		return literalAfter(s, end, "(,;;")
	case strings.EqualFold(word, "encryptbypassphrase"), strings.EqualFold(word, "decryptbypassphrase"):
		return literalAfter(s, end, "(")
	}
	return password
}

func identifiedBy(s string, at int) m.Span {
	const ends = " ;\t\r\n"
	if next, ok := skipWord(s, at, "with"); ok {
		at = until(s, next, ends)
	}
	at, ok := skipWord(s, at, "by")
	if !ok {
		return m.Span{}
	}
	for _, word := range []string{"password", "values"} {
		if next, ok := skipWord(s, at, word); ok && strings.HasPrefix(s[next:], "'") {
			at = next
		}
	}
	return valueAt(s, at, ends)
}

// literalAfter returns the last of some literals, each of which follows one of the signs.
func literalAfter(s string, at int, signs string) (literal m.Span) {
	for _, sign := range []byte(signs) {
		if at = skipBlanks(s, at); at == len(s) || s[at] != sign {
			return m.Span{}
		}
		var ok bool
		if literal, ok = sqlLiteral(s, at+1); !ok {
			return m.Span{}
		}
		at = min(literal.End+1, len(s))
	}
	return literal
}

// sqlLiteral returns the inside of the 'text' or N'text' that comes next.
func sqlLiteral(s string, at int) (m.Span, bool) {
	if at = skipBlanks(s, at); strings.HasPrefix(s[at:], "N'") || strings.HasPrefix(s[at:], "n'") {
		at++
	}
	if !strings.HasPrefix(s[at:], "'") {
		return m.Span{}, false
	}
	return valueAt(s, at, ""), true
}

// skipBlanks also skips M's escapes for them.
func skipBlanks(s string, at int) int {
	for {
		rest := strings.TrimLeft(s[at:], " \t\r\n")
		for _, escape := range []string{"#(cr)", "#(lf)", "#(cr,lf)", "#(tab)"} {
			rest = strings.TrimPrefix(rest, escape)
		}
		if at == len(s)-len(rest) {
			return at
		}
		at = len(s) - len(rest)
	}
}

// skipWord goes past a word and the blanks around it, if it comes next.
func skipWord(s string, at int, word string) (int, bool) {
	at = skipBlanks(s, at)
	end := at + len(word)
	if end > len(s) || !strings.EqualFold(s[at:end], word) || end < len(s) && isTokenByte(s[end]) {
		return at, false
	}
	return skipBlanks(s, end), true
}

// xmlSecrets finds the values of elements that their own name, or a name attribute, shows to be secret.
// An attribute with a telling name is a setting like any other.
func xmlSecrets(s string) (spots []spot) {
	for at := until(s, 0, "<"); at < len(s); at = until(s, at+1, "<") {
		end := until(s, at+1, "<>")
		if end == len(s) || s[end] != '>' {
			continue
		}
		name := s[at+1 : until(s[:end], at+1, " \t\r\n#/")]
		kind := secretName(name[strings.IndexByte(name, ':')+1:])
		for _, label := range []string{"name", "key"} {
			given := xmlAttribute(s[:end], at, label)
			kind = cmp.Or(kind, secretName(s[given.Start:given.End]))
		}
		if kind == "" {
			continue
		}
		for _, value := range []m.Span{xmlAttribute(s[:end], at, "value"), xmlContent(s, end, name)} {
			if value.End > value.Start {
				spots = append(spots, spot{value, kind})
			}
		}
	}
	return spots
}

// xmlAttribute finds an attribute's value in the tag that runs from an offset to the end of s.
func xmlAttribute(s string, at int, name string) m.Span {
	for at = until(s, at, " \t\n"); at < len(s); at = until(s, at, " \t\n") {
		var ok bool
		if at, ok = skipWord(s, at, name); ok && strings.HasPrefix(s[at:], "=") {
			return valueAt(s, skipBlanks(s, at+1), " /")
		}
	}
	return m.Span{}
}

// xmlContent returns the text after the tag that ends at an offset. Unless the element
// is closed or the text stops within a word, the brackets are taken for prose.
func xmlContent(s string, tagEnd int, name string) m.Span {
	const cdata = "<![CDATA["
	start := skipBlanks(s, tagEnd+1)
	end := until(s, start, "<")
	endsTag := strings.HasSuffix(s[:tagEnd], name) || s[tagEnd-1] == '"' || s[tagEnd-1] == '\''
	switch {
	case s[tagEnd-1] == '/':
	case strings.HasPrefix(s[start:], cdata):
		inside, _, _ := strings.Cut(s[start+len(cdata):], "]]>")
		return m.Span{Start: start + len(cdata), End: start + len(cdata) + len(inside)}
	case strings.HasPrefix(s[end:], "</"+name), end == len(s) && endsTag && !strings.Contains(s[tagEnd:], " "):
		return m.Span{Start: start, End: end}
	}
	return m.Span{}
}
