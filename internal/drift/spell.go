package drift

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/headwater-bi/headwater/internal/lang/dax"
	"github.com/headwater-bi/headwater/internal/trace/fields"
	"github.com/headwater-bi/headwater/internal/trace/query"
)

// spelling is a property without its layout.
type spelling struct {
	// written has names as they are written. In bound they stand for the parts that they
	// refer to, under their later names, so that following a rename makes no difference.
	written, bound string
}

func same(text string) spelling { return spelling{text, text} }

func (v *version) spell(p *part, q property) spelling {
	if q.empty() {
		return spelling{}
	}
	if q.code == nil {
		return v.spellText(q.text, q.language, cmp.Or(q.node, p.node()))
	}
	var written, bound []string
	for _, text := range q.code {
		s := v.spellText(text, q.language, cmp.Or(q.node, p.node()))
		written, bound = append(written, s.written), append(bound, s.bound)
	}
	slices.Sort(written)
	slices.Sort(bound)
	return spelling{strings.Join(written, "\x00"), strings.Join(bound, "\x00")}
}

func (v *version) spellText(text string, in language, at fields.Node) spelling {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if in == inSources {
		in = languageOf(text)
	}
	switch in {
	case inChoice:
		return same(fold(text))
	case inDAX, inNames:
		return v.spellDAX(text, at)
	case inM:
		return v.spellM(text)
	case inSQL:
		return same(spellSQL(text))
	case inQueryName:
		return spelling{text, v.queryName(text)}
	}
	return same(strings.TrimSpace(text))
}

func languageOf(source string) language {
	switch query.LanguageOf(source) {
	case query.DAX:
		return inDAX
	case query.SQL:
		return inSQL
	case query.BareName:
		return inQueryName
	}
	return inM
}

// unparsed spells text that does not parse, where only the ends of lines are known not to matter.
func unparsed(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return "?" + strings.Join(lines, "\n")
}

// sqlToken keeps whole the rest of a line after # or //, which only some dialects take as a comment.
var sqlToken = regexp.MustCompile(`(?s)'[^']*'|"[^"]*"|\[[^\]]*\]|` + "`[^`]*`" + `|--[^\n]*|/\*.*?\*/|(?:#|//)[^\n]*|[\pL\pN_]+|\S`)

func spellSQL(text string) string {
	if strings.Contains(text, `\'`) || strings.Contains(text, "$$") {
		return unparsed(text) // where a string ends depends on the dialect
	}
	return strings.Join(slices.DeleteFunc(sqlToken.FindAllString(text, -1), func(token string) bool {
		isHint := strings.HasPrefix(token, "/*+") || strings.HasPrefix(token, "/*!")
		return strings.HasPrefix(token, "--") || strings.HasPrefix(token, "/*") && !isHint
	}), "\x00")
}

func (v *version) spellDAX(text string, at fields.Node) spelling {
	tree, problems := dax.Parse(text)
	if problems != nil {
		return same(unparsed(text))
	}
	b := binder{version: v, at: at}
	dax.Walk(tree, func(e dax.Expr) bool {
		if l, ok := e.(*dax.Literal); ok && l.Kind == dax.String {
			b.strings = append(b.strings, fold(l.Value))
		}
		return true
	})
	return spelling{dax.Canonical(tree, nil), dax.Canonical(tree, b.bind)}
}

// binder finds the parts that one expression names.
type binder struct {
	*version
	at fields.Node
	// strings are the expression's own, any of which may name a column that it makes.
	strings []string
}

func (b *binder) bind(e dax.Expr) string {
	switch e := e.(type) {
	case *dax.Name:
		return b.identity(b.table(e.Text))
	case *dax.Call:
		return b.identity(b.find(kindFunction, "", e.Function))
	case *dax.Field:
		if e.Table != "" {
			return b.identity(cmp.Or(b.find(kindColumn, e.Table, e.Name), b.find(kindMeasure, e.Table, e.Name)))
		}
		return b.bare(e.Name)
	}
	return ""
}

// bare spells a name without a table as every part that it may mean.
func (b *binder) bare(name string) string {
	if b.graph == nil {
		return ""
	}
	var candidates []string
	if b.at == (fields.Node{}) { // a report's DAX is not in the graph
		for _, n := range b.graph.Called(fields.Measure, name) {
			candidates = append(candidates, b.identity(b.partOf(n)))
		}
	}
	for _, edge := range b.graph.DependsOn(b.at) {
		if n := edge.Node; (n.Kind == fields.Column || n.Kind == fields.Measure) && fold(n.Name) == fold(name) {
			candidates = append(candidates, b.identity(b.partOf(n)))
		}
	}
	slices.Sort(candidates)
	if candidates != nil && slices.Contains(b.strings, fold(name)) {
		candidates = append(candidates, "made")
	}
	return strings.Join(candidates, "|")
}

// identity leaves out a measure's table, since its name is unique in the model.
func (v *version) identity(p *part) string {
	if p == nil {
		return ""
	}
	name := v.now(p)
	if p.Kind != kindColumn {
		name.Table = ""
	}
	return p.Kind + strconv.Quote(fold(name.Table)) + strconv.Quote(fold(name.Name))
}
