package engine

import (
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
)

// line is y = w[0]·x + w[2] with a weight of padding between, and the loss |y − target|.
type line [3]float32

type one = [1]float32

func (w *line) Trainable() []float32 { return w[:] }

func (w *line) Loss(x, target *one) float32 {
	miss := w[0]*x[0] + w[2] - target[0]
	return max(miss, -miss)
}

func (w *line) ForwardBatch(ys, xs []one) {
	for i, x := range xs {
		ys[i][0] = w[0]*x[0] + w[2]
	}
}

func (w *line) GradientBatch(g *line, xs, targets []one) (loss float32) {
	*g = line{}
	for i, x := range xs {
		sign := float32(math.Copysign(1, float64(w[0]*x[0]+w[2]-targets[i][0])))
		g[0], g[2], loss = g[0]+sign*x[0], g[2]+sign, loss+w.Loss(&xs[i], &targets[i])
	}
	return loss
}

func must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

func TestOverAPipe(t *testing.T) {
	requests, toWorker := io.Pipe()
	fromWorker, replies := io.Pipe()
	ended := make(chan error)
	tensors := []Tensor{{Name: "y.weight", Shape: []int{2}, Strides: []int{2}}}
	fresh := func(seed uint64) *line { return &line{float32(seed)} }
	go func() { ended <- Serve[float32](Bind(new(line)), tensors, fresh, requests, replies) }()
	c := must(Dial(fromWorker, toWorker))
	if got := c.Traits(); got != (Traits{Weights: 3, Outputs: 1, Single: true}) || !slices.Equal(c.Tensors()[0].Indices(), []int{0, 2}) {
		t.Errorf("the greeting has %+v and %+v", got, c.Tensors())
	}
	err := errors.Join(
		c.Reserve(3), c.AddRows([]float64{1, 2}, []float64{0, 0}), c.AddRows([]float64{3}, []float64{10}),
		c.SetWeights([]float64{2, 0, 1}),
		c.Begin(Setup{Free: []int{0, 2}, Train: []int{0, 1}, Held: []int{2}, Rule: DeltaRule, Batch: 2, ErrorShare: 1, Scales: []float64{2}}),
	)
	if err != nil {
		t.Fatal(err)
	}
	expect := func(what string, got []float64, want ...float64) {
		t.Helper()
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", what, got, want)
		}
	}
	expect("Forward", must(c.Forward([]float64{0, 10})), 1, 21)
	expect("Predict", must(c.Predict([]int{2, 0})), 7, 3)
	expect("New", must(c.New(7)), 7, 0, 0)
	expect("Inputs", must(c.Inputs([]int{2, 0})), 3, 1)
	p := make([]float64, 2)
	expect("Residuals", must(p, c.Residuals(p)), 1.5, 2.5)
	expect("losses", []float64{must(c.Loss(Train)), must(c.Loss(Held)), must(c.Gradient(p))}, 8, 3, 8)
	expect("Gradient", p, 3, 2)
	if got := must(c.Descend(1)); got.Loss != 8 || !got.EpochEnd {
		t.Errorf("Descend: %+v", got)
	}
	expect("Params", must(p, c.Params(p)), 0.5, 0)

	for want, err := range map[string]error{
		`without "jacobian_w"`: c.Jacobian(p, 0),
		"not whole rows":       c.AddRows([]float64{1}, nil),
		"beyond the 3 rows":    c.Begin(Setup{Train: []int{3}}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want %q", err, want)
		}
	}
	if err := errors.Join(toWorker.Close(), <-ended); err != nil {
		t.Error(err)
	}
	if _, err := c.Loss(Train); err == nil || !strings.Contains(err.Error(), "has stopped") {
		t.Errorf("after the end: %v", err)
	}
}

func TestEachRowOnceAnEpoch(t *testing.T) {
	rows := []int{0, 2, 3, 5, 7, 8, 9, 11, 12, 13, 20}
	for batch := 1; batch <= len(rows); batch++ {
		d := newDescent[float32](Setup{Rule: Adam, Train: rows}, rows, batch)
		var orders [2][]int
		for epoch := range orders {
			for end := false; !end; {
				var next []int
				if next, end = d.nextBatch(); len(next) > batch || 2*len(next) < batch {
					t.Errorf("a batch of %d has %d rows", batch, len(next))
				}
				orders[epoch] = append(orders[epoch], next...)
			}
			if !slices.Equal(slices.Sorted(slices.Values(orders[epoch])), rows) {
				t.Errorf("batch %d: an epoch has the rows %v", batch, orders[epoch])
			}
		}
		if slices.Equal(orders[0], orders[1]) {
			t.Errorf("batch %d: two epochs have one order", batch)
		}
	}
}

// A dead relu unit has a gradient for a while, and then none for ever.
func TestNoDenormalsBehindADeadUnit(t *testing.T) {
	const leastNormal = 0x1p-126
	for _, rule := range []Rule{Adam, DeltaRule} {
		for _, penalty := range []float64{0, 0.01} {
			d := newDescent[float32](Setup{Rule: rule, Free: []int{0}, Train: []int{0}, Momentum: 0.9, ErrorShare: 1, Penalty: penalty}, nil, 1)
			w, g := []float32{1}, []float32{1}
			for step := range 200_000 {
				d.step(w, g, 1, 0.01)
				g[0] = 0
				for _, v := range []float32{w[0], d.mean[0], d.square[0]} {
					if v != 0 && math.Abs(float64(v)) < leastNormal {
						t.Fatalf("rule %d, penalty %v: %g after %d steps", rule, penalty, v, step)
					}
				}
			}
		}
	}
}

func BenchmarkAdamStep(b *testing.B) {
	const weights = 100_000
	d := newDescent[float32](Setup{Rule: Adam, Free: count(weights), Train: []int{0}, ErrorShare: 1}, nil, 1)
	w, g := make([]float32, weights), slices.Repeat([]float32{0.1}, weights)
	for b.Loop() {
		d.step(w, g, 1, 0.001)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/weights, "ns/weight")
}
