package query

import (
	"strings"

	"github.com/headwater-bi/headwater/internal/lang/m"
)

// stretch is an expression whose value is a secret.
type stretch struct {
	sheet *sheet
	start int
	// operand ends the expression at the next &.
	operand bool
	kind    SecretKind
}

// lead is a name in a sheet, or with no sheet a query, or with a position an argument of a function.
type lead struct {
	sheet    *sheet
	name     string
	argument int
}

// suspect queues a stretch, unless it has no kind.
func (s *secrets) suspect(st stretch) {
	if st.kind != "" && !s.seen[st] {
		s.seen[st], s.queue = true, append(s.queue, st)
	}
}

// first reports whether a lead is new.
func (s *secrets) first(l lead) bool {
	known := s.followed[l]
	s.followed[l] = true
	return !known
}

// scan finds what a text itself shows to be a secret.
func (s *secrets) scan(sh *sheet) {
	if kind := secretName(sh.name); kind != "" && sh.kind(0) != m.LeftBrace {
		s.suspect(stretch{sheet: sh, kind: kind})
	}
	for _, b := range sh.bindings {
		s.scanBinding(sh, b)
	}
	for _, t := range sh.comments {
		sh.addSpots(t.Start, scanText(strings.TrimSuffix(sh.text[t.Start:t.End], "*/"), true))
	}
	for i, t := range sh.tokens {
		switch {
		case t.Kind == m.Text || t.Kind == m.Verbatim:
			s.scanLiteral(sh, i)
		case t.Kind == m.LeftParen && sh.isParameterList(i):
			for _, at := range sh.items(i) {
				if sh.word(at) == "optional" {
					at++
				}
				if kind := secretName(sh.word(at)); kind != "" {
					s.followParameter(sh, sh.word(at), kind)
				}
			}
		case t.Kind == m.LeftParen:
			s.scanCall(sh, i)
		}
	}
}

func (s *secrets) scanBinding(sh *sheet, b binding) {
	isField := sh.kind(b.opener) == m.LeftBracket
	owner := ""
	if isField && sh.kind(b.opener-1) == m.Equal {
		owner = sh.word(b.opener - 2)
	}
	if isField && sh.kind(b.opener-1) == m.LeftBrace && sh.kind(b.opener-2) != m.Equal && strings.EqualFold(b.name, "key") {
		// This is how some connectors navigate.
		return
	}
	if kind := secretField(owner, b.name); kind != "" {
		s.suspect(stretch{sheet: sh, start: b.value, kind: kind})
	}
}

func (s *secrets) scanLiteral(sh *sheet, i int) {
	inside := sh.tokens[i].Inside()
	body := sh.text[inside.Start:inside.End]
	sh.addSpots(inside.Start, withoutPlaceholders(body, scanText(body, false)))
	kind := awaitsSecret(body)
	if kind == "" && sh.kind(i+1) == m.Ampersand {
		kind = endsInSecret(body)
	}
	switch next := sh.kind(i + 1); {
	case kind == "" && body == ":" && next == m.Ampersand && sh.insideCallOf(i, "Text.ToBinary"):
		s.suspect(stretch{sh, i + 2, true, Password})
	case kind == "":
	case next == m.Ampersand || next == m.Comma && sh.kind(i+2) != m.Text:
		s.suspect(stretch{sh, i + 2, true, kind})
	case next != m.EOF && next != m.Comma && !closes(next) && sh.tokens[i+1].Start == sh.tokens[i].End:
		// A lost quotation mark has turned the literals that follow inside out.
		start := sh.tokens[i].End
		secret, _, _ := strings.Cut(sh.text[start:], `"`)
		sh.addSpots(start, []spot{{m.Span{End: len(secret)}, kind}})
	}
	sh.addSpots(inside.Start, []spot{{sh.loginPassword(i, body), Password}})
}

// loginPassword finds the password in the user:password of basic authentication, or in Oracle's user/password@host.
func (sh *sheet) loginPassword(i int, body string) m.Span {
	if user, password, ok := strings.Cut(body, ":"); ok && sh.insideCallOf(i, "Text.ToBinary") &&
		!strings.ContainsAny(user, ` {"`) && !strings.HasPrefix(password, "//") {
		return m.Span{Start: len(user) + 1, End: len(body)}
	}
	if slash := strings.IndexByte(body, '/'); slash > 0 && sh.word(i-2) == "Oracle.Database" {
		return m.Span{Start: slash + 1, End: strings.LastIndexByte(body, '@')}
	}
	return m.Span{}
}

// insideCallOf reports whether a token is among the first few in a function's arguments.
func (sh *sheet) insideCallOf(i int, function string) bool {
	const few = 4
	for at := i - 1; at >= max(1, i-few); at-- {
		if sh.kind(at) == m.LeftParen {
			return sh.closer[at] > i && sh.word(at-1) == function
		}
	}
	return false
}

func (sh *sheet) addSpots(offset int, spots []spot) {
	for _, found := range spots {
		if found.End > found.Start {
			sh.spots = append(sh.spots, spot{m.Span{Start: found.Start + offset, End: found.End + offset}, found.kind})
		}
	}
}

// follow masks the literals that an expression's value is made of, and queues what it refers to.
func (s *secrets) follow(st stretch) {
	sh := st.sheet
	end := sh.end(st.start, st.operand)
	for i := st.start; i < end; i++ {
		switch t := sh.tokens[i]; t.Kind {
		case m.Text, m.Verbatim:
			inside := t.Inside()
			body := sh.text[inside.Start:inside.End]
			sh.addSpots(inside.Start, withoutPlaceholders(body, []spot{{secretPart(body), st.kind}}))
		case m.Number:
			if i == st.start && t.End-t.Start >= 4 && (i+1 == end || sh.kind(i+1) == m.Meta) {
				sh.addSpots(0, []spot{{t.Span, st.kind}})
			}
		case m.Identifier, m.Quoted:
			i = s.followReference(st, i)
		case m.If:
			for i < end && sh.kind(i) != m.Then {
				i = sh.closer[i] + 1
			}
		case m.Meta:
			i = s.followMetadata(st, i+1)
		case m.Let:
			if sh.kind(sh.closer[i]) == m.In {
				i = sh.closer[i]
			}
		case m.LeftParen, m.LeftBrace:
			s.suspectItems(st, i)
			i = sh.closer[i]
		case m.LeftBracket:
			// A record's fields are judged by their own names.
			i = sh.closer[i]
		}
	}
}

func (s *secrets) suspectItems(st stretch, opener int) {
	if st.sheet.isParameterList(opener) {
		return
	}
	for _, start := range st.sheet.items(opener) {
		s.suspect(stretch{sheet: st.sheet, start: start, kind: st.kind})
	}
}

// followMetadata masks a parameter's default and suggested values, and returns the index of the record's end.
func (s *secrets) followMetadata(st stretch, opener int) int {
	sh := st.sheet
	if sh.kind(opener) != m.LeftBracket {
		return opener
	}
	for _, field := range sh.items(opener) {
		if name := sh.word(field); name == "DefaultValue" || name == "List" {
			s.suspect(stretch{sheet: sh, start: field + 2, kind: st.kind})
		}
	}
	return sh.closer[opener]
}

// followReference handles a name with the calls and lookups after it, and returns the index of their end.
func (s *secrets) followReference(st stretch, at int) int {
	sh, name := st.sheet, st.sheet.word(at)
	last, field := at, ""
	for k := sh.kind(last + 1); opens(k) && k != m.Let; k = sh.kind(last + 1) {
		opener := last + 1
		if last = sh.closer[opener]; k == m.LeftBracket {
			field = sh.nameBefore(last, true)
		}
		if k == m.LeftParen && opener == at+1 && field == "" && sh.kind(last+1) != m.LeftBracket {
			s.followCall(st, name, opener)
		}
	}
	if field == "" || !s.followField(sh, name, field, st.kind) {
		s.followName(sh, name, st.kind)
	}
	return last
}

// followCall goes into the arguments that can end up in a function's result.
func (s *secrets) followCall(st stretch, function string, opener int) {
	namespace, _, dotted := strings.Cut(function, ".")
	if function == "Text.Format" {
		s.scanFormat(st.sheet, opener, st.kind)
	}
	switch {
	case function == "#table" || function == "Table.FromRows":
		// The rows hold the secrets. The column names do not.
		if args, i := st.sheet.items(opener), strings.Count(function, "#"); i < len(args) {
			s.suspect(stretch{sheet: st.sheet, start: args[i], kind: st.kind})
		}
	case !dotted && !strings.HasPrefix(function, "#"), namespace == "Text", namespace == "Binary", namespace == "Uri":
		s.suspectItems(st, opener)
	}
}

// followField looks for a field's definition nearby and in the query that it is taken from.
func (s *secrets) followField(sh *sheet, owner, field string, kind SecretKind) (found bool) {
	for _, in := range append([]*sheet{sh}, s.byName[owner]...) {
		in.index()
		if len(in.named[field]) > 0 {
			found = true
			s.followName(in, field, kind)
		}
	}
	return found
}

// followName queues every definition that a name could refer to.
func (s *secrets) followName(sh *sheet, name string, kind SecretKind) {
	if !s.first(lead{sheet: sh, name: name}) {
		return
	}
	sh.index()
	for _, b := range sh.named[name] {
		s.suspect(stretch{sheet: sh, start: b.value, kind: kind})
	}
	s.followParameter(sh, name, kind)
	for _, query := range s.byName[name] {
		s.suspect(stretch{sheet: query, kind: kind})
	}
}

// followParameter queues what is passed for a parameter, under the function's own name or its query's.
func (s *secrets) followParameter(sh *sheet, name string, kind SecretKind) {
	sh.index()
	for _, p := range sh.parameters[name] {
		for _, function := range []string{p.function, sh.name} {
			if function != "" && s.first(lead{name: function, argument: p.position + 1}) {
				s.followArgument(function, p.position, kind)
			}
		}
	}
}

func (s *secrets) followArgument(function string, position int, kind SecretKind) {
	for _, caller := range s.sheets {
		caller.index()
		for _, opener := range caller.calls[function] {
			if args := caller.items(opener); position < len(args) {
				s.suspect(stretch{sheet: caller, start: args[position], kind: kind})
			}
		}
	}
}
