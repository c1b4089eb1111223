package rank

import (
	"math"
	"math/bits"
	"slices"
)

// levels gives each relation a small number: the steps of the layers that hold
// it, and its excess if it is among the reached.
type levels struct {
	// layers are the levels that many relations have, lowest first.
	layers []layer
	// reached are the few that lie above or between the layers.
	reached       []docID
	excess        []uint8
	highestExcess uint8
}

// layer is the relations that have at least some level, a step above the layer before.
type layer struct {
	holders bitset
	step    uint8
}

// A level gets a layer if one relation in layerShare has it, which bounds the
// layers' memory, and at least leastInLayer do: a shorter list is as fast.
const (
	layerShare   = 400
	leastInLayer = 700
)

// newLevels holds the levels of some of so many relations. The others have 0.
func newLevels(relations int, some []docID, levelOf func(docID) uint8) levels {
	var counts [math.MaxUint8 + 1]int
	var highest uint8
	for _, id := range some {
		level := levelOf(id)
		counts[level]++
		highest = max(highest, level)
	}
	var l levels
	// under counts the layers up to each level, and base is the highest of them.
	var under, base [len(counts)]uint8
	listed := 0
	for level := 1; level <= int(highest); level++ {
		under[level], base[level] = under[level-1], base[level-1]
		if counts[level] >= max(relations/layerShare, leastInLayer) {
			l.layers = append(l.layers, layer{newBitset(relations), uint8(level) - base[level]})
			under[level], base[level] = uint8(len(l.layers)), uint8(level)
		} else {
			listed += counts[level]
		}
	}
	l.reached, l.excess = make([]docID, 0, listed), make([]uint8, 0, listed)
	for _, id := range some {
		level := levelOf(id)
		for _, layer := range l.layers[:under[level]] {
			layer.holders.add(id)
		}
		if level > base[level] {
			l.reached, l.excess = append(l.reached, id), append(l.excess, level-base[level])
		}
	}
	if len(l.excess) > 0 {
		l.highestExcess = slices.Max(l.excess)
	}
	return l
}

// each yields the parts of every relation's level.
func (l *levels) each(yield func(id docID, part uint8)) {
	for _, layer := range l.layers {
		for i, word := range layer.holders {
			for ; word != 0; word &= word - 1 {
				yield(docID(i*wordBits+bits.TrailingZeros64(word)), layer.step)
			}
		}
	}
	for i, id := range l.reached {
		yield(id, l.excess[i])
	}
}

// bitset has a bit for each relation.
type bitset []uint64

const wordBits = 64

func newBitset(relations int) bitset { return make(bitset, (relations+wordBits-1)/wordBits) }

func (b bitset) add(id docID) { b[uint32(id)/wordBits] |= 1 << (uint32(id) % wordBits) }

// bit returns 1 if the set has a relation, and otherwise 0.
func (b bitset) bit(id docID) int32 {
	return int32(b[uint32(id)/wordBits] >> (uint32(id) % wordBits) & 1)
}
