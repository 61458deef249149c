package emit_test

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/emit"
	"github.com/nngen-go/nngen/internal/dev/gotool"
	"github.com/nngen-go/nngen/internal/dev/randnet"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir"
	"github.com/nngen-go/nngen/schedule"
)

// These shapes need panels, kernels cut into chunks, and scratch from a pool.
func TestLargeShapes(t *testing.T) {
	s := newSuite(t)
	for i, c := range []struct {
		source   string
		mode     desc.Mode
		products []desc.Product
		batches  []int
	}{
		{chain(300, "tanh", 330, 3), desc.Reverse, []desc.Product{desc.GenForward, desc.GenGradient, desc.GenJacobianX}, []int{0, 5, 211}},
		{chain(121, "sigmoid", 9, 2), desc.Forward, []desc.Product{desc.GenJacobianX, desc.GenJacobianW}, nil},
		{chain(3, "elu", 9, 201), desc.Reverse, []desc.Product{desc.GenJacobianX, desc.GenJacobianW}, nil},
		{chain(2, "tanh", 16384, 1), desc.Reverse, []desc.Product{desc.GenForward, desc.GenGradient, desc.GenJVP, desc.GenVJP}, []int{11}},
		{chain(2, "tanh", 403, 1), desc.Forward, []desc.Product{desc.GenGradient}, []int{3}},
	} {
		d := s.parse(fmt.Sprint("large", i), c.source)
		d.Precision, d.Mode, d.Generate = precisions[i%2], c.mode, c.products
		s.exercise(d, 1, c.batches...)
	}
	s.run()
}

// Only large networks take Winograd's method, go in strips, or have packed matrices. The odd sizes leave a last, shorter strip.
func TestLargePredictionsKeepTheirDigits(t *testing.T) {
	s := newSuite(t)
	s.predict(s.parse("image", `
		generate = ["forward"]
		input = [{ name = "x", shape = [40, 15, 16] }]
		node.a = { kind = "conv", from = "x", channels = 48, kernel = 3, padding = 1, activation = "relu" }
		node.b = { kind = "conv", from = "a", channels = 20, kernel = [1, 5] }`))
	s.predict(s.parse("attention", `
		generate = ["forward"]
		input = [{ name = "x", shape = [301, 12] }]
		node.y = { kind = "attention", from = "x", heads = 3, causal = true }`))
	s.predict(s.parse("panels", `
		generate = ["forward"]
		input = [{ name = "x", shape = [2, 19, 130] }]
		node.y = { kind = "formula", value = "matmul(x, w)", params = { w = { shape = [2, 130, 70] } } }`))
	s.predict(s.parse("pointwise", `
		generate = ["forward"]
		input = [{ name = "x", shape = [2, 101, 67] }]
		node.a = { kind = "conv", from = "x", channels = 32, kernel = 1, activation = "tanh" }
		node.y = { kind = "conv", from = "a", channels = 3, kernel = 1 }`))
	s.predict(s.parse("depthwise", `
		generate = ["forward"]
		input = [{ name = "x", shape = [88, 11, 23] }]
		node.a = { kind = "conv", from = "x", channels = 88, groups = 88, kernel = 5, padding = 2 }
		node.b = { kind = "conv", from = "a", channels = 88, groups = 88, kernel = 3, stride = 2 }
		node.y = { kind = "conv", from = "b", channels = 88, groups = 88, kernel = [1, 7], padding = [0, 3] }`))
	for _, units := range []int{1041, 1047} { // the last panel has one column, or several
		plan := s.addTrained(s.parse("packed", fmt.Sprintf(`
			generate = ["forward"]
			input = [{ name = "x", shape = [7, 520] }]
			node.y = { from = "x", units = %d, rowwise = true }`, units)))
		if plan.Prediction == nil || len(plan.Prediction.Arrays[0].Bytes) > 4*plan.Layout.Length+64 {
			t.Error("the matrix is not packed, or is there twice")
		}
		s.compare(plan, plan.Description, "Predict")
	}
	s.run()
}

// A packed matrix has a tile for each number of rows that can be left over, and a pace for fetching its panels.
// The offsets of large buffers follow the size.
func TestShortCallsOfLargeNetworks(t *testing.T) {
	s := newSuite(t)
	plan := s.addTrained(s.parse("rows", `
		generate = ["forward"]
		sizes.n = { max = 40 }
		input = [{ name = "x", shape = ["n", 520] }]
		node.y = { from = "x", units = 1040, rowwise = true }`))
	for _, n := range []int{2, 3, 5, 6, 7, 8} {
		s.compare(plan, s.at(plan.Description, n), "Predict")
	}
	plan = s.addTrained(s.parse("picture", `
		generate = ["forward"]
		sizes = { height = { max = 300 }, width = { max = 200 } }
		input = [{ name = "x", shape = [2, "height", "width"] }]
		node.a = { kind = "conv", from = "x", channels = 8, kernel = 3, padding = 1, activation = "tanh" }
		node.b = { kind = "conv", from = "a", channels = 8, groups = 8, kernel = 5, padding = 2 }
		node.c = { kind = "formula", value = "a + b * mean(b)" }
		node.y = { kind = "conv", from = "c", channels = 2, kernel = 3, stride = 2, padding = 1 }`))
	for _, sizes := range [][]int{{1, 200}, {9, 200}, {19, 200}, {300, 3}} { // each buffer is full just below a step of the scale
		s.compare(plan, s.at(plan.Description, sizes...), "Forward")
	}
	s.run()
}

// A small call takes a plain sum of the taps that meet its picture, and a narrow one has its tiles span its rows.
func TestSmallAndNarrowCallsOfLargeFilters(t *testing.T) {
	s := newSuite(t)
	for _, products := range []string{"'forward'", "'forward', 'team'"} {
		plan := s.addTrained(s.parse("narrow", `
			generate = [`+products+`]
			sizes = { height = { max = 60 }, width = { max = 200 } }
			input = [{ name = "x", shape = [48, "height", "width"] }]
			node.a = { kind = "conv", from = "x", channels = 48, kernel = 3, padding = 1, activation = "relu" }
			node.b = { kind = "formula", value = "a + x" }
			node.c = { kind = "conv", from = "b", channels = 80, kernel = 3, stride = 2, dilation = [1, 2], padding = [1, 2] }
			node.y = { kind = "conv", from = "c", channels = 96, kernel = 1 }`))
		for _, sizes := range [][]int{{1, 1}, {2, 3}, {1, 7}, {17, 1}, {27, 2}, {14, 6}, {5, 6}} {
			s.compare(plan, s.at(plan.Description, sizes...), "Predict")
		}
	}
	plan := s.addTrained(s.parse("packed", `
		generate = ["forward"]
		sizes = { height = { max = 16 }, width = { max = 16 } }
		input = [{ name = "x", shape = [256, "height", "width"] }]
		node.y = { kind = "conv", from = "x", channels = 256, kernel = 3, padding = 1 }`))
	for _, sizes := range [][]int{{1, 1}, {3, 1}, {1, 2}} {
		s.compare(plan, s.at(plan.Description, sizes...), "Predict")
	}
	s.run()
}

// A low picture leaves out the rows of a tall window that meet only padding, and does not write that padding.
func TestLowPicturesUnderTallWindows(t *testing.T) {
	s := newSuite(t)
	plan := s.addTrained(s.parse("low", `
		generate = ["forward"]
		sizes = { height = { max = 40 }, width = { max = 40 } }
		input = [{ name = "x", shape = [24, "height", "width"] }]
		node.a = { kind = "conv", from = "x", channels = 24, groups = 24, kernel = 5, padding = 2, activation = "relu" }
		node.b = { kind = "conv", from = "a", channels = 24, groups = 24, kernel = [7, 3], stride = 2, padding = [3, 1] }
		node.y = { kind = "conv", from = "b", channels = 8, kernel = 5, dilation = 2, padding = 4 }`))
	for _, sizes := range [][]int{{1, 1}, {1, 13}, {2, 7}, {3, 2}, {4, 9}, {9, 1}, {9, 5}} {
		s.compare(plan, s.at(plan.Description, sizes...), "Predict")
	}
	s.run()
}

// A short sound leaves out the taps of a long window several at a time.
func TestShortSoundsUnderLongWindows(t *testing.T) {
	s := newSuite(t)
	plan := s.addTrained(s.parse("sound", `
		generate = ["forward"]
		sizes.samples = { min = 40, max = 30000 }
		input = [{ name = "x", shape = [1, "samples"] }]
		node.a = { kind = "conv", from = "x", channels = 24, kernel = 40, stride = 30, activation = "tanh" }
		node.y = { kind = "conv", from = "a", channels = 24, groups = 2, kernel = 125, padding = 62 }`))
	for _, samples := range []int{40, 220, 250, 1700, 2100} {
		s.compare(plan, s.at(plan.Description, samples), "Predict")
	}
	s.run()
}

// Every call that is narrow enough for tall strips is also too small for Winograd's method, so those strips lack it.
func TestTallStripsWithOneSideOfAChoice(t *testing.T) {
	s := newSuite(t)
	plan := s.addTrained(s.parse("choice", `
		generate = ["forward", "team"]
		sizes = { height = { max = 216 }, width = { max = 16 } }
		input = [{ name = "x", shape = [48, "height", "width"] }]
		node.a = { kind = "formula", value = "2 * x" }
		node.b = { kind = "conv", from = "a", channels = 100, kernel = [1, 12], padding = "same" }
		node.y = { kind = "conv", from = "b", channels = 24, kernel = 1, stride = 2 }`))
	for _, sizes := range [][]int{{27, 1}, {13, 2}, {25, 5}, {26, 10}, {3, 16}} {
		s.compare(plan, s.at(plan.Description, sizes...), "Predict")
	}
	s.run()
}

func (s *suite) addTrained(d *desc.Description) *schedule.Plan {
	return s.add(d, randnet.Weights(d, 1))
}

func (s *suite) predict(d *desc.Description) { s.compare(s.addTrained(d), d, "Forward") }

// compare holds one call of a method to the values of d's own graph, as the oracle would take too long.
func (s *suite) compare(plan *schedule.Plan, d *desc.Description, method string) {
	s.compareWithin(1e-5, plan, d, method)
}

func (s *suite) compareWithin(tolerance float64, plan *schedule.Plan, d *desc.Description, methods ...string) {
	x := wavy(d.NumInputs())
	want := ir.Lower(d).Forward(plan.Trained, x)
	for _, method := range methods {
		s.call(method, [][]float64{laidOut(plan, plan.Trained), make([]float64, len(want)), x}, func(arrays [][]float64) error {
			return allNear(arrays[1], want, tolerance)
		})
	}
}

func wavy(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = math.Sin(float64(i * i))
	}
	return values
}

// laidOut is a Weights of some tensors.
func laidOut(plan *schedule.Plan, tensors map[string][]float64) []float64 {
	w := make([]float64, plan.Layout.Length)
	for _, p := range plan.Layout.Tensors {
		for i, weight := range tensors[p.Name()] {
			w[p.Index(i)] = weight
		}
	}
	return w
}

// allNear allows each value a share of the largest.
func allNear(got, want []float64, tolerance float64) error {
	scale := max(slices.Max(want), -slices.Min(want))
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= tolerance*scale) {
			return fmt.Errorf("value %d is %v, want %v", i, got[i], want[i])
		}
	}
	return nil
}

func TestKernelsOfAHugePackage(t *testing.T) {
	emit.TreatAsHuge(t)
	s := newSuite(t)
	for seed := range uint64(3) {
		s.exercise(randnet.Options{MaxWidth: 19, Precision: precisions[seed%2]}.New(100+seed), seed, 3)
	}
	s.run()
}

func TestBatchesOfALongNetworkGoRowByRow(t *testing.T) {
	s := newSuite(t)
	terms := make([]string, 1000)
	for i := range terms {
		terms[i] = fmt.Sprintf("tanh(a[%d] * x)", i)
	}
	d := s.parse("long", fmt.Sprintf(`
		generate = ["forward", "gradient"]
		backends = []
		input = [{ name = "x", size = 1 }]
		node.y = { kind = "formula", value = "(%s) / 30", params = { a = { shape = [1000] } } }`, strings.Join(terms, " + ")))
	s.exercise(d, 1, 3)
	s.run()
}

func TestAFadedStateBecomesZero(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("only x86 is slow on denormal numbers")
	}
	s := newSuite(t)
	s.add(s.parse("fade", `
		input = [{ name = "x", size = 1 }]
		state = [{ name = "past", size = 1, next = "y" }]
		node.y = { kind = "formula", value = "x + past / 1024" }`), nil)
	s.write("model0/fade_test.go", `package model0
		import "testing"
		var tiny float32 = 0x1p-125
		func TestFade(t *testing.T) {
			y := Output{}
			if new(Weights).Step(&y, &State{tiny}, &Input{}); y[0] != 0 && Backend() != "go" || tiny/1024 == 0 {
				t.Errorf("the state became %v, and Go then makes %v of it", y[0], tiny/1024)
			}
		}`)
	s.must(s.goCommand(nil, "test", "./model0"))
}

func TestJacobianBeyond32BitsStillBuildsThere(t *testing.T) {
	s := newSuite(t)
	d := s.parse("autoencoder", chain(784, "tanh", 2048, 784))
	d.Generate = []desc.Product{desc.GenJacobianW}
	s.add(d, nil)
	s.must(s.goCommand([]string{"GOOS=linux", "GOARCH=386"}, "build", "./model0"))
}

func (s *suite) goCommand(env []string, args ...string) error {
	if output, err := gotool.Command(s.t.Context(), s.dir, env, args...).CombinedOutput(); err != nil {
		return errors.Join(err, errors.New(string(output)))
	}
	return nil
}
