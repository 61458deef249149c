package cost_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/nngen-go/nngen/internal/dev/randnet"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir/cost"
)

// rowwise is a perceptron that the theorems do not cover, although it has only one row.
func rowwise(t *testing.T, head string, sizes ...int) *desc.Description {
	t.Helper()
	src := fmt.Sprintf("%s\ninput = [{ name = 'n0', shape = [1, %d] }]\n", head, sizes[0])
	for i, size := range sizes[1:] {
		src += fmt.Sprintf("node.n%d = { from = 'n%d', units = %d, rowwise = true }\n", i+1, i, size)
	}
	return parse(t, src)
}

func TestBothWaysToCountChooseAlike(t *testing.T) {
	for _, sizes := range [][]int{{2, 16, 8, 64}, {64, 16, 8, 2}, {64, 64, 2, 64, 64}, {30, 30, 30, 1}} {
		theorems, graph := maps.Collect(cost.Of(perceptron(t, "", sizes...)).All()), cost.Of(rowwise(t, "", sizes...))
		for product, got := range graph.All() {
			want := theorems[product]
			if got.Counted != cost.Graph || want.Counted != cost.Theorems {
				t.Fatalf("%v: counted by %s and %s", sizes, got.Counted, want.Counted)
			}
			if decided := want.Ratio() > 1.5 || want.Ratio() < 1/1.5; decided && got.Compiled != want.Compiled {
				t.Errorf("%v, %s: the graph gives %+v, and the theorems %+v", sizes, product, got, want)
			}
		}
	}
}

func TestMixedMode(t *testing.T) {
	const bypass = "outputs = ['n4', 'more']\nnode.side = { from = 'n0', units = 1 }\nnode.more = { from = 'side', units = 9 }"
	waist := []int{64, 64, 2, 64, 64}
	for _, c := range []struct {
		head  string
		sizes []int
		want  string
	}{
		{"", waist, "mixed [n2]"},
		{"mode = 'reverse'", waist, "reverse [n2]"},
		{"", []int{2, 8, 8, 2}, "reverse [n1]"},
		{"mode = 'mixed'", []int{2, 8, 4, 2}, "mixed [n2]"},
		{"mode = 'mixed'", []int{2, 8}, "reverse []"},
		{bypass, waist, "mixed [side n2]"},
	} {
		got := cost.Of(perceptron(t, c.head, c.sizes...)).JacobianX
		if fmt.Sprint(got.Compiled, " ", got.Cut.Names()) != c.want || got.Mode == desc.Mixed {
			t.Errorf("%q %v: got %+v through %v, want %s", c.head, c.sizes, got, got.Cut.Names(), c.want)
		}
	}
}

func TestEveryPathCrossesTheCutOnce(t *testing.T) {
	cuts := 0
	for seed := range uint64(300) {
		d := randnet.Options{Stateless: true, MaxWidth: 6}.New(seed)
		d.Generate = []desc.Product{desc.GenJacobianX}
		cut := cost.Of(d).JacobianX.Cut
		if cut == nil {
			continue
		}
		cuts++
		var follow func(n *desc.Node, crossings int)
		follow = func(n *desc.Node, crossings int) {
			if slices.Contains(cut, n) {
				crossings++
			}
			if n.Kind == desc.Input && crossings != 1 {
				t.Fatalf("a path from %s crosses %v %d times\n%s", n.Name, cut.Names(), crossings, d.Source)
			}
			for _, s := range n.Reads() {
				follow(s.Node, crossings)
			}
		}
		for _, n := range d.Outputs {
			follow(n, 0)
		}
	}
	if cuts < 30 {
		t.Errorf("only %d networks have a cut", cuts)
	}
}

func TestAWindowMultipliesTheCostOfAStep(t *testing.T) {
	const stream = "input = [{ name = 'x', size = 2 }]\nnode.y = { kind = 'gru', from = 'x', units = 8, stream = true }"
	short, long := cost.Of(parse(t, "window = 1\n"+stream)).Gradient, cost.Of(parse(t, "window = 50\n"+stream)).Gradient
	if got, want := pair(long), pair(short); got != [2]int64{50 * want[0], 50 * want[1]} || long.Compiled != desc.Reverse || want[1] == 0 {
		t.Errorf("one step costs %v, and 50 cost %v in %s mode", want, got, long.Compiled)
	}
}

func TestWork(t *testing.T) {
	got := cost.Work(parse(t, `
		input = [{ name = "x", shape = [3, 8, 8] }]
		node.edges = { kind = "conv", from = "x", channels = 4, kernel = 3 }
		node.coarse = { kind = "pool", from = "edges", kernel = 2 }
		node.y = { from = "coarse", units = 5, activation = "tanh" }`))
	want := map[string]int64{"edges": 4 * 6 * 6 * 2 * 27, "coarse": 4 * 3 * 3 * 3, "y": 5 * (2*36 + 1)}
	if maps.DeleteFunc(got, func(_ string, work int64) bool { return work == 0 }); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
