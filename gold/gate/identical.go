package gate

import (
	"reflect"
	"slices"

	"example.com/blindspot/catalog"
)

// comparer tells whether an object of the base and one of the head are identical,
// but for where they were defined. It goes by reflection so that a field which the
// catalog gains counts at once: missing one would lose findings without a sign.
// It serves one goroutine.
type comparer struct {
	// mentions are what the last object refers to, if it was identical.
	mentions []topic
	// twins pairs the nodes of bound SQL, which are shared and may form cycles.
	twins map[uintptr]uintptr
}

// beside are the types of the fields on which an object's own verdicts do not
// depend: where it came from, its foreign keys, and the objects that it holds.
var beside = []reflect.Type{
	reflect.TypeFor[catalog.Location](), reflect.TypeFor[[]catalog.Change](),
	reflect.TypeFor[[]catalog.ForeignKey](), reflect.TypeFor[[]catalog.DefaultGrant](),
	reflect.TypeFor[map[string]*catalog.Role](), reflect.TypeFor[map[string]*catalog.Schema](),
	reflect.TypeFor[map[string]*catalog.Relation](), reflect.TypeFor[map[string][]*catalog.Function](),
	reflect.TypeFor[map[string]*catalog.UserType](),
}

// identical is false if either object is nil. Of the objects that the two refer to, it compares only the names.
func identical[T any](c *comparer, was, now *T) bool {
	c.mentions, c.twins = c.mentions[:0], nil
	return was != nil && now != nil && c.values(reflect.ValueOf(was).Elem(), reflect.ValueOf(now).Elem())
}

func (c *comparer) values(was, now reflect.Value) bool {
	switch was.Kind() {
	case reflect.String:
		return was.String() == now.String()
	case reflect.Bool:
		return was.Bool() == now.Bool()
	case reflect.Pointer:
		if was.IsNil() || now.IsNil() {
			return was.IsNil() == now.IsNil()
		}
		return c.pointers(was, now)
	case reflect.Interface:
		if was.IsNil() || now.IsNil() {
			return was.IsNil() == now.IsNil()
		}
		return was.Elem().Type() == now.Elem().Type() && c.values(was.Elem(), now.Elem())
	case reflect.Struct:
		return c.parts(was, now, was.NumField(), reflect.Value.Field) || slices.Contains(beside, was.Type())
	case reflect.Slice:
		return was.Len()+now.Len() == 0 || slices.Contains(beside, was.Type()) ||
			was.Len() == now.Len() && c.parts(inOrder(was), inOrder(now), was.Len(), reflect.Value.Index)
	case reflect.Map:
		return slices.Contains(beside, was.Type()) || was.Len() == now.Len() && c.entries(was, now)
	}
	return was.Equal(now)
}

// inOrder sorts grants and memberships, which files list as they were made and a snapshot by name.
func inOrder(list reflect.Value) reflect.Value {
	switch list.Type() {
	case reflect.TypeFor[catalog.ACL]():
		return sorted(list, func(g catalog.Grant) *catalog.Role { return g.Grantee })
	case reflect.TypeFor[[]catalog.Membership]():
		return sorted(list, func(m catalog.Membership) *catalog.Role { return m.Group })
	}
	return list
}

func sorted[T any](list reflect.Value, roleOf func(T) *catalog.Role) reflect.Value {
	items := make([]T, list.Len())
	reflect.Copy(reflect.ValueOf(items), list)
	slices.SortStableFunc(items, func(a, b T) int { return byName(roleOf(a), roleOf(b)) })
	return reflect.ValueOf(items)
}

func (c *comparer) parts(was, now reflect.Value, count int, part func(reflect.Value, int) reflect.Value) bool {
	for i := range count {
		if !c.values(part(was, i), part(now, i)) {
			return false
		}
	}
	return true
}

func (c *comparer) entries(was, now reflect.Value) bool {
	for key, value := range was.Seq2() {
		if other := now.MapIndex(key); !other.IsValid() || !c.values(value, other) {
			return false
		}
	}
	return true
}

func (c *comparer) pointers(was, now reflect.Value) bool {
	switch object := now.Interface().(type) {
	case *catalog.Column:
		return was.Pointer() == now.Pointer() && object.RefersToNothing() || c.values(was.Elem(), now.Elem())
	case *catalog.Role:
		c.mentions = append(c.mentions, roleTopic(object.Name))
		return was.Interface().(*catalog.Role).Name == object.Name
	case *catalog.Schema:
		return c.sameName(was.Interface().(*catalog.Schema).Name, object.Name)
	case *catalog.Relation:
		former := was.Interface().(*catalog.Relation)
		return c.sameName(former.Schema.Name, object.Schema.Name) && c.sameName(former.Name, object.Name) && isListed(former) && isListed(object)
	case *catalog.UserType:
		former := was.Interface().(*catalog.UserType)
		return c.sameName(former.Schema.Name, object.Schema.Name) && c.sameName(former.Name, object.Name)
	case *catalog.Function:
		former := was.Interface().(*catalog.Function)
		return c.sameName(former.Schema.Name, object.Schema.Name) && c.sameName(former.Name, object.Name) &&
			overloadNumber(former) == overloadNumber(object) && overloadNumber(object) >= 0
	case *catalog.Call:
		c.mentions = appendTopics(c.mentions, object.Name)
	}
	from, to := was.Pointer(), now.Pointer()
	if c.twins[from] != 0 || c.twins[to] != 0 {
		return c.twins[from] == to
	}
	if c.twins == nil {
		c.twins = map[uintptr]uintptr{}
	}
	c.twins[from], c.twins[to] = to, from
	return c.values(was.Elem(), now.Elem())
}

func (c *comparer) sameName(was, now string) bool {
	c.mentions = append(c.mentions, nameTopic(now))
	return was == now
}

func isListed(r *catalog.Relation) bool { return r.Schema.Relations[r.Name] == r }

// overloadNumber is negative for a function that its schema no longer lists.
func overloadNumber(fn *catalog.Function) int { return slices.Index(fn.Schema.Functions[fn.Name], fn) }
