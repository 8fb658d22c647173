package query

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/headwater-bi/headwater/internal/lang/m"
)

// scanCall finds the secrets whose name is in one argument and whose value is in another.
func (s *secrets) scanCall(sh *sheet, opener int) {
	if sh.kind(opener-1) != m.Identifier {
		return
	}
	switch sh.word(opener - 1) {
	case "Text.Format":
		s.scanFormat(sh, opener, "")
	case "Record.AddField":
		if args := sh.items(opener); len(args) > 2 {
			s.suspect(stretch{sheet: sh, start: args[2], kind: s.fieldKind(sh.ownerOfCall(opener), stretch{sheet: sh, start: args[1]})})
		}
	case "Record.FromList":
		if args := sh.items(opener); len(args) > 1 {
			s.scanFieldList(sh.ownerOfCall(opener), stretch{sheet: sh, start: args[0]}, stretch{sheet: sh, start: args[1]})
		}
	}
}

// ownerOfCall is the name that a call's result is bound to, if any.
func (sh *sheet) ownerOfCall(opener int) string {
	if sh.kind(opener-2) == m.Equal {
		return sh.word(opener - 3)
	}
	return ""
}

// fieldKind judges the name that an expression gives, or the variable that holds it.
func (s *secrets) fieldKind(owner string, name stretch) SecretKind {
	for _, d := range s.definitions(name) {
		word := d.sheet.word(d.start)
		kind := secretName(word)
		if d.sheet.kind(d.start) == m.Text {
			kind = secretField(owner, word)
		}
		if kind != "" {
			return kind
		}
	}
	return ""
}

func (s *secrets) scanFieldList(owner string, values, names stretch) {
	kinds := map[string]SecretKind{}
	for _, d := range s.definitions(names) {
		if d.sheet.kind(d.start) != m.LeftBrace {
			continue
		}
		for i, at := range d.sheet.items(d.start) {
			if kind := s.fieldKind(owner, stretch{sheet: d.sheet, start: at}); kind != "" {
				kinds[strconv.Itoa(i)] = kind
			}
		}
	}
	s.suspectMembers(values, kinds)
}

// scanFormat follows the arguments that take the place of a secret in a template, or all if the result is one.
func (s *secrets) scanFormat(sh *sheet, opener int, result SecretKind) {
	args := sh.items(opener)
	if len(args) < 2 {
		return
	}
	kinds := map[string]SecretKind{}
	for _, d := range s.definitions(stretch{sheet: sh, start: args[0]}) {
		if d.sheet.kind(d.start) == m.Text {
			inside := d.sheet.tokens[d.start].Inside()
			markPlaceholders(kinds, d.sheet.text[inside.Start:inside.End], result)
		}
	}
	s.suspectMembers(stretch{sheet: sh, start: args[1]}, kinds)
}

// markPlaceholders notes the kind of secret, if any, that each position or name in a template stands for.
func markPlaceholders(kinds map[string]SecretKind, template string, otherwise SecretKind) {
	const nearby = 10
	spots := scanText(template, false)
	for at := until(template, 0, "#"); at < len(template); at = until(template, at+1, "#") {
		for len(spots) > 0 && spots[0].End <= at {
			spots = spots[1:]
		}
		switch key := placeholder(template[at:]); {
		case key == "":
		case len(spots) > 0 && spots[0].Start <= at:
			kinds[key] = spots[0].kind
		case endsInScheme(template[max(0, at-nearby):at]):
			kinds[key] = Token
		case otherwise != "":
			kinds[key] = otherwise
		}
	}
}

// placeholder returns what is inside the #{0} or #[name] that starts a text.
func placeholder(s string) string {
	const longest = 80
	s = s[:min(len(s), longest)]
	if !strings.HasPrefix(s, "#{") && !strings.HasPrefix(s, "#[") || !strings.ContainsAny(s, "}]") {
		return ""
	}
	return s[2:until(s, 2, "}]")]
}

// withoutPlaceholders keeps a template readable, as its secrets are elsewhere.
func withoutPlaceholders(s string, spots []spot) []spot {
	return slices.DeleteFunc(spots, func(found spot) bool {
		key := placeholder(s[found.Start:found.End])
		return key != "" && len(key)+len("#{}") == found.End-found.Start
	})
}

// suspectMembers queues the items of a list by position, or the fields of a record by name.
func (s *secrets) suspectMembers(of stretch, kinds map[string]SecretKind) {
	if len(kinds) == 0 {
		return
	}
	written := false
	for _, d := range s.definitions(of) {
		sh, opener := d.sheet, d.sheet.kind(d.start)
		if opener != m.LeftBrace && opener != m.LeftBracket {
			continue
		}
		written = true
		for i, at := range sh.items(d.start) {
			key := strconv.Itoa(i)
			if opener == m.LeftBracket {
				key, at = sh.fieldAt(at)
			}
			s.suspect(stretch{sheet: sh, start: at, kind: kinds[key]})
		}
	}
	if !written {
		// There is no telling which part is the secret.
		of.kind = slices.Min(slices.Collect(maps.Values(kinds)))
		s.suspect(of)
	}
}

// fieldAt returns the name of the field that starts at a token, and where its value starts.
func (sh *sheet) fieldAt(start int) (name string, value int) {
	sign := start + 1
	for sh.kind(sign).InFieldName() {
		sign++
	}
	return sh.nameBefore(sign, true), sign + 1
}

// definitions lists the terms of an expression, and those of whatever its names are bound to.
func (s *secrets) definitions(of stretch) (terms []stretch) {
	const most = 64
	for queue := []stretch{of}; len(queue) > 0 && len(terms) < most; queue = queue[1:] {
		sh := queue[0].sheet
		for i, end := queue[0].start, sh.end(queue[0].start, false); i < end && len(terms) < most; i = sh.closer[i] + 1 {
			term := stretch{sheet: sh, start: i}
			if sh.kind(i) == m.Ampersand || slices.Contains(terms, term) {
				continue
			}
			if terms = append(terms, term); isName(sh.kind(i)) {
				queue = s.appendBound(queue, sh, sh.word(i))
			}
			if next := sh.kind(i + 1); isName(sh.kind(i)) && (next == m.LeftBracket || next == m.LeftBrace) {
				// A lookup is no list or record.
				i++
			}
		}
	}
	return terms
}

func (s *secrets) appendBound(to []stretch, sh *sheet, name string) []stretch {
	sh.index()
	for _, b := range sh.named[name] {
		to = append(to, stretch{sheet: sh, start: b.value})
	}
	for _, query := range s.byName[name] {
		to = append(to, stretch{sheet: query})
	}
	return to
}
