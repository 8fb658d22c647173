package m

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Inside returns the span of a token without its quotes.
func (t Token) Inside() Span {
	inside := t.Span
	switch t.Kind {
	case Text:
		inside.Start++
	case Quoted:
		inside.Start += len(`#"`)
	case Verbatim:
		inside.Start += len(`#!"`)
	default:
		return inside
	}
	if !t.Unclosed {
		inside.End--
	}
	return inside
}

// Value returns what a token says: quotes are removed and escapes undone.
func (t Token) Value(src string) string {
	inside := t.Inside()
	s := src[inside.Start:inside.End]
	if inside == t.Span || strings.IndexByte(s, '"') < 0 && strings.IndexByte(s, '#') < 0 {
		return s
	}
	return unescape(s)
}

func unescape(s string) string {
	var out strings.Builder
	out.Grow(len(s))
	for i := 0; i < len(s); i++ {
		if s[i] == '#' {
			if decoded, size := escapes(s[i:]); size > 0 {
				out.WriteString(decoded)
				i += size - 1
				continue
			}
		}
		out.WriteByte(s[i])
		if s[i] == '"' {
			i++
		}
	}
	return out.String()
}

// escapes decodes a leading #(a,b), and a #( that directly follows, since the halves
// of a surrogate pair may be written apart. The size is 0 if s starts with no valid escape.
func escapes(s string) (decoded string, size int) {
	var units []uint16
	for strings.HasPrefix(s[size:], "#(") {
		more, n := escapeList(s[size+2:], units)
		if n == 0 {
			break
		}
		units, size = more, size+2+n
	}
	return string(utf16.Decode(units)), size
}

func escapeList(s string, units []uint16) (_ []uint16, size int) {
	const longest = len("0010FFFF,")
	for {
		end := strings.IndexAny(s[size:min(len(s), size+longest)], ",)")
		if end < 0 {
			return nil, 0
		}
		r, ok := escape(s[size : size+end])
		if !ok {
			return nil, 0
		}
		if utf16.IsSurrogate(r) {
			units = append(units, uint16(r))
		} else {
			units = utf16.AppendRune(units, r)
		}
		if size += end + 1; s[size-1] == ')' {
			return units, size
		}
	}
}

func escape(name string) (rune, bool) {
	switch name {
	case "cr":
		return '\r', true
	case "lf":
		return '\n', true
	case "tab":
		return '\t', true
	case "#":
		return '#', true
	}
	code, err := strconv.ParseUint(name, 16, 21)
	return rune(code), err == nil && (len(name) == 4 || len(name) == 8)
}

// Position returns the line and column, both from 1, of an offset. Columns count characters.
func Position(src string, offset int) (line, column int) {
	before := src[:max(0, min(offset, len(src)))]
	start := strings.LastIndexByte(before, '\n') + 1
	return strings.Count(before, "\n") + 1, utf8.RuneCountInString(before[start:]) + 1
}
