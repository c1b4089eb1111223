// Package fix finds the smallest changes that would let a caller get an answer.
//
// Nothing is taken on trust: each fix is replayed, as the very SQL that it shows,
// on a copy of the catalog, and is kept only if the evaluator then finds the
// question answerable. No fix lifts row-level security, or amounts to that.
package fix

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"example.com/blindspot/catalog"
	"example.com/blindspot/catalog/access"
	"example.com/blindspot/catalog/source"
	"example.com/blindspot/gold"
)

// Fix is steps that together make a question answerable for Caller.
type Fix struct {
	Caller string
	Steps  []Step
	// Verdict is the question's once they are taken.
	Verdict access.Verdict
	// Effects are on every caller for whom anything changes, in the role model's order.
	Effects []Effect
	// Bystanders are the roles that are no caller's, and inherit what the steps give.
	Bystanders []string
}

// Step is a statement to run or, with no SQL, an edit of the role model.
type Step struct {
	// Title says what the step does or, for an edit, what to change.
	Title string
	SQL   string
	// At is the place of an edit.
	At catalog.Location

	// edit makes the role model's change in a copy of the project.
	edit  func(*source.Project, *journal)
	reach reach
	// filters, if not nil, is a table of any copy that the step must not open whole:
	// a policy or a setting that does is a bypass, however it is spelt.
	filters *catalog.Relation
	// columnsOf, if not nil, is a relation of any copy whose columns the step changes.
	columnsOf *catalog.Relation
	// guess is set when the step makes a value up, so that what fails next may be the value.
	guess bool
}

// Effect is what a fix changes for one caller.
type Effect struct {
	Caller string
	// Gains are the relations of which it can read more.
	Gains []string
	// Losses are those of which it can read less, or that stop failing loudly and fail silently.
	Losses []string
	// Unlocks are the ids of the questions that become answerable.
	Unlocks []string
}

// SQL returns the fix's statements, each on a line.
func (f *Fix) SQL() string {
	var sql strings.Builder
	for _, step := range f.Steps {
		if step.SQL != "" {
			sql.WriteString(step.SQL + "\n")
		}
	}
	return sql.String()
}

// Unlocked counts the pairs of caller and question that become answerable.
func (f *Fix) Unlocked() (n int) {
	for _, effect := range f.Effects {
		n += len(effect.Unlocks)
	}
	return n
}

// breadth counts the pairs of caller and relation that change.
func (f *Fix) breadth() (n int) {
	for _, effect := range f.Effects {
		n += len(effect.Gains) + len(effect.Losses)
	}
	return n
}

// includes reports whether the fix takes every step of another.
func (f *Fix) includes(other *Fix) bool {
	return !slices.ContainsFunc(other.Steps, func(step Step) bool { return !slices.ContainsFunc(f.Steps, step.same) })
}

func (s Step) same(other Step) bool { return s.Title == other.Title && s.SQL == other.SQL }

// Subject is what is explained: a question or, if that is nil, a relation.
type Subject struct {
	Question *gold.Labelled
	Relation *catalog.Relation
}

func (s Subject) judge(session *access.Session) access.Result {
	if s.Question == nil {
		return session.Relation(s.Relation)
	}
	return s.Question.Judge(session)
}

func (s Subject) relations() []*catalog.Relation {
	if s.Question == nil {
		return []*catalog.Relation{s.Relation}
	}
	return s.Question.Relations()
}

// in returns the same subject in a copy of its project.
func (s Subject) in(ctx context.Context, clone *source.Project) (same Subject, found bool) {
	if s.Question == nil {
		return Subject{Relation: namesake(clone, s.Relation)}, true
	}
	set, err := gold.Bind(ctx, clone, &gold.File{Questions: []*gold.Question{s.Question.Question}})
	if err != nil || len(set.Labelled) == 0 {
		return Subject{}, false
	}
	return Subject{Question: set.Labelled[0]}, true
}

// Explanation is one verdict, and what would change it.
type Explanation struct {
	Caller *catalog.Caller
	Result access.Result
	// HiddenColumns are those that the caller may not read, if the subject is a relation.
	HiddenColumns []*catalog.Column
	// Fixes are alternatives, the narrowest first. An answerable subject has none.
	Fixes []*Fix
	// Advice is what to do about an unanswerable or unknown subject that has no fix.
	Advice string
}

// Explain judges a subject for one of the project's callers, and finds its fixes.
// The questions that they unlock are those of file, which may be nil.
func Explain(ctx context.Context, p *source.Project, caller *catalog.Caller, subject Subject, file *gold.File) (*Explanation, error) {
	session := p.Evaluator.Session(caller)
	e := &Explanation{Caller: caller, Result: subject.judge(session)}
	if subject.Question == nil {
		e.HiddenColumns = session.HiddenColumns(subject.Relation)
	}
	if e.Result.Verdict.Answerable() {
		return e, nil
	}
	w := newWorkshop(p, bindAsNeeded(ctx, p, file), subject.relations())
	s := &search{workshop: w, caller: slices.Index(p.Callers, caller), subject: subject, budget: explainBudget}
	if e.Result.Verdict.Unanswerable() {
		fixes, err := s.run(ctx, mostFixes)
		if err != nil {
			return nil, err
		}
		e.Fixes = smallest(fixes)
	}
	if len(e.Fixes) == 0 {
		e.Advice = advice(e.Result.Reasons[0])
		if s.obstacle != nil && s.obstacle.String() != e.Result.Reasons[0].String() {
			e.Advice = "Removing that obstacle uncovers another: " + s.obstacle.String() + ". " + advice(s.obstacle)
		}
	}
	return e, nil
}

// smallest leaves out a fix that is another with a needless step, and puts the narrowest first.
func smallest(fixes []*Fix) []*Fix {
	kept := slices.DeleteFunc(slices.Clone(fixes), func(fix *Fix) bool {
		return slices.ContainsFunc(fixes, func(other *Fix) bool { return len(other.Steps) < len(fix.Steps) && fix.includes(other) })
	})
	slices.SortStableFunc(kept, func(a, b *Fix) int { return cmp.Or(a.breadth()-b.breadth(), len(a.Steps)-len(b.Steps)) })
	return kept
}

// advice names the next step where no safe change was found.
func advice(reason *access.Reason) string {
	switch reason.Cause {
	case access.NoPolicy, access.PolicyForOthers:
		return "Write a policy on " + reason.Relation.String() + " that says which rows this caller may see."
	case access.PolicyFalse:
		return "The policy shuts this caller out. If that is not meant, change it, or give the caller the identity that it tests for under settings in the role model."
	case access.OutsidePolicy:
		return "The question asks only for rows that the policy hides. Change its WHERE clause, or ask as a caller who may see them."
	case access.ClaimAbsent:
		return "If this caller should have that claim, add it to " + reason.Setting + " under its settings in the role model."
	case access.SettingUnset:
		return "Have the application set " + reason.Setting + ", and give its value under the caller's settings in the role model."
	case access.NoUpdateGrant:
		return "Locking rows takes the right to change them. Leave out FOR UPDATE or FOR SHARE."
	case access.NoExecute:
		return "Leave the call out, or wrap it in a SECURITY DEFINER function that gives only what the caller needs."
	case access.Recursion:
		return "Break the cycle, for example by moving the policy's subquery into a SECURITY DEFINER function."
	case access.Refuses:
		return "The function shuts this caller out. If that is not meant, give the caller the identity that it tests for under settings in the role model."
	case access.Raises:
		return "Mend the expression that raises, or the value of the setting that it reads."
	case access.NotOnPath:
		return "Write the schema before the name, or put the schema on the caller's search_path."
	case access.InGap:
		return "If the statement that could not be followed changes no access, list it under acknowledge in the role model. Otherwise, read the catalog from a live server."
	case access.SettingWithheld:
		return "Give the setting under the caller's settings in the role model, or read the catalog from its source."
	case access.NotUnderstood:
		if len(reason.Columns) > 0 {
			return "Label the question with its SQL, which says what columns it reads."
		}
		return "Ask the server itself, with 'blindspot verify'."
	}
	return "Give the caller a role of its own to grant to, if it has none, or change the object by hand."
}
