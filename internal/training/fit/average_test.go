package fit

import (
	"context"
	"math"
	"testing"

	"github.com/nngen-go/nngen/internal/training/engine"
)

// circling jumps to the far side of 1 in each epoch, from wherever the engine is.
type circling struct{ *run }

func (c circling) epoch(context.Context) (float64, Stop, error) {
	if err := c.engine.Params(c.params); err != nil {
		return 0, "", err
	}
	c.params[0] = 2 - c.params[0]
	return 0, "", c.engine.SetParams(c.params)
}

func TestTheAverageSettlesWhileTheStepsCircle(t *testing.T) {
	w := new(curve[saturation])
	e := engine.Bind(w)
	defer e.Close()
	if err := e.Begin(engine.Setup{Free: []int{0}}); err != nil {
		t.Fatal(err)
	}
	r := &run{engine: e, params: []float64{3}}
	a := newAveraged(r, circling{r})
	for ; r.result.Epochs < 200; r.result.Epochs++ {
		if _, _, err := a.epoch(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	if math.Abs(w[0]-1) > 0.05 || r.params[0] != w[0] || a.latest[0] != 3 {
		t.Errorf("the engine has %v and the run %v, want about 1; the steps are at %v, want 3", w[0], r.params[0], a.latest[0])
	}
}
