package cost_test

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/dev/randnet"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir/cost"
)

func pair(c cost.Choice) [2]int64 { return [2]int64{c.Forward.Int64(), c.Reverse.Int64()} }

func TestFormulasEqualAStepByStepCount(t *testing.T) {
	for seed := range uint64(1500) {
		// Narrow nodes often have equal sizes, which element-wise formulas need.
		d := randnet.Options{MaxNodes: 9, MaxWidth: 3 + int(seed%4), Vectors: true}.New(seed)
		c := cost.Of(d)
		got := [][2]int64{pair(c.JacobianW), pair(c.JacobianX), pair(c.Gradient)}
		want := [][2]int64{countJacobian(expand(d, false)), countJacobian(expand(d, true)), countGradient(expand(d, false))}
		if !slices.Equal(got, want) {
			t.Fatalf("seed %d: costs are %v, and the count gives %v\n%s", seed, got, want, d.Source)
		}
	}
}

func perceptron(t testing.TB, head string, sizes ...int) *desc.Description {
	t.Helper()
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n[[input]]\nname = 'n0'\nsize = %d\n", head, sizes[0])
	for i, size := range sizes[1:] {
		fmt.Fprintf(&b, "[node.n%d]\nfrom = 'n%d'\nunits = %d\n", i+1, i, size)
	}
	return parse(t, b.String())
}

func parse(t testing.TB, src string) *desc.Description {
	t.Helper()
	d, err := desc.Parse("net.toml", []byte(src))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestChoice(t *testing.T) {
	for _, c := range []struct {
		head  string
		sizes []int
		want  string // for Gradient, JacobianX and JacobianW
	}{
		{"", []int{2, 4, 2, 64}, "30146 480 reverse; 420 1792 forward; 2968 2176 reverse"},
		{"", []int{1, 1}, "2 2 reverse; 1 1 reverse; 0 0 reverse"},
		{`mode = "forward"`, []int{1, 1}, "2 2 forward; 1 1 forward; 0 0 forward"},
	} {
		var choices []string
		for _, choice := range cost.Of(perceptron(t, c.head, c.sizes...)).All() {
			choices = append(choices, fmt.Sprint(choice.Forward, choice.Reverse, " ", choice.Compiled))
		}
		if got := strings.Join(choices, "; "); got != c.want {
			t.Errorf("%s %v: got %s, want %s", c.head, c.sizes, got, c.want)
		}
	}
}

func TestWidthCostsNothingToAnalyse(t *testing.T) {
	allocations := func(d *desc.Description) float64 { return testing.AllocsPerRun(5, func() { cost.Of(d) }) }
	narrow, wide := allocations(perceptron(t, "", 3, 2, 2, 3)), allocations(perceptron(t, "", 3, 1<<20, 2, 1<<20))
	if wide > narrow+10 {
		t.Errorf("wide layers take %v allocations, and narrow ones %v", wide, narrow)
	}
}

func TestCostsMayPassAnInt64(t *testing.T) {
	const layers, size, weights = 60, 1 << 14, 3000 << 14
	var b strings.Builder
	fmt.Fprintf(&b, "[node.n0]\nkind = 'formula'\nvalue = 'matvec(m, x)'\nparams.m.shape = [%d, 3000]\n", size)
	want, earlier := new(big.Int), "n0"
	for i := int64(1); i < layers; i++ {
		fmt.Fprintf(&b, "[node.n%d]\nkind = 'formula'\nvalue = 'softmax(%s)'\n", i, earlier)
		earlier += fmt.Sprintf(" + n%d", i)
		want.Add(want, big.NewInt(size*weights*(2*size*i-1)))
	}
	d := parse(t, b.String()+"[[input]]\nname = 'x'\nsize = 3000")
	if got := cost.Of(d).JacobianW.Forward; got.Cmp(want) != 0 || got.IsInt64() {
		t.Errorf("the cost is %v, want %v", got, want)
	}
}

func BenchmarkOf(b *testing.B) {
	for _, nodes := range []int{200, 2000, desc.MaxNodes} {
		b.Run(fmt.Sprint(nodes, "-nodes"), func(b *testing.B) {
			d := perceptron(b, "", slices.Repeat([]int{8}, nodes+1)...)
			for b.Loop() {
				cost.Of(d)
			}
		})
	}
}
