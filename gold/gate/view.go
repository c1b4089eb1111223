package gate

import (
	"slices"

	"example.com/blindspot/catalog"
	"example.com/blindspot/catalog/access"
)

// A view that reads with its owner's rights is access control, to a caller who
// cannot read all of what is under it: its conditions stand for a policy, and its
// outputs for column grants. To any other caller it is only a query.

// viewChange is what a view's own definition now does differently, for every caller.
type viewChange struct {
	rows drift
	// unmasked maps the view's columns that have become a plain copy to what they copy.
	unmasked map[*catalog.Column]place
}

func (p *pairing) viewChangeOf(pair *relationPair) viewChange {
	was, now := pair.was, pair.now
	if was.Query == nil || now.Query == nil || p.wasText.query(was.Query) == p.nowText.query(now.Query) {
		return viewChange{}
	}
	kept := p.readByBoth(pair)
	change := viewChange{driftOf(p.wasText.rowsOf(was.Query, kept), p.nowText.rowsOf(now.Query, kept)), map[*catalog.Column]place{}}
	for i, output := range now.Query.Outputs[:min(len(now.Query.Outputs), len(now.Columns))] {
		copied, isCopy := unwrapped(output.Expr).(*catalog.ColumnRef)
		former := slices.Index(was.Columns, pair.wasColumn()[now.Columns[i]])
		if isCopy && copied.Column != nil && former >= 0 && former < len(was.Query.Outputs) && masks(was.Query.Outputs[former].Expr) {
			change.unmasked[now.Columns[i]] = place{copied.Source.Relation, copied.Column}
		}
	}
	return change
}

// masks reports whether an output shows anything but a column as it is.
func masks(output catalog.Expr) bool {
	switch output := output.(type) {
	case nil, *catalog.ColumnRef:
		return false
	case *catalog.Cast:
		return masks(output.Arg)
	}
	return true
}

// readByBoth returns the relations, of either side, that a view names before and after.
func (p *pairing) readByBoth(view *relationPair) map[*catalog.Relation]bool {
	named, kept := map[*catalog.Relation]bool{}, map[*catalog.Relation]bool{}
	visitor := catalog.Visitor{Source: func(s *catalog.Source) { named[s.Relation] = true }}
	visitor.VisitQuery(view.was.Query)
	visitor.VisitQuery(view.now.Query)
	for r := range named {
		pair := p.of[r]
		kept[r] = pair != nil && pair.was != nil && named[pair.was] && named[pair.now]
	}
	return kept
}

// rowsOf returns the conditions of a query and of what it selects from. The
// views in kept are left whole, since each is compared by itself.
func (t *texts) rowsOf(q *catalog.Query, kept map[*catalog.Relation]bool) *condition {
	return rowWalk{t, kept, map[*catalog.Query]*condition{}}.rows(q)
}

type rowWalk struct {
	*texts
	kept  map[*catalog.Relation]bool
	found map[*catalog.Query]*condition
}

func (w rowWalk) rows(q *catalog.Query) *condition {
	if q == nil {
		return &condition{}
	}
	if w.found[q] == nil {
		w.found[q] = &condition{} // for a query that reads itself
		w.found[q] = w.selected(q)
		// Which rows a LIMIT leaves depends on all the others, so only the clause itself is compared.
		if s := w.speller(); s.detail(q.Cut) != "" {
			w.found[q] = &condition{parts: []*condition{w.found[q], {leaf: s.order(q)}}}
		}
	}
	return w.found[q]
}

func (w rowWalk) selected(q *catalog.Query) *condition {
	if set := q.Set; set != nil {
		if set.Kind == catalog.Except {
			return &condition{parts: []*condition{w.rows(set.Left), {leaf: node("except", w.query(set.Right))}}}
		}
		return &condition{isOr: set.Kind == catalog.Union, parts: []*condition{w.rows(set.Left), w.rows(set.Right)}}
	}
	all := &condition{parts: []*condition{w.clause(q.Where), w.clause(q.Having)}}
	for _, item := range q.From {
		all.parts = append(all.parts, w.from(item))
	}
	return all
}

func (w rowWalk) from(item catalog.FromItem) *condition {
	if join, ok := item.(*catalog.Join); ok {
		return &condition{parts: []*condition{w.from(join.Left), w.from(join.Right), w.clause(join.On)}}
	}
	switch source := item.(*catalog.Source); {
	case w.kept[source.Relation] && source.Relation.Query != nil:
		return &condition{leaf: w.relationName(source.Relation)}
	case source.Relation != nil:
		return w.rows(source.Relation.Query)
	default:
		return w.rows(subqueryOf(source))
	}
}

// clause leaves out what only joins two tables, so that a view may gain a lookup.
func (w rowWalk) clause(e catalog.Expr) *condition {
	if e == nil {
		return &condition{}
	}
	return w.condition(e, func(leaf catalog.Expr) *condition {
		switch leaf := leaf.(type) {
		case *catalog.Const:
			return &condition{isOr: leaf.Text != "true"}
		case *catalog.Operator:
			left, _ := unwrapped(leaf.Left).(*catalog.ColumnRef)
			right, _ := unwrapped(leaf.Right).(*catalog.ColumnRef)
			if leaf.Name == "=" && left != nil && right != nil && left.Source != right.Source {
				return &condition{}
			}
		}
		return nil
	})
}

// viewDrift returns the change in a view's conditions, if they guard anything from the caller.
func (c *callerCheck) viewDrift(pair *relationPair) drift {
	rows := pair.rows()
	guarded := func(r *catalog.Relation) bool {
		return r.Query == nil && (c.now.Relation(r).Verdict != access.Full || len(c.now.HiddenColumns(r)) > 0)
	}
	if rows == (drift{}) || pair.now.SecurityInvoker || !slices.ContainsFunc(pair.uses().Relations, guarded) {
		return drift{}
	}
	return rows
}

// compareMasks finds the columns of a view that now show what the caller cannot read itself.
func (c *callerCheck) compareMasks(pair *relationPair) {
	for column, copied := range pair.view().unmasked {
		at := place{pair.now, column}
		if !resultOn(c.now, copied).Verdict.Answerable() && resultOn(c.now, at).Verdict.Answerable() {
			cause, _ := c.firstOf(pair.differences(), definition, &suspicion{})
			c.add(at, key{AccessWidened, at.String(), "was computed, and now shows " + copied.String() + " as it is", "", cause})
		}
	}
}
