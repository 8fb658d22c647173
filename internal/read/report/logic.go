package report

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/headwater-bi/headwater/internal/read/jsondoc"
	"github.com/headwater-bi/headwater/internal/tabular"
)

// ReadLogic reads the conditions and calculations of a report that was read from fsys. It returns
// nil if they cannot all be known, as for a report that is paginated, faulty or inside a package.
func ReadLogic(fsys fs.FS, r *tabular.Report) tabular.Logic {
	if r.Format == "paginated" || len(r.Problems) > 0 {
		return nil
	}
	l := logicReader{folder{newReader(r.Path, r.Format), fsys}, tabular.Logic{}}
	if r.Format == "legacy" {
		l.file(l.named(r.Path, "report.json"), l.legacyLogic)
	} else {
		in := func(file string, at tabular.Scope) { l.file(file, func(n jsondoc.Node) { l.gather(at, n, false) }) }
		in(l.named(l.named(r.Path, "definition"), "report.json"), tabular.Scope{})
		for _, page := range r.Pages {
			l.file(page.Place.File, func(n jsondoc.Node) {
				l.gather(tabular.Scope{Page: page.Name}, n, false)
				l.interactions(page.Name, n.List("visualInteractions"))
			})
			for _, v := range page.Visuals {
				in(v.Place.File, tabular.Scope{Page: page.Name, Visual: v.Name})
			}
		}
		for _, b := range r.Bookmarks {
			l.file(b.Place.File, l.bookmarkLogic)
		}
	}
	if len(l.Problems) > 0 {
		return nil
	}
	return l.logic
}

type logicReader struct {
	folder
	logic tabular.Logic
}

// named finds an entry of a folder in any case.
func (l logicReader) named(dir, name string) string {
	for _, entry := range l.entries(dir) {
		if strings.EqualFold(entry.Name(), name) {
			name = entry.Name()
		}
	}
	return path.Join(dir, name)
}

func (l logicReader) legacyLogic(root jsondoc.Node) {
	filters := func(parent jsondoc.Node, at tabular.Scope) {
		l.embedded(parent, "filters", func(n jsondoc.Node) { l.gather(at, n, false) })
	}
	filters(root, tabular.Scope{})
	l.embedded(root, "config", func(config jsondoc.Node) {
		for _, b := range config.List("bookmarks") {
			l.bookmarkLogic(b)
		}
	})
	for _, section := range root.List("sections") {
		page := l.text(section.Get("name"))
		filters(section, tabular.Scope{Page: page})
		l.embedded(section, "config", func(config jsondoc.Node) { l.interactions(page, config.List("relationships")) })
		for i, container := range section.List("visualContainers") {
			l.embedded(container, "config", func(config jsondoc.Node) {
				at := tabular.Scope{Page: page, Visual: cmp.Or(l.text(config.Get("name")), strconv.Itoa(i))}
				l.gather(at, config, false)
				filters(container, at)
			})
		}
	}
}

func (l logicReader) bookmarkLogic(n jsondoc.Node) {
	l.gather(tabular.Scope{Bookmark: l.text(n.Get("name"))}, n.Get("explorationState"), false)
	for _, child := range n.List("children") {
		l.bookmarkLogic(child)
	}
}

// interactionTypes has PBIR's words under the legacy format's numbers.
var interactionTypes = map[string]string{"0": "Default", "1": "DataFilter", "2": "HighlightFilter", "3": "NoFilter"}

// interactions gives each of a page's to the visual that it acts on.
func (l logicReader) interactions(page string, list []jsondoc.Node) {
	for _, n := range list {
		how := formula(n.Get("type"))
		if how = cmp.Or(interactionTypes[how], how); how != "Default" {
			at := tabular.Scope{Page: page, Visual: l.text(n.Get("target"))}
			rules := l.logic[at]
			rules.Interactions = append(rules.Interactions, how+" from "+n.Get("source").Text())
			l.logic[at] = rules
		}
	}
}

// gather looks for rules in a value. inWell is set among the fields that a visual shows.
func (l logicReader) gather(at tabular.Scope, n jsondoc.Node, inWell bool) {
	rules := l.logic[at]
	switch {
	case n.IsArray():
		for _, element := range n.Elements() {
			l.gather(at, element, inWell)
		}
		return
	case !n.Get("Where").Absent():
		rules.Conditions = append(rules.Conditions, formula(n))
	case !n.Get("groupName").Absent() && !n.Get("filterChanges").Absent():
		if n.Get("filterChanges").Raw() == "true" {
			rules.Interactions = append(rules.Interactions, "synced as "+n.Get("groupName").Text())
		}
	case inWell && !n.Get("NativeVisualCalculation").Absent():
		rules.Calculations = append(rules.Calculations, strings.Clone(n.Get("NativeVisualCalculation").Get("Expression").Text()))
	case inWell && slices.ContainsFunc([]string{"Aggregation", "Arithmetic", "Percentile", "SparklineData"}, func(key string) bool { return n.Get(key).IsObject() }):
		rules.Calculations = append(rules.Calculations, formula(n))
	default:
		for key, value := range n.Members() {
			if !key.Is("selector") && !key.Is("cachedDisplayNames") {
				l.gather(at, value, inWell || key.Is("queryState") || key.Is("Select"))
			}
		}
		return
	}
	l.logic[at] = rules
}

// choices spell the numbers that stand for words.
var choices = map[string][]string{
	"function":       {"sum", "average", "distinct count", "minimum", "maximum", "count", "median", "standard deviation", "variance"},
	"comparisonkind": {"=", ">", ">=", "<", "<="},
}

// formula writes an expression of a report's query language, without its aliases and labels.
func formula(n jsondoc.Node) string {
	var parts []string
	switch {
	case n.IsArray():
		for _, element := range n.Elements() {
			parts = append(parts, formula(element))
		}
	case !n.IsObject():
		if number, ok := n.Number(); ok && !n.IsString() {
			return strconv.FormatFloat(number, 'f', -1, 64)
		}
		return strings.Clone(n.Text())
	case !n.Get("Property").Absent():
		return "[" + n.Get("Property").Text() + "]"
	default:
		for key, value := range n.Members() {
			parts = append(parts, formulaOfMember(strings.ToLower(key.Text()), value))
		}
		slices.Sort(parts)
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

func formulaOfMember(key string, value jsondoc.Node) string {
	text := formula(value)
	switch key {
	case "version", "name", "nativereferencename", "entity", "schema", "type", "sourceref", "annotations":
		return ""
	case "from", "where", "condition", "expression", "expressions", "column", "measure", "literal", "value":
		return text
	case "values": // the order in which they were ticked
		var rows []string
		for _, row := range value.Elements() {
			rows = append(rows, formula(row))
		}
		text = strings.Join(slices.Sorted(slices.Values(rows)), "; ")
	}
	if i, err := strconv.Atoi(text); err == nil && i >= 0 && i < len(choices[key]) {
		return choices[key][i]
	}
	return key + "(" + text + ")"
}
