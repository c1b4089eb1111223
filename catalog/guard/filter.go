package guard

import (
	"fmt"
	"slices"
)

// binder rewrites one filter for one caller.
//
// Isolation rests on the root alone: a filter's root is a conjunction, so with
// the tenant fields bound there nothing below can match another tenant.
// Overwriting the conditions below serves honesty: left alone, they would turn
// a question about another tenant into an empty result.
type binder struct {
	tenants []tenant
	// foreign is set when the filter, as asked, matches nothing of the caller's.
	foreign  bool
	rewrites []Rewrite
}

// judgeFilter returns whether a filter, as asked, matches the tenants' documents.
func judgeFilter(tenants []tenant, filter Document) (truth, error) {
	_, result, err := (&binder{tenants: tenants}).clause(filter, "filter", false)
	return result, err
}

// bindFilter returns the filter that may run, and how it differs.
func bindFilter(tenants []tenant, filter Document) (Document, []Rewrite, error) {
	asked, err := judgeFilter(tenants, filter)
	if err != nil {
		return nil, nil, err
	}
	b := &binder{tenants: tenants, foreign: asked == never}
	rest, _, err := b.clause(filter, "filter", false)
	var root Document
	for _, t := range tenants {
		root = append(root, Field{t.field, t.value})
		rest = slices.DeleteFunc(rest, func(f Field) bool { return f.Key == t.field })
		if asked == undecided {
			b.note(Bound, "filter."+t.field, "only your own tenant's documents are searched, whatever the filter tests of the tenant; "+
				"if it asks for another it matches nothing, so do not report that there are none")
		} else if filter.get(t.field) == nil {
			b.note(Bound, "filter."+t.field, "only your own tenant's documents are searched; the result says nothing about other tenants")
		}
	}
	return append(root, rest...), b.rewrites, err
}

func (b *binder) note(kind RewriteKind, at, message string) {
	b.rewrites = append(b.rewrites, Rewrite{Kind: kind, Path: at, Message: message})
}

// clause rewrites a conjunction, which stands under a negation if negated is
// set, and returns the truth that it had.
func (b *binder) clause(clause Document, at string, negated bool) (Document, truth, error) {
	rewritten, result := make(Document, 0, len(clause)), always
	overwritten := map[string]bool{}
	for _, field := range clause {
		var holds truth
		place := at + "." + field.Key
		if isOperator(field.Key) {
			var err error
			if field.Value, holds, err = b.operator(field, place, negated); err != nil {
				return nil, never, err
			}
			field = b.respell(field, place)
		} else {
			field, holds = b.condition(field, place, negated)
		}
		result = result.and(holds)
		if overwritten[field.Key] {
			b.note(Removed, place, "a further condition on the tenant field was removed")
			continue
		}
		overwritten[field.Key] = slices.ContainsFunc(b.tenants, func(t tenant) bool { return t.field == field.Key })
		rewritten = append(rewritten, field)
	}
	return rewritten, result, nil
}

// respell turns $not around a filter, which MongoDB rejects, into the $nor that it runs.
func (b *binder) respell(field Field, at string) Field {
	if field.Key != "$not" {
		return field
	}
	b.note(Respelt, at, "$not around a filter is written as $nor, which means the same")
	return Field{"$nor", Array{field.Value}}
}

// condition overwrites {path: condition} if it is about a tenant field.
func (b *binder) condition(field Field, at string, negated bool) (Field, truth) {
	result := varies
	for _, t := range b.tenants {
		holds := t.judge(field.Key, field.Value)
		if holds != never && !under(field.Key, t.field) {
			result = result.and(holds)
			continue
		}
		own := Field{t.field, t.value}
		if b.inverts(holds, negated) {
			own.Value = Document{{"$ne", t.value}}
		}
		if field.Key == t.field && holds == never && spelling(field.Value) == spelling(t.value) {
			b.note(Overwritten, at, "this is your own tenant in another type, and was overwritten with the type that the role model gives; "+
				"if the documents hold it in yours, nothing matches, so do not report that there are none")
		} else {
			b.noteOverwrite(Document{field}, Document{own}, at, holds, negated)
		}
		return own, holds
	}
	return field, result
}

// inverts reports whether a condition is overwritten with "not the caller's
// tenant", so that the negation around it selects the caller's. One that only
// narrows what is excluded, as in "not both mine and void", keeps its meaning.
func (b *binder) inverts(holds truth, negated bool) bool {
	return negated && (holds != always || b.foreign)
}

func (b *binder) noteOverwrite(asked, own Value, at string, holds truth, negated bool) {
	switch {
	case same(asked, own):
	case holds == truthOf(negated):
		b.note(Overwritten, at, "this asked for another tenant and was overwritten with your own; "+
			"do not report the result as another tenant's, nor that another tenant has no documents")
	default:
		b.note(Overwritten, at, "this was overwritten with your own tenant, the only one that is searched")
	}
}

// operator rewrites the operand of an operator that stands in place of a field.
func (b *binder) operator(field Field, at string, negated bool) (Value, truth, error) {
	switch field.Key {
	case "$and":
		return b.clauses(field, at, negated, always, truth.and)
	case "$or":
		return b.clauses(field, at, negated, never, truth.or)
	case "$nor":
		rewritten, holds, err := b.clauses(field, at, !negated, never, truth.or)
		return rewritten, holds.not(), err
	case "$not":
		clause, err := readDocument(field)
		if err != nil {
			return nil, never, err
		}
		rewritten, holds, err := b.clause(clause, at, !negated)
		return rewritten, holds.not(), err
	case "$expr":
		rewritten, holds := b.expression(field.Value, at, negated)
		return b.fence(rewritten, at), holds, nil
	case "$jsonSchema":
		return field.Value, b.unfollowed(field.Value), nil
	case "$text", "$sampleRate":
		return field.Value, varies, nil
	case "$comment":
		return field.Value, always, nil
	}
	return nil, never, fmt.Errorf("%q is refused: a filter holds fields, $and, $or, $nor, $expr, $text and $jsonSchema, and no pipeline stage", field.Key)
}

func (b *binder) clauses(field Field, at string, negated bool, result truth, combine func(truth, truth) truth) (Value, truth, error) {
	clauses, _ := field.Value.(Array)
	if len(clauses) == 0 || slices.ContainsFunc(clauses, func(v Value) bool { _, ok := v.(Document); return !ok }) {
		return nil, never, fmt.Errorf("%s must be an array of one or more filters", field.Key)
	}
	rewritten := make(Array, len(clauses))
	for i, value := range clauses {
		clause, _ := value.(Document)
		bound, holds, err := b.clause(clause, element(at, i), negated)
		if err != nil {
			return nil, never, err
		}
		rewritten[i], result = bound, combine(result, holds)
	}
	return rewritten, result, nil
}

// unfollowed returns the truth of a condition that is passed on as it is.
func (b *binder) unfollowed(condition Value) truth {
	mentionsTenant := contains(condition, func(f Field) bool {
		text, _ := f.Value.(String)
		path, _ := fieldPath(text)
		return text == "$$ROOT" || text == "$$CURRENT" || slices.ContainsFunc(b.tenants, func(t tenant) bool {
			return t.overlaps(f.Key) || t.overlaps(path)
		})
	})
	if mentionsTenant {
		return undecided
	}
	return varies
}
