package schedule_test

import (
	"flag"
	"fmt"
	"testing"

	"github.com/nngen-go/nngen/internal/dev/oracle"
	"github.com/nngen-go/nngen/internal/dev/randnet"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/schedule"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the first random network")
	numSeeds  = flag.Uint64("networks", 24, "how many random networks to plan")
)

func TestAllModesAgreeWithTheOracle(t *testing.T) {
	for i := range *numSeeds {
		seed := *firstSeed + i
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			precision := desc.Precisions[seed%2] // it decides only the lanes
			d := randnet.Options{MaxWidth: []int{3, 9, 19}[seed%3], Precision: precision}.New(seed)
			d.Mode = desc.Forward
			agree(t, d, seed, 2)
			d.Mode = []desc.Mode{desc.Mixed, desc.Auto}[seed/2%2]
			agree(t, d, seed, 1)
			d.Mode = desc.Reverse
			agree(t, d, seed, 35) // a whole tile with the samples along the lanes, and a rest
		})
	}
}

func agree(t *testing.T, d *desc.Description, seed uint64, batch int) *schedule.Plan {
	plan, err := schedule.Build(d, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range oracle.Cases(plan, randnet.Weights(d, seed), seed, batch) {
		f := plan.Function(c.Function)
		tolerance := 1e-11
		if d.Precision == desc.Float32 && f.Sweeps != nil && f.Sweeps.Pattern != nil { // its constant factors have the package's precision
			tolerance = 1e-6
		}
		if err := c.Check(run(plan, f, c), tolerance); err != nil {
			t.Fatalf("%s in %s mode: %v\n%s\n%v", f.Name, d.Mode, err, d.Source, f.Program)
		}
	}
	return plan
}

// Forward mode places a tensor's directions sparsely, which looks like padding to a dense node that follows.
func TestPaddedConvolutionsAgreeWithTheOracle(t *testing.T) {
	for _, length := range []int{1, 2, 3, 13} {
		d := mustParse(t, fmt.Sprintf(`
			input = [{ name = "x", shape = [2, %d] }]
			node.a = { kind = "conv", from = "x", channels = 5, kernel = 5, padding = 2, activation = "tanh" }
			node.b = { kind = "conv", from = "a", channels = 3, kernel = 4, stride = 3, padding = 2 }
			node.y = { from = "b", units = 2 }`, length))
		d.Generate = desc.Products
		for _, d.Mode = range []desc.Mode{desc.Forward, desc.Reverse} {
			agree(t, d, 1, 2)
		}
	}
}

func TestInterleavedRecurrencesAgreeWithTheOracle(t *testing.T) {
	d := mustParse(t, `
		input = [{ name = "x", shape = [5, 2] }]
		node.a = { kind = "gru", from = "x", units = 3, bidirectional = true }
		node.b = { kind = "lstm", from = "x", units = 2 }
		node.c = { kind = "gru", from = "a", units = 2, bidirectional = true, last = true }
		node.y = { from = ["b", "c"], units = 2 }`)
	d.Generate = desc.Products
	for _, d.Mode = range []desc.Mode{desc.Forward, desc.Reverse} {
		agree(t, d, 1, 2)
	}
}

// One recurrence goes along the window, and the other, with as many steps, along each sample of the window at once.
func TestRecurrencesAlongTwoAxesOfOneLengthAgreeWithTheOracle(t *testing.T) {
	d := mustParse(t, `
		outputs = ["a", "b"]
		window = 4
		input = [{ name = "x", size = 2 }, { name = "z", shape = [4, 1] }]
		node.a = { kind = "rnn", from = "x", units = 3, stream = true }
		node.b = { kind = "lstm", from = "z", units = 1 }`)
	for _, d.Mode = range []desc.Mode{desc.Forward, desc.Reverse} {
		agree(t, d, 1, 2)
	}
}

// Many expressions of this Hessian share values, and some of those are stored only for the sake of a later one.
func TestAValueThatIsStoredLateCountsAmongTheReadsOfEarlierOnes(t *testing.T) {
	d := mustParse(t, `
		outputs = ["c", "d"]
		generate = ["hessian_x"]
		input = [{ name = "x", size = 1 }]
		node.a = { kind = "formula", value = "where(x < 0.13, max(atan2(x + 0.13, sin(p) - 1.3), pow(1 + sigmoid(x), tanh(x))), 0.5)", params = { p = { shape = [1] } } }
		node.b = { kind = "formula", value = "max(relu(x), relu(cosh(sin(where(round(x + 0.13) < round(p + 0.13), q, a)))))", params = { p = { shape = [1] }, q = 0.75 } }
		node.na = { kind = "layernorm", from = "a", epsilon = 0.05 }
		node.nb = { kind = "layernorm", from = "b", epsilon = 0.05 }
		node.c = { from = "nb", units = 1, activation = "softmax", bias = false }
		node.d = { from = "na", units = 2, activation = "softmax", bias = false }`)
	agree(t, d, 1, 1)
}

// A wavelet's kernels have the most operands, and its small matrices are the only ones that are stored.
func TestWaveletsOfBothSizesAgreeWithTheOracle(t *testing.T) {
	for _, wavelet := range desc.Wavelets {
		for _, units := range []int{5, 1400} {
			d := mustParse(t, fmt.Sprintf(`
				input = [{ name = "x", size = 2 }]
				node.before = { from = "x", units = 3 }
				node.wave = { kind = "wavelet", wavelet = %q, from = "before", units = %d }
				node.after = { from = "wave[0:4]", units = 2 }`, wavelet, units))
			for _, d.Mode = range []desc.Mode{desc.Forward, desc.Reverse} {
				agree(t, d, 1, 2)
			}
		}
	}
}
