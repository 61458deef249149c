package fuse_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/schedule"
	"github.com/nngen-go/nngen/schedule/internal/fuse"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// These tests hold the form of programs. Those of the schedule package hold their values.

func forward(t *testing.T, shape string, nodes ...string) *kernel.Program {
	t.Helper()
	return program(t, "forward", "Forward", shape, nodes...)
}

// program is that of one function of a product, for a chain of nodes.
func program(t *testing.T, product, function, shape string, nodes ...string) *kernel.Program {
	t.Helper()
	text := fmt.Sprintf("generate = [%q]\ninput = [{ name = 'n0', shape = %s }]\n", product, shape)
	for i, keys := range nodes {
		if !strings.Contains(keys, "formula") {
			keys += fmt.Sprintf(", from = 'n%d'", i)
		}
		text += fmt.Sprintf("node.n%d = { %s }\n", i+1, keys)
	}
	return programOf(t, function, text)
}

func programOf(t *testing.T, function, text string) *kernel.Program {
	t.Helper()
	d, err := desc.Parse("net.toml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	plan, err := schedule.Build(d, nil)
	if err != nil {
		t.Fatal(err)
	}
	return plan.Functions[slices.IndexFunc(plan.Functions, func(f *schedule.Function) bool { return f.Name == function })].Program
}

// doing lists the kernels among steps whose first word is one of the given.
func doing(steps []kernel.Step, words ...string) (found []*kernel.Step) {
	for step := range kernel.Kernels(steps) {
		if slices.Contains(words, step.Kernel.Words()[0]) {
			found = append(found, step)
		}
	}
	return found
}

func TestBiasAndActivationJoinTheirProduct(t *testing.T) {
	p := forward(t, "[40]", "units = 64, activation = 'tanh'", "units = 32, activation = 'relu'")
	if len(p.Steps) != 2 || p.Steps[0].Kernel.String() != "matmul, tanh: 64 from 40 terms each" {
		t.Errorf("two layers are\n%v", p)
	}
}

func TestARowOfDotProductsIsActivatedAtOnce(t *testing.T) {
	p := forward(t, "[1000]", "units = 20, activation = 'tanh'")
	if len(p.Steps) != 2 || p.Steps[0].Kernel.Form != kernel.Dot || p.Steps[1].Kernel.Reduction() >= 0 {
		t.Errorf("the layer is\n%v", p)
	}
}

func TestAGradientIsWrittenAsSoonAsItIsKnown(t *testing.T) {
	p := program(t, "gradient", "Gradient", "[32]", slices.Repeat([]string{"units = 32, activation = 'tanh'"}, 3)...)
	if i := slices.IndexFunc(p.Steps, func(s kernel.Step) bool { return s.Label.Node == "n3.weight" }); i < 0 || len(doing(p.Steps[i:], "matmul")) != 2 {
		t.Errorf("both backward products should follow the last layer's gradient in\n%v", p)
	}
}

func TestShuffledChannelsStayAlongTheLanes(t *testing.T) {
	p := forward(t, "[3, 20, 20]",
		"kind = 'conv', channels = 116, kernel = 1, activation = 'relu'",
		"kind = 'formula', value = 'reshape(transpose(reshape(n1, 2, 58, 20, 20), 1, 0, 2, 3), 116, 20, 20)'",
		"kind = 'conv', channels = 116, groups = 116, kernel = 3",
		"kind = 'pool', by = 'mean', kernel = 18")
	isWide := func(s *kernel.Step) bool { return s.Kernel.Extent[kernel.Lanes] != 2 }
	if moves := doing(p.Steps, "transpose"); len(moves) == 0 || slices.ContainsFunc(moves, isWide) {
		t.Errorf("the shuffle is not a zip in\n%v", p)
	}
}

func TestImagesKeepTheirChannelsAlongTheLanes(t *testing.T) {
	p := forward(t, "[3, 20, 20]",
		"kind = 'conv', channels = 32, kernel = 3, activation = 'relu'",
		"kind = 'conv', channels = 32, groups = 32, kernel = 3, padding = 1, activation = 'relu'",
		"kind = 'pool', by = 'max', kernel = 2",
		"kind = 'conv', channels = 48, kernel = 1",
		"kind = 'pool', by = 'mean', kernel = 9")
	if len(doing(p.Steps, "transpose", "copy")) > 0 {
		t.Errorf("an image is copied in\n%v", p)
	}
	for _, step := range doing(p.Steps, "matmul", "maximum") {
		if k := step.Kernel; k.Form != kernel.Across || k.Extent[kernel.Lanes]%16 != 0 {
			t.Errorf("%v is %v", step.Label, k)
		}
	}
}

func TestARecurrenceLoopsOnlyOverWhatNeedsItsState(t *testing.T) {
	p := forward(t, "[500, 24]", "kind = 'lstm', units = 16, last = true")
	loop := p.Steps[slices.IndexFunc(p.Steps, func(s kernel.Step) bool { return s.Loop != nil && s.Loop.End.Is(500) })].Loop
	if products := doing(loop.Body, "matmul"); len(products) != 1 || products[0].Kernel.Work() != 4*16*16 {
		t.Errorf("the loop should have the recurrent product alone:\n%v", p)
	}
}

func TestOnlySmallRecurrencesShareALoop(t *testing.T) {
	for units, want := range map[int]int{8: 1, 128: 2} {
		p, loops := forward(t, "[50, 8]", fmt.Sprintf("kind = 'gru', units = %d, bidirectional = true", units)), 0
		for _, s := range p.Steps {
			if s.Loop != nil && s.Loop.End.Is(50) {
				loops++
			}
		}
		if loops != want {
			t.Errorf("%d units should have %d loops in\n%v", units, want, p)
		}
	}
}

func TestHeadsStayOffTheLanes(t *testing.T) {
	p := programOf(t, "Forward", `
		generate = ["forward"]
		sizes.n = { max = 256 }
		input = [{ name = "q", shape = ["n", 8, 32] }, { name = "bias", shape = ["n", "n", 8] }]
		node.k = { kind = "formula", value = "transpose(tanh(q), 1, 0, 2)" }
		node.y = { kind = "formula", value = "matmul(softmax(matmul(k, transpose(k, 0, 2, 1)) + transpose(bias, 2, 0, 1)), k)" }`)
	for _, step := range doing(p.Steps, "matmul") {
		if step.Kernel.Extent[kernel.Lanes] == 8 {
			t.Fatalf("no factor is shared along the lanes of %v in\n%v", step.Kernel, p)
		}
	}
}

// running lists the kernels of the loops that have rounds at some sizes.
func running(steps []kernel.Step, at func(shapes.Size) int) (kernels []kernel.Step) {
	for _, step := range steps {
		if step.Kernel != nil {
			kernels = append(kernels, step)
		} else if step.Loop != nil && step.Loop.End.At(at) > 0 {
			kernels = append(kernels, running(step.Loop.Body, at)...)
		}
	}
	return kernels
}

func TestABatchThatSharesNothingGoesRowByRow(t *testing.T) {
	const lookups = "kind = 'formula', value = 'take(next, take(next, n0))', params.next = { shape = [9000] }"
	if p := program(t, "forward", "ForwardBatch", "[400]", lookups, "kind = 'formula', value = 'n1 - mean(n1)'"); p != nil {
		t.Errorf("the batch has a program of its own:\n%v", p)
	}
}

func TestScratchDoesNotGrowWithDepth(t *testing.T) {
	layers := slices.Repeat([]string{"units = 256, activation = 'relu'"}, 30)
	if p := forward(t, "[256]", layers...); p.Scratch > 4*256 {
		t.Errorf("scratch has %d values", p.Scratch)
	}
}

func TestLargeValuesBetweenNestsAreNeverWhole(t *testing.T) {
	for _, c := range []struct {
		shape   string
		nodes   []string
		between int
	}{
		{"[301, 12]", []string{"kind = 'attention', heads = 3, causal = true"}, 3 * 301 * 301},
		{"[2, 101, 67]", []string{"kind = 'conv', channels = 32, kernel = 1, activation = 'tanh'", "kind = 'conv', channels = 3, kernel = 1"}, 32 * 101 * 67},
	} {
		if p := forward(t, c.shape, c.nodes...); p.Scratch > c.between/2 {
			t.Errorf("%d values pass between the nests of\n%v", c.between, p)
		}
	}
}

func TestWhatFitsTheCacheHasNoStrips(t *testing.T) {
	p := forward(t, "[40, 32]", "kind = 'attention', heads = 4")
	if slices.ContainsFunc(p.Steps, func(s kernel.Step) bool { return s.Loop != nil }) {
		t.Errorf("there is a loop in\n%v", p)
	}
}

func TestAnImageGrowsAlongItsRowsFirst(t *testing.T) {
	p := forward(t, "[3, 8, 8]", "kind = 'formula', value = 'resize(n0, 64, 64, mode=\"linear\")'")
	if k := slices.Collect(kernel.Kernels(p.Steps)); k[len(k)-1].Kernel.Extent[kernel.Lanes] != 64 {
		t.Errorf("the result is not written by whole rows in\n%v", p)
	}
}

func TestOnlyALargeMatrixGoesByPanels(t *testing.T) {
	for shape, want := range map[string]bool{"[2000, 32]": false, "[12, 2000]": true} {
		p := forward(t, shape, "rowwise = true, units = 64")
		if got := doing(p.Steps, "matmul")[0].Kernel.ByPanels; got != want {
			t.Errorf("ByPanels is %v for %s", got, shape)
		}
	}
}

func TestLongWorkHasSafepoints(t *testing.T) {
	const most = 5_000_000 // under a millisecond of arithmetic
	p := forward(t, "[1000, 1024]", "rowwise = true, units = 1000")
	for step := range kernel.Kernels(p.Steps) {
		if cost := fuse.NewMachine(4).Cost([]kernel.Step{*step}); cost > most {
			t.Errorf("%v costs %.0f", step.Kernel, cost)
		}
	}
	if !strings.Contains(p.String(), "  safepoint") {
		t.Errorf("no loop has a safepoint in\n%v", p)
	}
}

func TestLongWorkOfAVaryingSizeHasSafepoints(t *testing.T) {
	p := programOf(t, "Forward", `generate = ["forward"]
		sizes.rows = { min = 1, max = 1000 }
		input = [{ name = "x", shape = ["rows", 1024] }]
		node.y = { from = "x", rowwise = true, units = 1000 }`)
	if !strings.Contains(p.String(), "  safepoint") {
		t.Errorf("no loop has a safepoint in\n%v", p)
	}
}

func TestAStepTouchesOnlyWhatItChangesOfAState(t *testing.T) {
	for _, next := range []string{"scatter(cache, at, x)", "scatter_add(cache, at, x)", "concat(cache[:100], x, cache[101:])"} {
		p := programOf(t, "Step", fmt.Sprintf(`input = [{ name = "x", shape = [1, 64] }, { name = "at", size = 1 }]
			state = [{ name = "cache", shape = [2048, 64], next = "next" }]
			node.next = { kind = "formula", value = %q }
			node.y = { kind = "formula", value = "take(next, at) + x" }
			outputs = ["y"]`, next))
		if cost := fuse.NewMachine(4).Cost(p.Steps); cost > 10_000 {
			t.Errorf("%s costs %.0f:\n%v", next, cost, p)
		}
	}
}

func TestAStateMovesUpWithinItself(t *testing.T) {
	p := programOf(t, "Step", `input = [{ name = "x", shape = [1, 64] }]
		state = [{ name = "past", shape = [100, 64], next = "next" }]
		node.y = { kind = "formula", value = "past[0] + x" }
		node.next = { kind = "formula", value = "concat(past[1:], x)" }
		outputs = ["y"]`)
	if p.Scratch > 1000 {
		t.Errorf("it goes through scratch:\n%v", p)
	}
}

func TestALongAttentionNeverStoresAllItsScores(t *testing.T) {
	p := programOf(t, "Forward", `generate = ["forward"]
		input = [{ name = "x", shape = [2000, 256] }]
		node.y = { kind = "attention", from = "x", heads = 4 }`)
	if p.Scratch >= 2000*2000 {
		t.Errorf("it has room for the scores of a whole head in\n%v", p)
	}
}

func TestAMiddlingAttentionGoesByHeadsAndSpreadsItsKeys(t *testing.T) {
	p := forward(t, "[256, 384]", "kind = 'attention', heads = 12")
	if p.Scratch >= 12*256*256 {
		t.Errorf("all scores are stored in\n%v", p)
	}
	for _, step := range doing(p.Steps, "matmul") {
		for _, o := range step.Kernel.Operands {
			if stride := o.Strides[kernel.Depth]; stride > 0 && stride%1024 == 0 {
				t.Errorf("the terms of %v lie whole pages apart", step.Kernel)
			}
		}
	}
}

func TestATallProductGoesByRowsFirst(t *testing.T) {
	p := programOf(t, "Forward", `generate = ["forward"]
		input = [{ name = "x", shape = [960, 1024] }]
		node.y = { from = "x", units = 512, rowwise = true }`)
	if loop := p.Steps[0].Loop; loop == nil || loop.Rounds() != 20 || !strings.Contains(p.String(), "matmul: 48×") {
		t.Errorf("the product is\n%v", p)
	}
}

func TestLongWorkMayHaveOneWholePart(t *testing.T) {
	p := programOf(t, "Forward", `generate = ["forward"]
		input = [{ name = "x", shape = [100, 8000] }]
		node.y = { kind = "formula", value = "sum(sin(x), axis=1)" }`)
	if !strings.Contains(p.String(), "safepoint") {
		t.Errorf("there is no safepoint in\n%v", p)
	}
}

// Both modes chain about as many products here, and neither may spend much on zeros or on scaling the larger matrix.
func TestANearTieOfTheModesStaysOne(t *testing.T) {
	for function, text := range map[string]string{
		"JacobianW": `input = [{ name = "x", size = 2 }]
			node.a = { from = "x", units = 32, activation = "tanh" }
			node.b = { from = "a", units = 1, activation = "tanh" }
			node.y = { from = "b", units = 48 }`,
		"JacobianX": `input = [{ name = "x", size = 2 }]
			node.a = { from = "x", units = 64, activation = "tanh" }
			node.y = { from = "a", units = 2 }`,
	} {
		cost := func(mode string) float64 {
			return fuse.NewMachine(4).Cost(programOf(t, function, "mode = '"+mode+"'\n"+text).Steps)
		}
		if forward, reverse := cost("forward"), cost("reverse"); max(forward/reverse, reverse/forward) > 1.5 {
			t.Errorf("%s costs %.0f in forward mode and %.0f in reverse", function, forward, reverse)
		}
	}
}
