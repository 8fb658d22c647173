package inspect

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTheIndexFindsWhatComparingEveryPairWould(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		sets := make([]set, 30)
		for i := range sets {
			for range random.IntN(30) {
				sets[i] = newSet(append(sets[i], random.Uint64N(13)))
			}
		}
		index := newLikeness(sets)
		for n, ours := range sets {
			var want match
			for other, theirs := range sets[:n] {
				shared := len(slices.DeleteFunc(slices.Clone(ours), func(m uint64) bool { return !slices.Contains(theirs, m) }))
				if share := shared * 100 / max(len(ours)+len(theirs)-shared, 1); share >= mostly && share > want.share {
					want = match{other, share}
				}
			}
			if got, whole := index.closest(n); got != want || !whole {
				t.Fatalf("set %d: got %v, want %v", n, got, want)
			}
			index.add(n)
		}
	}
}

func TestASearchThatIsCutShortSaysSo(t *testing.T) {
	sets := slices.Repeat([]set{{1}}, maxCandidates+2)
	index, last := newLikeness(sets), len(sets)-1
	for n := range last {
		index.add(n)
	}
	if got, whole := index.closest(last); whole || got != (match{0, 100}) {
		t.Errorf("got %v, %t", got, whole)
	}
}
