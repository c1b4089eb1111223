package gate

import (
	"slices"

	"example.com/blindspot/catalog"
	"example.com/blindspot/catalog/access"
)

// suspicion is what is known of the cause of one finding.
type suspicion struct {
	// pair is the relation whose differences are being tried, or nil for another object's.
	pair *relationPair
	// role is whose rights count, if they are not the caller's.
	role *catalog.Role
}

// structure is what can change a verdict in either direction.
const structure = owner | rowSecurity | policy | definition | restriction | identity

// blame returns the difference from the base that best explains a change of verdict.
// A reason that appeared, or one that went, says on which object to look first.
func (c *callerCheck) blame(rule Rule, s shift, subject *relationPair) Cause {
	reasons, direction := s.now.Reasons, grantLost|membershipLost
	if rule == AccessWidened || rule == TurnedSilent {
		reasons, direction = slices.Concat(s.was.Reasons, s.now.Reasons), grantGained|membershipGained
	}
	for _, reason := range s.now.Reasons {
		if reason.Cause == access.InGap {
			if i := slices.IndexFunc(c.head.Catalog.Gaps, func(g *catalog.Gap) bool { return g.At == reason.At }); i >= 0 {
				return gapCause(c.head.Catalog.Gaps[i])
			}
		}
	}
	for _, reason := range reasons {
		if cause, found := c.blameReason(reason, direction); found {
			return cause
		}
	}
	return c.blameAnything(subject, direction, reasons)
}

// blameReason tries the object at the end of a reason's chain, for the aspects that the reason is about.
func (c *callerCheck) blameReason(reason *access.Reason, direction aspect) (Cause, bool) {
	pair := c.of[reason.Relation]
	who := &suspicion{pair: pair, role: reason.Role}
	if _, reader := filtering(reason); who.role == nil {
		who.role = reader
	} else if c.headRole(who.role) == c.now.Caller().Role {
		who.role = nil
	}
	switch {
	case reason.Cause == access.NoSchemaUsage && reason.Schema != nil:
		if schema := c.head.Catalog.Schemas[reason.Schema.Name]; schema != nil {
			return c.firstOf(c.schemaDifferences(schema), direction|owner, who)
		}
	case reason.Cause == access.NoExecute && reason.Function != nil:
		if schema := c.head.Catalog.Schemas[reason.Function.Schema.Name]; schema != nil {
			if fn := overload(schema.Functions[reason.Function.Name], reason.Function); fn != nil {
				return c.firstOf(c.functionDifferences(fn), direction|owner, who)
			}
		}
	case pair == nil:
	case pair.was == nil && reason.Via == nil:
		return newRelationCause(pair, reason), true
	case pair.was == nil:
	case reason.Cause == access.NoGrant || reason.Cause == access.NoColumnGrant:
		return c.firstOf(pair.differences(), direction|owner, who)
	case reason.Cause == access.Restricted || reason.Cause == access.RestrictedColumn:
		return c.firstOf(pair.differences(), restriction, who)
	default:
		return c.firstOf(pair.differences(), owner|rowSecurity|policy, who)
	}
	return Cause{}, false
}

// newRelationCause points at what hides a new relation's rows, if a statement other than CREATE does.
func newRelationCause(pair *relationPair, reason *access.Reason) Cause {
	tests := []func(catalog.Change) bool{ofKind(catalog.RowSecurityChanged, ""), ofKind(catalog.Created, "")}
	if reason.Policy != nil {
		tests = slices.Insert(tests, 0, ofKind(catalog.PolicyChanged, reason.Policy.Name))
	}
	return histories{now: pair.now.History, at: pair.now.At}.locate(pair.name+" is new", tests...)
}

// blameAnything widens the search: the subject, what it uses, the caller, and the owners in between.
func (c *callerCheck) blameAnything(subject *relationPair, direction aspect, reasons []*access.Reason) Cause {
	var at catalog.Location
	if subject != nil {
		at = subject.now.At
		if cause, found := c.firstOf(subject.differences(), structure, &suspicion{pair: subject}); found {
			return cause
		}
		if cause, found := c.firstOf(c.outlook.context(subject), structure, &suspicion{}); found {
			return cause
		}
	}
	suspects := c.own()
	for _, reason := range reasons {
		if now := c.headRole(reason.Role); now != nil {
			suspects = slices.Concat(suspects, c.roleDifferences(c.roles[now], now))
		}
		if reason.Function != nil && c.head.Catalog.Schemas[reason.Function.Schema.Name] == reason.Function.Schema {
			suspects = slices.Concat(suspects, c.functionDifferences(reason.Function))
		}
	}
	if subject != nil {
		suspects = slices.Concat(suspects, subject.differences(), c.outlook.context(subject), c.schemaDifferences(subject.now.Schema))
	}
	for _, aspects := range []aspect{direction | structure, anyAspect} {
		if cause, found := c.firstOf(suspects, aspects, &suspicion{}); found {
			return cause
		}
	}
	return Cause{at, "a change that no one statement explains"}
}

func (c *callerCheck) blameColumn(rule Rule, pair *relationPair) Cause {
	direction := grantLost | membershipLost
	if rule == AccessWidened {
		direction = grantGained | membershipGained
	}
	if cause, found := c.firstOf(slices.Concat(pair.differences(), c.own()), direction|owner|restriction|identity, &suspicion{}); found {
		return cause
	}
	return c.blameAnything(pair, direction, nil)
}

// headRole returns the head's role for a role of either side, or nil.
func (p *pairing) headRole(role *catalog.Role) *catalog.Role {
	if role == nil || p.head.Catalog.Roles[role.Name] == role {
		return role
	}
	return p.roles[role]
}

// firstOf returns the cause of the first difference that has one of the aspects and concerns the caller.
func (c *callerCheck) firstOf(differences []difference, aspects aspect, s *suspicion) (Cause, bool) {
	for _, d := range differences {
		if d.aspect&aspects != 0 && c.concerns(d, s) {
			return d.cause, true
		}
	}
	return Cause{}, false
}

// concerns keeps a grant to someone else, made in the same change, from taking the blame.
func (c *callerCheck) concerns(d difference, s *suspicion) bool {
	switch {
	case s.role != nil:
		return d.grantee == nil || d.grantee == catalog.Public || c.headRole(d.grantee) == c.headRole(s.role) || len(s.role.MemberOf) > 0
	case d.grantee == catalog.Public:
		return true
	case d.aspect == grantGained:
		return c.now.Inherits(d.grantee)
	case d.aspect == grantLost:
		return c.was.Inherits(d.grantee)
	case s.pair == nil || s.pair.was == nil:
		return true
	case d.aspect == rowSecurity:
		return c.was.SubjectToRowSecurity(s.pair.was) != c.now.SubjectToRowSecurity(s.pair.now)
	case d.aspect == policy:
		return policyNamed(c.now.Policies(s.pair.now, catalog.Select), d.policy) != nil ||
			policyNamed(c.was.Policies(s.pair.was, catalog.Select), d.policy) != nil
	case d.aspect == owner:
		return s.pair.now.Query != nil || c.was.Inherits(s.pair.was.Owner) != c.now.Inherits(s.pair.now.Owner)
	}
	return true
}
