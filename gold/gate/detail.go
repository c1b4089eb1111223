package gate

import (
	"strconv"
	"sync/atomic"

	"example.com/blindspot/catalog"
)

// details says whether the two sides can be compared by their catalog.Details.
type details struct {
	// lacking is set if a side has none. The other's are then passed over, or each would be a change.
	lacking    bool
	passedOver atomic.Bool
}

func (d *details) notes() []string {
	if !d.passedOver.Load() {
		return nil
	}
	return []string{"A snapshot from format version 1 does not hold a sort's direction, a LIMIT, the field of a row and the like, " +
		"so edits to them were not compared. Write it again from its source with 'blindspot snapshot'."}
}

func (s *speller) detail(detail catalog.Detail) string {
	if detail == "" {
		return ""
	}
	if s.details.lacking {
		s.details.passedOver.Store(true)
		return ""
	}
	return strconv.Quote(string(detail))
}

// field spells the name in (row).name, as it was in the base.
func (s *speller) field(e *catalog.Opaque) string {
	if e.Field == nil {
		return ""
	}
	name := e.Field.Name
	if r := s.types.Of(e.Args[0]).Underlying().Row; r != nil {
		name = s.columnName(r, e.Field)
	}
	return s.detail(catalog.Detail("." + name))
}
