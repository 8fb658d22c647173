package project

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/headwater-bi/headwater/internal/lang/tmdl"
	"github.com/headwater-bi/headwater/internal/read/jsondoc"
	"github.com/headwater-bi/headwater/internal/tabular"
)

// objectKind says how a model.bim writes a kind of TMDL object.
type objectKind struct {
	// list holds the objects, and parent is the keyword of what they may stand in, if that is fixed.
	list, parent string
	// name and value are the keys for the object's name and for what follows its equals sign.
	name, value string
}

var objectKinds = map[string]objectKind{
	"table":                {"tables", "model", "name", "value"},
	"relationship":         {"relationships", "model", "name", "type"},
	"expression":           {"expressions", "model", "name", "expression"},
	"function":             {"functions", "model", "name", "expression"},
	"role":                 {"roles", "model", "name", "value"},
	"datasource":           {"dataSources", "model", "name", "type"},
	"perspective":          {"perspectives", "model", "name", "value"},
	"cultureinfo":          {"cultures", "model", "name", "value"},
	"culture":              {"cultures", "model", "name", "value"},
	"querygroup":           {"queryGroups", "model", "folder", "value"},
	"bindinginfo":          {"bindingInfoCollection", "model", "name", "type"},
	"column":               {"columns", "table", "name", "expression"},
	"measure":              {"measures", "table", "name", "expression"},
	"partition":            {"partitions", "table", "name", ""},
	"hierarchy":            {"hierarchies", "table", "name", "value"},
	"calendar":             {"calendars", "table", "name", "value"},
	"level":                {"levels", "hierarchy", "name", "value"},
	"variation":            {"variations", "column", "name", "value"},
	"calculationitem":      {"calculationItems", "calculationGroup", "name", "expression"},
	"calendarcolumngroup":  {"calendarColumnGroups", "calendar", "", "timeUnit"},
	"member":               {"members", "role", "memberName", "memberType"},
	"tablepermission":      {"tablePermissions", "role", "name", "filterExpression"},
	"columnpermission":     {"columnPermissions", "tablePermission", "name", "metadataPermission"},
	"perspectivetable":     {"tables", "perspective", "name", "value"},
	"perspectivecolumn":    {"columns", "perspectiveTable", "name", "value"},
	"perspectivemeasure":   {"measures", "perspectiveTable", "name", "value"},
	"perspectivehierarchy": {"hierarchies", "perspectiveTable", "name", "value"},
	"extendedproperty":     {"extendedProperties", "", "name", "value"},
}

// singleObjects are objects even when nothing stands in them.
var singleObjects = setOf("kpi calculationGroup refreshPolicy alternateOf relatedColumnDetails dataAccessOptions " +
	"formatStringDefinition detailRowsDefinition defaultDetailRowsDefinition dataCoverageDefinition " +
	"noSelectionExpression multipleOrEmptySelectionExpression")

// nameProperties name one object, and qualifiedProperties a part of a table, under the key given.
var (
	nameProperties      = setOf("sortByColumn column relationship expressionSource dataSource queryGroup baseTable primaryColumn")
	qualifiedProperties = map[string]string{
		"basecolumn": "column", "defaultcolumn": "column", "parametervaluescolumn": "column",
		"defaulthierarchy": "hierarchy", "defaultmeasure": "measure",
	}
)

// setOf holds words in lower case.
func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(strings.ToLower(words)) {
		set[word] = true
	}
	return set
}

// bimWriter writes TMDL declarations as the JSON of a model.bim.
type bimWriter struct {
	json     []byte
	problems []tabular.Problem
	// starts says where each object came from, in order of offset.
	starts []objectStart
}

type objectStart struct {
	offset int
	place  tabular.Place
}

func (w *bimWriter) placeOf(node jsondoc.Node) tabular.Place {
	i, found := slices.BinarySearchFunc(w.starts, node.Offset(), func(s objectStart, offset int) int { return s.offset - offset })
	if !found {
		i--
	}
	return w.starts[max(i, 0)].place
}

func (w *bimWriter) comma() {
	if n := len(w.json); n > 0 && !strings.ContainsRune("{[:", rune(w.json[n-1])) {
		w.json = append(w.json, ',')
	}
}

func (w *bimWriter) raw(s string) { w.json = append(w.json, s...) }

func (w *bimWriter) text(s string) {
	w.comma()
	w.json, _ = jsontext.AppendQuote(w.json, s) // it fails only on text that is not UTF-8, and then repairs it
}

func (w *bimWriter) key(key string) {
	w.text(key)
	w.raw(":")
}

func (w *bimWriter) pair(key, value string) {
	w.key(key)
	w.text(value)
}

func (w *bimWriter) object(d *declaration, kind objectKind) {
	w.comma()
	w.starts = append(w.starts, objectStart{len(w.json), d.place()})
	w.raw("{")
	if kind.name != "" && d.Name != "" {
		w.pair(kind.name, d.Name)
	}
	if d.Description != "" {
		w.pair("description", d.Description)
	}
	if kind.value != "" && d.Form == tmdl.Assigned {
		w.pair(kind.value, d.Value())
	}
	if d.Is("column") && d.Form == tmdl.Assigned {
		w.pair("type", "calculated")
	}
	if d.Is("partition") {
		w.partitionSource(d)
	}
	if d.translations.count > 0 {
		w.pair("translations", d.translations.String())
	}
	w.members(d)
	w.raw("}")
}

// partitionSource joins the kind, which TMDL puts after the partition's name, to the source.
func (w *bimWriter) partitionSource(partition *declaration) {
	at := slices.IndexFunc(partition.members, func(m *declaration) bool { return m.Is("source") })
	kind := partition.Value()
	if at < 0 && (kind == "" || strings.EqualFold(kind, "m") || strings.EqualFold(kind, "calculated")) {
		return
	}
	w.key("source")
	w.raw("{")
	w.pair("type", kind)
	if at >= 0 {
		source := partition.members[at]
		partition.members = slices.Delete(partition.members, at, at+1)
		if source.Form != tmdl.Bare {
			w.pair("expression", source.Value())
		}
		w.members(source)
	}
	w.raw("}")
}

// members writes the properties, and then each list in one piece.
func (w *bimWriter) members(parent *declaration) {
	var (
		order []string
		lists map[string][]*declaration
	)
	for _, m := range parent.members {
		word := strings.ToLower(m.Word)
		list := listOf(m, word, parent)
		if list == "" {
			w.property(m, word)
			continue
		}
		if kind := objectKinds[word]; m.Form != tmdl.Property && kind.parent != "" && !parent.Is(kind.parent) {
			w.problems = append(w.problems, tabular.Problem{Place: m.place(), Reason: misplaced(m.Word, parent.Word)})
			continue
		}
		if lists == nil {
			lists = map[string][]*declaration{}
		}
		if lists[list] == nil {
			order = append(order, list)
		}
		lists[list] = append(lists[list], m)
	}
	for _, list := range order {
		w.key(list)
		w.raw("[")
		for _, m := range lists[list] {
			w.element(m)
		}
		w.raw("]")
	}
}

// listOf names the list in which a model.bim holds a member, or gives "" for a single value.
func listOf(m *declaration, word string, parent *declaration) string {
	switch {
	case word == "groupbycolumn", word == "associatedcolumn", word == "column" && parent.Is("calendarColumnGroup"):
		return m.Word + "s"
	case m.Form == tmdl.Property, singleObjects[word], m.Name == "" && word == "expression":
		return ""
	case m.Name != "":
		return cmp.Or(objectKinds[word].list, m.Word+"s")
	}
	return objectKinds[word].list
}

func (w *bimWriter) element(m *declaration) {
	switch kind, known := objectKinds[strings.ToLower(m.Word)]; {
	case m.Is("groupByColumn"):
		w.comma()
		w.raw("{")
		w.pair("groupingColumn", tmdl.Name(m.Value()))
		w.raw("}")
	case m.Form == tmdl.Property:
		w.text(tmdl.Name(m.Value()))
	case known:
		w.object(m, kind)
	default:
		w.object(m, objectKind{name: "name", value: "value"})
	}
}

func (w *bimWriter) property(m *declaration, word string) {
	switch {
	case m.IsSettings():
		w.settings(m)
	case singleObjects[word] || len(m.members) > 0:
		w.key(m.Word)
		w.object(m, objectKind{value: "expression"})
	case m.Form == tmdl.Bare:
		w.pair(m.Word, "true")
	case word == "fromcolumn", word == "tocolumn":
		w.qualified(m, strings.TrimSuffix(word, "column")+"Table", m.Word)
	case qualifiedProperties[word] != "":
		w.key(m.Word)
		w.raw("{")
		w.qualified(m, "table", qualifiedProperties[word])
		w.raw("}")
	case nameProperties[word]:
		w.pair(m.Word, tmdl.Name(m.Value()))
	default:
		w.pair(m.Word, m.Value())
	}
}

func (w *bimWriter) qualified(m *declaration, tableKey, partKey string) {
	names := tmdl.Names(m.Value())
	if len(names) > 1 {
		w.pair(tableKey, names[0])
	}
	w.pair(partKey, names[len(names)-1])
}

// settings joins the properties of a data source's group of settings to those that are given as JSON.
func (w *bimWriter) settings(m *declaration) {
	w.key(m.Word)
	w.raw("{")
	if value := strings.TrimSpace(m.Value()); strings.HasPrefix(value, "{") && jsontext.Value(value).IsValid() {
		w.raw(strings.TrimSpace(value[1 : len(value)-1]))
	} else if value != "" {
		w.problems = append(w.problems, tabular.Problem{Place: m.place(), Reason: m.Word + " is not a JSON object"})
	}
	w.members(m)
	w.raw("}")
}
