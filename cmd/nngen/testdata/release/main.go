// This program was written against the first release, and must go on printing the same.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"

	"github.com/nngen-go/nngen/runtime/train"
	"github.com/nngen-go/nngen/runtime/weights"

	"release/boats"
	"release/cooling"
	"release/mixed"
	"release/vendored"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func classify() {
	w := boats.Trained()
	for _, row := range []boats.Row{{LengthM: 5, Hull: "wood"}, {LengthM: math.NaN(), Hull: "cork", Masts: 2}} {
		var x boats.Input
		w.Encode(&x, &row)
		fmt.Println("classify", x, boats.Predict(&x), boats.Classify(&x), w.Classify(&x), boats.Labels)
	}
}

// corners gives the first and the last element of each tensor, wherever they lie.
func corners(w *mixed.Weights) (values []float32) {
	for _, t := range mixed.Tensors {
		last := t.Offset
		for axis, size := range t.Shape {
			last += (size - 1) * t.Strides[axis]
		}
		values = append(values, w[t.Offset], w[last])
	}
	return values
}

func differentiate() {
	w := new(mixed.Weights)
	check(weights.Load(w, "mixed.safetensors"))
	check(weights.Save(w, "again.safetensors"))
	data, err := w.MarshalBinary()
	check(err)
	check(w.UnmarshalBinary(data))
	fmt.Println("sizes", mixed.NumInputs, mixed.NumOutputs, mixed.NumWeights, *w == *mixed.Trained(), len(w.Trainable()) > 0, mixed.Backend() != "")
	for _, t := range mixed.Tensors {
		fmt.Println("tensor", t.Name, t.Shape, t.Frozen, t.Sparse)
	}

	xs, targets := []mixed.Input{{9, 0.5, -0.3}, {12, -0.2, 0.9}}, []mixed.Output{{90, 0}, {110, 1}}
	ys, jw := make([]mixed.Output, 2), make([]mixed.Weights, mixed.NumOutputs)
	var y, dy mixed.Output
	var gx mixed.Input
	var g mixed.Weights
	var jx [mixed.NumOutputs]mixed.Input
	w.Forward(&y, &xs[0])
	w.ForwardBatch(ys, xs)
	fmt.Println("forward", y, ys, w.Loss(&xs[0], &targets[0]))
	fmt.Println("gradient", w.Gradient(&g, &xs[0], &targets[0]), corners(&g))
	fmt.Println("batch", w.GradientBatch(&g, xs, targets), corners(&g))
	w.JacobianX(&jx, &y, &xs[0])
	w.JacobianW(jw, &y, &xs[0])
	fmt.Println("jacobians", jx, corners(&jw[1]))
	w.JVP(&dy, &y, &xs[0], &xs[1])
	w.VJP(&gx, &g, &xs[0], &targets[1])
	fmt.Println("products", dy, gx, corners(&g))

	check(train.Standardize(w, mixed.Tensors, "x", xs, 0))
	fmt.Println("standardized", mixed.Tensors[0].Name, corners(w))
}

func fit[M train.Model[W, [1]float64, [1]float64, float64], N train.Tensor, W any](start func(uint64) M, tensors []N) {
	var xs, ys [][1]float64
	for t := range 12 {
		xs, ys = append(xs, [1]float64{float64(t)}), append(ys, [1]float64{18 + 70*math.Exp(-0.4*float64(t)) + math.Sin(float64(t*t))})
	}
	result, err := train.Fit(context.Background(), start(1), tensors, xs, ys, train.Options{Optimizer: train.LM})
	check(err)
	s := result.LeastSquares
	fmt.Println("fit", result.Stop == train.Converged, result.Loss, s.ResidualSum, s.DegreesOfFreedom, s.Params, s.Covariance.At(0, 1))

	var last train.Progress
	for _, optimizer := range []train.Optimizer{train.Adam, train.SGD, train.LBFGS} {
		result, err = train.Fit(context.Background(), start(1), tensors, xs, ys, train.Options{
			Optimizer: optimizer, Epochs: 2, Goal: 1e-9, Validation: 0.25, Patience: 9, Lambda: 1, Batch: 3,
			LearningRate: 1e-5, Momentum: 0.1, Seed: 2, Progress: func(p train.Progress) { last = p },
		})
		fmt.Println(optimizer, err, result.Stop == train.EpochLimit, result.Epochs, last.Epoch, last.ValidationLoss > 0)
	}
	_, err = train.Fit(context.Background(), start(1), tensors, xs, ys, train.Options{Optimizer: train.SGD, LearningRate: 1e3})
	fmt.Println("diverged", errors.Is(err, train.ErrDiverged), []train.Stop{train.GoalReached, train.NoImprovement, train.Cancelled})
}

func main() {
	classify()
	differentiate()
	fit(cooling.New, cooling.Tensors)
	fit(vendored.New, vendored.Tensors)
}
