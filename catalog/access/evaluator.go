// Package access gives PostgreSQL's answer offline: what one caller gets from
// one question or relation, and why.
//
// It follows a query through the server's own stages (parsing, rewriting,
// planning, start-up and running) with the rows left unknown. Each condition
// becomes a formula over those rows, and a small solver holds what the question
// asks for against what the policies admit. Empty and Full are proofs.
package access

import (
	"slices"
	"sync"

	"example.com/blindspot/catalog"
)

// Bodies binds the text of a function, whose names are looked up when it runs.
type Bodies interface {
	// Body returns catalog.ErrOpaqueBody for a body that cannot be followed, and
	// any other error for a name that does not resolve under path.
	Body(fn *catalog.Function, path []*catalog.Schema) (*catalog.Statement, error)
}

// Unbindable is an error in binding SQL. PostgreSQL asks for USAGE on each schema
// as it comes to it, so a missing one may stop it sooner.
type Unbindable interface {
	error
	// NamedFirst returns the schemas that the text names before the fault.
	NamedFirst() []*catalog.Schema
}

// Evaluator holds what all callers of one catalog share. It is safe for
// concurrent use. The catalog must not change while it is in use.
type Evaluator struct {
	catalog *catalog.Catalog
	bodies  Bodies

	index       sync.Once
	facts       map[*catalog.Relation]*facts
	schemaSlots map[*catalog.Schema]int32
	gaps        gapIndex
	reasons     reasonCache
	shapes      shapeIndex
	// mayRecurApart is set if a table may be read by its own policies under other
	// policies: as the owner of a view, or with and without FOR UPDATE.
	mayRecurApart bool
}

// facts is what is worked out once about a relation.
type facts struct {
	relation *catalog.Relation
	// slot is its place among a session's standings, or 0 if no schema lists it.
	slot, schemaSlot   int32
	columnRestrictions bool
	// columnGrants are the distinct grants on its columns. Most tables have one or none.
	columnGrants []catalog.ACL
	gap          *catalog.Gap
	// securedChildren are the partitions and heirs that have row security.
	securedChildren []*catalog.Relation

	findClauses sync.Once
	clauses     []clause
	// verdicts and leaks are shared between callers.
	verdicts, leaks Memo
}

// New returns an evaluator for the catalog.
func New(cat *catalog.Catalog, bodies Bodies) *Evaluator {
	return &Evaluator{catalog: cat, bodies: bodies}
}

func (e *Evaluator) buildIndex() {
	e.gaps = indexGaps(e.catalog)
	e.facts = map[*catalog.Relation]*facts{}
	e.schemaSlots = map[*catalog.Schema]int32{}
	// Slots follow the order of reports, so that a survey walks a session's standings in order.
	for _, schema := range e.catalog.SortedSchemas() {
		e.schemaSlots[schema] = int32(1 + len(e.schemaSlots))
		for _, relation := range schema.SortedRelations() {
			known := e.factsOf(relation)
			known.slot, known.schemaSlot = int32(1+len(e.catalog.Schemas)+len(e.facts)), e.schemaSlots[schema]
			e.facts[relation] = known
		}
	}
	var policy *catalog.Policy
	findReads := catalog.Visitor{Source: func(source *catalog.Source) {
		e.mayRecurApart = e.mayRecurApart || source.Relation != nil && (source.Relation.Kind == catalog.View || source.Locked || policy.Commands == catalog.Update)
	}}
	for relation := range e.facts {
		for _, policy = range relation.Policies {
			findReads.VisitExpr(policy.Using)
		}
		for _, parent := range relation.Parents {
			if known := e.facts[parent]; known != nil && relation.RowSecurity {
				known.securedChildren = append(known.securedChildren, relation)
			}
		}
	}
}

// factsOf also serves a relation that is in no schema's list, such as one that
// a function body still refers to.
func (e *Evaluator) factsOf(relation *catalog.Relation) *facts {
	if known := e.facts[relation]; known != nil {
		return known
	}
	found := &facts{relation: relation, gap: e.gaps.onRelation(relation)}
	for _, column := range relation.Columns {
		if len(column.ACL) > 0 && !slices.ContainsFunc(found.columnGrants, func(acl catalog.ACL) bool { return slices.Equal(acl, column.ACL) }) {
			found.columnGrants = append(found.columnGrants, column.ACL)
		}
		found.columnRestrictions = found.columnRestrictions || len(column.Restrictions) > 0
	}
	return found
}

// factsOf spares the look-up when a relation is asked about several times in a row.
func (s *Session) factsOf(relation *catalog.Relation) *facts {
	if s.lastFacts == nil || s.lastFacts.relation != relation {
		s.lastFacts = s.Evaluator.factsOf(relation)
	}
	return s.lastFacts
}
