package rank

import (
	"cmp"
	"math"
	"slices"

	"example.com/blindspot/catalog"
)

// ranker is the working memory for one question at a time.
//
// It sums what few relations have of the question's terms, relation by relation.
// What many have, such as a column of every fifth table, would cost a pass over the
// catalog for each term; the sieve finds the few for which that can matter.
type ranker struct {
	ix       *Index
	analyser *analyser
	entries  map[string]*wordEntry
	reach    reach
	contest  contest

	words   []word
	text    []byte
	clauses []clause
	// clauseOf gives each term's position in clauses, from 1, and 0 for the others.
	clauseOf []int32

	// sums is what the lists give each relation, on top of floor. The floor
	// rises above all sums for each search, which saves clearing them. A sum is
	// below it if no list reached the relation, and equal to it once that is scored.
	sums           []int32
	floor, ceiling int32
	lists          []list
	sieve          sieve
	// widespread is set if a term has layers, and so reaches relations that are in no list.
	widespread bool
	best       []scored
}

// list is what few relations have of a term.
type list struct {
	*levels
	// points is for each level, and most for the highest.
	points, most int32
}

// scored is a relation with its score.
type scored struct {
	doc   docID
	score int32
}

func (s scored) beats(other scored) bool {
	return s.score > other.score || s.score == other.score && s.doc < other.doc
}

// compare sorts the best first.
func (s scored) compare(other scored) int {
	return cmp.Or(cmp.Compare(other.score, s.score), cmp.Compare(s.doc, other.doc))
}

func newRanker(ix *Index) *ranker {
	return &ranker{
		ix: ix, analyser: newAnalyser(), entries: map[string]*wordEntry{},
		reach: reach{strength: make([]float64, len(ix.docs))}, sieve: newSieve(len(ix.docs)),
		clauseOf: make([]int32, len(ix.terms)), sums: make([]int32, len(ix.docs)),
	}
}

// ask returns a ranker that is ready to search for a question, to be released after.
func (ix *Index) ask(question string) *ranker {
	r := ix.rankers.Get().(*ranker)
	r.read(question)
	for i := range r.clauses {
		r.count(&r.clauses[i].term.levels, r.clauses[i].points())
	}
	r.widespread = len(r.sieve.layers) > 0
	r.count(&ix.prior, priorPoints)
	r.sieve.fill()
	slices.SortFunc(r.lists, func(a, b list) int { return len(a.reached) - len(b.reached) })
	return r
}

// count makes some levels a part of every score.
func (r *ranker) count(l *levels, points int32) {
	if len(l.reached) > 0 {
		r.lists = append(r.lists, list{l, points, points * int32(l.highestExcess)})
	}
	for _, layer := range l.layers {
		r.sieve.layers = append(r.sieve.layers, weighted{holders: layer.holders, points: points * int32(layer.step)})
	}
}

func (r *ranker) release() {
	r.forgetTerms()
	r.clauses, r.lists, r.sieve.layers = r.clauses[:0], r.lists[:0], r.sieve.layers[:0]
	r.ix.rankers.Put(r)
}

// sum fills sums for one search.
func (r *ranker) sum() {
	if r.ceiling > math.MaxInt32/2 {
		clear(r.sums)
		r.ceiling = 0
	}
	r.ceiling++
	r.floor = r.ceiling
	for _, l := range r.lists {
		l.addTo(r.sums, r.floor)
		r.ceiling += l.most
	}
}

// addTo is the inner loop. Inlined, it would keep its counter in memory.
//
//go:noinline
func (l list) addTo(sums []int32, floor int32) {
	excess := l.excess[:len(l.reached)]
	for i, id := range l.reached {
		sums[id] = max(sums[id], floor) + l.points*int32(excess[i])
	}
}

// search tells found of each relation that beats the bar, which found may raise.
// It takes the shortest lists first, and stops when a relation that is in none of
// those taken could not reach the bar.
func (r *ranker) search(bar *scored, found func(scored)) {
	rest, most, sums := r.ceiling-r.floor, r.sieve.most, r.sums
	try := func(id docID, sum int32) {
		if s, ok := r.score(id, sum, *bar); ok {
			found(s)
		}
	}
	for _, l := range r.lists {
		if rest+most < bar.score {
			return
		}
		for reached := l.reached; ; reached = reached[1:] {
			if reached = fromFirstAbove(reached, sums, r.floor+max(0, bar.score-most-1)); len(reached) == 0 {
				break
			}
			id := reached[0]
			if sum := sums[id] - r.floor; sum+r.sieve.bound(id) >= bar.score {
				try(id, sum)
			}
			sums[id] = r.floor
		}
		rest -= l.most
	}
	// The others can only lose a tie to the bar from some point on, as they come in order.
	for id := docID(0); r.widespread && (scored{id, most}).beats(*bar); id++ {
		if id = r.sieve.next(id, bar.score); int(id) >= len(sums) {
			return
		}
		if sums[id] < r.floor {
			try(id, 0)
		}
	}
}

// fromFirstAbove drops the ids before the first whose sum is above a limit.
//
//go:noinline
func fromFirstAbove(ids []docID, sums []int32, limit int32) []docID {
	for i, id := range ids {
		if sums[id] > limit {
			return ids[i:]
		}
	}
	return nil
}

// score completes a relation's sum, if some term reaches it and it beats the bar.
func (r *ranker) score(id docID, sum int32, bar scored) (_ scored, ok bool) {
	s := scored{id, sum + r.sieve.exact(id)}
	return s, s.beats(bar) && s.score > r.ix.priorOf(id)
}

// ranking returns at least the first k relations, if there are so many. It is
// good until the ranker is released.
func (r *ranker) ranking(k int) []scored {
	k = max(k, 1)
	best, room := r.best[:0], max(k, mostContenders)
	var bar scored
	r.sum()
	r.search(&bar, func(found scored) {
		if len(best) < room {
			best = append(best, found)
		}
		at := len(best) - 1
		for ; at > 0 && found.beats(best[at-1]); at-- {
			best[at] = best[at-1]
		}
		best[at] = found
		// Beyond k, only contenders are of use.
		lastContender := scored{math.MaxInt32, leastContending(best[0].score)}
		for len(best) > k && !best[len(best)-1].beats(lastContender) {
			best = best[:len(best)-1]
		}
		if len(best) >= k {
			if bar = best[len(best)-1]; len(best) < room && bar.beats(lastContender) {
				bar = lastContender
			}
		}
	})
	r.best = best
	r.reorder(best)
	return best
}

// Exhaustive is Top without its short cuts: it gives every relation every term's
// points, and sorts them all. Tests and benchmarks hold Top against it.
func (ix *Index) Exhaustive(question string, k int) []*catalog.Relation {
	r := ix.ask(question)
	defer r.release()
	sums := make([]int32, len(ix.docs))
	for _, c := range r.clauses {
		c.term.each(func(id docID, level uint8) { sums[id] += c.points() * int32(level) })
	}
	var all []scored
	for id, sum := range sums {
		if sum > 0 {
			all = append(all, scored{docID(id), sum + ix.priorOf(docID(id))})
		}
	}
	slices.SortFunc(all, scored.compare)
	r.reorder(all)
	return ix.relations(all, k)
}
