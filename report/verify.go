package report

import (
	"bufio"

	"example.com/blindspot/gold/verify"
)

type verifyReport struct {
	*verify.Result
	all bool
}

// Verify returns the report of how predictions fared on a server. Unless all is
// set, long lists are shortened.
func Verify(result *verify.Result, all bool) *Document {
	r, total := verifyReport{result, all}, result.Total()
	doc := &Document{Title: "Predictions against the server", Data: r.data(), Sheet: r}
	doc.Add(Paragraph(Count(len(r.Callers)*len(r.Subjects), "prediction")+": "+Number(total[verify.Agree])+" agree, "+
		Number(total[verify.Disagree])+" disagree, "+Number(total[verify.Inconclusive])+" inconclusive."), r.counts())
	doc.Add(section("Disagreements", shortened(r.disagreements(), itemsShown, all, r.disagreement))...)
	doc.Add(section("Inconclusive", shortened(r.doubts(), itemsShown, all, r.doubt))...)
	return doc
}

func (r verifyReport) counts() Table {
	table := Table{Columns: []Column{
		{Title: "caller"},
		{Title: verify.Agree.String(), Numeric: true, Tone: Good},
		{Title: verify.Disagree.String(), Numeric: true, Tone: Loud},
		{Title: verify.Inconclusive.String(), Numeric: true, Tone: Unsure},
	}}
	for _, caller := range r.Callers {
		name := caller.Name
		if caller.StandIn != nil {
			name += " (as role " + caller.StandIn.Name + ")"
		}
		table.Add(name, Number(caller.Tally[verify.Agree]), Number(caller.Tally[verify.Disagree]), Number(caller.Tally[verify.Inconclusive]))
	}
	return table
}

func (r verifyReport) disagreements() []verify.Check {
	var checks []verify.Check
	for i := range r.Callers {
		for check := range r.Checks(i) {
			if check.Outcome == verify.Disagree {
				checks = append(checks, check)
			}
		}
	}
	return checks
}

func (r verifyReport) disagreement(check verify.Check) Item {
	return Item{
		Label: check.Caller.Name, Tone: Loud,
		Text:  subjectLabel(check.Subject) + " is predicted " + check.Predicted.Verdict.String() + ", but " + check.Observed,
		Items: shortened(check.Predicted.Reasons, linesShown, r.all, ReasonItem),
	}
}

// doubt is the subjects that are inconclusive for one caller for one cause. It
// lists none if the server was not asked about the caller at all.
type doubt struct {
	caller, cause string
	// subjects are positions in the result's.
	subjects []int
}

func (r verifyReport) doubts() []*doubt {
	var doubts []*doubt
	for i, caller := range r.Callers {
		if caller.Skipped != "" {
			doubts = append(doubts, &doubt{caller: caller.Name, cause: caller.Skipped})
			continue
		}
		byCause := map[string]*doubt{}
		for subject := range r.Subjects {
			check := r.Check(i, subject)
			if check.Outcome != verify.Inconclusive {
				continue
			}
			if byCause[check.Observed] == nil {
				byCause[check.Observed] = &doubt{caller: caller.Name, cause: check.Observed}
				doubts = append(doubts, byCause[check.Observed])
			}
			byCause[check.Observed].subjects = append(byCause[check.Observed].subjects, subject)
		}
	}
	return doubts
}

func (r verifyReport) doubt(d *doubt) Item {
	item := Item{Label: d.caller, Tone: Unsure, Text: d.cause}
	labels, limit := each(d.subjects, func(i int) string { return subjectLabel(r.Subjects[i]) }), namesShown
	if r.all {
		limit = len(labels)
	}
	if len(labels) > 0 {
		item.Items = List{{Text: Some(labels, limit)}}
	}
	return item
}

func subjectLabel(subject verify.Subject) string {
	if subject.Question != nil {
		return "question " + subject.Name
	}
	return subject.Name
}

func subjectKind(subject verify.Subject) string {
	if subject.Question != nil {
		return "question"
	}
	return "relation"
}

func tallyMembers(tally verify.Tally) Object {
	return each([]verify.Outcome{verify.Agree, verify.Disagree, verify.Inconclusive}, func(outcome verify.Outcome) Member {
		return Member{outcome.String(), tally[outcome]}
	})
}

func (r verifyReport) data() Object {
	callers := make(Array, len(r.Callers))
	for i, caller := range r.Callers {
		callers[i] = append(Object{{"name", caller.Name}}, tallyMembers(caller.Tally)...)
		if caller.StandIn != nil {
			callers[i] = append(callers[i], Member{"as_role", caller.StandIn.Name})
		}
		callers[i] = append(callers[i], Member{"checks", checkLines{r.Result, i}})
	}
	return append(tallyMembers(r.Total()), Member{"callers", callers})
}

// checkLines is one caller's array of checks.
type checkLines struct {
	*verify.Result
	caller int
}

func (l checkLines) stream(w *bufio.Writer, indent string) error {
	return writeEach(w, "[", "]", indent, len(l.Subjects), func(i int, _ string) error {
		check := l.Check(l.caller, i)
		put(w, `{"`, subjectKind(check.Subject), `": `, inline(check.Subject.Name), `, "verdict": "`, check.Predicted.Verdict.String(),
			`", "outcome": "`, check.Outcome.String(), `", "observed": `, inline(check.Observed), "}")
		return nil
	})
}

func (r verifyReport) writeCSV(w *bufio.Writer) error {
	put(w, "caller,kind,subject,verdict,outcome,observed\n")
	for i, caller := range r.Callers {
		for check := range r.Checks(i) {
			put(w, csvFields(caller.Name, subjectKind(check.Subject), check.Subject.Name,
				check.Predicted.Verdict.String(), check.Outcome.String(), check.Observed), "\n")
		}
	}
	return nil
}
