package gate

import (
	"fmt"
	"slices"
	"sync"

	"example.com/blindspot/catalog"
)

// outlook is the two sides as they are to callers with some search path, which
// decides what the names in a function's body mean. Most projects have one.
type outlook struct {
	pairing  *pairing
	was, now *texts
	// pathChanged is set if the two sides' paths differ.
	pathChanged bool
	// contexts keeps what was asked of each *relationPair.
	contexts sync.Map
}

func (p *pairing) outlookOf(was, now []*catalog.Schema) *outlook {
	return remembered(&p.outlooks, [2]string{pathForm(was), pathForm(now)}, func(paths [2]string) *outlook {
		return &outlook{pairing: p, was: p.wasText.under(was), now: p.nowText.under(now), pathChanged: paths[0] != paths[1]}
	})
}

func pathForm(path []*catalog.Schema) (form string) {
	for _, schema := range path {
		form += fmt.Sprintf("%q", schema.Name)
	}
	return form
}

// context lists the differences of the functions and relations that a relation's
// policies and query use, at any depth, the nearest first.
func (o *outlook) context(of *relationPair) []difference {
	return remembered(&o.contexts, of, func(of *relationPair) (found []difference) {
		p, used := o.pairing, o.now.uses.Of(of.now)
		for _, fn := range used.Functions {
			found = append(found, p.functionDifferences(fn)...)
		}
		for _, r := range used.Relations {
			if pair := p.of[r]; pair != nil && pair != of {
				found = append(found, pair.differences()...)
			}
		}
		return append(found, o.unused(of, used.Functions)...)
	})
}

// unused lists the functions that a relation no longer uses. With no other
// difference, a namesake further along the path has taken the place of one that is gone.
func (o *outlook) unused(of *relationPair, used []*catalog.Function) (found []difference) {
	if of.was == nil {
		return nil
	}
	for _, was := range o.was.uses.Of(of.was).Functions {
		isHeir := func(now *catalog.Function) bool { return o.pairing.formerFunction(now) == was }
		if !o.pathChanged && !slices.ContainsFunc(used, isHeir) {
			cause := Cause{catalog.Location{File: was.At.File}, "function " + was.String() + " is no longer called"}
			found = append(found, difference{aspect: definition, cause: cause})
		}
	}
	return found
}
