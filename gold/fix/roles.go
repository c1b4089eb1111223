package fix

import (
	"strings"

	"example.com/blindspot/catalog"
)

// heirsOf returns a role and those that inherit it.
func heirsOf(cat *catalog.Catalog, role *catalog.Role) map[*catalog.Role]bool {
	members := map[*catalog.Role][]*catalog.Role{}
	for _, member := range cat.Roles {
		for _, membership := range member.MemberOf {
			if membership.Inherit {
				members[membership.Group] = append(members[membership.Group], member)
			}
		}
	}
	return closure(role, func(r *catalog.Role) []*catalog.Role { return members[r] })
}

func closure(start *catalog.Role, next func(*catalog.Role) []*catalog.Role) map[*catalog.Role]bool {
	found := map[*catalog.Role]bool{start: true}
	for queue := []*catalog.Role{start}; len(queue) > 0; queue = queue[1:] {
		for _, role := range next(queue[0]) {
			if !found[role] {
				found[role] = true
				queue = append(queue, role)
			}
		}
	}
	return found
}

// powers is what the roles of a catalog own and are granted.
type powers struct {
	owners map[*catalog.Role]bool
	grants map[*catalog.Role]int
}

func powersIn(cat *catalog.Catalog) powers {
	p := powers{map[*catalog.Role]bool{cat.Owner: true}, map[*catalog.Role]int{}}
	for _, schema := range cat.Schemas {
		p.owners[schema.Owner] = true
		for _, overloads := range schema.Functions {
			for _, fn := range overloads {
				p.owners[fn.Owner] = true
			}
		}
		for _, r := range schema.Relations {
			p.owners[r.Owner] = true
			for _, grant := range r.ACL {
				p.grants[grant.Grantee]++
			}
		}
	}
	return p
}

// of counts the grants that come with a group. It is not safe to join if it, or
// any role that its members could become, passes row-level security by.
func (p powers) of(group *catalog.Role) (grants int, safe bool) {
	for role := range heldRoles(group) {
		if role.Superuser || role.BypassRLS || p.owners[role] || isPredefined(role) {
			return 0, false
		}
		grants += p.grants[role]
	}
	return grants, true
}

func isPredefined(role *catalog.Role) bool { return strings.HasPrefix(role.Name, "pg_") }

// heldRoles returns a role and every group above it, inherited or not.
func heldRoles(role *catalog.Role) map[*catalog.Role]bool {
	return closure(role, func(r *catalog.Role) (groups []*catalog.Role) {
		for _, membership := range r.MemberOf {
			groups = append(groups, membership.Group)
		}
		return groups
	})
}
