package inspect

import (
	"cmp"
	"hash/fnv"
	"slices"
	"strings"
)

// mostly is the percentage of their combined members that two sets must share to be alike.
const mostly = 70

// maxCandidates bounds the comparisons for one set, and so keeps the whole search linear.
const maxCandidates = 2000

// set holds the hashes of its members, in order, each once.
type set []uint64

func member(parts ...string) uint64 { return hash(nameKey(strings.Join(parts, "\x00"))) }

func hash(text string) uint64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(text)) // a hash never fails
	return h.Sum64()
}

func newSet(members []uint64) set {
	slices.Sort(members)
	return slices.Clip(slices.Compact(members))
}

// overlap gives the percentage that two sets share, or 0 as soon as it cannot reach the least wanted.
func overlap(a, b set, least int) int {
	total, shared := len(a)+len(b), 0
	for len(a) > 0 && len(b) > 0 {
		if most := shared + min(len(a), len(b)); most*100 < least*(total-most) {
			return 0
		}
		switch {
		case a[0] < b[0]:
			a = a[1:]
		case a[0] > b[0]:
			b = b[1:]
		default:
			a, b, shared = a[1:], b[1:], shared+1
		}
	}
	return shared * 100 / max(total-shared, 1)
}

// likeness finds the sets that are mostly the same as another. Two such sets must
// share one of their rarest members, so only those are indexed.
type likeness struct {
	sets      []set
	frequency map[uint64]int
	indexed   map[uint64][]int
	// met holds, for each set, one more than the last set that it was compared with.
	met []int
}

func newLikeness(sets []set) *likeness {
	l := &likeness{sets, map[uint64]int{}, map[uint64][]int{}, make([]int, len(sets))}
	for _, s := range sets {
		for _, m := range s {
			l.frequency[m]++
		}
	}
	return l
}

// rarest returns more members than the set could fail to share with one like it.
func (l *likeness) rarest(n int) []uint64 {
	members := slices.Clone(l.sets[n])
	slices.SortFunc(members, func(a, b uint64) int { return cmp.Or(l.frequency[a]-l.frequency[b], cmp.Compare(a, b)) })
	return members[:min(len(members), len(members)*(100-mostly)/100+1)]
}

// add lets a set be found.
func (l *likeness) add(n int) {
	for _, m := range l.rarest(n) {
		l.indexed[m] = append(l.indexed[m], n)
	}
}

// match is the added set that is most like another, the earliest of equals. Its share is 0 if none is alike.
type match struct{ set, share int }

func (m match) better(other match) bool {
	return m.share > other.share || m.share == other.share && m.set < other.set
}

// closest also reports whether it could look at every candidate.
func (l *likeness) closest(n int) (best match, whole bool) {
	compared := 0
	for _, m := range l.rarest(n) {
		for _, other := range l.indexed[m] {
			if l.met[other] == n+1 {
				continue
			}
			if compared++; compared > maxCandidates {
				return best, false
			}
			l.met[other] = n + 1
			if found := (match{other, overlap(l.sets[n], l.sets[other], mostly)}); found.share >= mostly && found.better(best) {
				best = found
			}
		}
	}
	return best, true
}
