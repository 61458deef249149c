package oracle

import (
	"slices"
	"testing"

	"github.com/nngen-go/nngen/internal/dev/randnet"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/schedule"
)

func TestACheckNoticesEachWrongArgument(t *testing.T) {
	const network = "input = [{ name = 'x', size = 2 }]\nnode.y = { from = 'x', units = 3, activation = 'tanh' }\n"
	for _, head := range []string{"", "window = 2\nstate = [{ name = 's', size = 3, next = 'y' }]\n"} {
		d, err := desc.Parse("net.toml", []byte(head+network))
		if err != nil {
			t.Fatal(err)
		}
		d.Generate = desc.Products
		plan, err := schedule.Build(d, nil)
		if err != nil {
			t.Fatal(err)
		}
		cases := Cases(plan, randnet.Weights(d, 1), 1, 7)
		if len(cases) != len(plan.Functions) {
			t.Errorf("%d cases for %d functions", len(cases), len(plan.Functions))
		}
		for _, c := range cases {
			for wrong := range c.Args {
				var arrays [][]float64
				for _, arg := range c.Args {
					arrays = append(arrays, slices.Clone(arg.After))
				}
				arrays[wrong][0] += 0.01
				if err := c.Check(arrays, 1e-4); (err != nil) != (wrong > 0) { // the weights are not compared
					t.Errorf("%s with a wrong %s: got %v", c.Function, c.Args[wrong].Name, err)
				}
			}
		}
	}
}
