package uses

import "example.com/blindspot/catalog"

// object is a relation or a function.
type object struct {
	relation *catalog.Relation
	function *catalog.Function
}

// pin is the search path that a function sets for itself and for all that it calls.
type pin struct {
	set  bool
	path string
}

func (p pin) inside(fn *catalog.Function) pin {
	if path, set := fn.Settings[catalog.SearchPathSetting]; set {
		return pin{set, path}
	}
	return p
}

// stop is an object as the walk comes to it.
type stop struct {
	object
	pinned pin
}

// walk goes breadth first, so that diamonds and cycles cost nothing more.
type walk struct {
	*Graph
	catalog.Visitor
	seen  map[stop]bool
	queue []stop
	// pinned is that of the object being visited.
	pinned pin
	found  Set
}

func newWalk(g *Graph) *walk {
	w := &walk{Graph: g, seen: map[stop]bool{}}
	w.Source = func(source *catalog.Source) {
		if source.Relation != nil {
			w.use(object{relation: source.Relation})
		}
	}
	w.Expr = func(e catalog.Expr) {
		if call, ok := e.(*catalog.Call); ok {
			for _, fn := range call.Functions {
				w.use(object{function: fn})
			}
		}
	}
	return w
}

func (w *walk) use(o object) {
	if next := (stop{o, w.pinned}); !w.seen[next] {
		w.seen[next] = true
		w.queue = append(w.queue, next)
	}
}

func (w *walk) enter(o object) {
	if o.function != nil {
		w.enterFunction(o.function)
		return
	}
	w.VisitQuery(o.relation.Query)
	for _, policy := range o.relation.Policies {
		w.VisitExpr(policy.Using)
	}
}

func (w *walk) enterFunction(fn *catalog.Function) {
	w.pinned = w.pinned.inside(fn)
	body := w.body(fn, w.pinned)
	w.found.Bodies = append(w.found.Bodies, body)
	w.VisitQuery(body.Query)
	if body.Query == nil {
		w.useSpelt(fn)
	}
}

// useSpelt uses all that a function's text may name, unless only a digest of it is known.
func (w *walk) useSpelt(fn *catalog.Function) {
	if fn.Body == fn.BodyDigest() {
		return
	}
	for word := range Words(fn.Body) {
		for _, named := range w.byWord()[word] {
			w.use(named)
		}
	}
}

// drain visits the queue, which each visit may lengthen, and returns all that it held.
func (w *walk) drain(visit func(object)) Set {
	listed := map[object]bool{}
	for ; len(w.queue) > 0; w.queue = w.queue[1:] {
		next := w.queue[0]
		switch {
		case listed[next.object]:
		case next.function != nil:
			w.found.Functions = append(w.found.Functions, next.function)
		default:
			w.found.Relations = append(w.found.Relations, next.relation)
		}
		listed[next.object], w.pinned = true, next.pinned
		visit(next.object)
	}
	return w.found
}
