package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// setUp writes net.toml, and weights that are zero but for the given ones.
func (d desk) setUp(source string, weights map[string][]float64) {
	d.Helper()
	d.write("net.toml", "weights = 'net.safetensors'\n"+source)
	description, err := desc.Load("net.toml")
	if err != nil {
		d.Fatal(err)
	}
	all := map[string][]float64{}
	for _, t := range description.Tensors() {
		all[t.Name()] = make([]float64, t.Len())
		copy(all[t.Name()], weights[t.Name()])
	}
	if err := weightfile.Write("net.safetensors", description, all); err != nil {
		d.Fatal(err)
	}
}

func TestPredictingNeedsNoDerivative(t *testing.T) {
	d := newDesk(t)
	d.setUp(`input = [{ name = "x", size = 101 }]
		generate = ["forward", "jacobian_x_sparse"]
		node.total = { from = "x", units = 1, bias = false }
		node.y = { kind = "formula", value = "tile(total, [10000])" }`, map[string][]float64{"total.weight": {3}})
	d.refuses("gen net.toml", "JacobianXSparse has 1,010,000 entries")
	d.write("t.csv", "2"+strings.Repeat(",0", 100)+"\n")
	if got := d.predict("net.toml t.csv"); got[1][0] != "6" {
		t.Errorf("got %s, want 6", got[1][0])
	}
}

func TestImportanceOfAWideTable(t *testing.T) {
	d := newDesk(t)
	d.write("t.csv", madeRows(150, 1000, 1, func(random *rand.Rand, x []float64) any {
		for i := range x {
			x[i] = float64(random.IntN(10))
		}
		return x[2]
	}))
	d.setUp(`input = [{ name = "x", size = 1000 }]
		node.y = { from = "x", units = 1 }
		train.target = "y"`, map[string][]float64{"y.weight": {0, 0, 1}})
	got := d.figures("eval net.toml t.csv --importance").Importance
	if len(got) != 1000 || got[0].Column != "c2" || got[1].RMSE != 0 {
		t.Fatalf("got %d columns, led by %v", len(got), got[:2])
	}
	d.near("the importance", fmt.Sprint(got[0].RMSE), 4.06, 0.5) // √2 deviations of a random digit

	d.setUp(`input = [{ name = "x", shape = [1, 1000] }]
		node.wide = { kind = "conv", from = "x", channels = 200, kernel = 100 }
		node.y = { kind = "formula", value = "sum(wide)" }
		train.target = "y"`, nil)
	d.refuses("eval net.toml t.csv --importance", "each of 1000 columns", "the limit is")
}
