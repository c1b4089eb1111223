package gate

import (
	"cmp"
	"maps"
	"slices"

	"example.com/blindspot/catalog"
	"example.com/blindspot/catalog/access"
	"example.com/blindspot/catalog/source"
	"example.com/blindspot/catalog/uses"
	"example.com/blindspot/gold"
)

// reach bounds what a change can affect. An object is within it if it is new, gone
// or not identical, or mentions one that is within it. For a caller outside it, a
// relation or a question outside it is judged from the very same inputs on both
// sides, so the head's verdict is the base's too.
//
// It goes by names, since those in a function's body or a question are looked up
// under each caller's search path. Namesakes are thus within it together.
type reach struct {
	// everything is set when the catalogs differ in what belongs to no one object.
	everything bool
	// anyRole is set when some role differs.
	anyRole bool
	// settings names the database's settings that differ.
	settings []string
	topics   map[topic]bool
}

// topic stands for a role, or for all other objects whose names have one word.
type topic struct {
	role string
	word uses.Word
}

func roleTopic(name string) topic { return topic{role: name} }

func nameTopic(name string) topic { return topic{word: uses.WordOf(name)} }

func appendTopics(topics []topic, sql string) []topic {
	for word := range uses.Words(sql) {
		topics = append(topics, topic{word: word})
	}
	return topics
}

// reachOf compares every object of the two projects.
func reachOf(base, head *source.Project) *reach {
	s := &reachSearch{mentioners: map[topic][]topic{}}
	was, now := new(*base.Catalog), head.Catalog
	// These bear only on the objects that have details, and on the callers that take a default.
	was.LacksDetails, was.Settings = now.LacksDetails, now.Settings
	if !identical(&s.comparer, was, now) || !identical(&s.comparer, &base.SearchPath, &head.SearchPath) {
		return &reach{everything: true}
	}
	compareAll(was.Roles, now.Roles, roleTopic, s, identical)
	anyRole := len(s.differing) > 0
	if anyRole {
		// It may be asked about any role, by a value.
		s.differing = append(s.differing, nameTopic("pg_has_role"))
	}
	if now.Owner != nil {
		s.note(roleTopic(now.Owner.Name), roleTopic(catalog.DatabaseOwner))
	}
	compareAll(was.Schemas, now.Schemas, nameTopic, s, identical)
	none := &catalog.Schema{}
	for name, schema := range now.Schemas {
		s.compareContents(cmp.Or(was.Schemas[name], none), schema)
	}
	for name, schema := range was.Schemas {
		if now.Schemas[name] == nil {
			s.compareContents(schema, none)
		}
	}
	return &reach{anyRole: anyRole, settings: differingNames(base.Catalog.Settings, now.Settings), topics: s.spread()}
}

func differingNames(was, now catalog.Settings) (names []string) {
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(now)) {
		if was[name] != now[name] || hasSetting(was, name) != hasSetting(now, name) {
			names = append(names, name)
		}
	}
	return names
}

func hasSetting(settings catalog.Settings, name string) bool {
	_, set := settings[name]
	return set
}

// reachSearch gathers what differs, and who mentions what.
type reachSearch struct {
	comparer
	differing  []topic
	mentioners map[topic][]topic
}

func (s *reachSearch) compareContents(was, now *catalog.Schema) {
	compareAll(was.Relations, now.Relations, nameTopic, s, identical)
	compareAll(was.Types, now.Types, nameTopic, s, identical)
	compareAll(was.Functions, now.Functions, nameTopic, s, identicalOverloads)
}

func compareAll[T any](was, now map[string]T, topicOf func(name string) topic, s *reachSearch, same func(c *comparer, was, now T) bool) {
	for name, object := range now {
		if same(&s.comparer, was[name], object) {
			s.note(topicOf(name), s.mentions...)
		} else {
			s.differing = append(s.differing, topicOf(name))
		}
	}
	for name := range was {
		if _, kept := now[name]; !kept {
			s.differing = append(s.differing, topicOf(name))
		}
	}
}

func identicalOverloads(c *comparer, was, now []*catalog.Function) bool {
	var mentions []topic
	same := slices.EqualFunc(was, now, func(was, now *catalog.Function) bool {
		same := identical(c, was, now)
		mentions = appendTopics(append(mentions, c.mentions...), now.Body)
		return same
	})
	c.mentions = mentions
	return same
}

func (s *reachSearch) note(mentioner topic, mentions ...topic) {
	for _, mention := range mentions {
		if known := s.mentioners[mention]; len(known) == 0 || known[len(known)-1] != mentioner {
			s.mentioners[mention] = append(known, mentioner)
		}
	}
}

// spread returns what differs, and all that mentions any of it at any depth.
func (s *reachSearch) spread() map[topic]bool {
	reached := map[topic]bool{}
	if len(s.differing) == 0 {
		return reached
	}
	for queue := append([]topic{{word: uses.Anything}}, s.differing...); len(queue) > 0; queue = queue[1:] {
		if !reached[queue[0]] {
			reached[queue[0]] = true
			queue = append(queue, s.mentioners[queue[0]]...)
		}
	}
	return reached
}

func (r *reach) has(topics ...topic) bool {
	return r.everything || slices.ContainsFunc(topics, func(t topic) bool { return r.topics[t] })
}

// hasQuestion counts in any question with a db_id, whose meaning depends on the rest of its file.
func (r *reach) hasQuestion(q *gold.Question) bool {
	return q.Database != "" || r.has(appendTopics(nil, q.Label())...)
}

func (r *reach) hasCaller(was, now *access.Session) bool {
	var c comparer
	takesDefault := func(name string) bool {
		return !hasSetting(now.Caller().Settings, name) && !hasSetting(now.Caller().Role.Settings, name)
	}
	return slices.ContainsFunc(r.settings, takesDefault) || differs(r, &c, was.Caller(), now.Caller()) || differs(r, &c, was.Caller().Role, now.Caller().Role) ||
		differs(r, &c, new(was.Role()), new(now.Role())) || !identical(&c, new(was.Path()), new(now.Path())) ||
		// The name of a login that only lists roles is known to be no role's.
		now.Caller().Anonymous && r.anyRole
}

func differs[T any](r *reach, c *comparer, was, now *T) bool {
	return !identical(c, was, now) || r.has(c.mentions...)
}
