package company

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Files is an item's definition, by path.
type Files map[string][]byte

// Encrypts reports whether an item's label keeps its definition from being read.
func (t *Tenant) Encrypts(item *Item) bool { return slices.Contains(t.EncryptingLabels, item.LabelID) }

func indented[T any](value T) []byte {
	data, _ := json.Marshal(value, json.Deterministic(true), jsontext.WithIndent("  ")) // only strings and numbers
	return data
}

// newFiles starts a definition with the file that names its item.
func newFiles(kind string, item *Item) Files {
	return Files{".platform": indented(map[string]map[string]string{
		"metadata": {"type": kind, "displayName": item.Name},
		"config":   {"version": "2.0", "logicalId": ID(item.ID, "logical")},
	})}
}

// splitField reads Table[Name], or [Name] for a measure.
func splitField(field string) (table, name string) {
	table, name, _ = strings.Cut(strings.TrimSuffix(field, "]"), "[")
	return table, name
}

// Definition gives nil for a dataflow that is not Gen2.
func (d *Dataflow) Definition() Files {
	if !d.Gen2 {
		return nil
	}
	files := newFiles("Dataflow", &d.Item)
	files["mashup.pq"] = []byte(d.Document())
	files["queryMetadata.json"] = indented(map[string]string{"formatVersion": "202502", "name": d.Name})
	return files
}
