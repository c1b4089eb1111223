package gate

import "sync"

// lazy is sync.OnceValue without its allocations.
type lazy[T any] struct {
	once  sync.Once
	value T
}

func (l *lazy[T]) get(find func() T) T {
	l.once.Do(func() { l.value = find() })
	return l.value
}

// remembered returns what find gives for a key, which it works out only until one result is kept.
func remembered[K comparable, V any](memory *sync.Map, key K, find func(K) V) V {
	value, found := memory.Load(key)
	if !found {
		value, _ = memory.LoadOrStore(key, find(key))
	}
	return value.(V)
}
