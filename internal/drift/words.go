package drift

import (
	"maps"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
)

// some lists a few names, and counts the rest.
func some(names []string) string {
	const most = 3
	if len(names) > most+1 {
		names = append(slices.Clone(names[:most]), answer.Number(len(names)-most)+" more")
	}
	return answer.List(names)
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func phrase(kind, label string) string {
	return "the " + strings.ReplaceAll(kind, "_", " ") + " " + label
}
