package access

import (
	"slices"

	"example.com/blindspot/catalog"
)

// WrittenThrough returns the relation to which PostgreSQL passes the writes to a
// view with this query, or nil if the view is not automatically updatable.
func WrittenThrough(q *catalog.Query) *catalog.Relation {
	if len(q.From) != 1 || len(q.With) > 0 || q.Aggregated || q.Distinct || q.Picks ||
		slices.ContainsFunc(q.Outputs, func(output catalog.Output) bool { return yieldsSet(output.Expr) }) {
		return nil
	}
	if source, ok := q.From[0].(*catalog.Source); ok {
		return source.Relation
	}
	return nil
}
