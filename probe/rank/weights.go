package rank

import "math"

// The weights below were fitted on two thirds of the benchmark's databases and
// rounded; docs/probe.md has the method. Check a change with cmd/probebench.

// place is where in a relation a term is found. Better places compare greater.
type place uint8

const (
	inColumnProse place = iota + 1
	inColumnPart
	inKey
	inProse
	inColumn
	inNamePart
	inName
)

// placeBits is enough to hold any place.
const placeBits = 3

// strength is how surely a term in this place says that the relation is meant.
func (p place) strength() float64 {
	return [...]float64{inColumnProse: 0.3, inColumnPart: 0.5, inKey: 0.55, inProse: 0.6, inColumn: 0.8, inNamePart: 0.85, inName: 1}[p]
}

// ownBonus keeps a relation that holds a term ahead of those that are only near it.
func (p place) ownBonus() float64 {
	if p >= inNamePart {
		return 0.3 * p.strength()
	}
	return 0.2 * p.strength()
}

// longestLabel is the most words that a comment may have to count as a second name.
const longestLabel = 4

// The emphasis of a word in a question, beside a plain word's 1.
const (
	shapingEmphasis   = 0.2
	qualifierEmphasis = 0.7
	// valueEmphasis is for numbers and proper names, which are mostly in the rows.
	valueEmphasis = 0.5
)

// link is how the words of a question lead to a term.
type link uint8

const (
	asAsked link = iota
	asPhrase
	asCompound
	asAttribute
	asSynonym
	asDerived
	// asAbbreviation is the start of a word that the catalog also has whole.
	asAbbreviation
	// asGuess is a likely spelling of a word that the catalog lacks.
	asGuess
)

// linkWeights is what each link is worth. A score sums all the terms of a word,
// so most count little there; in a query, only the best of them counts.
var linkWeights = [...]struct{ summed, best float64 }{
	asAsked:        {1, 1.27},
	asPhrase:       {0.35, 0.11},
	asCompound:     {0.5, 0.1},
	asAttribute:    {0.55, 0.95},
	asSynonym:      {0.3, 0.4},
	asDerived:      {0.3, 1.2},
	asAbbreviation: {0.15, 0.9},
	asGuess:        {0.45, 0.45},
}

// The share of a term's strength that reaches the relations around it.
const (
	joinShare     = 0.75
	nameJoinShare = 0.9
	// twoJoinShare applies to names alone, and finds the middle of a join path.
	twoJoinShare = 0.65
	// schemaNameStrength is what a word of a schema's name gives each relation in it.
	schemaNameStrength = 0.5
)

// A relation with more neighbours than hubDegree is near everything, which says
// little: what reaches it fades, and nothing passes through it.
const hubDegree = 12

// A widespread term is near everything too, and counts only where it is.
const (
	mostHoldersToJoin   = 100
	mostReachedBySchema = 600
)

func hubShare(degree int) float64 {
	switch {
	case degree <= hubDegree:
		return 1
	case degree <= 4*hubDegree:
		return 0.6
	}
	return 0
}

// schemaShare is the share of a term's strength that reaches the rest of its
// schema. A large schema holds most words by chance.
func schemaShare(size int) float64 {
	const largest = 100
	if size > largest {
		return 0
	}
	return 0.55 - 0.05*math.Log2(float64(size))
}

// rarity weighs a term by the geometric mean of the relations and the schemas
// that hold it: a key repeated all over one schema still tells schemas apart.
func rarity(relations, holders, holdingSchemas int) float64 {
	spread := math.Sqrt(float64(max(holders, 1) * holdingSchemas))
	return 1.6 * math.Pow(math.Log1p(float64(relations)/spread), 0.7)
}

// priorLevel favours short names, of which a question leaves less unsaid, and
// the relations of small schemas, which share their schema's chance among fewer.
func priorLevel(nameWords, schemaSize int) uint8 {
	return uint8(3-min(nameWords, 3)) + uint8(math.Round(4-math.Log2(float64(min(schemaSize, 16)))))
}

// priorPoints is for each level, and keeps the highest below the worth of one matched word.
const priorPoints = 0.4 * pointsPerUnit

// Strengths are rounded to levels, which fit a byte, and scores to points, so
// that their sums are exact in any order.
const (
	levelsPerUnit = 50
	pointsPerUnit = 1000
)

func inPoints(units float64) int32 { return int32(math.Round(units * pointsPerUnit)) }
