// Package gate finds what a change does to who can read what. It compares a
// project with its base, per caller and relation, column and question, holds it
// to the role model's limits, expectations and canaries, and traces each finding
// to the statement that caused it.
package gate

import (
	"context"
	"errors"
	"slices"

	"example.com/blindspot/catalog/access"
	"example.com/blindspot/catalog/source"
	"example.com/blindspot/gold"
)

// Side is a project and its questions, before or after a change.
type Side struct {
	Project *source.Project
	// Questions is nil if there are none.
	Questions *gold.File
	// BadLabels, if not nil, are the sorted digests of those that a base had. A
	// snapshot has these in place of its questions.
	BadLabels []string
	// Notes say how a base was read, where that is not as one would assume.
	Notes []string
}

// Options say what to check.
type Options struct {
	// Base is nil to check only limits, expectations and canaries.
	Base   *Side
	FailOn RuleSet
	// Callers, if not empty, are the only ones checked.
	Callers []string
}

// checker is what the checks of all callers share.
type checker struct {
	// pairing is nil without a base.
	*pairing
	project      *source.Project
	questions    labels
	expectations []*expectation
	found        collector
	outcome      Outcome
	// names are those of the project's callers, and then those of removed ones.
	names []string
}

// Check compares head with the base and holds it to its role model. An error
// means that it could not be measured. A base from a snapshot is completed from
// the head, so it serves one check.
func Check(ctx context.Context, head Side, o Options) (*Outcome, error) {
	project := *head.Project
	c := &checker{project: &project, outcome: Outcome{FailOn: o.FailOn, Compared: o.Base != nil}}
	if o.Base != nil {
		c.pairing = newPairing(o.Base.Project, head.Project)
		c.outcome.Notes = slices.Clone(o.Base.Notes)
	}
	c.expectations = c.readExpectations(head.Project.Callers)
	if err := c.bindQuestions(ctx, head, o.Base); err != nil {
		return nil, err
	}
	if err := project.Narrow(o.Callers); err != nil {
		return nil, err
	}
	for _, caller := range project.Callers {
		c.names = append(c.names, caller.Name)
	}
	if err := c.checkMeasurable(head, o.Base); err != nil {
		return nil, err
	}
	if err := errors.Join(c.checkCallers(ctx), c.checkCanaries(ctx)); err != nil {
		return nil, err
	}
	if o.Base != nil {
		c.checkGaps()
		c.checkLabels()
		c.outcome.Notes = append(c.outcome.Notes, c.details.notes()...)
		if len(o.Callers) == 0 {
			c.checkRemovedCallers()
		}
	}
	return c.finish(), nil
}

// checkCallers takes each caller through the relations, and then the questions, whose findings refer to those.
func (c *checker) checkCallers(ctx context.Context) error {
	var pairs []*relationPair
	if c.pairing != nil {
		pairs = c.relations
	}
	c.outcome.Callers = make([]CallerOutcome, len(c.project.Callers))
	checks := make([]*callerCheck, len(c.project.Callers))
	// A caller holds two sessions, and its findings until its last question.
	const batch = 3
	return c.project.EachCellBy(ctx, batch, len(pairs)+len(c.questions.formers)+1, func(i, step int, now *access.Session) {
		if step == 0 {
			checks[i] = c.newCallerCheck(now)
		}
		switch check := checks[i]; {
		case step < len(pairs):
			check.compareRelation(pairs[step])
		case step < len(pairs)+len(c.questions.formers):
			check.checkQuestion(step - len(pairs))
		default:
			check.conclude()
			c.found.add(i, check.entries...)
			c.outcome.Callers[i], checks[i] = check.counts, nil
		}
	})
}

func (c *checker) finish() *Outcome {
	// A copy, which does not keep the checker and the base in memory.
	o := new(c.outcome)
	o.Groups = c.found.groups(c.names, o.FailOn)
	o.Accepted = c.found.accepted
	for _, caller := range o.Callers {
		o.Undecided += caller.undecided
	}
	o.Relations = len(c.project.Names.Relations())
	for _, r := range c.project.Names.Relations() {
		if c.found.touched[r] {
			o.Touched = append(o.Touched, r)
		}
	}
	model := c.project.Model
	o.Expectations, o.Canaries, o.Limits = len(model.Expect), len(model.Canaries), len(model.Limits.Callers)
	if model.Limits.Rate != nil {
		o.Limits++
	}
	if o.set = c.questions.now; o.set != nil {
		o.Questions, o.BadLabels = len(o.set.Labelled), len(o.set.Bad)
	}
	return o
}
