package emit_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/emit"
	"github.com/nngen-go/nngen/internal/dev/oracle"
	"github.com/nngen-go/nngen/internal/dev/randnet"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/schedule"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the first random network")
	numSeeds  = flag.Uint64("networks", 8, "how many random networks to compile")
)

var (
	precisions = []desc.Precision{desc.Float32, desc.Float64}
	modes      = []desc.Mode{desc.Reverse, desc.Forward}
)

func TestRandomNetworksAgreeWithTheOracle(t *testing.T) {
	s := newSuite(t)
	for i := range *numSeeds {
		seed := *firstSeed + i
		d := randnet.Options{MaxWidth: []int{19, 5, 40}[seed%3], Precision: precisions[seed%2]}.New(seed)
		d.Mode = modes[seed/2%2]
		s.exercise(d, seed, 3, 83)
	}
	s.run()
}

// With the fewest registers that an operation needs, even small tiles must spill their sums.
func TestRandomNetworksInFewRegisters(t *testing.T) {
	emit.LimitRegisters(t, 5)
	s := newSuite(t)
	s.interpretAll = true
	for i := range *numSeeds / 3 {
		seed := *firstSeed + 200 + i
		s.exercise(randnet.Options{MaxWidth: 40, Precision: precisions[seed%2]}.New(seed), seed, 3)
	}
	s.exercise(s.parse("stem", `
		generate = ["gradient"]
		input = [{ name = "x", shape = [1, 6, 7] }]
		node.stem = { kind = "conv", from = "x", channels = 32, kernel = 3, activation = "sin" }
		node.y = { kind = "pool", from = "stem", kernel = 3, stride = 2, padding = 1 }`), 1, 2)
	s.run()
}

func TestRandomImageNetworksFitTheRegisters(t *testing.T) {
	for i := range *numSeeds {
		d := randnet.Images(*firstSeed + i)
		plan, err := schedule.Build(d, nil)
		if err == nil {
			_, err = emit.Package(plan, emit.Options{Package: "model"})
		}
		if err != nil {
			t.Errorf("%v\n%s", err, d.Source)
		}
	}
}

// chain is a description of dense layers.
func chain(inputs int, activation string, units ...int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "[[input]]\nname = \"h0\"\nsize = %d\n", inputs)
	for i, n := range units {
		fmt.Fprintf(&text, "[node.h%d]\nfrom = \"h%d\"\nunits = %d\nactivation = %q\n", i+1, i, n, activation)
	}
	return text.String()
}

func TestEveryRemainder(t *testing.T) {
	var widths []int
	for n := 1; n <= 18; n++ { // wide and narrow by turns, so that both layouts come up
		widths = append(widths, 36-n, n)
	}
	s := newSuite(t)
	for _, precision := range precisions {
		d := s.parse("widths", chain(7, "tanh", widths...))
		d.Precision, d.Generate = precision, []desc.Product{desc.GenForward, desc.GenGradient}
		s.exercise(d, 1, 1, 59)
	}
	s.run()
}

// Two, four or eight runs are zipped in whole registers; three are not.
func TestRunsThatAreInterleaved(t *testing.T) {
	s := newSuite(t)
	for _, precision := range precisions {
		text := "generate = ['forward']\nsizes.n = { max = 37 }\ninput = [{ name = 'x', shape = [8, 'n'] }, { name = 'z', shape = [8, 29] }]\n"
		var outputs []string
		for _, runs := range []int{2, 3, 4, 8} {
			for _, source := range []string{"x", "z", "z[:, :7]"} {
				outputs = append(outputs, fmt.Sprintf("'y%d'", len(outputs)))
				text += fmt.Sprintf("node.y%d = { kind = 'formula', value = 'transpose((%s)[:%d])' }\n", len(outputs)-1, source, runs)
			}
		}
		d := s.parse("zip", text+"outputs = ["+strings.Join(outputs, ", ")+"]")
		d.Precision = precision
		plan := s.add(d, nil)
		for _, n := range []int{1, 6, 16, 37} {
			s.exerciseAt(plan, 1, n)
		}
	}
	s.run()
}

// In a small program these are loads and stores of one array, with no arithmetic to keep them in order.
func TestStatesThatOnlyMove(t *testing.T) {
	s := newSuite(t)
	for i, size := range []int{3, 8, 21, 40} {
		for _, next := range [][2]string{{"b", "a"}, {"concat(x, a[:-1])", "concat(b[1:], x)"}} {
			d := s.parse("moves", fmt.Sprintf(`
				generate = ["forward"]
				outputs = ["y"]
				input = [{ name = "x", size = 1 }]
				state = [{ name = "a", size = %[1]d, next = "c" }, { name = "b", size = %[1]d, next = "d" }]
				node.c = { kind = "formula", value = %q }
				node.d = { kind = "formula", value = %q }
				node.y = { from = ["x", "a[0:2]", "b[1:3]"], units = 2 }`, size, next[0], next[1]))
			d.Precision = precisions[i%2]
			s.exercise(d, 1, 3)
		}
	}
	s.run()
}

func TestStatesThatAreUpdatedInPlace(t *testing.T) {
	s := newSuite(t)
	updates := []string{
		"scatter_add(a, at, x)",
		"scatter_add(a, at, x - take(a, at))",
		"scatter_add(scatter_add(a, at, x), 4 - at, a[:1])",
		"scatter(a, at, x)",
		"scatter(a, concat(at, 4 - at, at), concat(x, a[:1], x * take(a, at)))",
		"concat(a[:2], x * a[2:3], a[3:])",
		"concat(a[4:], a[1:4], x + a[:1])",
		"concat(a[:3], a[2:4])",
		"concat(a[1:], x)",
		"concat(a[2:], x, x * a[3:4])",
		"concat(x, a[:4])",
	}
	for i, next := range updates {
		for j, reader := range []string{"take(b, at)", "sum(a * b, axis=0)", "tanh(sum(b, axis=0)) * a[1]"} {
			d := s.parse("updates", fmt.Sprintf(`
				generate = ["forward"]
				outputs = ["y"]
				input = [{ name = "x", shape = [1, %[1]d] }]
				state = [{ name = "a", shape = [5, %[1]d], next = "b" }]
				node.at = { kind = "formula", value = "argmax(x[:, :3], axis=1)" }
				node.b = { kind = "formula", value = %q }
				node.y = { kind = "formula", value = "%s + at" }`, []int{3, 21, 64}[(i+j)%3], next, reader))
			d.Precision = precisions[i%2]
			s.exercise(d, 1, 5)
		}
	}
	s.run()
}

// exercise holds every function of d to the oracle, and its batch calls at the given sizes.
func (s *suite) exercise(d *desc.Description, seed uint64, batches ...int) {
	s.expect(oracle.Cases(s.add(d, nil), randnet.Weights(d, seed), seed, batches...))
}

func (s *suite) expect(cases []oracle.Case) {
	tolerance := map[desc.Precision]float64{desc.Float32: 1e-4, desc.Float64: 1e-11}[s.models[len(s.models)-1].Precision]
	for _, c := range cases {
		var args [][]float64
		for _, arg := range c.Args {
			if arg.Name != "loss" {
				args = append(args, arg.Before)
			}
		}
		s.call(c.Function, args, func(arrays [][]float64) error { return c.Check(arrays, tolerance) })
	}
}
