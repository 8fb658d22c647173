package catalog

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/tabular"
	"github.com/headwater-bi/headwater/internal/trace"
	"github.com/headwater-bi/headwater/internal/trace/query"
)

// GapSecret is the kind of gap that says where a credential was masked.
const GapSecret = "secret_in_query"

// Secret is where a credential is written. It never holds the value.
type Secret struct {
	// Part is "query", or the kind of part whose DAX holds it.
	Part, Table, Name string
	Line              int
	Kind              query.SecretKind
}

// String says what was found and where.
func (s Secret) String() string {
	return fmt.Sprintf(`a %s is written in line %d of the %s "%s"`, s.Kind, s.Line, s.Part, s.Name)
}

func secretGaps(item *store.Item, secrets []Secret) (gaps []answer.Gap) {
	for _, secret := range secrets {
		gaps = append(gaps, answer.Gap{Kind: GapSecret, Subject: answer.Text(item.ID),
			Reason: Sentence("%s; it is masked here, but whoever can read the definition has it", secret)})
	}
	return gaps
}

// Secrets lists the credentials in a model's queries, and in the DAX of its tables, columns, measures and filters.
func Secrets(model *tabular.Model, queries *query.Document) (found []Secret) {
	for _, s := range queries.Secrets() {
		found = append(found, Secret{Part: "query", Name: s.Query, Line: s.Line, Kind: s.Kind})
	}
	inDAX := func(part, table, name, dax string) {
		_, secrets := maskDAX(dax)
		for _, s := range secrets {
			found = append(found, Secret{part, table, name, s.Line, s.Kind})
		}
	}
	for _, t := range model.Tables {
		if !trace.Loaded(&t) {
			inDAX("table", t.Name, t.Name, strings.Join(t.Sources, "\n\n"))
		}
		for _, c := range t.Columns {
			inDAX("column", t.Name, c.Name, c.Expression)
		}
		for _, m := range t.Measures {
			inDAX("measure", t.Name, m.Name, m.Expression)
		}
	}
	for _, r := range model.Roles {
		for _, f := range r.Filters {
			inDAX("filter", f.Table, r.Name, f.Expression)
		}
	}
	return slices.Compact(found)
}

// MaskDAX hides the credentials in an expression's strings and comments. It need not parse.
func MaskDAX(dax string) string {
	masked, _ := maskDAX(dax)
	return masked
}

// maskDAX leaves code alone, where Product[Key] = 5 would look like a setting.
func maskDAX(dax string) (masked string, secrets []query.Secret) {
	var out strings.Builder
	done := 0
	for at, line := 0, 0; at < len(dax); {
		size, isText := nextDAX(dax[at:])
		piece := dax[at : at+size]
		if isText {
			if hidden, found := maskPiece(dax[:at], piece); found != nil {
				out.WriteString(dax[done:at] + hidden)
				done = at + size
				for _, s := range found {
					secrets = append(secrets, query.Secret{Line: line + s.Line, Kind: s.Kind})
				}
			}
		}
		at, line = at+size, line+strings.Count(piece, "\n")
	}
	if done == 0 {
		return dax, nil
	}
	return out.String() + dax[done:], secrets
}

// nextDAX measures the string, comment, quoted name or run of code that starts the text.
func nextDAX(text string) (size int, isText bool) {
	through := func(from int, closer string) int {
		if i := strings.Index(text[from:], closer); i >= 0 {
			return from + i + len(closer)
		}
		return len(text)
	}
	switch {
	case text[0] == '"':
		for size < len(text) && text[size] == '"' {
			size = through(size+1, `"`)
		}
		return size, true
	case strings.HasPrefix(text, "--"), strings.HasPrefix(text, "//"):
		return through(2, "\n"), true
	case strings.HasPrefix(text, "/*"):
		return through(2, "*/"), true
	case text[0] == '[' && strings.Contains(text, "]"):
		return through(1, "]"), false
	case text[0] == '\'' && strings.Contains(text[1:], "'"):
		return through(1, "'"), false
	}
	if i := strings.IndexAny(text[1:], `"-/['`); i >= 0 {
		return 1 + i, false
	}
	return len(text), false
}

// maskPiece hands a string or comment to Power Query's masking, with the name of the variable that it is the value of.
func maskPiece(before, piece string) (string, []query.Secret) {
	name, prefix := "", ""
	inside := strings.TrimSuffix(piece, "*/")
	if piece[0] == '"' {
		name, inside = variableBefore(before), strings.TrimSuffix(piece[1:], `"`)
	}
	if !query.MayHoldSecret(name, inside, piece[0] != '"') {
		return piece, nil
	}
	if piece[0] == '-' {
		prefix = "//"
	} else if name != "" {
		prefix = "let " + name + " = "
	}
	document := query.NewDocument([]query.Query{{Texts: []string{prefix + piece}}})
	return strings.TrimPrefix(document.Masked("")[0], prefix), document.Secrets()
}

// variableBefore gives the name of the variable whose value comes next, or "".
func variableBefore(dax string) string {
	const nearby = 100
	declared, assigns := strings.CutSuffix(strings.TrimSpace(dax[max(0, len(dax)-nearby):]), "=")
	if !assigns {
		return ""
	}
	words := strings.FieldsFunc(declared, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("=(,", r) })
	if n := len(words); n >= 2 && strings.EqualFold(words[n-2], "VAR") {
		return words[n-1]
	}
	return ""
}
