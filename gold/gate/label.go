package gate

import (
	"context"
	"slices"
	"strings"

	"example.com/blindspot/catalog"
	"example.com/blindspot/gold"
)

// labels are the questions, bound to both sides. Verdicts are compared on the
// head's questions alone, so that editing the file is no change of access.
type labels struct {
	// now is the head's file on the head's catalog, or nil.
	now *gold.Set
	// formers are now's labelled questions on the base's catalog, in the same order.
	formers []formerLabel
	// broken are now's bad labels that bind on the base's catalog.
	broken map[*gold.Question]*gold.Labelled
	// newlyBad are the bad labels that the base did not have.
	newlyBad []gold.BadLabel
	// measured are the questions of the base's own file that bind on its catalog.
	measured []*gold.Question
}

type formerLabel struct {
	// Labelled is nil if the label does not bind, or if no caller needs it.
	*gold.Labelled
	// outOfReach is set if it binds, and names nothing that the change can affect.
	outOfReach bool
}

func (c *checker) bindQuestions(ctx context.Context, head Side, base *Side) (err error) {
	q := &c.questions
	if head.Questions != nil {
		if q.now, err = gold.Bind(ctx, head.Project, head.Questions); err != nil {
			return err
		}
		q.newlyBad, q.formers = q.now.Bad, make([]formerLabel, len(q.now.Labelled))
	}
	if base == nil {
		return nil
	}
	var based *gold.Set
	if head.Questions != nil {
		if based, err = c.bindToBase(ctx); err != nil {
			return err
		}
	}
	switch {
	case base.Questions == nil:
		based = &gold.Set{}
	case !sameLabels(head.Questions, base.Questions):
		if based, err = gold.Bind(ctx, base.Project, base.Questions); err != nil {
			return err
		}
	}
	for _, l := range based.Labelled {
		q.measured = append(q.measured, l.Question)
	}
	// A snapshot's word is taken for which labels were there to be bad.
	old := base.BadLabels
	if old == nil {
		old = based.BadDigests()
	}
	q.newlyBad = slices.DeleteFunc(slices.Clone(q.newlyBad), func(bad gold.BadLabel) bool {
		_, found := slices.BinarySearch(old, bad.Digest())
		return found
	})
	return nil
}

// bindToBase finds the formers and the broken labels, and returns how the head's
// file binds on the base. Unless a caller is within the change's reach, a question
// outside it binds as on the head, and the head's binding stands in for it.
func (c *checker) bindToBase(ctx context.Context) (*gold.Set, error) {
	q, inReach := &c.questions, map[*gold.Question]bool{}
	for _, question := range q.now.File.Questions {
		inReach[question] = c.reach.hasQuestion(question)
	}
	anyCaller := c.anyCallerInReach()
	needed := func(question *gold.Question) bool { return anyCaller || inReach[question] }
	based, err := gold.Bind(ctx, c.base, q.now.File.Part(needed))
	if err != nil {
		return nil, err
	}
	bound := make(map[*gold.Question]*gold.Labelled, len(based.Labelled))
	for _, l := range based.Labelled {
		bound[l.Question] = l
	}
	for i, l := range q.now.Labelled {
		if needed(l.Question) {
			q.formers[i] = formerLabel{bound[l.Question], bound[l.Question] != nil && !inReach[l.Question]}
		} else {
			q.formers[i].outOfReach, based.Labelled = true, append(based.Labelled, l)
		}
	}
	q.broken = map[*gold.Question]*gold.Labelled{}
	for _, bad := range q.now.Bad {
		if !needed(bad.Question) {
			based.Bad = append(based.Bad, bad)
		} else if l := bound[bad.Question]; l != nil {
			q.broken[bad.Question] = l
		}
	}
	return based, nil
}

func (p *pairing) anyCallerInReach() bool {
	return len(p.base.Callers) != len(p.head.Callers) || slices.ContainsFunc(p.head.Callers, func(now *catalog.Caller) bool {
		was := p.formerCaller(now)
		return was == nil || p.reach.hasCaller(p.base.Evaluator.Session(was), p.head.Evaluator.Session(now))
	})
}

func sameLabels(a, b *gold.File) bool {
	return a != nil && slices.EqualFunc(a.Questions, b.Questions, func(x, y *gold.Question) bool { return x == y || x.Digest() == y.Digest() })
}

func (c *checker) checkLabels() {
	for _, bad := range c.questions.newlyBad {
		c.found.add(noCaller, &entry{questions: []string{bad.ID}, key: key{
			NewBadLabel, questionName(bad.ID), "does not bind, and enters no rate", bad.Message, c.badLabelCause(bad),
		}})
	}
	if c.questions.now == nil {
		return
	}
	kept := map[string]bool{}
	for _, q := range c.questions.now.File.Questions {
		kept[q.Wording()], kept[q.SQL] = true, true
	}
	for _, q := range c.questions.measured {
		if !kept[q.Wording()] && (q.SQL == "" || !kept[q.SQL]) {
			c.report(noCaller, key{QuestionRemoved, questionName(q.ID), "was measured, and is gone", q.Wording(),
				Cause{catalog.Location{File: c.questions.now.File.Name}, "the questions changed"}})
		}
	}
}

// badLabelCause finds what took away a name that the question used.
func (c *checker) badLabelCause(bad gold.BadLabel) Cause {
	was := c.questions.broken[bad.Question]
	if was == nil {
		return Cause{bad.At, bad.Wording()}
	}
	for _, r := range was.Relations() {
		pair := c.of[r]
		if pair == nil {
			return c.droppedCause(r)
		}
		h := histories{was: r.History, now: pair.now.History, at: pair.now.At}
		if r.String() != pair.name {
			return h.locate(r.String()+" is now "+pair.name, ofKind(catalog.Renamed, ""))
		}
		for _, column := range r.Columns {
			if strings.Contains(bad.Message, column.Name) && pair.now.Column(column.Name) == nil {
				renamed := func(c catalog.Change) bool { return c.Former == column.Name }
				return h.locate("the columns of "+pair.name+" changed", renamed, ofKind(catalog.ColumnsChanged, column.Name))
			}
		}
	}
	return Cause{bad.At, bad.Wording()}
}
