package catalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/read/jsondoc"
	"github.com/headwater-bi/headwater/internal/read/scan"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/tabular"
	"github.com/headwater-bi/headwater/internal/trace"
	"github.com/headwater-bi/headwater/internal/trace/query"
)

// PartRow is a table, column, measure, query, role or filter of a model,
// a dataflow's entity or attribute, or a dashboard's tile.
type PartRow struct {
	Kind  string      `json:"kind" table:"Part"`
	Table answer.Text `json:"table" table:"Table,omitempty"`
	Name  string      `json:"name" table:"Name"`
	// Detail is a data type, a storage mode, a role's members, what an entity links to, or what a tile shows.
	Detail      answer.Text `json:"detail" table:"Detail,omitempty"`
	Hidden      bool        `json:"hidden" table:"Hidden,omitempty"`
	Description answer.Text `json:"description"`
	// Expression is DAX, and Query is Power Query with a blank line between partitions. Both have their credentials masked.
	Expression answer.Text `json:"expression"`
	Query      answer.Text `json:"query"`
	// OneLine is the DAX as it fits a terminal's table.
	OneLine string `json:"-" table:"DAX,omitempty"`
}

// GapSecret is the kind of gap that says where a credential was masked.
const GapSecret = "secret_in_query"

var partOrder = []string{"table", "column", "measure", "filter", "role", "query", "entity", "attribute", "tile"}

func (s Scope) addParts(ctx context.Context, a *Profile, item *store.Item, up *Graph) (size tabular.Size, err error) {
	for _, step := range up.Steps(item.ID) {
		for _, title := range step.Tiles {
			if item.Kind == estate.Dashboard {
				a.Rows = append(a.Rows, PartRow{Kind: "tile", Name: title, Detail: answer.Text(Describe(up.Items[step.To], nil))})
			}
		}
	}
	if item.Schema != "" {
		if size, err = s.addSchema(ctx, a, item); err != nil {
			return size, err
		}
	}
	if item.Kind == estate.Dataflow {
		if err := s.addMashup(ctx, a, item); err != nil {
			return size, err
		}
	}
	switch {
	case item.Kind == estate.Model && size.Tables == 0:
		a.Gaps = append(a.Gaps, SchemaGap(item, up.Workspaces))
	case item.Kind == estate.Model && item.SchemaProblem != "":
		a.Gaps = append(a.Gaps, answer.Gap{Kind: "schema_stale", Subject: answer.Text(item.ID), Reason: Sentence("about its schema: %s", item.SchemaProblem)})
	case len(item.Unread) > 0:
		a.Gaps = append(a.Gaps, UnreadGap(item))
	}
	slices.SortFunc(a.Rows, compareParts)
	return size, nil
}

// compareParts keeps a table's parts together, ahead of those that belong to no table.
func compareParts(a, b PartRow) int {
	if (a.Table == "") != (b.Table == "") {
		return cmp.Compare(b.Table, a.Table)
	}
	return cmp.Or(CompareNames(a.Table, b.Table), slices.Index(partOrder, a.Kind)-slices.Index(partOrder, b.Kind),
		CompareNames(a.Name, b.Name), cmp.Compare(a.Detail, b.Detail), cmp.Compare(a.Expression, b.Expression))
}

func (s Scope) addSchema(ctx context.Context, a *Profile, item *store.Item) (tabular.Size, error) {
	data, err := s.View.Blob(ctx, item.Schema)
	if err != nil {
		return tabular.Size{}, err
	}
	model, skipped, err := scan.ParseSchema(jsondoc.Valid(data))
	if err != nil {
		return tabular.Size{}, err
	}
	if len(skipped) > 0 {
		a.Gaps = append(a.Gaps, answer.Gap{Kind: GapUnreadRecord, Subject: answer.Text(item.ID),
			Reason: Sentence("%s of its schema could not be read", answer.Count(len(skipped), "part"))})
	}
	queries := trace.Queries(model)
	a.Rows = append(a.Rows, modelParts(model, queries)...)
	a.Gaps = append(a.Gaps, secretGaps(item, Secrets(model, queries))...)
	return model.Size(), nil
}

func modelParts(model *tabular.Model, queries *query.Document) (rows []PartRow) {
	add := func(kind, table, name, detail, description, dax string, hidden bool) *PartRow {
		dax = MaskDAX(dax)
		rows = append(rows, PartRow{Kind: kind, Table: answer.Text(table), Name: name, Detail: answer.Text(detail), Hidden: hidden,
			Description: answer.Text(description), Expression: answer.Text(dax), OneLine: strings.Join(strings.Fields(dax), " ")})
		return &rows[len(rows)-1]
	}
	for _, t := range model.Tables {
		if trace.Loaded(&t) {
			add("table", t.Name, t.Name, t.StorageMode, t.Description, "", t.Hidden).Query = maskedQuery(queries, t.Name)
		} else {
			// A scan does not say which language this is, so it is masked as both.
			add("table", t.Name, t.Name, t.StorageMode, t.Description, query.Mask(strings.Join(t.Sources, "\n\n")), t.Hidden)
		}
		for _, c := range t.Columns {
			add("column", t.Name, c.Name, c.DataType, c.Description, c.Expression, c.Hidden)
		}
		for _, m := range t.Measures {
			add("measure", t.Name, m.Name, "", m.Description, m.Expression, m.Hidden)
		}
	}
	for _, e := range model.Expressions {
		add("query", "", e.Name, "", e.Description, "", false).Query = maskedQuery(queries, e.Name)
	}
	for _, r := range model.Roles {
		add("role", "", r.Name, strings.Join(slices.Sorted(slices.Values(r.Members)), ", "), "", "", false)
		for _, f := range r.Filters {
			add("filter", f.Table, r.Name, "", "", f.Expression, false)
		}
	}
	return rows
}

// addMashup lists a dataflow's queries. Its entities, and the gap for a missing definition, come with the admin data.
func (s Scope) addMashup(ctx context.Context, a *Profile, item *store.Item) error {
	definitions, err := s.DataflowDefinitions(ctx, []string{item.ID})
	if err != nil {
		return err
	}
	queries := query.ParseSection(definitions[item.ID].Mashup)
	for _, name := range queries.Names() {
		a.Rows = append(a.Rows, PartRow{Kind: "query", Name: name, Query: maskedQuery(queries, name)})
	}
	a.Gaps = append(a.Gaps, secretGaps(item, Secrets(&tabular.Model{}, queries))...)
	return nil
}

func maskedQuery(queries *query.Document, name string) answer.Text {
	return answer.Text(strings.Join(queries.Masked(name), "\n\n"))
}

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
	return out.String() + dax[done:], secrets
}

// nextDAX measures the string, comment, quoted name or single byte that starts the text.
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
	return 1, false
}

// maskPiece hands a string or comment to Power Query's masking, with the name of the variable that it is the value of.
func maskPiece(before, piece string) (string, []query.Secret) {
	const nearby = 100
	prefix := ""
	words := strings.Fields(strings.ReplaceAll(before[max(0, len(before)-nearby):], "=", " = "))
	if n := len(words); piece[0] == '-' {
		prefix = "//"
	} else if n >= 3 && words[n-1] == "=" && strings.EqualFold(words[n-3], "VAR") {
		prefix = "let " + words[n-2] + " = "
	}
	document := query.NewDocument([]query.Query{{Texts: []string{prefix + piece}}})
	return strings.TrimPrefix(document.Masked("")[0], prefix), document.Secrets()
}
