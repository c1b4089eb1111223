package probe

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// each calls ask for every number below count, on all cores, until ctx ends.
func (o Options) each(ctx context.Context, count int, ask func(i int)) error {
	var taken, done atomic.Int64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := int(taken.Add(1)) - 1; i < count && ctx.Err() == nil; i = int(taken.Add(1)) - 1 {
				ask(i)
				if o.Progress != nil {
					o.Progress(int(done.Add(1)), count)
				}
			}
		})
	}
	workers.Wait()
	return ctx.Err()
}
