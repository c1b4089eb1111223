package access

import "example.com/blindspot/catalog"

// This file asks of SQL what the planner asks before it evaluates anything.

// holds reports whether a part of the expressions, or of their subqueries, is a T that matches.
func holds[T catalog.Expr](matches func(T) bool, exprs ...catalog.Expr) (found bool) {
	visitor := catalog.Visitor{Expr: func(e catalog.Expr) {
		part, ok := e.(T)
		found = found || ok && matches(part)
	}}
	visitor.VisitExpr(exprs...)
	return found
}

func callsAny(e catalog.Expr, matches func(*catalog.Call) bool) bool { return holds(matches, e) }

func hasSubquery(exprs ...catalog.Expr) bool {
	return holds(func(*catalog.Subquery) bool { return true }, exprs...)
}

// holdsItself is holds, outside any subquery.
func holdsItself[T interface {
	catalog.Expr
	comparable
}](matches func(T) bool, e catalog.Expr) bool {
	return holds(func(part T) bool {
		return matches(part) && !holds(func(subquery *catalog.Subquery) bool {
			return holds(func(inner T) bool { return inner == part }, subquery)
		}, e)
	}, e)
}

func namesColumn(e catalog.Expr) bool {
	return holdsItself(func(*catalog.ColumnRef) bool { return true }, e)
}

func yieldsSet(e catalog.Expr) bool { return holdsItself(returnsSet, e) }

// alwaysComputed reports whether the planner keeps an output that nothing uses.
func alwaysComputed(e catalog.Expr) bool { return yieldsSet(e) || callsAny(e, isVolatile) }

// plannedApart reports whether a subquery may be too complex to merge into the query around it.
func plannedApart(q *catalog.Query) bool {
	return q.Set != nil || q.Aggregated || q.Picks || q.Distinct || len(q.With) > 0
}

func isPlainExpression(q *catalog.Query) bool {
	return q.Set == nil && len(q.From)+len(q.With)+len(q.Others) == 0 && q.Where == nil && !q.Aggregated && !q.Picks &&
		len(q.Outputs) == 1 && !hasSubquery(q.Outputs[0].Expr) && !yieldsSet(q.Outputs[0].Expr)
}
