package project

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/headwater-bi/headwater/internal/read/jsondoc"
	"github.com/headwater-bi/headwater/internal/tabular"
)

// These list, by their paths without names, the properties that have fields of their own.
var (
	modelFields = setOf("name defaultMode tables roles dataSources expressions functions relationships " +
		"perspectives cultures/linguisticMetadata")
	tableFields = setOf("name description isHidden dataCategory columns measures partitions defaultDetailRowsDefinition/expression " +
		under("refreshPolicy", "sourceExpression pollingExpression rollingWindowPeriods rollingWindowGranularity "+
			"incrementalPeriods incrementalGranularity incrementalPeriodsOffset") +
		under("hierarchies", "name levels/name levels/ordinal levels/column") + "calendars/name " +
		under("calculationGroup", "precedence calculationItems/name calculationItems/ordinal") +
		under("calculationGroup/calculationItems", itemFields) + under("calculationGroup/noSelectionExpression", itemFields) +
		under("calculationGroup/multipleOrEmptySelectionExpression", itemFields))
	columnFields = setOf("name description isHidden dataType type expression sourceColumn sortByColumn formatString summarizeBy " +
		"dataCategory displayFolder isKey isUnique isNullable alternateOf/baseColumn alternateOf/baseTable relatedColumnDetails/groupByColumns " +
		"columnOriginTable columnOriginColumn " + under("variations", "name isDefault relationship defaultHierarchy defaultColumn"))
	// The engine works out a measure's dataType from its expression.
	measureFields = setOf("name description isHidden expression formatString dataCategory displayFolder dataType " +
		"formatStringDefinition/expression detailRowsDefinition/expression " + under("kpi", "targetExpression statusExpression trendExpression"))
	partitionFields = setOf("name mode dataCoverageDefinition/expression " +
		under("source", "type expression query entityName schemaName expressionSource dataSource"))
	relationshipFields = setOf("name isActive fromTable fromColumn toTable toColumn fromCardinality toCardinality " +
		"crossFilteringBehavior securityFilteringBehavior joinOnDateBehavior relyOnReferentialIntegrity")
	expressionFields = setOf("name description expression")
	roleFields       = setOf("name modelPermission members " +
		under("tablePermissions", "name filterExpression metadataPermission columnPermissions/name columnPermissions/metadataPermission"))
	sourceFields = setOf("name type connectionString provider password credential/password credential/key " +
		under("connectionDetails", "protocol address/server address/database address/url address/path"))
)

const itemFields = "expression formatStringDefinition/expression"

func under(parent, paths string) string {
	return parent + "/" + strings.ReplaceAll(paths, " ", " "+parent+"/") + " "
}

// bookkeeping is what tools and the engine write for themselves, anywhere in a model.
var bookkeeping = setOf("annotations changedProperties lineageTag sourceLineageTag modifiedTime structureModifiedTime refreshedTime " +
	"state errorMessage attributeHierarchy refreshBookmark")

// defaults are the values that a file may leave out. For any other property they are "false" and "default".
var defaults = map[string]string{
	"isavailableinmdx": "true", "kind": "m", "policytype": "basic", "type": "singleColumn", "dataview": "full", "defaultdataview": "full",
	"directlakebehavior": "automatic", "displayordinal": "0", "tabledetailposition": "-1", "alternatesourceprecedence": "0",
	"mode": "import", "maxconnections": "10", "timeout": "0", "datasourcedefaultmaxconnections": "10", "summarization": "groupBy",
	"defaultpowerbidatasourceversion": "powerBI_V1", "valuefilterbehavior": "automatic", "selectionexpressionbehavior": "automatic",
}

// others lists the properties of an object that are not among its fields.
func others(node jsondoc.Node, fields map[string]bool) []tabular.Property {
	f := flattener{fields: fields}
	f.object(node, "", "")
	slices.SortFunc(f.found, compareProperties)
	return f.found
}

type flattener struct {
	fields map[string]bool
	found  []tabular.Property
}

// object adds an object's members. name is the path to it, and shape that path in lower case without names.
func (f *flattener) object(node jsondoc.Node, name, shape string) {
	for key, value := range node.Members() {
		word := strings.ToLower(key.Text())
		if bookkeeping[word] || f.fields[shape+word] || value.Absent() {
			continue
		}
		name := name + uncapitalise(key.Text())
		switch {
		case word == "extendedproperties":
			for _, extended := range value.Elements() {
				f.add(name+"/"+extended.First("name"), canonicalJSON(extended.Get("value")))
			}
		case word == "translations" && value.IsObject():
			var t translations
			if t.addBIM(0, value); t.count > 0 {
				f.add(name, t.String())
			}
		case value.IsObject():
			f.object(value, name+"/", shape+word+"/")
		case value.IsArray() && slices.ContainsFunc(value.Elements(), jsondoc.Node.IsObject):
			for i, element := range value.Elements() {
				f.object(element, name+"/"+cmp.Or(element.First("name", "folder", "timeUnit"), strconv.Itoa(i))+"/", shape+word+"/")
			}
		default:
			if text := plainText(value); !isDefault(word, text) {
				f.add(name, text)
			}
		}
	}
}

func (f *flattener) add(name, value string) {
	f.found = append(f.found, tabular.Property{Name: name, Value: value})
}

func isDefault(word, value string) bool {
	return value == "" || strings.EqualFold(value, "default") || strings.EqualFold(value, cmp.Or(defaults[word], "false"))
}

func plainText(node jsondoc.Node) string {
	if !node.IsArray() {
		return strings.ReplaceAll(node.Text(), "\r\n", "\n")
	}
	var lines []string
	for _, line := range node.Elements() {
		lines = append(lines, cmp.Or(line.Text(), strings.Trim(line.Raw(), `"`)))
	}
	return strings.Join(lines, "\n")
}

// canonicalJSON gives one spelling for a value, whether it is written as JSON or as text that holds JSON.
func canonicalJSON(node jsondoc.Node) string {
	written := node.Raw()
	if !node.IsObject() {
		written = plainText(node)
	}
	if value := jsontext.Value(written); value.Canonicalize() == nil {
		return string(value)
	}
	return written
}

// modelOthers gives each perspective as one property, which lists its members.
func modelOthers(node jsondoc.Node) []tabular.Property {
	properties := others(node, modelFields)
	for _, perspective := range node.List("perspectives") {
		var lines []string
		for _, p := range others(perspective, nil) {
			if member, ok := strings.CutSuffix(p.Name, "/name"); ok {
				lines = append(lines, member)
			} else {
				lines = append(lines, p.Name+" = "+p.Value)
			}
		}
		properties = append(properties, tabular.Property{Name: "perspectives/" + perspective.First("name"), Value: strings.Join(lines, "\n")})
	}
	slices.SortFunc(properties, compareProperties)
	return properties
}

func compareProperties(a, b tabular.Property) int {
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Value, b.Value))
}

// uncapitalise gives a key or a choice as a model.bim spells it.
func uncapitalise(s string) string {
	if s == "" || s[0] < 'A' || s[0] > 'Z' {
		return s
	}
	return strings.ToLower(s[:1]) + s[1:]
}
