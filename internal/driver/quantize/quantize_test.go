package quantize

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/nngen-go/nngen/internal/dev/randnet"
	"github.com/nngen-go/nngen/internal/driver/session"
	"github.com/nngen-go/nngen/internal/files/atomicfile"
	"github.com/nngen-go/nngen/internal/files/seal"
	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir"
)

const everyUse = `
precision = "float64"
outputs = ["again", "deep", "up", "cell", "attend", "tied", "sums", "picked", "small"]
input = [{ name = "x", shape = [2, 32] }]
[node]
dense = { from = "x", units = 32, rowwise = true }
again = { like = "dense", from = "dense" }
small = { from = "x", units = 3 }
conv = { kind = "conv", from = "x", channels = 64, kernel = 30 }
deep = { kind = "conv", from = "conv", channels = 64, groups = 64, kernel = 17, padding = 8 }
up = { kind = "conv", from = "conv", channels = 8, kernel = 2, transposed = true }
cell = { kind = "gru", from = "x", units = 20 }
attend = { kind = "attention", from = "x", heads = 2 }
ids = { kind = "formula", value = "3 * (x[:, 0] > 0)" }
table = { kind = "embedding", from = "ids", count = 40, units = 32 }
tied = { kind = "formula", value = "matmul(table, transpose(table.weight))" }
sums = { kind = "formula", value = "matmul(x, a) + einsum('ij,kj->ik', x, b) + c[:2]", params = { a.shape = [32, 33], b.shape = [33, 32], c.shape = [32, 33] } }
picked = { kind = "formula", value = "take(transpose(t), ids) + take(whole, ids)", params = { t.shape = [8, 200], whole.shape = [200, 8] } }
`

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// The probe must measure the very network that is written.
func TestEveryUseOfAMatrix(t *testing.T) {
	folder := t.TempDir()
	d := must(desc.Parse(filepath.Join(folder, "net.toml"), []byte(everyUse)))
	weights := randnet.Weights(d, 1)
	for i := range weights["picked.whole"] {
		weights["picked.whole"][i] = float64(i % 300)
	}
	clear(weights["dense.weight"][:32])
	if err := weightfile.Write(session.WeightsPath(d), d, weights); err != nil {
		t.Fatal(err)
	}
	r := must(Run(t.Context(), d, Options{Reduce: new(true)}))
	var got []string
	for _, m := range r.chosen {
		got = append(got, fmt.Sprint(m.Name(), m.block, m.multiplies))
	}
	want := []string{
		"attend.in_weight[1 32] true", "attend.out_weight[1 32] true", "cell.weight_hh[1 20] true", "cell.weight_ih[1 32] true",
		"conv.weight[1 2 30] true", "dense.weight[1 32] true", "picked.t[8 1] false", "sums.a[32 1] true", "sums.b[1 32] true",
		"table.weight[1 32] true", "up.weight[64 1 2] true",
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}

	path := filepath.Join(folder, "small.toml")
	if err := r.Write(seal.Network{Command: "quantize", Path: path, Weights: atomicfile.File{Path: session.WeightsBeside(path)}}); err != nil {
		t.Fatal(err)
	}
	small, x := must(desc.Load(path)), make([]float64, d.NumInputs())
	for i := range x {
		x[i] = math.Sin(float64(i * i))
	}
	if levels := must(session.ReadWeights(small))["conv.weight"]; max(slices.Max(levels), -slices.Min(levels)) != reducedLevel {
		t.Errorf("the levels go from %g to %g", slices.Min(levels), slices.Max(levels))
	}
	forward := func() []float64 { return ir.Lower(small).Forward(must(session.ReadWeights(small)), x) }
	written, floats := [][]float64{forward()}, [][]float64{ir.Lower(d).Forward(weights, x)}

	s := &sample{network: must(reread(d)), rows: []row{{Example: session.Example{X: x}}}}
	p := must(startProbe(t.Context(), s, weights, r.chosen))
	defer p.Close()
	if lost := must(p.try(r.chosen, 1)).Error; lost == 0 || lost > 0.05 {
		t.Errorf("the error is %g", lost)
	}
	if off := relativeError(written, must(p.run(1)), 0, d.NumOutputs()) + relativeError(floats, p.floats, 0, d.NumOutputs()); off > 1e-9 {
		t.Errorf("the probe is off by %g", off)
	}

	for _, x[1] = range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		if y := forward()[:32]; slices.ContainsFunc(y, func(v float64) bool { return !math.IsNaN(v) }) {
			t.Errorf("%g gives %v", x[1], y)
		}
	}
}

func TestRelativeError(t *testing.T) {
	inf := math.Inf(1)
	for _, c := range []struct {
		before, after []float64
		want          float64
	}{
		{[]float64{99, 101}, []float64{99.5, 101.5}, 0.5},
		{[]float64{4, 4}, []float64{5, 3}, 0.25},
		{[]float64{0, 0}, []float64{0, 0}, 0},
		{[]float64{1, 3, inf}, []float64{2, 4, inf}, 1},
		{[]float64{1, 3}, []float64{1, math.NaN()}, inf},
	} {
		if got := relativeError(regroup([][]float64{c.before}, 1), regroup([][]float64{c.after}, 1), 0, 1); got != c.want {
			t.Errorf("%v for %v: got %g, want %g", c.after, c.before, got, c.want)
		}
	}
}
