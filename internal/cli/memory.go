package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// relaxCollector lets the heap grow by a fixed amount between collections, or double
// once it is larger than that. Commands keep little and discard a lot, so the default,
// which collects each time a small heap doubles, costs them a quarter of their time.
func relaxCollector() {
	if os.Getenv("GOGC") == "" {
		tuneCollector()
	}
}

func tuneCollector() {
	const headroom, smallestHeap = 96 << 20, 4 << 20
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(max(100, headroom*100/max(live[0].Value.Uint64(), smallestHeap))))
	// The cleanup runs after the next collection, which finds the marker unreachable.
	runtime.AddCleanup(new([32]byte), func(struct{}) { tuneCollector() }, struct{}{})
}
