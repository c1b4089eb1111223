package gate

import (
	"slices"

	"example.com/blindspot/catalog"
)

func (c *callerCheck) checkDropped() {
	for _, r := range c.dropped {
		if !c.isNew && c.was.Relation(r).Verdict.Answerable() {
			c.addDropped(place{relation: r}, r.String(), c.droppedCause(r))
		}
	}
}

func (c *callerCheck) checkDroppedColumns(pair *relationPair, wasHidden []*catalog.Column) {
	for _, column := range pair.lostColumns {
		if !slices.Contains(wasHidden, column) {
			c.addDropped(place{pair.was, column}, pair.name+"."+column.Name, droppedColumnCause(pair, column))
		}
	}
}

// addDropped records the loss of a place of the base, which an expectation to get nothing from it accepts.
func (c *callerCheck) addDropped(at place, name string, cause Cause) {
	c.entries = append(c.entries, &entry{
		key:      key{rule: Dropped, subject: name, change: "was readable, and is gone", cause: cause},
		accepted: slices.ContainsFunc(c.expected, func(e *expectation) bool { return e.wish == nothing && e.had[at] }),
	})
}

// droppedCause returns the statement that dropped a relation of the base.
func (p *pairing) droppedCause(r *catalog.Relation) Cause {
	if change, found := p.drops[r.String()]; found {
		return Cause{change.At, change.Statement}
	}
	return Cause{catalog.Location{File: r.At.File}, r.String() + " is gone"}
}

func droppedColumnCause(pair *relationPair, column *catalog.Column) Cause {
	return pair.histories().locate("the columns of "+pair.name+" changed", ofKind(catalog.ColumnsChanged, column.Name))
}
