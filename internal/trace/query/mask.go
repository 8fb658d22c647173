package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/lang/m"
)

// SecretKind says what sort of credential was found.
type SecretKind string

// The kinds of credential.
const (
	Password SecretKind = "password"
	Key      SecretKind = "key"
	Token    SecretKind = "token"
)

// Secret is where a credential is written in a query. It never holds the value.
type Secret struct {
	Query string
	Line  int
	Kind  SecretKind
}

// Secrets lists the credentials in the document, once for each line and kind.
func (d *Document) Secrets() []Secret {
	var found []Secret
	for _, sh := range d.findSecrets().sheets {
		line, counted := 1, 0
		for _, s := range sh.spots {
			line, counted = line+strings.Count(sh.text[counted:s.Start], "\n"), s.Start
			if secret := (Secret{sh.name, line, s.kind}); len(found) == 0 || found[len(found)-1] != secret {
				found = append(found, secret)
			}
		}
	}
	return found
}

// Masked returns a query's texts with passwords, keys and tokens replaced,
// including those that only another query's use shows to be one.
func (d *Document) Masked(name string) []string {
	var texts []string
	s := d.findSecrets()
	for _, sh := range s.byName[name] {
		texts = append(texts, s.masked(sh))
	}
	return texts
}

// Mask hides the credentials in one text, such as a whole section document. The text need not parse.
func Mask(text string) string {
	return NewDocument([]Query{{Texts: []string{text}}}).Masked("")[0]
}

// MayHoldSecret is a quick test of the inside of one literal or comment, and of the name that it is bound to. False is certain.
func MayHoldSecret(name, inside string, comment bool) bool {
	return name != "" && secretName(name) != "" || len(scanText(inside, comment)) > 0
}

// spot is a secret's place in a text.
type spot struct {
	m.Span
	kind SecretKind
}

// secrets finds the credentials of a document. It works on tokens, so faulty text is no obstacle.
type secrets struct {
	sheets []*sheet
	byName map[string][]*sheet
	// queue holds the expressions that are known to give a secret, and are yet to be followed.
	queue []stretch
	seen  map[stretch]bool
	// followed are the names and parameters whose definitions have been queued.
	followed map[lead]bool
	// copies replaces a secret wherever else it is written.
	copies *strings.Replacer
}

func (d *Document) findSecrets() *secrets {
	if d.secrets != nil {
		return d.secrets
	}
	s := &secrets{byName: map[string][]*sheet{}, seen: map[stretch]bool{}, followed: map[lead]bool{}}
	for _, q := range d.members {
		for _, text := range q.Texts {
			sh := newSheet(q.Name, text)
			s.sheets, s.byName[q.Name] = append(s.sheets, sh), append(s.byName[q.Name], sh)
		}
	}
	for _, sh := range s.sheets {
		s.scan(sh)
	}
	for ; len(s.queue) > 0; s.queue = s.queue[1:] {
		s.follow(s.queue[0])
	}
	s.finish()
	d.secrets = s
	return s
}

// finish puts the spots in order, and learns the values that are long enough to be recognised elsewhere.
func (s *secrets) finish() {
	const telling = 8
	var pairs []string
	for _, sh := range s.sheets {
		slices.SortStableFunc(sh.spots, func(a, b spot) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
		merged := sh.spots[:0]
		for _, next := range sh.spots {
			if last := len(merged) - 1; last >= 0 && next.Start < merged[last].End {
				merged[last].End = max(merged[last].End, next.End)
			} else if sh.text[next.Start:next.End] != estate.Masked {
				merged = append(merged, next)
			}
		}
		sh.spots = merged
		for _, found := range merged {
			if secret := sh.text[found.Start:found.End]; len(secret) >= telling && !isWords(secret) {
				pairs = append(pairs, secret, estate.Masked)
			}
		}
	}
	if len(pairs) > 0 {
		s.copies = strings.NewReplacer(pairs...)
	}
}

// scrub masks the secrets that went into an address.
func (s *secrets) scrub(address string) string {
	const shortest = 4
	for _, sh := range s.sheets {
		for _, found := range sh.spots {
			if secret := sh.text[found.Start:found.End]; len(secret) >= shortest {
				address = strings.ReplaceAll(address, strings.ReplaceAll(secret, `""`, `"`), estate.Masked)
			}
		}
	}
	return hide(address, scanText(address, false))
}

func (s *secrets) masked(sh *sheet) string {
	text := hide(sh.text, sh.spots)
	if s.copies != nil {
		return s.copies.Replace(text)
	}
	return text
}

// hide replaces spots, which are in order.
func hide(text string, spots []spot) string {
	if len(spots) == 0 {
		return text
	}
	var out strings.Builder
	done := 0
	for _, found := range spots {
		if found.Start >= done {
			out.WriteString(text[done:found.Start])
			out.WriteString(estate.Masked)
		}
		done = max(done, found.End)
	}
	return out.String() + text[done:]
}
