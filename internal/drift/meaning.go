package drift

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/tabular"
)

// Meaning hashes what a model offers and computes. Layout, order, descriptions, formats and
// tags make no difference. Anything that [Compare] classes as meaning or breaking does, and
// so does an added field, since its removal could break.
//
// It is "" for a model whose schema is unknown. A scan's hash covers only what the scan
// holds, and never equals a definition's.
func Meaning(model *tabular.Model) string {
	v := newVersion(Side{Model: model})
	if !v.known() {
		return ""
	}
	lines := []string{fmt.Sprint("scanned ", v.scanned())}
	for _, p := range v.parts {
		key := keyOf(p.Kind, p.Table, p.Name)
		if p.Kind == kindRelationship || p.Kind == kindPartition {
			key.Name = "" // these are generated
		}
		lines = append(lines, fmt.Sprintf("%q %q", key, v.definition(p)))
	}
	slices.Sort(lines)
	sum := sha256.Sum256([]byte(strings.Join(lines, "\n")))
	return hex.EncodeToString(sum[:])
}
