package access

import "sync"

// cache gives every goroutine the same value for a key. The zero cache is ready.
type cache[K comparable, V any] struct {
	lock   sync.RWMutex
	values map[K]V
}

// get calls build, with no lock held, if the key is new.
func (c *cache[K, V]) get(key K, build func() V) V {
	c.lock.RLock()
	value, found := c.values[key]
	c.lock.RUnlock()
	if found {
		return value
	}
	built := build()
	c.lock.Lock()
	defer c.lock.Unlock()
	if value, found = c.values[key]; found {
		return value
	}
	if c.values == nil {
		c.values = map[K]V{}
	}
	c.values[key] = built
	return built
}
