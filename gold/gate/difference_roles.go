package gate

import (
	"maps"
	"slices"

	"example.com/blindspot/catalog"
)

// callerDifferences lists what differs in the caller's entry in the role model,
// and then in the roles that it holds.
func (p *pairing) callerDifferences(was, now *catalog.Caller) []difference {
	sameRole := p.roles[now.Role] == was.Role
	if now.Anonymous {
		sameRole = was.Anonymous && p.sameRoles(groupsOf(was.Role), groupsOf(now.Role))
	}
	var found []difference
	if !sameRole || !maps.Equal(was.Settings, now.Settings) || was.SettingsKnown != now.SettingsKnown || !slices.Equal(was.SearchPath, now.SearchPath) {
		if p.roles[now.Role] != nil || now.Anonymous {
			found = append(found, difference{aspect: identity, cause: Cause{now.At, "the caller " + now.Name + " changed"}})
		}
	}
	if p.base.Model.IgnoreGrants != p.head.Model.IgnoreGrants {
		found = append(found, difference{aspect: identity, cause: Cause{catalog.Location{File: p.head.Model.File}, "use_grants changed"}})
	}
	if !maps.Equal(p.base.Catalog.Settings, p.head.Catalog.Settings) {
		found = append(found, difference{aspect: identity, cause: Cause{Text: "the database's settings changed"}})
	}
	return append(found, p.roleDifferences(was.Role, now.Role)...)
}

// roleDifferences lists what differs in a role and in the groups above it. The
// role may be new, with a nil was.
func (p *pairing) roleDifferences(was, now *catalog.Role) []difference {
	var found []difference
	seen := map[*catalog.Role]bool{now: true}
	for queue := []*catalog.Role{now}; len(queue) > 0; queue = queue[1:] {
		role := queue[0]
		if role != now {
			was = p.roles[role]
		}
		if p.head.Catalog.Roles[role.Name] == role {
			found = append(found, p.differencesOfRole(was, role)...)
		}
		for _, group := range groupsOf(role) {
			if !seen[group] {
				seen[group] = true
				queue = append(queue, group)
			}
		}
	}
	return found
}

func (p *pairing) differencesOfRole(was, now *catalog.Role) []difference {
	if was == nil {
		was = &catalog.Role{}
	}
	h := histories{was: was.History, now: now.History, at: now.At}
	for _, declared := range p.head.Model.Roles {
		if declared.Name == now.Name {
			h.at = declared.At
		}
	}
	var found []difference
	add := func(aspect aspect, text string, tests ...func(catalog.Change) bool) {
		found = append(found, difference{aspect: aspect, cause: h.locate(text, tests...)})
	}
	if was.Superuser != now.Superuser || was.BypassRLS != now.BypassRLS {
		add(identity, "the attributes of role "+now.Name+" changed", ofKind(catalog.Redefined, ""), ofKind(catalog.Created, ""))
	}
	for _, group := range p.inheritedOnlyBy(now, was) {
		add(membershipGained, now.Name+" now inherits "+group.Name, naming(catalog.MembershipChanged, group), ofKind(catalog.Redefined, ""))
	}
	for _, group := range p.inheritedOnlyBy(was, now) {
		add(membershipLost, now.Name+" no longer inherits "+group.Name, naming(catalog.MembershipChanged, group), ofKind(catalog.Redefined, ""))
	}
	if !maps.Equal(was.Settings, now.Settings) {
		add(identity, "the settings of role "+now.Name+" changed", ofKind(catalog.SettingChanged, ""))
	}
	return found
}

// inheritedOnlyBy returns the groups that a role inherits directly, and its counterpart does not.
func (p *pairing) inheritedOnlyBy(role, counterpart *catalog.Role) []*catalog.Role {
	var groups []*catalog.Role
	for _, m := range role.MemberOf {
		inherits := func(other catalog.Membership) bool { return other.Inherit && other.Group == p.roles[m.Group] }
		if m.Inherit && !slices.ContainsFunc(counterpart.MemberOf, inherits) {
			groups = append(groups, m.Group)
		}
	}
	return groups
}

func groupsOf(role *catalog.Role) []*catalog.Role {
	groups := make([]*catalog.Role, len(role.MemberOf))
	for i, membership := range role.MemberOf {
		groups[i] = membership.Group
	}
	return groups
}
