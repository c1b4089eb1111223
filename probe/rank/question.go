package rank

import (
	"cmp"
	"math"
	"slices"
	"unicode"
	"unicode/utf8"
)

// mostTerms bounds the cost of a very long question, whose weakest terms are left out.
const mostTerms = 100

// clause is one term of a question.
type clause struct {
	term *term
	link link
	// emphasis is what the question makes of the word or words that it comes from.
	emphasis float64
	// origin is the same for clauses that stand for the same word, or pair of words.
	origin int
	// worth is what the term adds to the score of a relation that it names.
	worth float64
}

// points is what each level of the term adds to a score.
func (c *clause) points() int32 {
	return max(1, int32(math.Round(c.worth*pointsPerUnit/levelsPerUnit)))
}

// read finds the terms of a question that the catalog has.
func (r *ranker) read(question string) {
	r.words = r.analyser.appendWords(r.words[:0], question)
	ignoreTitleCase(r.words)
	var previous *word
	var previousEmphasis float64
	for i := range r.words {
		w := &r.words[i]
		if w.opens {
			previous = nil
		}
		emphasis := emphasisOf(r.words, i)
		for _, s := range r.entry(w).spellings {
			r.add(s.term, s.link, emphasis, 2*i)
		}
		if w.stop {
			continue
		}
		if pair := min(emphasis, previousEmphasis); previous != nil && pair > shapingEmphasis {
			r.add(r.phrase(previous, w), asPhrase, pair, 2*i+1)
			r.add(r.compound(previous, w), asCompound, pair, 2*i+1)
		}
		previous, previousEmphasis = w, emphasis
	}
	if len(r.clauses) > mostTerms {
		r.forgetTerms()
		slices.SortStableFunc(r.clauses, func(a, b clause) int { return cmp.Compare(b.worth, a.worth) })
		r.clauses = r.clauses[:mostTerms]
		for i, c := range r.clauses {
			r.clauseOf[c.term.id] = int32(i + 1)
		}
	}
}

func (r *ranker) forgetTerms() {
	for i := range r.clauses {
		r.clauseOf[r.clauses[i].term.id] = 0
	}
}

// ignoreTitleCase keeps capitals from marking values in a question that is all capitals.
func ignoreTitleCase(words []word) {
	if !slices.ContainsFunc(words, func(w word) bool { return !w.stop && !w.capital && !isNumber(w.text) }) {
		for i := range words {
			words[i].capital = false
		}
	}
}

func emphasisOf(words []word, i int) float64 {
	w := &words[i]
	var before, after string
	if i > 0 {
		before = words[i-1].text
	}
	if i+1 < len(words) {
		after = words[i+1].text
	}
	switch {
	case w.stop:
		// The catalog has a stop word only where a name is made of nothing else.
		return shapingEmphasis / 2
	case shapesAnswer(before, w.text, after):
		return shapingEmphasis
	case isNumber(w.text), w.capital && !w.opens:
		return valueEmphasis
	case qualifies(w.text):
		return qualifierEmphasis
	}
	return 1
}

func isNumber(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return unicode.IsNumber(first)
}

// add counts a term once, at the highest worth that the question gives it. The term may be nil.
func (r *ranker) add(t *term, by link, emphasis float64, origin int) {
	if t == nil {
		return
	}
	if by == asAttribute {
		// "Oldest" and "1999" say little themselves, and much of the column that is meant.
		emphasis = 1
	}
	c := clause{t, by, emphasis, origin, emphasis * linkWeights[by].summed * r.ix.prepared(t, &r.reach).rarity}
	if at := r.clauseOf[t.id]; at == 0 {
		r.clauses = append(r.clauses, c)
		r.clauseOf[t.id] = int32(len(r.clauses))
	} else if c.worth > r.clauses[at-1].worth {
		r.clauses[at-1] = c
	}
}

// eachHeld yields the position of each clause whose term a relation holds itself, and where.
func (r *ranker) eachHeld(id docID, yield func(clause int, at place)) {
	for _, h := range r.ix.docs[id].holds {
		if at := r.clauseOf[h.term()]; at != 0 {
			yield(int(at-1), h.place())
		}
	}
}
