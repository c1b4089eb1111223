package cli

import "testing"

func TestPacingLeavesRoomWithinTheBudgets(t *testing.T) {
	for live := int64(1 << 20); live < 4*largeBudget; live += 1 << 20 {
		percent, limit := pacing(live)
		peak := min(limit, live+live*int64(percent)/100)
		switch roomy := live + live/2; {
		case peak < live+live/4:
			t.Fatalf("%d MiB live: a peak of %d MiB leaves too little room", live>>20, peak>>20)
		case roomy < smallBudget && peak > smallBudget, roomy < largeBudget && peak > largeBudget:
			t.Fatalf("%d MiB live: a peak of %d MiB passes a budget that would do", live>>20, peak>>20)
		}
	}
}
