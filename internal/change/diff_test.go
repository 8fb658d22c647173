package change

import (
	"encoding/binary"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/headwater-bi/headwater/internal/approval"
	"github.com/headwater-bi/headwater/internal/impact"
)

const savedDiff = `{"summary": {"breaking": 1, "meaning": 2, "safe": 3, "unchecked": 0, "tenant": []}, "rows": [
 {"change": "renamed", "kind": "table", "table": null, "name": "Verkäufe", "new_name": "Sales", "severity": "breaking", "direct": true, "item": "Shop"},
 {"change": "changed", "kind": "measure", "table": "Sales", "name": "Net", "severity": "meaning", "direct": true, "item": "Shop"},
 {"change": "changed", "kind": "relationship", "name": "r1", "severity": "meaning", "direct": true, "item": "Shop"},
 {"change": "removed", "kind": "column", "table": "Days", "name": "Year", "severity": "safe", "direct": true, "item": "Shop"},
 {"change": "changed", "kind": "column", "table": "Days", "name": "Day", "severity": "safe", "direct": true, "item": "Shop"},
 {"change": "added", "kind": "measure", "table": "Days", "name": "Count", "severity": "safe", "direct": true, "item": "Shop"}]}`

func TestADiffGivesTheSameChangesHoweverItIsSaved(t *testing.T) {
	wide, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+strings.ReplaceAll(savedDiff, "\n", "\r\n"))))
	want := []impact.Changed{
		{Node: nodeOf("table", "", "Verkäufe"), Breaking: true}, {Node: nodeOf("measure", "Verkäufe", "Net")}, {},
		{Node: nodeOf("column", "Days", "Year"), Breaking: true},
	}
	for name, content := range map[string]string{
		"plain": savedDiff, "mark": "\ufeff" + savedDiff, "UTF-16": string(wide), "Windows-1252": strings.ReplaceAll(savedDiff, "ä", "\xe4"),
	} {
		d, err := readDiff(approval.File{Content: []byte(content)})
		if got := (&attached{Edits: d.edits, Unchecked: d.unchecked}).changes(); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %v, %v", name, got, err)
		}
	}
}

func TestABadDiffIsRefusedWithItsCause(t *testing.T) {
	for content, cause := range map[string]string{
		savedDiff[:200]:  "cannot be read as JSON",
		"3 changes: 1 …": "cannot be read as JSON",
		`{"rows": [{}]}`: "not the JSON of a diff",
		`{"summary": {"breaking": 0, "meaning": 0, "safe": 0}}`:    "lists no change",
		strings.Replace(savedDiff, `: "meaning",`, `: "mild",`, 1): "row 2",
	} {
		if _, err := readDiff(approval.File{Name: "d.json", Content: []byte(content)}); !refused(err) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.30s gives %v, not %q", content, err, cause)
		}
	}
}

func TestRowsCutFromADiffAreUnchecked(t *testing.T) {
	d, err := readDiff(approval.File{Content: []byte(strings.Replace(savedDiff, `"safe": 3`, `"safe": 5`, 1))})
	if err != nil || d.unchecked != 2 {
		t.Errorf("got %d, %v", d.unchecked, err)
	}
}
