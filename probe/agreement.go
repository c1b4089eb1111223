package probe

// Agreement compares estimates with the verdicts of labelled questions.
type Agreement struct {
	// Total is the number of verdicts. As in a score, unknown ones are not unanswerable.
	Total int
	// AtRisk were estimated to fail, Unanswerable do fail, and Both are in each.
	AtRisk, Unanswerable, Both int
}

// EstimatedRate is the share that is at risk.
func (a Agreement) EstimatedRate() (share float64, defined bool) { return ratio(a.AtRisk, a.Total) }

// LabelledRate is the share that does fail.
func (a Agreement) LabelledRate() (share float64, defined bool) {
	return ratio(a.Unanswerable, a.Total)
}

// Precision is the share of those at risk that do fail. It is undefined if none is at risk.
func (a Agreement) Precision() (share float64, defined bool) { return ratio(a.Both, a.AtRisk) }

// Recall is the share of those that fail that were at risk. It is undefined if none fails.
func (a Agreement) Recall() (share float64, defined bool) { return ratio(a.Both, a.Unanswerable) }

// Plus returns the sum of two agreements.
func (a Agreement) Plus(b Agreement) Agreement {
	return Agreement{a.Total + b.Total, a.AtRisk + b.AtRisk, a.Unanswerable + b.Unanswerable, a.Both + b.Both}
}

func ratio[N int | int64](part, whole N) (share float64, defined bool) {
	return float64(part) / float64(max(whole, 1)), whole > 0
}
