package logic

import (
	"slices"
	"strconv"
)

// This file tells when one answer of the solver holds for many filters: those
// that differ only in their constants, as the tenants of one policy do.

// Filter marks f as a filter, which is known to hold of some rows and not of others.
func Filter(f *Formula) *Formula {
	if f.Constant() {
		return f
	}
	return &Formula{op: opFilter, left: f}
}

// Outline spells f's structure, with its rows counted from first, apart from its
// constants. whole is false if f is too large for that.
func (f *Formula) Outline(first int) (structure, constants string, whole bool) {
	spelt, values := make([]byte, 0, 512), make([]byte, 0, 128)
	number := func(n int) { spelt = append(strconv.AppendInt(spelt, int64(n), 10), ' ') }
	pending := []*Formula{f}
	for steps := 0; len(pending) > 0 && steps < budget; steps++ {
		f, pending = pending[len(pending)-1], pending[:len(pending)-1]
		number(int(f.op))
		for _, operand := range [...]*Formula{f.left, f.right} {
			if operand != nil {
				pending = append(pending, operand)
			}
		}
		if f.detail == nil {
			continue
		}
		for _, t := range [...]Term{f.term, f.other, {Row: f.shift.From}} {
			if t.Row > 0 {
				number(t.Row - first)
			}
			spelt = appendWord(spelt, t.Name)
		}
		number(f.shift.By)
		for _, value := range f.values {
			values = appendWord(values, value)
		}
		values = append(values, ';')
	}
	return string(spelt), string(values), len(pending) == 0
}

func appendWord(spelt []byte, word string) []byte {
	return append(append(strconv.AppendInt(spelt, int64(len(word)), 10), ':'), word...)
}

// Entangled reports whether a filter in the formulas may share a term with
// anything outside it. If none does, its constants cannot change what is Possible.
func (s *Solver) Entangled(formulas ...*Formula) bool {
	s.shifts, s.steps, s.inside, s.outside = s.shifts[:0], 0, s.inside[:0], s.outside[:0]
	for _, f := range formulas {
		s.collectTerms(f, 0, &s.outside)
	}
	return s.steps > budget || slices.ContainsFunc(s.inside, func(t Term) bool { return t.Row == 0 || slices.Contains(s.outside, t) })
}

func (s *Solver) collectTerms(f *Formula, shift int, terms *[]Term) {
	if s.steps++; f == nil || s.steps > budget {
		return
	}
	switch f.op {
	case opFilter:
		terms = &s.inside
	case opShift:
		s.shifts = append(s.shifts, shiftLink{f.shift, shift})
		shift = len(s.shifts)
	case opEqual, opSame:
		*terms = append(*terms, s.renumber(f.term, shift).base(), s.renumber(f.other, shift).base())
	case opNull, opIn, opBelow, opAtMost:
		*terms = append(*terms, s.renumber(f.term, shift).base())
	}
	s.collectTerms(f.left, shift, terms)
	s.collectTerms(f.right, shift, terms)
}
