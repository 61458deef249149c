package emit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/schedule"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// hasKernel reports whether a program has one of which the description ends so.
func hasKernel(p *kernel.Program, ending string) bool {
	for step := range kernel.Kernels(p.Steps) {
		if strings.HasSuffix(step.Kernel.String(), ending) {
			return true
		}
	}
	return false
}

func (s *suite) expectKernel(f *schedule.Function, ending string) {
	if !hasKernel(f.Program, ending) {
		s.t.Errorf("no kernel is %q in\n%v", ending, f.Program)
	}
}

// These leave the last kernel different numbers of terms.
func TestLoneRowsThatStreamTheirMatrices(t *testing.T) {
	s := newSuite(t)
	for i, c := range []struct{ shape, source, kernel string }{
		{"[1025]", "x", "255×1029 from 4 terms each"},
		{"[1030]", "x", "257×1029 from 4 terms each"},
		{"[1043]", "relu(x)", "65×1029 from 16 terms each, but for zeros"},
		{"[1026]", "relu(x)", "64×1029 from 16 terms each, but for zeros"},
	} {
		d := s.parse("streamed", fmt.Sprintf(`
			generate = ["forward"]
			precision = %q
			input = [{ name = "x", shape = %s }]
			node.h = { kind = "formula", value = %q }
			node.y = { from = "h", units = 1029, activation = "tanh" }`, precisions[i%2], c.shape, c.source))
		plan := s.addTrained(d)
		s.expectKernel(plan.Functions[0], c.kernel)
		s.compare(plan, d, "Forward")
	}
	s.run()
}

func TestOneTokenHasAWideTile(t *testing.T) {
	s := newSuite(t)
	plan := s.addTrained(s.parse("rows", `
		generate = ["forward"]
		sizes.n = { max = 40 }
		input = [{ name = "x", shape = ["n", 520] }]
		node.y = { from = "x", units = 1047, rowwise = true }`))
	s.expectKernel(plan.Prediction.Function, ": 1040 from 520 terms each")
	for _, n := range []int{1, 2} {
		s.compareWithin(1e-5, plan, s.at(plan.Description, n), "Forward", "Predict")
	}
	s.run()
}

func TestTilesOfEveryHeightOnAPackedMatrix(t *testing.T) {
	s := newSuite(t)
	plan := s.addTrained(s.parse("heights", `
		generate = ["forward"]
		sizes.n = { max = 40 }
		input = [{ name = "x", shape = ["n", 400] }]
		node.y = { from = "x", units = 1360, rowwise = true, activation = "tanh" }`))
	if plan.Prediction.Tensors == nil {
		t.Fatal("nothing is packed")
	}
	for _, n := range []int{3, 11, 13, 15, 27} {
		s.compareWithin(1e-5, plan, s.at(plan.Description, n), "Predict")
	}
	s.run()
}

func TestRecurrencesWhoseFirstStepHasNoProduct(t *testing.T) {
	s := newSuite(t)
	for _, keys := range []string{"kind = 'lstm', bidirectional = true", "kind = 'gru', reverse = true, last = true", "kind = 'rnn'"} {
		plan := s.addTrained(s.parse("peeled", `
			generate = ["forward"]
			sizes.n = { max = 9 }
			input = [{ name = "x", shape = ["n", 5] }]
			node.y = { from = "x", units = 83, `+keys+` }`))
		if text := plan.Functions[0].Program.String(); !strings.Contains(text, "for n - 1") {
			t.Errorf("no step is peeled off in\n%s", text)
		}
		for _, n := range []int{1, 2, 9} {
			s.compare(plan, s.at(plan.Description, n), "Forward")
		}
	}
	s.run()
}
