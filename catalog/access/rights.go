package access

import (
	"cmp"
	"slices"

	"example.com/blindspot/catalog"
)

// rights is a role together with everything that it inherits.
type rights struct {
	// id tells the session's rights apart.
	id        int
	role      *catalog.Role
	inherited map[*catalog.Role]bool
	// everywhere is what pg_read_all_data and pg_write_all_data give.
	everywhere catalog.Privilege
	// unlimited is set for a superuser, and for everyone in an open catalog.
	unlimited bool
	// gap may have changed the role or one of its groups.
	gap *catalog.Gap
	// memberOf is every group of the role, inherited or not, once that is needed.
	memberOf map[*catalog.Role]bool
}

// The ways to follow a membership, as pg_has_role names them.
func anyMembership(catalog.Membership) bool     { return true }
func inheriting(m catalog.Membership) bool      { return m.Inherit }
func allowingSetRole(m catalog.Membership) bool { return m.Set }

// groupsOf returns the role and the groups that it reaches by such memberships, nearest first.
func (e *Evaluator) groupsOf(role *catalog.Role, follow func(catalog.Membership) bool) ([]*catalog.Role, map[*catalog.Role]bool) {
	groups, reached := []*catalog.Role{role}, map[*catalog.Role]bool{role: true}
	reach := func(group *catalog.Role) {
		if group != nil && !reached[group] {
			groups, reached[group] = append(groups, group), true
		}
	}
	for i := 0; i < len(groups); i++ { //nolint:intrange // The list grows meanwhile.
		for _, membership := range groups[i].MemberOf {
			if follow(membership) {
				reach(membership.Group)
			}
		}
		if groups[i] == e.catalog.Owner {
			reach(e.catalog.Roles[catalog.DatabaseOwner])
		}
	}
	return groups, reached
}

func (e *Evaluator) newRights(role *catalog.Role) *rights {
	groups, inherited := e.groupsOf(role, inheriting)
	inherited[catalog.Public] = true
	r := &rights{role: role, inherited: inherited, unlimited: role.Superuser || e.catalog.Open}
	for _, group := range groups {
		switch group.Name {
		case catalog.ReadAllData:
			r.everywhere |= catalog.Select | catalog.Usage
		case catalog.WriteAllData:
			r.everywhere |= catalog.Insert | catalog.Update | catalog.Delete | catalog.Usage
		}
		r.gap = cmp.Or(r.gap, e.gaps.roles[group])
	}
	return r
}

func (r *rights) inherits(role *catalog.Role) bool { return r.role.Superuser || r.inherited[role] }

func (r *rights) inheritsAny(roles []*catalog.Role) bool {
	return slices.ContainsFunc(roles, r.inherits)
}

func (r *rights) holds(acl catalog.ACL, privilege catalog.Privilege) bool {
	if r.unlimited || r.everywhere&privilege != 0 {
		return true
	}
	for i := range acl {
		if acl[i].Privileges&privilege != 0 && r.inherited[acl[i].Grantee] {
			return true
		}
	}
	return false
}

// holdsOnAnyColumn is has_any_column_privilege.
func (r *rights) holdsOnAnyColumn(relation *catalog.Relation, known *facts, privilege catalog.Privilege) bool {
	return r.holds(relation.ACL, privilege) || slices.ContainsFunc(known.columnGrants, func(acl catalog.ACL) bool { return r.holds(acl, privilege) })
}

// subjectTo reports whether the relation's policies bind the role.
func (r *rights) subjectTo(relation *catalog.Relation) bool {
	if !relation.RowSecurity || r.unlimited || r.role.BypassRLS {
		return false
	}
	return relation.ForceRowSecurity || !r.inherited[relation.Owner]
}

// policies returns the relation's policies for this role and command, by name.
func (r *rights) policies(relation *catalog.Relation, command catalog.Privilege) []*catalog.Policy {
	var applying []*catalog.Policy
	for _, policy := range relation.Policies {
		if policy.Commands&command != 0 && r.inheritsAny(policy.Roles) {
			applying = append(applying, policy)
		}
	}
	return applying
}

// unmet returns the first of the role model's restrictions that shuts the role out, or nil.
func (r *rights) unmet(restrictions []catalog.Restriction) *catalog.Restriction {
	for i := range restrictions {
		if !r.role.Superuser && !r.inheritsAny(restrictions[i].Roles) {
			return &restrictions[i]
		}
	}
	return nil
}
