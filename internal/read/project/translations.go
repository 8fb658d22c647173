package project

import (
	"fmt"
	"strings"

	"github.com/headwater-bi/headwater/internal/lang/tmdl"
	"github.com/headwater-bi/headwater/internal/read/jsondoc"
)

// translations sums up a culture's captions, which can be most of a model, without keeping them.
// Order and format make no difference. A weak hash will do, as captions change no number.
type translations struct {
	count int
	sum   uint64
}

func (t translations) String() string {
	if t.count == 0 {
		return ""
	}
	return fmt.Sprintf("%d, with the checksum %016x", t.count, t.sum)
}

// mix extends a hash by one piece of text, as FNV-1a does.
func mix(hash uint64, text string) uint64 {
	const prime = 1099511628211
	for i := range len(text) {
		hash = (hash ^ uint64(text[i])) * prime
	}
	return (hash ^ 0xff) * prime
}

func (t *translations) add(path uint64, property, value string) {
	if value != "" {
		t.count++
		t.sum += mix(mix(path, strings.ToLower(property)), value)
	}
}

func (t *translations) addTMDL(path uint64, nodes []*tmdl.Node) {
	for _, node := range nodes {
		switch {
		case node.Is("annotation"):
		case node.Is("model"):
			t.addTMDL(path, node.Children)
		case node.Name != "":
			t.addTMDL(mix(path, node.Name), node.Children)
		default:
			t.add(path, node.Word, node.Value())
		}
	}
}

func (t *translations) addBIM(path uint64, object jsondoc.Node) {
	for key, value := range object.Members() {
		property, translated := strings.CutPrefix(uncapitalise(key.Text()), "translated")
		switch {
		case translated:
			t.add(path, property, plainText(value))
		case key.Is("model"):
			t.addBIM(path, value)
		case value.IsArray() && !key.Is("annotations"):
			for _, element := range value.Elements() {
				t.addBIM(mix(path, element.Get("name").Text()), element)
			}
		}
	}
}
