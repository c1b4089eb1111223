package guard

import (
	"fmt"
	"slices"
)

// checkProjection refuses to compute a tenant field, which would label the
// caller's documents as another tenant's. A projection sees only what the filter
// has matched, so it cannot read another tenant's.
func checkProjection(tenants []tenant, projection Document, prefix string) error {
	for _, field := range projection {
		path := prefix + field.Key
		_, isNumber := number(field.Value)
		if isNumber || same(field.Value, literalYes) || same(field.Value, literalNo) ||
			!slices.ContainsFunc(tenants, func(t tenant) bool { return t.overlaps(path) }) {
			continue
		}
		nested, _ := field.Value.(Document)
		if len(nested) == 0 || slices.ContainsFunc(nested, func(f Field) bool { return isOperator(f.Key) }) {
			return fmt.Errorf("the projection computes %q, which holds the tenant; include it with 1 or leave it out with 0", path)
		}
		if err := checkProjection(tenants, nested, path+"."); err != nil {
			return err
		}
	}
	return nil
}
