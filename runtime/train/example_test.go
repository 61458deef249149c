package train_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/nngen-go/nngen/examples/xor/xor"
	"github.com/nngen-go/nngen/runtime/internal/models/plane"
	"github.com/nngen-go/nngen/runtime/train"
)

// The package xor is generated from a description with 2 inputs, 4 hidden units and 1 output.
var (
	bits    = []xor.Input{{0, 0}, {0, 1}, {1, 0}, {1, 1}}
	answers = []xor.Output{{0}, {1}, {1}, {0}}
)

// The package plane is a linear map from 2 inputs, x, to 2 outputs, y, both with standardize = true.
var (
	sizes  = []plane.Input{{50, 2}, {80, 3}, {120, 3}, {65, 1}, {100, 5}}
	prices = []plane.Output{{152e3, 610}, {238e3, 890}, {341e3, 1320}, {183e3, 700}, {307e3, 1190}}
)

func ExampleFit() {
	w := xor.New(1)
	result, err := train.Fit(context.Background(), w, xor.Tensors, bits, answers, train.Options{Goal: 0.001, Epochs: 5000})
	if err != nil {
		log.Fatal(err)
	}
	var y xor.Output
	w.Forward(&y, &xor.Input{1, 0})
	fmt.Printf("%s: %.0f\n", result.Stop, y[0])
	// Output: reached the goal: 1
}

func ExampleFit_diverged() {
	_, err := train.Fit(context.Background(), plane.New(1), plane.Tensors, sizes, prices, train.Options{Optimizer: train.SGD})
	fmt.Println(errors.Is(err, train.ErrDiverged)) // the rows are not standardised
	// Output: true
}

func ExampleProgress() {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	result, err := train.Fit(ctx, xor.New(1), xor.Tensors, bits, answers, train.Options{
		Progress: func(p train.Progress) {
			if p.Epoch == 10 {
				cancel()
			}
		},
	})
	fmt.Println(result.Stop, result.Epochs, err)
	// Output: cancelled 10 <nil>
}

func ExampleStandardize() {
	w := plane.New(1)
	err := errors.Join(
		train.Standardize(w, plane.Tensors, "x", sizes, 0),
		train.Standardize(w, plane.Tensors, "y", prices, 0),
	)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := train.Fit(context.Background(), w, plane.Tensors, sizes, prices, train.Options{Optimizer: train.LBFGS}); err != nil {
		log.Fatal(err)
	}
	var y plane.Output
	w.Forward(&y, &plane.Input{90, 3}) // in the rows' own units
	fmt.Printf("%.0f\n", y)
	// Output: [263938 1017]
}

func ExampleLeastSquares() {
	xs := []plane.Input{{0, 0}, {1, 0}, {0, 1}, {1, 1}}
	ys := []plane.Output{{1.1, 0}, {2.9, 1}, {3.9, 1}, {6.1, 2}}
	result, err := train.Fit(context.Background(), plane.New(1), plane.Tensors, xs, ys, train.Options{Optimizer: train.LM})
	if err != nil {
		log.Fatal(err)
	}
	first := result.LeastSquares.Targets[0]
	fmt.Printf("residual sum %.2f, degrees of freedom %g\n", first.ResidualSum, first.DegreesOfFreedom)
	for _, p := range result.LeastSquares.Params[:2] {
		fmt.Printf("%s = %.2f ± %.2f\n", p.Name, p.Value, p.StdErr)
	}
	// Output:
	// residual sum 0.04, degrees of freedom 1
	// y.weight[0,0] = 2.00 ± 0.20
	// y.weight[0,1] = 3.00 ± 0.20
}
