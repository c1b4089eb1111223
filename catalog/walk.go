package catalog

import "slices"

// Visitor is told of every query, source and expression in a query or an
// expression, each once. It does not look inside views or functions. Any
// field may be nil.
type Visitor struct {
	Query  func(*Query)
	Source func(*Source)
	Expr   func(Expr)

	// seen keeps shared operands, as of nested BETWEENs, from costing exponential time.
	seen exprSet
}

// exprSet holds its first members in place, since most walks are too short to repay a map.
type exprSet struct {
	first [32]Expr
	count int
	rest  map[Expr]struct{}
}

// add reports whether e is new.
func (s *exprSet) add(e Expr) bool {
	if s.count < len(s.first) {
		if slices.Contains(s.first[:s.count], e) {
			return false
		}
		s.first[s.count] = e
		s.count++
		return true
	}
	if s.rest == nil {
		s.rest = make(map[Expr]struct{}, len(s.first))
	}
	if _, found := s.rest[e]; found || slices.Contains(s.first[:], e) {
		return false
	}
	s.rest[e] = struct{}{}
	return true
}

// VisitQuery visits a query, which may be nil.
func (v *Visitor) VisitQuery(q *Query) {
	if q == nil {
		return
	}
	if v.Query != nil {
		v.Query(q)
	}
	for _, cte := range q.With {
		v.VisitQuery(cte.Query)
	}
	if q.Set != nil {
		v.VisitQuery(q.Set.Left)
		v.VisitQuery(q.Set.Right)
	}
	for _, item := range q.From {
		v.visitFrom(item)
	}
	for _, output := range q.Outputs {
		v.VisitExpr(output.Expr)
	}
	v.VisitExpr(q.Where, q.Having)
	v.VisitExpr(q.GroupBy...)
	v.VisitExpr(q.Others...)
}

func (v *Visitor) visitFrom(item FromItem) {
	switch item := item.(type) {
	case *Join:
		v.visitFrom(item.Left)
		v.visitFrom(item.Right)
		v.VisitExpr(item.On)
	case *Source:
		if v.Source != nil {
			v.Source(item)
		}
		v.VisitQuery(item.Query)
		v.VisitExpr(item.Functions...)
		for _, row := range item.Values {
			v.VisitExpr(row...)
		}
	}
}

// VisitExpr visits expressions, any of which may be nil.
func (v *Visitor) VisitExpr(exprs ...Expr) {
	for _, e := range exprs {
		v.visit(e)
	}
}

func (v *Visitor) visit(e Expr) {
	if e == nil || !v.seen.add(e) {
		return
	}
	if v.Expr != nil {
		v.Expr(e)
	}
	for _, operand := range Operands(e) {
		v.visit(operand)
	}
	if subquery, ok := e.(*Subquery); ok {
		v.VisitQuery(subquery.Query)
	}
}

// Operands returns the expressions directly under e, some of which may be nil.
// A subquery's query is not among them.
func Operands(e Expr) []Expr { return operands(e, make([]Expr, 0, 2)) }

// operands may use spare for its result. Operands is inlined, so that lies on its caller's stack.
func operands(e Expr, spare []Expr) []Expr {
	switch e := e.(type) {
	case *And:
		return e.Args
	case *Or:
		return e.Args
	case *Not:
		return append(spare, e.Arg)
	case *Is:
		return append(spare, e.Arg)
	case *DistinctFrom:
		return append(spare, e.Left, e.Right)
	case *Operator:
		return append(spare, e.Left, e.Right)
	case *Quantified:
		return append(spare, e.Left, e.Array)
	case *Array:
		return e.Elements
	case *Case:
		for _, when := range e.Whens {
			spare = append(spare, when.If, when.Then)
		}
		return append(spare, e.Else)
	case *Cast:
		return append(spare, e.Arg)
	case *Call:
		return e.Args
	case *Subquery:
		return e.Left
	case *Opaque:
		return e.Args
	}
	return nil
}
