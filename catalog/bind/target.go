package bind

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/sqlc-dev/oliphant"

	"example.com/blindspot/catalog"
)

// unnamed is what PostgreSQL calls an output that nothing names.
const unnamed = "?column?"

// target binds one item of a select list, which a star makes several outputs.
func (b *binder) target(target *pg.ResTarget, at *level) {
	q, node := at.query, target.Val
	switch ref, inner := node.GetColumnRef(), node.GetAIndirection(); {
	case isStar(ref.GetFields()):
		b.star(ref, at)
	case isStar(inner.GetIndirection()):
		b.expandRow(b.expr(node, at), at)
	case b.foreign != nil && isExcept(node):
		b.except(node.GetFuncCall(), q)
	default:
		e := b.expr(node, at)
		name, _ := outputName(node)
		if subquery, ok := e.(*catalog.Subquery); ok && name == unnamed && subquery.Kind == catalog.ScalarSubquery {
			// Only now is it known what a star in it stands for.
			name = subquery.Query.Outputs[0].Name
		}
		q.Outputs = append(q.Outputs, catalog.Output{Name: cmp.Or(target.Name, name), Expr: e})
	}
	if len(q.Outputs) > maxOutputs {
		fail(TooLarge, "a select list has more than %d columns", maxOutputs)
	}
}

func (b *binder) star(ref *pg.ColumnRef, at *level) {
	if len(ref.Fields) > 1 {
		if e, row := b.starOf(ref, at); e != nil {
			b.expand(e, at)
		} else {
			b.expandRow(row, at)
		}
		return
	}
	if len(at.entries) == 0 {
		fail(Invalid, "SELECT * needs a FROM clause")
	}
	for _, e := range at.entries {
		if !e.joined {
			b.expand(e, at)
		}
	}
}

// expand adds an entry's columns to the outputs.
func (b *binder) expand(e *entry, at *level) {
	q := at.query
	for _, source := range e.rows {
		source.Starred = b.question
	}
	q.Outputs = slices.Grow(q.Outputs, e.width())
	for _, c := range e.columns() {
		q.Outputs = append(q.Outputs, catalog.Output{Name: c.name, Expr: c.expr})
	}
	if len(e.open) > 0 {
		b.markOpen(q)
		keep(q, assumed(e.open, ""))
	}
}

// expandRow adds the fields of a composite value to the outputs.
func (b *binder) expandRow(row catalog.Expr, at *level) {
	fields := fieldsOf(b.types.of(row))
	switch row := row.(type) {
	case *catalog.Call:
		if results := b.types.results(row); len(results) > 0 {
			fields = results
		}
	case *catalog.RowRef:
		if row.Name == "" {
			for _, name := range row.Source.Columns {
				fields = append(fields, catalog.Argument{Name: name})
			}
		}
	}
	q := at.query
	for _, field := range fields {
		q.Outputs = append(q.Outputs, catalog.Output{Name: field.Name, Expr: &catalog.Opaque{Args: []catalog.Expr{row}}})
	}
	if len(fields) == 0 {
		b.markOpen(q)
		keep(q, row)
	}
}

// outputName returns the name that PostgreSQL gives an expression, and whether
// it is firm enough to outlast a cast or a CASE around it.
func outputName(node *pg.Node) (name string, firm bool) {
	switch n := node.GetNode().(type) {
	case *pg.Node_ColumnRef:
		if name := lastWord(n.ColumnRef.Fields); name != "" {
			return name, true
		}
	case *pg.Node_AIndirection:
		if name := lastWord(n.AIndirection.Indirection); name != "" {
			return name, true
		}
		return outputName(n.AIndirection.Arg)
	case *pg.Node_FuncCall:
		return lastWord(n.FuncCall.Funcname), true
	case *pg.Node_TypeCast:
		return firmNameOr(n.TypeCast.Arg, lastWord(n.TypeCast.TypeName.Names))
	case *pg.Node_CaseExpr:
		return firmNameOr(n.CaseExpr.Defresult, "case")
	case *pg.Node_CollateClause:
		return outputName(n.CollateClause.Arg)
	case *pg.Node_SubLink:
		return subqueryName(n.SubLink)
	}
	name = constructName(node)
	return cmp.Or(name, unnamed), name != ""
}

func firmNameOr(node *pg.Node, fallback string) (name string, firm bool) {
	if name, firm := outputName(node); firm {
		return name, true
	}
	return fallback, false
}

func lastWord(nodes []*pg.Node) (word string) {
	for _, node := range nodes {
		word = cmp.Or(node.GetString_().GetSval(), word)
	}
	return word
}

func subqueryName(link *pg.SubLink) (name string, firm bool) {
	switch link.SubLinkType {
	case pg.SubLinkType_EXISTS_SUBLINK:
		return "exists", true
	case pg.SubLinkType_ARRAY_SUBLINK:
		return "array", true
	case pg.SubLinkType_EXPR_SUBLINK:
		stmt := link.Subselect.GetSelectStmt()
		for stmt.GetLarg() != nil {
			stmt = stmt.Larg
		}
		if targets := stmt.GetTargetList(); len(targets) > 0 {
			name, _ := outputName(targets[0].GetResTarget().Val)
			return cmp.Or(targets[0].GetResTarget().Name, name), true
		}
	default:
	}
	return unnamed, false
}

// constructName names what looks like a function but is part of the grammar, or returns "".
func constructName(node *pg.Node) string {
	switch n := node.GetNode().(type) {
	case *pg.Node_AExpr:
		if n.AExpr.Kind == pg.A_Expr_Kind_AEXPR_NULLIF {
			return "nullif"
		}
	case *pg.Node_CoalesceExpr:
		return "coalesce"
	case *pg.Node_GroupingFunc:
		return "grouping"
	case *pg.Node_AArrayExpr:
		return "array"
	case *pg.Node_RowExpr:
		return "row"
	case *pg.Node_MinMaxExpr:
		return enumWord(n.MinMaxExpr.Op.String(), "IS_", "")
	case *pg.Node_SqlvalueFunction:
		return enumWord(n.SqlvalueFunction.Op.String(), "SVFOP_", "_N")
	case *pg.Node_XmlExpr:
		if n.XmlExpr.Op != pg.XmlExprOp_IS_DOCUMENT {
			return enumWord(n.XmlExpr.Op.String(), "IS_", "")
		}
	case *pg.Node_XmlSerialize:
		return "xmlserialize"
	case *pg.Node_JsonFuncExpr:
		return enumWord(n.JsonFuncExpr.Op.String(), "", "_OP")
	case *pg.Node_JsonParseExpr:
		return "json"
	case *pg.Node_JsonScalarExpr:
		return "json_scalar"
	case *pg.Node_JsonSerializeExpr:
		return "json_serialize"
	case *pg.Node_JsonObjectConstructor:
		return "json_object"
	case *pg.Node_JsonArrayConstructor, *pg.Node_JsonArrayQueryConstructor:
		return "json_array"
	case *pg.Node_JsonObjectAgg:
		return "json_objectagg"
	case *pg.Node_JsonArrayAgg:
		return "json_arrayagg"
	}
	return ""
}

// enumWord returns the keyword inside the name of one of the parser's constants.
func enumWord(constant, prefix, suffix string) string {
	return strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(constant, prefix), suffix))
}
