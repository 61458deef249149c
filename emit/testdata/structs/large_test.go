package large

import (
	"runtime"
	"runtime/debug"
	"sync"
	"testing"

	"user/check"
)

func TestConcurrentCallsShareTheirScratch(t *testing.T) {
	const cores, callers = 2, 32
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	x := Input{X: make([]float32, 1000*1000)}
	allocated := func(callers int) uint64 {
		var before, after runtime.MemStats
		var calls sync.WaitGroup
		runtime.ReadMemStats(&before)
		for i := range callers {
			calls.Add(1)
			go func() {
				defer calls.Done()
				var y Output
				n := 1000 - i
				if err := PredictInto(&y, &Input{X: x.X[:n*1000]}); err != nil {
					t.Error(err)
				}
				check.Near(t, []float32{y.Y[0] / float32(n) / 100}, []float32{0.01})
			}()
			runtime.Gosched()
		}
		calls.Wait()
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	one := allocated(1)
	if all := one + allocated(callers); one < 8e6 || all > cores*one+one/10 {
		t.Errorf("one call takes %d bytes, and %d at once take %d", one, callers, all)
	}
}

func TestAPanicGivesTheScratchBack(t *testing.T) {
	x := Input{X: make([]float32, 1000)}
	for range 2 * runtime.GOMAXPROCS(0) {
		func() {
			defer func() { _ = recover() }()
			_ = PredictInto(nil, &x)
		}()
	}
	check.OK(t, PredictInto(new(Output), &x))
}
