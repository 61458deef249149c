package emit_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir"
	"github.com/nngen-go/nngen/ir/autodiff"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule"
)

// The networks here are too large for the oracle. They have strips, panels, tasks, Winograd's method, and buffers that follow the call.
// In their steps, @ is the source, ? any earlier value, C, H and L the first, second and last length of the source,
// W a width, K a kernel and S how a weight is stored. Some fit only some shapes.

var pictureSteps = []string{
	"kind = 'conv', from = '@', channels = W, kernel = 3, padding = 1, activation = 'relu'S",
	"kind = 'conv', from = '@', channels = W, kernel = [K, K], padding = 'same'",
	"kind = 'conv', from = '@', channels = W, kernel = K, stride = 2, padding = 'same', activation = 'relu'",
	"kind = 'conv', from = '@', channels = W, kernel = 1S",
	"kind = 'conv', from = '@', channels = C, groups = C, kernel = [K, K], padding = 'same'S",
	"kind = 'conv', from = '@', channels = C, kernel = 3, dilation = 2, padding = 2",
	"kind = 'conv', from = '@', channels = W, kernel = 3, stride = 2, transposed = true",
	"kind = 'pool', from = '@', kernel = 2",
	"kind = 'pool', from = '@', kernel = 3, stride = 2, padding = 1",
	"kind = 'pool', from = '@', by = 'mean', kernel = 3, stride = 1, padding = 1",
	"@ + ?", "concat(@, ?)", "@[:, ::-1]", "@[..., ::-1]", "transpose(@, 0, 2, 1)", "@[:, 1:, ::2]", "softmax(@, axis=1)",
	"@ * sigmoid(mean(mean(@, axis=1, keepdims=true), axis=2, keepdims=true))",
	"concat(@, broadcast_to(@[:, :1, :1], C, m, n))",
	"reshape(transpose(reshape(concat(@, -@), 2, C, H, L), 1, 0, 2, 3), 2 * C, H, L)",
	"reshape(tanh(reshape(@, C, -1)[:, ::-1]), C, L, H)",
	"resize(@, m, n)", "pad(@, [[1, 2], [2, 0]], mode='edge')",
}

var sequenceSteps = []string{
	"from = '@', rowwise = true, units = W, activation = 'gelu'S",
	"from = '@', rowwise = true, units = LS",
	"from = '@', rowwise = true, units = W",
	"kind = 'layernorm', from = '@', rowwise = true, epsilon = 0.1",
	"kind = 'attention', from = '@', heads = 4, causal = true",
	"kind = 'attention', from = ['@', '?', '?'], heads = 2",
	"kind = 'lstm', from = '@', units = 24, bidirectional = true",
	"kind = 'gru', from = '@', units = 40, reverse = true",
	"@ + ?", "@ * tanh(@[-1])", "@ - mean(@, axis=0)", "@[::-1]", "@[1::2]", "@[:1] + ?", "concat(@, ?)", "softmax(@, axis=0)",
	"concat(@, broadcast_to(amax(?, axis=0), n, L), axis=1)", "pad(@, [[2, 1], [0, 0]], mode='edge')",
	"tanh(matmul(matmul(@, transpose(?)), ?) / n)", "reshape(unfold(pad(@, [[1, 1], [0, 0]]), 3, axis=0), n, -1)",
}

// randomLarge draws steps after the input x, each until it fits.
func randomLarge(t *testing.T, r *rand.Rand, head string, steps []string, widths ...any) *desc.Description {
	t.Helper()
	pick := func(choices ...any) string { return fmt.Sprint(choices[r.IntN(len(choices))]) }
	text := fmt.Sprintf("generate = [%s]\nprecision = %q\n%s\nnode.v0 = { kind = 'formula', value = %q }",
		pick("'forward', 'vjp'", "'forward', 'team'"), pick("float32", "float32", "float64"), head, pick("2 * x", "quantize(x, 0.125, -8, 8)"))
	d, err := desc.Parse("large.toml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	for count := 1; count < 6; {
		step, source := steps[r.IntN(len(steps))], d.Node(fmt.Sprint("v", count-1))
		if !strings.Contains(step, "from =") {
			step = fmt.Sprintf("kind = 'formula', value = %q", step)
		}
		step = strings.NewReplacer("@", source.Name, "?", fmt.Sprint("v", r.IntN(count)), "C", fmt.Sprint(source.Shape[0]),
			"H", fmt.Sprint(source.Shape[1]), "L", fmt.Sprint(source.Shape.Last()), "W", pick(widths...), "S", pick("", "", ", stored.weight = 'int8'")).Replace(step)
		for strings.Contains(step, "K") {
			step = strings.Replace(step, "K", pick(1, 2, 3, 5, 8), 1)
		}
		longer := fmt.Sprintf("%s\nnode.v%d = { %s }", text, count, step)
		if next, err := desc.Parse("large.toml", []byte(longer)); err == nil && next.Nodes[count].Size < 5_000_000 && next.NumWeights() < 700_000 {
			d, text, count = next, longer, count+1
		}
	}
	return d
}

func TestRandomLargeNetworks(t *testing.T) {
	s := newSuite(t)
	for i := range (*numSeeds + 1) / 2 {
		seed := *firstSeed + i
		r := rand.New(rand.NewPCG(seed, 5))
		pick := func(choices ...int) int { return choices[r.IntN(len(choices))] }
		m, n := pick(12, 90, 200), pick(12, 88, 200)
		head, steps, widths := fmt.Sprintf(`sizes = { m = { min = 8, max = %d }, n = { min = 8, max = %d, multiple = %d } }
			input = [{ name = "x", shape = [%d, "m", "n"] }]`, m, n, pick(1, 4), pick(1, 3, 8)), pictureSteps, []any{3, 8, 12, 24}
		calls := [][]int{{m, 8}, {8 + r.IntN(5), n}, {9, 12}}
		if seed%4 == 2 { // large filters, whose narrow and small calls have forms of their own
			head = fmt.Sprintf("sizes = { m = { max = %d }, n = { max = %d } }\ninput = [{ name = 'x', shape = [%d, 'm', 'n'] }]", m+16, n, pick(48, 100))
			widths, calls = []any{24, 48, 100, 136}, [][]int{{1 + r.IntN(3), 1 + r.IntN(3)}, {4 + r.IntN(24), 1 + r.IntN(4)}, {1 + r.IntN(6), 5 + r.IntN(3)}}
		}
		if seed%2 == 1 {
			head = fmt.Sprintf("sizes.n = { min = 2, max = %d }\ninput = [{ name = 'x', shape = ['n', %d] }]", pick(70, 300, 1500), pick(32, 80, 200))
			steps, widths, calls = sequenceSteps, []any{20, 64, 264, 1040}, [][]int{{2 + r.IntN(10)}, {12 + r.IntN(58)}}
		}
		d := randomLarge(t, r, head, steps, widths...)
		if r.IntN(4) == 0 {
			d, calls = s.at(d, calls[1]...), [][]int{nil}
		}
		plan := s.addTrained(d)
		for _, sizes := range calls {
			fixed := s.at(d, sizes...)
			s.compareWithin(roughly, plan, fixed, "Forward", "Predict")
			if slices.Contains(d.Generate, desc.GenVJP) {
				s.compareVJP(plan, fixed)
			}
		}
	}
	s.run()
}

// roughly allows for the networks that magnify their rounding.
const roughly = 1e-3

// compareVJP holds the derivatives to those of d's own graph.
func (s *suite) compareVJP(plan *schedule.Plan, d *desc.Description) {
	m, x, gy := ir.Lower(d), wavy(d.NumInputs()), wavy(d.NumOutputs())
	seed := autodiff.Seed{Of: m.Graph.Variable(m.Y, m.Target.Shape), Derivative: m.Graph.Table(m.Target.Shape, gy)}
	leaves := []*graph.Value{m.X}
	for _, p := range plan.Layout.Tensors {
		if !p.Frozen {
			leaves = append(leaves, m.Weights[p.Name()])
		}
	}
	by := autodiff.Reverse(m.Graph, []autodiff.Seed{seed}, leaves...)
	e, gw := graph.Evaluate(m.Reads(plan.Trained, nil, x), by...), map[string][]float64{}
	for i, leaf := range leaves {
		gw[leaf.Name] = e.Numbers(by[i], leaf.Shape)
	}
	want := slices.Concat(gw[m.X.Name], laidOut(plan, gw))
	s.call("VJP", [][]float64{laidOut(plan, plan.Trained), make([]float64, len(x)), make([]float64, plan.Layout.Length), x, gy}, func(arrays [][]float64) error {
		return allNear(slices.Concat(arrays[1], arrays[2]), want, roughly)
	})
}
