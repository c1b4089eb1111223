package describe

import (
	"iter"
	"maps"
	"slices"

	"example.com/blindspot/catalog"
)

// Searchable is what a search may know of a relation. Whatever is in its index
// can be worked out from its results, so that holds nothing hidden, and no comment
// that is withheld. It does hold the columns of a relation of which only the name
// is told: they are what ties a question to the table that it cannot be answered from.
type Searchable struct {
	Relation *catalog.Relation
	Columns  []*catalog.Column
	// NameOnly leaves out every comment, and NameOnlyColumns those of some Columns.
	NameOnly        bool
	NameOnlyColumns []*catalog.Column
}

// Searchable returns the relations that are not hidden, by schema and name.
func (b *Briefing) Searchable() []Searchable {
	var all []Searchable
	for _, s := range b.world().sights {
		all = append(all, Searchable{s.relation, s.columns(), !s.detailed(), slices.Collect(maps.Keys(s.withheld))})
	}
	return all
}

// Table is a relation that bears on a question or a query.
type Table struct {
	Summary
	UnreadableColumns []Text `json:"unreadableColumns,omitzero"`
}

// Selection is the relations for a question, best first.
type Selection struct {
	// Tables are the best that the caller can, or perhaps can, read.
	Tables []Table `json:"tables"`
	// Unreadable are those that would have been selected, had the caller been able to read them.
	Unreadable          []Summary `json:"unreadable"`
	BestMatchUnreadable bool      `json:"bestMatchUnreadable"`
	Note                Note      `json:"note,omitzero"`
}

// Select picks k readable relations from a ranking of the Searchable ones.
func (b *Briefing) Select(ranked iter.Seq[*catalog.Relation], k int) Selection {
	selection := Selection{Tables: []Table{}, Unreadable: []Summary{}}
	rank := 0
	for r := range ranked {
		s, known := b.world().sightOf(r)
		if !known {
			continue
		}
		if rank++; !s.verdict.Unanswerable() {
			selection.Tables = append(selection.Tables, Table{b.summary(s), s.unreadableAmong(r.Columns)})
		} else if rank <= k {
			selection.Unreadable = append(selection.Unreadable, b.summary(s))
			selection.BestMatchUnreadable = selection.BestMatchUnreadable || rank == 1
		}
		if len(selection.Tables) == k {
			break
		}
	}
	switch {
	case rank == 0:
		selection.Note = noMatch
	case selection.BestMatchUnreadable:
		selection.Note = bestMatchUnreadable
	case len(selection.Unreadable) > 0:
		selection.Note = otherMatchUnreadable
	}
	return selection
}
