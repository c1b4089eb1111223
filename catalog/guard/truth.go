package guard

// truth is whether a condition holds for a document of the caller's tenant.
type truth uint8

const (
	never truth = iota
	// undecided conditions read a tenant field in a way that is not followed.
	undecided
	// varies is the truth of a condition on other fields.
	varies
	always
)

func truthOf(holds bool) truth {
	if holds {
		return always
	}
	return never
}

func (t truth) not() truth {
	if t == always || t == never {
		return truthOf(t == never)
	}
	return t
}

func (t truth) and(other truth) truth { return min(t, other) }

func (t truth) or(other truth) truth { return t.not().and(other.not()).not() }
