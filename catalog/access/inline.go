package access

import (
	"slices"

	"example.com/blindspot/catalog"
)

// inlines reports whether the planner tries to put the body in place of a call.
func inlines(fn *catalog.Function) bool {
	return fn.Language == "sql" && !fn.SecurityDefiner && len(fn.Settings) == 0
}

// inlineBody returns the query that the planner tries to put in place of a call, or nil.
func (s *Session) inlineBody(fn *catalog.Function, at env) *catalog.Query {
	if !inlines(fn) {
		return nil
	}
	if statement, err := s.bodies.Body(fn, at.path); fn.Query == nil && err == nil {
		return statement.Query
	}
	return fn.Query
}

// dropsArgument reports whether inlining the function leaves an argument unevaluated.
func (s *Session) dropsArgument(fn *catalog.Function, at env) bool {
	used := map[int]bool{}
	visitor := catalog.Visitor{Expr: func(e catalog.Expr) {
		if parameter, ok := e.(*catalog.Param); ok {
			used[parameter.Number] = true
		}
	}}
	q := s.inlineBody(fn, at)
	visitor.VisitQuery(q)
	return q != nil && len(used) < len(fn.Arguments)
}

// staysVolatile reports whether the expressions have a call that the planner may
// neither inline nor make for an estimate.
func (s *Session) staysVolatile(at env, exprs ...catalog.Expr) bool {
	inlined := func(fn *catalog.Function) bool {
		q := s.inlineBody(fn, at)
		return q != nil && isPlainExpression(q) && !fn.Strict
	}
	return holds(func(call *catalog.Call) bool {
		return isVolatile(call) && !slices.ContainsFunc(call.Functions, inlined)
	}, exprs...)
}
