package guard

import (
	"slices"
	"strings"
)

// tenant is a tenant field with the caller's value for it.
type tenant struct {
	field string
	value Value
}

// identifierTypes are the Extended JSON types that a tenant's value may have.
var identifierTypes = []string{"$oid", "$uuid", "$numberInt", "$numberLong"}

// tenantValue reads a setting as a string, unless it is an integer or spells an
// identifier in Extended JSON. Nothing else is parsed, so a setting cannot be an operator.
func tenantValue(setting string, integer bool) Value {
	if value, err := parse([]byte(setting)); err == nil {
		if _, isNumber := number(value); integer && isNumber {
			return value
		}
		wrapper, _ := only(value)
		if _, ok := wrapper.Value.(String); ok && slices.Contains(identifierTypes, wrapper.Key) {
			return value
		}
	}
	return String(setting)
}

// spelling returns a scalar's text without its type.
func spelling(value Value) string {
	if wrapper, ok := only(value); ok && isTypeWrapper(wrapper.Key) {
		value = wrapper.Value
	}
	return strings.Trim(string(value.appendJSON(nil)), `"`)
}

// under reports whether path is ancestor itself or leads into it.
func under(path, ancestor string) bool {
	rest, found := strings.CutPrefix(path, ancestor)
	return found && (rest == "" || rest[0] == '.')
}

// overlaps reports whether a path names the tenant field, a part of it, or a
// document that holds it.
func (t tenant) overlaps(path string) bool { return under(path, t.field) || under(t.field, path) }
