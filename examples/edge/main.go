// Edge fits a signal with a sharp edge by a wavelet network and by a radial basis function
// network. In both, training moves the units to where they are needed and narrows them there.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"

	"github.com/nngen-go/nngen/examples/edge/rbf"
	"github.com/nngen-go/nngen/examples/edge/wavelet"
	"github.com/nngen-go/nngen/runtime/train"
)

//go:generate go tool nngen gen wavelet.toml
//go:generate go tool nngen gen rbf.toml

// point is the Input and the Output of both packages.
type point = [1]float64

type network interface {
	Forward(y, x *point)
}

const edgeAt = 0.3

// signal is a slow wave that jumps by 1 within about a hundredth of the range from -1.5 to 1.5.
func signal(t float64) float64 {
	return 0.5*math.Sin(3*t) + 0.5*math.Tanh((t-edgeAt)/0.015)
}

func main() {
	wavelets, bumps, err := learn(1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("      t  signal  wavelet     rbf")
	for _, t := range []float64{-1, 0, 0.25, 0.28, 0.3, 0.32, 0.35, 1} {
		fmt.Printf("%7.2f %7.3f  %7.3f %7.3f\n", t, signal(t), at(wavelets, t), at(bumps, t))
	}
	fmt.Printf("root mean square error between the samples: wavelet %.4f (%d weights), rbf %.4f (%d weights)\n",
		rmsError(wavelets), wavelet.NumWeights, rmsError(bumps), rbf.NumWeights)
}

const samples = 400

func sampleTime(i float64) float64 { return 3*i/(samples-1) - 1.5 }

func learn(seed uint64) (*wavelet.Weights, *rbf.Weights, error) {
	ts, values := make([]point, samples), make([]point, samples)
	for i := range ts {
		t := sampleTime(float64(i))
		ts[i], values[i] = point{t}, point{signal(t)}
	}
	ctx, options := context.Background(), train.Options{Optimizer: train.LM, Epochs: 300}
	wavelets, bumps := wavelet.New(seed), rbf.New(seed)
	_, waveletErr := train.Fit(ctx, wavelets, wavelet.Tensors, ts, values, options)
	_, rbfErr := train.Fit(ctx, bumps, rbf.Tensors, ts, values, options)
	return wavelets, bumps, errors.Join(waveletErr, rbfErr)
}

func at(n network, t float64) float64 {
	var y point
	n.Forward(&y, &point{t})
	return y[0]
}

// rmsError is measured half way between the samples that n has seen.
func rmsError(n network) float64 {
	sum := 0.0
	for i := range samples - 1 {
		t := sampleTime(float64(i) + 0.5)
		sum += math.Pow(at(n, t)-signal(t), 2)
	}
	return math.Sqrt(sum / (samples - 1))
}
