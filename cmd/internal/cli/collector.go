package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// The collector keeps a run within the first of these budgets that leaves it room.
const (
	smallBudget = 256 << 20
	largeBudget = 10 * smallBudget
)

// paceCollector spends memory to save time, unless the user has set the collector.
func paceCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		followLiveHeap()
	}
}

func followLiveHeap() {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	percent, limit := pacing(int64(sample[0].Value.Uint64()))
	debug.SetGCPercent(percent)
	debug.SetMemoryLimit(limit)
	// The next collection frees this object, and so sets the pace for the one after.
	runtime.AddCleanup(new(*int), func(struct{}) { followLiveHeap() }, struct{}{})
}

// pacing returns by how much the heap may outgrow what is live, and its limit. The
// limit stays above what is live, which would otherwise be collected without pause.
func pacing(live int64) (percent int, limit int64) {
	const crowded, tightest, roomiest = smallBudget * 2 / 3, 25, 300
	if live <= crowded {
		return roomiest, smallBudget
	}
	// The room that the small budget left opens up by degrees, and fully at four times the size.
	opened := roomiest * (live - crowded) / (3 * crowded)
	return int(min(roomiest, tightest+opened)), max(largeBudget, live+live/2)
}
