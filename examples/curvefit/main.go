// Curvefit fits a damped oscillation to noisy, simulated measurements by Levenberg–Marquardt,
// and prints each parameter with its standard error.
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/nngen-go/nngen/examples/curvefit/spring"
	"github.com/nngen-go/nngen/runtime/train"
)

//go:generate go tool nngen gen spring.toml

// What the measurements are simulated from.
const (
	rest, amplitude, decay, frequency = 0.3, 2.5, 0.6, 1.2
	noise                             = 0.05
)

func main() {
	result, err := fit(measure(1))
	if err != nil {
		log.Fatal(err)
	}
	s := result.LeastSquares
	fmt.Printf("%s after %d iterations\n", result.Stop, result.Epochs)
	for _, p := range s.Params {
		fmt.Printf("%-18s %.4f ± %.4f\n", p.Name, p.Value, p.StdErr)
	}
	fmt.Printf("noise %.4f, on %d degrees of freedom\n", math.Sqrt(s.ResidualSum/float64(s.DegreesOfFreedom)), s.DegreesOfFreedom)
}

func fit(times []spring.Input, positions []spring.Output) (train.Result, error) {
	return train.Fit(context.Background(), spring.New(1), spring.Tensors, times, positions, train.Options{Optimizer: train.LM})
}

func measure(seed uint64) (times []spring.Input, positions []spring.Output) {
	random := rand.New(rand.NewPCG(seed, 0))
	for i := range 100 {
		t := float64(i) / 20
		exact := rest + amplitude*math.Exp(-decay*t)*math.Cos(2*math.Pi*frequency*t)
		times = append(times, spring.Input{t})
		positions = append(positions, spring.Output{exact + noise*random.NormFloat64()})
	}
	return times, positions
}
