package snapshot

import (
	"cmp"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
)

// damage is what the decoder panics with when the file contradicts itself.
type damage string

func (d damage) Error() string { return string(d) }

func guarded(work func()) (err error) {
	defer func() {
		if failure := recover(); failure != nil {
			known, ok := failure.(damage)
			if !ok {
				panic(failure)
			}
			err = known
		}
	}()
	work()
	return nil
}

// listed returns an object that the file refers to, which it must also define.
func listed[T any](object *T, kind, name string) *T {
	if object == nil {
		panic(damage(fmt.Sprintf("it refers to the %s %q, which it does not define", kind, name)))
	}
	return object
}

// inParallel runs work for each index on all cores, and panics with the earliest
// damage. Each core has a Scratch of its own, which starts as the zero value.
func inParallel[Scratch any](count int, work func(scratch *Scratch, i int)) {
	const batch = 64
	failures := make([]error, (count+batch-1)/batch)
	var taken atomic.Int64
	var group sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		group.Go(func() {
			var scratch Scratch
			for n := int(taken.Add(1)) - 1; n < len(failures); n = int(taken.Add(1)) - 1 {
				failures[n] = guarded(func() {
					for i := n * batch; i < min(count, (n+1)*batch); i++ {
						work(&scratch, i)
					}
				})
			}
		})
	}
	group.Wait()
	if err := cmp.Or(failures...); err != nil {
		panic(err)
	}
}
