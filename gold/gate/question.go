package gate

import (
	"fmt"
	"slices"

	"example.com/blindspot/catalog/access"
	"example.com/blindspot/gold"
)

// checkQuestion judges the head's labelled question at a position.
func (c *callerCheck) checkQuestion(position int) {
	l, former := c.questions.now.Labelled[position], c.questions.formers[position]
	now := l.Judge(c.now)
	c.counts.Now[now.Verdict]++
	was := access.Result{Verdict: access.Unknown}
	switch {
	case former.outOfReach && !c.inReach:
		c.counts.Was[now.Verdict]++
		return
	case former.Labelled != nil:
		was = former.Judge(c.was)
		c.counts.Was[was.Verdict]++
	}
	if was.Verdict != access.Unknown {
		c.compareQuestion(l, shift{was, now})
	} else if now.Verdict.Unanswerable() {
		c.attach(l, now.Reasons, AccessLost, TurnedSilent, NewEmpty)
	}
}

// countBrokenLabels adds to the base's rate the questions that bind only there.
func (c *callerCheck) countBrokenLabels() {
	for _, former := range c.questions.broken {
		c.counts.Was[former.Judge(c.was).Verdict]++
	}
}

// compareQuestion lists a question under the findings that explain its change.
// It gets one of its own if none does, as when it calls a function.
func (c *callerCheck) compareQuestion(l *gold.Labelled, s shift) {
	rule, found := s.rule()
	if !found || s.was.Verdict.Answerable() && s.now.Verdict.Answerable() {
		return
	}
	reasons, rules := s.now.Reasons, []Rule{rule, NewEmpty, FilterChanged}
	switch rule {
	case AccessWidened:
		reasons, rules = s.was.Reasons, []Rule{rule, FilterChanged}
	case TurnedSilent:
		reasons, rules = slices.Concat(reasons, s.was.Reasons), append(rules, AccessLost, AccessWidened)
	}
	if c.attach(l, reasons, rules...) {
		return
	}
	var subject *relationPair
	if len(reasons) > 0 {
		subject = c.of[reasons[0].Blocker()]
	}
	c.entries = append(c.entries, &entry{questions: []string{l.ID}, key: key{rule, questionName(l.ID), s.String(), why(s.now), c.blame(rule, s, subject)}})
}

// attach adds a question to the entries, of any of the rules, on what its reasons name.
func (c *callerCheck) attach(l *gold.Labelled, reasons []*access.Reason, rules ...Rule) (attached bool) {
	for _, reason := range reasons {
		for _, at := range c.placesOf(reason) {
			if e := c.about[at]; e != nil && slices.Contains(rules, e.rule) {
				if len(e.questions) == 0 || e.questions[len(e.questions)-1] != l.ID {
					e.questions = append(e.questions, l.ID)
				}
				attached = true
			}
		}
	}
	return attached
}

// placesOf returns, in the head's terms, what a reason of either side is about.
func (c *callerCheck) placesOf(reason *access.Reason) []place {
	if len(c.about) == 0 {
		return nil
	}
	var places []place
	if blocker := c.of[reason.Blocker()]; blocker != nil {
		places = append(places, place{relation: blocker.now})
	}
	if pair := c.of[reason.Relation]; pair != nil {
		for _, column := range reason.Columns {
			if now := pair.now.Column(column.Name); now != nil {
				places = append(places, place{pair.now, now})
			}
		}
	}
	return places
}

// checkLimit counts new bad labels and unknown verdicts against the caller, or
// dropping a table, or a statement that is not understood, would bring a rate under its limit.
func (c *callerCheck) checkLimit() {
	limit, tally := c.project.Model.Limits.For(c.counts.Name), c.counts.Now
	if limit == nil || tally.Total() == 0 {
		return
	}
	bad, unknown := len(c.questions.newlyBad), tally[access.Unknown]
	total := tally.Total() + bad
	rate := float64(tally.Unanswerable()+bad+unknown) / float64(total)
	if rate <= limit.Rate {
		return
	}
	verb, parts := "is", fmt.Sprintf("of %d questions, %d fail silently and %d loudly", total, tally.Silent(), tally.Loud())
	if bad > 0 {
		verb, parts = "may be", parts+fmt.Sprintf("; %d with a bad label", bad)
	}
	if unknown > 0 {
		verb, parts = "may be", parts+fmt.Sprintf("; %d unknown", unknown)
	}
	c.entries = append(c.entries, &entry{key: key{
		RateLimit, "rate", fmt.Sprintf("%s %.1f%%, above the limit of %.4g%%", verb, 100*rate, 100*limit.Rate), parts,
		Cause{limit.At, fmt.Sprintf("limit of %.4g%%", 100*limit.Rate)},
	}})
}
