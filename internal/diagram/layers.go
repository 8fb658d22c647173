package diagram

import (
	"cmp"
	"slices"
)

// layers gives each node its column: the length of the longest path to it,
// with reports and then dashboards after everything else. An edge that closes a
// cycle counts as if reversed, and so ends up pointing left.
func (l lineage) layers() []int {
	order := l.flowOrder()
	layer := slices.Repeat([]int{none}, len(l.nodes))
	first, last, band := 0, none, 0
	for _, i := range order {
		if l.band(i) != band {
			first, band = last+1, l.band(i)
		}
		column := first
		for _, e := range slices.Concat(l.in[i], l.out[i]) {
			column = max(column, layer[e.across(i)]+1)
		}
		layer[i], last = column, max(last, column)
	}
	l.pullRight(layer, order)
	return layer
}

// band is the same for all kinds but reports and dashboards, and in a compact lineage for those too.
func (l lineage) band(i int) int {
	if l.compact {
		return 0
	}
	return max(kindOf(l.nodes[i].Kind).rank-rankModel, 0)
}

// flowOrder lists nodes band by band, each after those that feed it, cycles aside.
func (l lineage) flowOrder() []int {
	var order []int
	seen := make([]bool, len(l.nodes))
	var visit func(int)
	visit = func(i int) {
		if seen[i] {
			return
		}
		seen[i] = true
		for _, e := range l.out[i] {
			visit(e.to)
		}
		order = append(order, i)
	}
	for i := range l.nodes {
		visit(i)
	}
	slices.Reverse(order)
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(l.band(a), l.band(b)) })
	return order
}

// pullRight moves a node next to what it feeds, where that shortens more edges than it lengthens.
// Sources keep the first column.
func (l lineage) pullRight(layer, order []int) {
	last := 0
	for i := range l.nodes {
		if l.band(i) == 0 {
			last = max(last, layer[i])
		}
	}
	for _, i := range slices.Backward(order) {
		if l.band(i) > 0 || kindOf(l.nodes[i].Kind).rank == rankSource || len(l.out[i]) <= len(l.in[i]) {
			continue
		}
		column := last
		for _, e := range l.out[i] {
			column = min(column, layer[e.to]-1)
		}
		free := !slices.ContainsFunc(l.in[i], func(e edge) bool { return layer[e.from] > layer[i] })
		if free && column > layer[i] {
			layer[i] = column
		}
	}
}
