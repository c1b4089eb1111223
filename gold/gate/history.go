package gate

import (
	"slices"
	"strings"

	"example.com/blindspot/catalog"
)

// histories are an object's on both sides, with where the head defines it.
type histories struct {
	was, now []catalog.Change
	at       catalog.Location
	// remade is set when the object was dropped and made again in another file.
	remade bool
}

func newHistories(was, now []catalog.Change, wasAt, nowAt catalog.Location) histories {
	return histories{was, now, nowAt, wasAt.File != "" && wasAt.File != nowAt.File}
}

// locate returns the statement behind a difference. The tests, from the best to
// the worst, tell the statements that can have made it; text describes it when none did.
func (h histories) locate(text string, tests ...func(catalog.Change) bool) Cause {
	if h.remade {
		tests = append(tests, ofKind(catalog.Created, ""))
	}
	if change, found := lastOf(onlyIn(h.now, h.was), tests); found {
		return Cause{change.At, change.Statement}
	}
	if change, found := lastOf(onlyIn(h.was, h.now), tests); found && len(h.now) > 0 {
		return Cause{h.at, "removed: " + change.Statement}
	}
	// A history keeps only the start of a statement, so one that was edited may look the same.
	if change, found := lastOf(h.now, tests); found {
		return Cause{change.At, change.Statement}
	}
	return Cause{h.at, text}
}

// unmatched returns the items that are left when each of other's has taken away the first that is like it.
func unmatched[T any, K comparable](items, other []T, identify func(T) K) []T {
	counts := map[K]int{}
	for _, item := range other {
		counts[identify(item)]++
	}
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool {
		identity := identify(item)
		counts[identity]--
		return counts[identity] >= 0
	})
}

// onlyIn returns the changes of one history that the other lacks, whatever their lines.
func onlyIn(history, other []catalog.Change) []catalog.Change {
	type sameChange struct {
		kind                     catalog.ChangeKind
		file, subject, statement string
	}
	return unmatched(history, other, func(c catalog.Change) sameChange { return sameChange{c.Kind, c.At.File, c.Subject, c.Statement} })
}

func lastOf(history []catalog.Change, tests []func(catalog.Change) bool) (catalog.Change, bool) {
	for _, test := range tests {
		for _, change := range slices.Backward(history) {
			if test(change) {
				return change, true
			}
		}
	}
	return catalog.Change{}, false
}

// ofKind tests for a kind of change, to any subject if subject is empty.
func ofKind(kind catalog.ChangeKind, subject string) func(catalog.Change) bool {
	return func(c catalog.Change) bool { return c.Kind == kind && (subject == "" || c.Subject == subject) }
}

func naming(kind catalog.ChangeKind, role *catalog.Role) func(catalog.Change) bool {
	return func(c catalog.Change) bool {
		return c.Kind == kind && slices.ContainsFunc(c.Roles, func(r *catalog.Role) bool { return r.Name == role.Name })
	}
}

// aboutReading narrows a test to grants that are not only for writing.
func aboutReading(test func(catalog.Change) bool) func(catalog.Change) bool {
	return func(c catalog.Change) bool {
		privileges, _, _ := strings.Cut(strings.ToUpper(c.Statement), " ON ")
		reads := func(word string) bool { return strings.Contains(privileges, word) }
		return test(c) && slices.ContainsFunc([]string{"SELECT", "ALL", "USAGE", "EXECUTE"}, reads)
	}
}

// created returns the statement that made an object.
func created(name string, history []catalog.Change, at catalog.Location) Cause {
	return histories{now: history, at: at}.locate(name+" is new", ofKind(catalog.Created, ""))
}
