package gate

import (
	"slices"

	"example.com/blindspot/catalog"
)

// shareColumns gives the base the head's columns where they are the same, since they are
// most of a catalog. It must run before any question or function body is bound to the base.
func shareColumns(base, head *catalog.Catalog) {
	former := formerColumns{}
	for _, was := range base.Relations() {
		if now := head.Relation(was.Schema.Name, was.Name); now != nil && sameColumnNames(was.Columns, now.Columns) {
			former[was], was.Columns = was.Columns, sharedColumns(was.Columns, now.Columns)
		}
	}
	former.relink(base)
}

func functionsOf(cat *catalog.Catalog) (all []*catalog.Function) {
	for _, schema := range cat.Schemas {
		for _, overloads := range schema.Functions {
			all = append(all, overloads...)
		}
	}
	return all
}

// sharedColumns copies those that it cannot share, since one would keep all that were allocated with it.
func sharedColumns(was, now []*catalog.Column) []*catalog.Column {
	var c comparer
	columns := slices.Clone(now)
	for i, column := range was {
		if !column.RefersToNothing() || !identical(&c, column, now[i]) {
			columns[i] = new(*column)
		}
	}
	return columns
}

// formerColumns holds the columns that relations had, in the order of those that replaced them.
type formerColumns map[*catalog.Relation][]*catalog.Column

func (f formerColumns) heir(r *catalog.Relation, column *catalog.Column) *catalog.Column {
	if i := slices.Index(f[r], column); i >= 0 {
		return r.Columns[i]
	}
	return column
}

func (f formerColumns) replace(r *catalog.Relation, columns []*catalog.Column) {
	for i, column := range columns {
		columns[i] = f.heir(r, column)
	}
}

// relink points keys and bound SQL at the new columns.
func (f formerColumns) relink(cat *catalog.Catalog) {
	source := func(s *catalog.Source) { f.replace(s.Relation, s.Reads) }
	visitor := catalog.Visitor{Source: source, Expr: func(e catalog.Expr) {
		if ref, ok := e.(*catalog.ColumnRef); ok {
			ref.Column = f.heir(ref.Source.Relation, ref.Column)
		}
	}}
	for _, r := range cat.Relations() {
		f.replace(r, r.PrimaryKey)
		for _, key := range r.ForeignKeys {
			f.replace(r, key.Columns)
			f.replace(key.Target, key.TargetColumns)
		}
		visitor.VisitQuery(r.Query)
		for _, policy := range r.Policies {
			if policy.Row != nil {
				source(policy.Row)
			}
			visitor.VisitExpr(policy.Using, policy.Check)
		}
	}
	for _, fn := range functionsOf(cat) {
		visitor.VisitQuery(fn.Query)
	}
}
