package desc_test

import (
	"math"
	"slices"
	"testing"

	"github.com/nngen-go/nngen/internal/dev/randnet"
	"github.com/nngen-go/nngen/ir"
)

func TestTrunkAndHeadGiveWhatTheNetworkDoes(t *testing.T) {
	splits := 0
	for seed := range uint64(60) {
		d := randnet.Options{Stateless: true}.New(seed)
		for _, n := range d.Nodes[:len(d.Nodes)/2] {
			for i := range n.Tensors {
				n.Tensors[i].Frozen = true
			}
		}
		trunk, head := d.SplitFrozen()
		if trunk == nil {
			continue
		}
		splits++
		weights, x, own := randnet.Weights(d, seed), []float64(nil), []float64(nil)
		for _, n := range d.Inputs {
			for range n.Size {
				x = append(x, math.Sin(float64(len(x)+1)))
			}
			if slices.Contains(head.Inputs, n) {
				own = append(own, x[len(x)-n.Size:]...)
			}
		}
		got, want := ir.Lower(head).Forward(weights, append(own, ir.Lower(trunk).Forward(weights, x)...)), ir.Lower(d).Forward(weights, x)
		if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
			t.Errorf("got %v, want %v of\n%s", got, want, d.Source)
		}
	}
	if splits < 10 {
		t.Errorf("only %d networks have a trunk", splits)
	}
}
