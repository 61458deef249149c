package verbatim

import (
	"runtime"
	"sync"
	"testing"
)

func TestLargeRoomsAreFewAndSpareOnesAreCollected(t *testing.T) {
	type room [1 << 20]byte
	const cores = 4
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
	var (
		pool  nnPool[room]
		seen  sync.Map
		calls sync.WaitGroup
	)
	use := func() {
		r := pool.get()
		seen.Store(r, nil)
		runtime.Gosched()
		pool.put(r)
	}
	for range 200 {
		calls.Go(use)
	}
	calls.Wait()
	count := 0
	for range seen.Range {
		count++
	}
	if count > cores {
		t.Errorf("%d rooms were made for %d cores", count, cores)
	}

	a, b := pool.get(), pool.get()
	pool.put(a)
	pool.put(b)
	free := func() int {
		pool.large.mutex.Lock()
		defer pool.large.mutex.Unlock()
		return len(pool.large.free)
	}
	for i := 0; free() > 1 && i < 1000; i++ {
		runtime.GC()
		use()
	}
	if free() != 1 {
		t.Errorf("%d rooms are kept for one caller", free())
	}
}
