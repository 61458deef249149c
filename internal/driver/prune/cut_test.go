package prune

import (
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/nngen-go/nngen/internal/dev/randnet"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir"
)

// tangle has every reason for a unit to stay, and nodes whose units may go beside them.
const tangle = `
outputs = ["out", "side"]

[[input]]
name = "x"
size = 5
standardize = true

[node]
free = { from = "x", units = 40, activation = "tanh" }
sliced = { from = ["x[1:3]", "free"], units = 20, activation = "sigmoid" }
norm = { kind = "layernorm", from = "sliced[8:12]" }
bumps = { kind = "rbf", from = "x", units = 9 }
waves = { kind = "wavelet", from = "x[0:2]", units = 7 }
named = { from = "free[10:30]", units = 4, bias = false }
law = { kind = "formula", value = "a * named[1:3]", params = { a = 2 } }
soft = { from = "free", units = 6, activation = "softmax" }
thawed = { from = "x", units = 5, activation = "relu" }
ice = { from = "thawed", units = 6, frozen = true }
side = { from = ["free[3]", "sliced[2:6]"], units = 3, standardize = true }
out = { from = ["sliced[15:20]", "sliced", "norm", "bumps", "waves", "law", "soft", "ice", "side", "x"], units = 2 }

[train]
data = "data/rows.csv"
start = "old.safetensors"
`

func randomNetwork(t *testing.T, source string, random *rand.Rand) *network {
	t.Helper()
	d, err := desc.Parse("net.toml", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	weights := map[string][]float64{}
	for _, tensor := range d.Tensors() {
		for range tensor.Len() {
			weights[tensor.Name()] = append(weights[tensor.Name()], random.NormFloat64())
		}
	}
	return newNetwork(d, weights)
}

func TestShrunkNetworkComputesTheSame(t *testing.T) {
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 0))
		net := randomNetwork(t, tangle, random)
		whole := ir.Lower(net.d)
		var small *desc.Description
		for cuts := net.cuts(0); len(cuts) > 0; cuts = net.cuts(0) {
			net = cuts[random.IntN(len(cuts))]
			var weights map[string][]float64
			var err error
			if small, weights, err = net.shrink(filepath.Join("out", "small.toml")); err != nil {
				t.Fatal(err)
			}
			x := []float64{random.Float64(), random.Float64(), random.Float64(), random.Float64(), random.Float64()}
			if got, want := ir.Lower(small).Forward(weights, x), whole.Forward(net.weights, x); !floats.EqualApprox(got, want, 1e-12) {
				t.Fatalf("seed %d: got %v, want %v, from\n%s", seed, got, want, small.Source)
			}
			if size := newNetwork(small, weights).size(); size != net.size() {
				t.Fatalf("seed %d: %d weights are written, but %d reported", seed, size, net.size())
			}
		}
		for name, want := range map[string]int{"named": 4, "soft": 6, "thawed": 5, "ice": 6, "side": 3, "out": 2, "norm": 4, "bumps": 1, "waves": 1} {
			if got := small.Node(name).Size; got != want {
				t.Errorf("seed %d: %s ends with %d units, want %d", seed, name, got, want)
			}
		}
		if small.Node("free").Size > 3 || small.Node("sliced").Size > 6 || small.Node("ice").Sparse {
			t.Errorf("seed %d ends with\n%s", seed, small.Source)
		}
		if small.Weights != "small.safetensors" || small.Train.Data != "../data/rows.csv" || small.Train.Start != "" {
			t.Errorf("the paths are %q and %+v", small.Weights, small.Train)
		}
	}
}

// Shapes, shared tensors and state all tie units down.
func TestAnyShrunkNetworkComputesTheSame(t *testing.T) {
	kinds := append([]desc.Kind{desc.Dense, desc.Dense, desc.Dense, desc.Dense}, desc.Kinds...)
	for seed := range uint64(60) {
		d, random := randnet.Options{Kinds: kinds}.New(seed), rand.New(rand.NewPCG(seed, 0))
		net, whole := newNetwork(d, randnet.Weights(d, seed)), ir.Lower(d)
		for range 3 {
			if cuts := net.cuts(0); len(cuts) > 0 {
				net = cuts[random.IntN(len(cuts))]
			}
		}
		small, weights, err := net.shrink("small.toml")
		if err != nil {
			t.Fatalf("%v, from\n%s", err, d.Source)
		}
		x := make([]float64, d.NumInputs())
		for i := range x {
			x[i] = 0.45 * random.Float64()
		}
		_, smallState := ir.Lower(small).Step(weights, nil, x)
		_, wholeState := whole.Step(net.weights, nil, x)
		got, _ := ir.Lower(small).Step(weights, smallState, x)
		if want, _ := whole.Step(net.weights, wholeState, x); !floats.EqualApprox(got, want, 1e-12) {
			t.Fatalf("got %v, want %v, from\n%s", got, want, d.Source)
		}
	}
}

const chain = `
input = [{ name = "x", size = 1 }]
[node]
h = { from = "x", units = 4, activation = "relu" }
y = { from = "h", units = 1 }
`

func TestTheWeakestGo(t *testing.T) {
	net := randomNetwork(t, chain, rand.New(rand.NewPCG(1, 0)))
	net.weights["h.weight"], net.weights["y.weight"] = []float64{100, 1, -3, 0.5}, []float64{0.1, 1, -2, 9}

	units := net.clone()
	units.cutUnits(0.5)
	_, weights, err := units.shrink("small.toml")
	if err != nil || !floats.Equal(weights["h.weight"], []float64{100, -3}) || !floats.Equal(weights["y.weight"], []float64{0.1, -2}) {
		t.Errorf("after cutting units: %v, %v", weights, err)
	}

	net.cutLinks(3) // the first unit goes with its last outgoing link
	d, weights, err := net.shrink("small.toml")
	if err != nil || !floats.Equal(weights["h.weight"], []float64{0, -3, 0}) || strings.Count(string(d.Source), "sparse = true") != 2 {
		t.Errorf("after cutting links: %v, %v", weights, err)
	}
}
