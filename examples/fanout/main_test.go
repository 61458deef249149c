package main

import (
	"math"
	"testing"

	"github.com/nngen-go/nngen/examples/fanout/chosen"
	"github.com/nngen-go/nngen/examples/fanout/reverse"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir/cost"
)

var models = map[string]model{"chosen": chosen.New(1), "reverse": reverse.New(1)}

func TestForwardModeIsChosen(t *testing.T) {
	d, err := desc.Load("shape.toml")
	if err != nil {
		t.Fatal(err)
	}
	if choice := cost.Of(d).JacobianX; choice.Mode != desc.Forward {
		t.Errorf("the choice is %+v", choice)
	}
}

func TestBothModesAgreeWithDifferences(t *testing.T) {
	const h = 0.01
	x, w := chosen.Input{0.3, -0.7}, chosen.New(1)
	for name, m := range models {
		var j jacobian
		m.JacobianX(&j, new(chosen.Output), &x)
		for k := range x {
			var below, above chosen.Output
			left, right := x, x
			left[k], right[k] = x[k]-h, x[k]+h
			w.Forward(&below, &left)
			w.Forward(&above, &right)
			for i := range j {
				if want := (above[i] - below[i]) / (2 * h); !(math.Abs(float64(j[i][k]-want)) < 1e-3) {
					t.Errorf("%s: j[%d][%d] is %v, want %v", name, i, k, j[i][k], want)
				}
			}
		}
	}
}

func BenchmarkJacobianX(b *testing.B) {
	j, y, x := new(jacobian), new(chosen.Output), &chosen.Input{0.3, -0.7}
	for name, m := range models {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				m.JacobianX(j, y, x)
			}
		})
	}
}
