package gate

import (
	"maps"

	"example.com/blindspot/catalog"
	"example.com/blindspot/catalog/access"
)

// compareFilters looks at a relation that has the same answerable verdict on both
// sides, where the verdict cannot tell a policy or a view from a looser one.
func (c *callerCheck) compareFilters(pair *relationPair, s shift) {
	var d drift
	if pair.now.Query != nil {
		d = c.viewDrift(pair)
	}
	if s.now.Verdict == access.Filtered {
		d = d.and(c.policyDrift(pair, s))
	}
	if d == (drift{}) {
		return
	}
	k := key{rule: FilterChanged, subject: pair.name, change: "is filtered differently", why: why(s.now)}
	if !d.looser {
		k.rule, k.change = AccessLost, "is filtered more tightly"
	} else if !d.tighter {
		k.rule, k.change = AccessWidened, "is filtered more loosely"
	}
	if k.why == "" {
		k.why = "the view shows rows that the caller cannot read itself, and its conditions changed"
	}
	k.cause = c.blame(k.rule, s, pair)
	c.add(place{relation: pair.now}, k)
}

func (c *callerCheck) policyDrift(pair *relationPair, s shift) (d drift) {
	if len(pair.differences())+len(c.outlook.context(pair))+len(c.own()) == 0 && !c.outlook.pathChanged {
		return d
	}
	wasReaders, nowReaders := c.readers(s.was), c.readers(s.now)
	tables := maps.Clone(wasReaders)
	maps.Copy(tables, nowReaders)
	for table := range tables {
		if table.was == nil {
			continue
		}
		wasRole, inWas := wasReaders[table]
		nowRole, inNow := nowReaders[table]
		if !inWas {
			wasRole = c.roles[nowRole]
		} else if !inNow {
			nowRole = c.roles[wasRole]
		}
		was := reading{c.outlook.was, c.was, table.was, wasRole}.filter()
		now := reading{c.outlook.now, c.now, table.now, nowRole}.filter()
		d = d.and(driftOf(was, now))
	}
	return d
}

// filtering returns the table whose policy a reason starts from, and who reads it.
// A table that the policy only consults has findings of its own.
func filtering(reason *access.Reason) (table *catalog.Relation, reader *catalog.Role) {
	var user *catalog.Role
	for step := reason.Via; step != nil; step = step.Next {
		switch {
		case step.Policy != nil:
			return step.Relation, reader
		case step.Function != nil && step.Function.SecurityDefiner:
			user, reader = step.Function.Owner, step.Function.Owner
		case step.Function != nil || step.Relation.SecurityInvoker:
			reader = user
		default:
			reader = step.Relation.Owner
		}
	}
	return reason.Relation, reader
}

// readers returns the tables that filter a result, each with the role that reads
// it, which is nil for the caller.
func (c *callerCheck) readers(result access.Result) map[*relationPair]*catalog.Role {
	readers := map[*relationPair]*catalog.Role{}
	for _, reason := range result.Reasons {
		if table, role := filtering(reason); c.of[table] != nil {
			readers[c.of[table]] = role
		}
	}
	return readers
}

// reading is a session's read of a table, with the rights of reader if that is not nil.
type reading struct {
	*texts
	session *access.Session
	table   *catalog.Relation
	reader  *catalog.Role
}

// filter returns the condition that the table's rows must meet.
func (r reading) filter() *condition {
	policies, subject := r.session.Binding(r.table, r.reader)
	if !subject {
		return &condition{}
	}
	permissive := &condition{isOr: true}
	all := &condition{parts: []*condition{permissive}}
	for _, policy := range policies {
		switch {
		case policy.Using == nil:
		case policy.Restrictive:
			all.parts = append(all.parts, r.using(policy))
		default:
			permissive.parts = append(permissive.parts, r.using(policy))
		}
	}
	return all
}

// using leaves out what the caller's roles and settings decide, which is no part of the filter that it meets.
func (r reading) using(policy *catalog.Policy) *condition {
	return r.condition(policy.Using, func(leaf catalog.Expr) *condition {
		if holds, decided := r.session.Decides(policy, leaf, r.reader); decided {
			return &condition{isOr: !holds}
		}
		return nil
	})
}
