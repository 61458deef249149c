package verbatim

import (
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"
)

func startCrew(t *testing.T, threads int) *nnCrew {
	usual := runtime.GOMAXPROCS(threads)
	c := new(nnCrew)
	c.start(0)
	t.Cleanup(func() {
		c.stop()
		runtime.GOMAXPROCS(usual)
	})
	return c
}

// counting is a call in which each round notes that it ran, and checks that all those of earlier stages have.
func counting(t *testing.T, rounds [4]int) (call nnCall, check func()) {
	var runs [4][16]int
	ranOnce := func(endTask int) {
		for task := range endTask {
			for round := range rounds[task] {
				if runs[task][round] != 1 {
					t.Errorf("round %d of task %d has run %d times", round, task, runs[task][round])
				}
			}
		}
	}
	return nnCall{rounds, func(_ *nnScratch, own *nnOwn, task, round int) {
		ranOnce([]int{0, 1, 1, 3}[task])
		own[0]++
		runs[task][round]++
		runtime.Gosched()
	}}, func() { ranOnce(len(rounds)) }
}

func TestACrewRunsEachRoundOnceForAnyNumberOfCallers(t *testing.T) {
	c := startCrew(t, 3)
	var callers sync.WaitGroup
	for caller := range 3 {
		callers.Go(func() {
			for i := range 40 {
				call, check := counting(t, [4]int{i % 16, i % 3, 7, i % 2})
				c.run(call)
				check()
				if caller == 0 && i >= 30 {
					c.stop()
				}
			}
		})
	}
	callers.Wait()
}

func TestAWorkersPanicIsTheCallers(t *testing.T) {
	c := startCrew(t, 2)
	taken := make(chan struct{})
	defer func() {
		if fault := recover(); fault != "fault" {
			t.Errorf("the caller recovered %v", fault)
		}
		call, check := counting(t, [4]int{5, 5, 5, 5})
		c.run(call)
		check()
	}()
	c.run(nnCall{[4]int{2, 1, 1, 1}, func(_ *nnScratch, _ *nnOwn, task, round int) {
		switch {
		case task > 0:
			t.Error("the call went on")
		case round == 0: // the caller's, which leaves the other to the worker
			<-taken
		default:
			close(taken)
			panic("fault")
		}
	}})
}

func TestAStalledWorkerIsLeftOutAndThenSleeps(t *testing.T) {
	c := startCrew(t, 2)
	for began := time.Now(); c.aloneUntil.IsZero(); { // the caller itself may be held up as long
		taken := make(chan struct{})
		c.run(nnCall{[4]int{2}, func(_ *nnScratch, _ *nnOwn, _, round int) {
			if round == 0 {
				<-taken
				return
			}
			close(taken)
			time.Sleep(20 * nnStall)
		}})
		if time.Since(began) > time.Minute {
			t.Fatal("the caller goes on waiting for its worker")
		}
	}
	for began := time.Now(); !c.members[1].asleep.Load(); time.Sleep(time.Millisecond) {
		if time.Since(began) > time.Minute {
			t.Fatal("an idle worker goes on spinning")
		}
	}
}

func TestShortRowsTakeEachRoundInTurn(t *testing.T) {
	var rows []int
	nnCheckInput = func(x *Input) (Sizes, error) { return Sizes{len(x.IDs)}, nil }
	nnVolume = func(sizes Sizes) int64 { return int64(sizes.N) }
	nnStageRow = func(room *nnPredictRoom, _ *Output, _ *Input, sizes Sizes) nnCall {
		return nnCall{[4]int{2, sizes.N / 4}, func(*nnScratch, *nnOwn, int, int) {
			rows, room.y0[0] = append(rows, sizes.N), nnScalar(sizes.N)
		}}
	}
	var xs []Input
	for _, n := range []int{1, 4, 2, 11, 3} {
		xs = append(xs, Input{IDs: make([]int32, n)})
	}
	ys := make([]Output, len(xs))
	nnRunInGroups(ys, xs)
	if want := []int{1, 4, 2, 1, 4, 2, 4, 11, 11, 11, 11, 3, 3}; !slices.Equal(rows, want) {
		t.Errorf("the rounds are those of the rows %v, want %v", rows, want)
	}
	for i := range xs {
		if size := int(ys[i].Y[0]); size != len(xs[i].IDs) {
			t.Errorf("row %d has the output of a row of size %d", i, size)
		}
	}
}
