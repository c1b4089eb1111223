package rank

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// Exhaustive reads the same levels as Top, so it could not show one that was stored wrongly.
func TestLayersAndExcessAddUpToEachLevel(t *testing.T) {
	const relations = 10 * leastInLayer
	random := rand.New(rand.NewPCG(5, 6))
	want, common := make([]uint8, relations), []uint8{0, 7, 40, 200}
	var some []docID
	for id := range want {
		if want[id] = common[random.IntN(len(common))]; random.IntN(5) == 0 {
			want[id] = uint8(random.Uint32())
		}
		if want[id] > 0 {
			some = append(some, docID(id))
		}
	}
	stored := newLevels(relations, some, func(id docID) uint8 { return want[id] })
	if len(stored.layers) != len(common)-1 || len(stored.reached) == 0 {
		t.Fatalf("%d layers and %d listed; want a layer for each common level, and a list of the rest", len(stored.layers), len(stored.reached))
	}
	got := make([]uint8, relations)
	stored.each(func(id docID, part uint8) { got[id] += part })
	if !slices.Equal(got, want) {
		t.Error("the parts do not add up to the levels that were stored")
	}
}
