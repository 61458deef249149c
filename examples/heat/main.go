// Heat solves the heat equation with a physics-informed network, and compares the result with the
// exact solution. The description takes the network's second derivative, so training takes a third.
package main

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/nngen-go/nngen/examples/heat/rod"
	"github.com/nngen-go/nngen/runtime/train"
)

//go:generate go tool nngen gen rod.toml

func main() {
	w, err := solve()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("time  middle of the rod  exactly")
	for _, time := range []float64{0, 0.25, 0.5, 0.75, 1} {
		x := rod.Input{0.5, time}
		fmt.Printf("%.2f  %.6f           %.6f\n", time, temperature(w, &x), exact(&x))
	}
	fmt.Printf("the largest error anywhere is %.1e\n", largestError(w))
}

// grid has so many points along both the rod and the first second.
func grid(side int) (points []rod.Input) {
	for place := range side {
		for time := range side {
			points = append(points, rod.Input{float64(place) / float64(side-1), float64(time) / float64(side-1)})
		}
	}
	return points
}

// solve brings the equation's residual near zero on a coarse grid.
func solve() (*rod.Weights, error) {
	w, points := rod.New(1), grid(12)
	_, err := train.Fit(context.Background(), w, rod.Tensors, points, make([]rod.Output, len(points)), train.Options{Optimizer: train.LBFGS, Epochs: 2000})
	return w, err
}

func temperature(w *rod.Weights, x *rod.Input) float64 {
	var y rod.Output
	w.Forward(&y, x)
	return rod.OutputFieldsOf(&y).Temperature
}

func exact(x *rod.Input) float64 {
	at := rod.InputFieldsOf(x)
	return math.Sin(math.Pi*at.Place) * math.Exp(-0.1*math.Pi*math.Pi*at.Time)
}

// largestError looks between the points that solve has seen.
func largestError(w *rod.Weights) (largest float64) {
	for _, x := range grid(101) {
		largest = max(largest, math.Abs(temperature(w, &x)-exact(&x)))
	}
	return largest
}
