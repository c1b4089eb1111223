package access

import (
	"slices"

	"example.com/blindspot/catalog"
)

// failure returns the verdict on a trace that holds failures.
func (s *Session) failure() (result Result, failed bool) {
	if s.doubtUnplanned(); !s.hasFailure(0) {
		return result, false
	}
	first, rival := s.firstFailure(s.trace)
	if rival != nil {
		return Result{Unknown, []*Reason{s.reasons.perhaps(first.reason, eitherWay), s.reasons.perhaps(rival.reason, eitherWay)}}, true
	}
	if result.Verdict = Unknown; first != nil {
		result.Verdict = first.verdict()
	}
	for i := range s.trace {
		switch e := &s.trace[i]; {
		case !e.fails():
		case first == nil:
			result.Reasons = with(result.Reasons, s.reasons.perhaps(e.reason, ifReached))
		case !e.doubtful && e.verdict() == result.Verdict:
			result.Reasons = with(result.Reasons, e.reason)
		}
	}
	return result, true
}

func (e *event) verdict() Verdict { return e.reason.Cause.failure() }

// firstFailure returns the earliest failure that is certain, if any is, and then
// one with another verdict that PostgreSQL may meet sooner, if there is one.
func (s *Session) firstFailure(events []event) (first, rival *event) {
	s.settle(events)
	var deadline stage
	for i := range events {
		if e := &events[i]; e.fails() && !e.doubtful {
			if _, latest := e.moments(); first == nil || latest < deadline {
				first, deadline = e, latest
			}
		}
	}
	for i := 0; i < len(events) && first != nil; i++ {
		e := &events[i]
		if !e.fails() || e.verdict() == first.verdict() || e.reason.Cause.unexplained() {
			continue
		}
		// Names are looked up, and policies applied, in the order of the trace.
		if soonest, _ := e.moments(); soonest < deadline || soonest == deadline && (e.doubtful || !e.beforePlanning()) {
			return first, e
		}
	}
	return first, nil
}

// stopAtFirstFailure deals with the events, since start, of a statement that is
// planned and run on its own. If it cannot start, it comes to no other failure.
func (s *Session) stopAtFirstFailure(start int) {
	events := slices.Clone(s.trace[start:])
	first, rival := s.firstFailure(events)
	if first == nil || rival != nil || first.waitsForRow() {
		return
	}
	s.trace = s.trace[:start]
	for _, e := range events {
		if !e.fails() {
			s.trace = append(s.trace, e)
		} else if !e.doubtful && !e.waitsForRow() && e.verdict() == first.verdict() {
			s.record(e.stage, e.reason)
		}
	}
}

// moments returns how soon and how late PostgreSQL may meet the failure, as twice a
// stage. It checks the grant on a view just before it plans the query that the view is a part of.
func (e *event) moments() (soonest, latest stage) {
	at := e.stage
	if e.waitsForRow() {
		at = running
	}
	switch {
	case at > planning && (e.estimable || e.reason.Cause == Recursion):
		// The planner inlines functions, and calls them for its estimates.
		return 2 * planning, 2 * at
	case e.stage != starting || e.reason.Relation == nil || e.reason.Relation.Kind != catalog.View:
		return 2 * at, 2 * at
	case e.apart || e.reason.Relation.SecurityBarrier || e.reason.Relation.Query != nil && plannedApart(e.reason.Relation.Query):
		return 2*planning - 1, 2*planning + 1
	}
	return 2*planning - 1, 2*planning - 1
}

// followsViewGrant reports an error in a view that the check of the view's grant comes before.
func (e *event) followsViewGrant() bool {
	return e.fails() && !e.beforePlanning() && e.verdict() == Error && e.reason.Cause != Recursion
}
