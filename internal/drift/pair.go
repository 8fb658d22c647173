package drift

import (
	"slices"

	"github.com/headwater-bi/headwater/internal/tabular"
)

// Pair is one item in two versions. Where a version lacks it, that field is nil.
type Pair[T any] struct{ Before, After *T }

// Pairs is PairsByIdentity, except that where each version has only one item, those are a pair.
func Pairs[T any](before, after []*T, identity func(*T) tabular.Identity) []Pair[T] {
	if len(before) == 1 && len(after) == 1 {
		return []Pair[T]{{before[0], after[0]}}
	}
	return PairsByIdentity(before, after, identity)
}

// PairsByIdentity matches items by id, then by path, then by name, and never chooses between equals.
func PairsByIdentity[T any](before, after []*T, identity func(*T) tabular.Identity) (pairs []Pair[T]) {
	before, after = slices.Clone(before), slices.Clone(after)
	for _, key := range []func(tabular.Identity) string{
		func(i tabular.Identity) string { return i.ItemID },
		func(i tabular.Identity) string { return i.LogicalID },
		func(i tabular.Identity) string { return i.Path },
		func(i tabular.Identity) string { return fold(i.Name) },
	} {
		group := func(items []*T) map[string][]*T {
			groups := map[string][]*T{}
			for _, item := range items {
				groups[key(identity(item))] = append(groups[key(identity(item))], item)
			}
			return groups
		}
		earlier, later := group(before), group(after)
		before = slices.DeleteFunc(before, func(item *T) bool {
			k := key(identity(item))
			if k == "" || len(earlier[k]) != 1 || len(later[k]) != 1 {
				return false
			}
			pairs = append(pairs, Pair[T]{item, later[k][0]})
			after = slices.DeleteFunc(after, func(other *T) bool { return other == later[k][0] })
			return true
		})
	}
	for _, item := range before {
		pairs = append(pairs, Pair[T]{Before: item})
	}
	for _, item := range after {
		pairs = append(pairs, Pair[T]{After: item})
	}
	return pairs
}

// PairReports is Pairs for reports.
func PairReports(before, after []*tabular.Report) []Pair[tabular.Report] {
	return Pairs(before, after, func(r *tabular.Report) tabular.Identity { return r.Identity })
}
