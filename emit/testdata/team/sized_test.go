package sized

import (
	"math"
	"runtime"
	"slices"
	"sync"
	"testing"
)

func TestTeamsAndBatchesGiveTheBitsOfOneCall(t *testing.T) {
	runtime.GOMAXPROCS(3)
	var xs []Input
	for _, tokens := range []int{1, 5, 2} {
		xs = append(xs, Input{X: make([]float32, 64*tokens)})
		for i := range 64 * tokens {
			xs[len(xs)-1].X[i] = float32((i*7+tokens)%11) / 11
		}
	}
	team, batch := NewTeam(0), make([]Output, len(xs))
	defer team.Close()
	if err := PredictBatch(batch, xs); err != nil || nnGroupRows < len(xs) {
		t.Fatal(err, nnGroupRows)
	}
	var callers sync.WaitGroup
	for i := range xs {
		callers.Add(1)
		go func() {
			defer callers.Done()
			var alone, shared Output
			if PredictInto(&alone, &xs[i]) != nil || team.PredictInto(&shared, &xs[i]) != nil || len(alone.Y) == 0 ||
				!slices.Equal(shared.Y, alone.Y) || !slices.Equal(batch[i].Y, alone.Y) {
				t.Errorf("row %d is %v alone, %v from the team and %v in a batch", i, alone.Y, shared.Y, batch[i].Y)
			}
		}()
	}
	callers.Wait()
	var general Output
	if err := Trained().Forward(&general, &xs[1]); err != nil || trained != nil {
		t.Fatalf("the error is %v, or the matrices are not packed", err)
	}
	for i, want := range general.Y {
		if got := batch[1].Y[i]; !(math.Abs(float64(got-want)) < 1e-4) {
			t.Errorf("output %d is %v, and %v from Forward", i, got, want)
		}
	}
	if team.PredictInto(new(Output), &Input{X: make([]float32, 63)}) == nil {
		t.Error("an input of the wrong length is taken")
	}
	if n := testing.AllocsPerRun(1, func() { _, _ = team.PredictInto(&batch[0], &xs[0]), PredictBatch(batch[:1], xs[:1]) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}
