package rank

import "math/bits"

// sieve bounds what a question's layers give each relation, 64 relations at a time.
//
// It rounds the layers' points to a few units, and adds them as binary numbers are
// added on paper, with a bitset for each digit. The bound only decides which
// relations are scored, so the rounding has no part in any score.
type sieve struct {
	layers []weighted
	// words is the length of every bitset.
	words int
	// most is the sum of all their points.
	most int32
	// A relation has at most spare points, and unit for each that its digits count.
	unit, spare int32
	// digits are the lowest first.
	digits []bitset

	// The rest is working memory: what is to be added to a digit, and the sets that
	// are written over. Carries take turns, as one digit's are read for the next.
	addends []bitset
	sums    shelf
	carries [2]shelf
}

func newSieve(relations int) sieve {
	empty := shelf{relations: relations}
	return sieve{words: len(newBitset(relations)), sums: empty, carries: [2]shelf{empty, empty}}
}

// shelf keeps bitsets from one question to the next.
type shelf struct {
	relations int
	sets      []bitset
}

func (s *shelf) first(count int) []bitset {
	for len(s.sets) < count {
		s.sets = append(s.sets, newBitset(s.relations))
	}
	return s.sets[:count]
}

// weighted is a layer, with what it adds to a score.
type weighted struct {
	holders       bitset
	points, units int32
}

// unitsInHeaviest trades the work of adding against that of scoring what passes in vain.
const unitsInHeaviest = 4

// fill adds up the layers.
func (s *sieve) fill() {
	s.digits = s.sums.first(bits.Len32(uint32(s.round())))
	var carried []bitset
	for digit, sum := range s.digits {
		s.addends = append(s.addends[:0], carried...)
		for _, l := range s.layers {
			if l.units>>digit&1 != 0 {
				s.addends = append(s.addends, l.holders)
			}
		}
		if len(s.addends)%2 == 0 {
			clear(sum)
		} else {
			copy(sum, s.addends[len(s.addends)-1])
		}
		carried = s.carries[digit%2].first(len(s.addends) / 2)
		for i, carry := range carried {
			addTwo(sum, s.addends[2*i], s.addends[2*i+1], carry)
		}
	}
}

// round gives each layer its units, and returns their sum.
func (s *sieve) round() (units int32) {
	var heaviest int32
	s.most, s.spare = 0, 0
	for _, l := range s.layers {
		s.most, heaviest = s.most+l.points, max(heaviest, l.points)
	}
	s.unit = 1 + heaviest/unitsInHeaviest
	for i := range s.layers {
		l := &s.layers[i]
		l.units = (l.points + s.unit/2) / s.unit
		units, s.spare = units+l.units, s.spare+max(0, l.points-l.units*s.unit)
	}
	return units
}

// addTwo adds two bits to each bit of sum. Inlined, it would keep its counter in memory.
//
//go:noinline
func addTwo(sum, a, b, carry bitset) {
	a, b, carry = a[:len(sum)], b[:len(sum)], carry[:len(sum)]
	for i, old := range sum {
		x, y := a[i], b[i]
		sum[i], carry[i] = old^x^y, x&y|(x^y)&old
	}
}

// exact returns what the layers give a relation.
func (s *sieve) exact(id docID) (points int32) {
	for i := range s.layers {
		points += s.layers[i].points * s.layers[i].holders.bit(id)
	}
	return points
}

// bound returns no less than exact, at less cost.
func (s *sieve) bound(id docID) int32 {
	var units int32
	for i := len(s.digits) - 1; i >= 0; i-- {
		units = 2*units + s.digits[i].bit(id)
	}
	return s.spare + units*s.unit
}

// next returns the first relation, from one on, whose bound is at least some
// points. If there is none, it returns a number past the last.
func (s *sieve) next(from docID, points int32) docID {
	least := uint32(max(0, points-s.spare+s.unit-1) / s.unit)
	if least == 0 {
		return from
	}
	lowest := bits.TrailingZeros32(least)
	wanted := ^uint64(0) << (from % wordBits)
	for word := int(from / wordBits); word < s.words && least>>len(s.digits) == 0; word++ {
		enough := ^uint64(0)
		for i := lowest; i < len(s.digits); i++ {
			if digit := s.digits[i][word]; least>>i&1 != 0 {
				enough &= digit
			} else {
				enough |= digit
			}
		}
		if enough &= wanted; enough != 0 {
			return docID(word*wordBits + bits.TrailingZeros64(enough))
		}
		wanted = ^uint64(0)
	}
	return docID(s.words * wordBits)
}
