package report

import "example.com/blindspot/catalog/access"

// A budget bounds a reasonCache, in bytes, where callers share few reasons. It
// grows with the matrix, since it must hold one caller's row to be of any use.
const (
	leastBudget      = 32 << 20
	budgetPerSubject = 3 << 10
)

// reasonCache encodes each list of reasons in a matrix once. It knows a list by
// its address, which the matrix shares between the cells that hold it.
type reasonCache struct {
	encoder      func([]*access.Reason) string
	encoded      map[reasonList]string
	none         string
	size, budget int
}

type reasonList struct {
	first **access.Reason
	count int
}

func newReasonCache(subjects int, encoder func([]*access.Reason) string) *reasonCache {
	return &reasonCache{encoder: encoder, encoded: map[reasonList]string{}, none: encoder(nil), budget: max(leastBudget, subjects*budgetPerSubject)}
}

func (c *reasonCache) encode(reasons []*access.Reason) string {
	if len(reasons) == 0 {
		return c.none
	}
	key := reasonList{&reasons[0], len(reasons)}
	text, known := c.encoded[key]
	if !known {
		text = c.encoder(reasons)
		if c.size += len(text); c.size > c.budget {
			clear(c.encoded)
			c.size = 0
		}
		c.encoded[key] = text
	}
	return text
}
