// Hamiltonian learns the energy of a pendulum from noisy readings of its motion alone. The network's
// output is the energy, and the description differentiates it to get the motion.
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/nngen-go/nngen/examples/hamiltonian/pendulum"
	"github.com/nngen-go/nngen/runtime/train"
)

//go:generate go tool nngen gen pendulum.toml

// A state is an angle and a momentum.
type state = pendulum.Input

func main() {
	w, err := learn()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("angle  momentum  learnt energy  true energy")
	for _, s := range []state{{0.5, 0}, {0, 1}, {-1, -1}, {2, 0}} {
		fmt.Printf("%5.1f  %8.1f  %13.3f  %11.3f\n", s[0], s[1], learntEnergy(w, s), trueEnergy(s))
	}
	fmt.Printf("over 1,000 s of the learnt motion, the true energy strays by at most %.1f%%\n", 100*drift(w, state{1.5, 0}))
}

func trueEnergy(s state) float64 { return 1 - math.Cos(s[0]) + s[1]*s[1]/2 }

func learn() (*pendulum.Weights, error) {
	const noise = 0.02
	random := rand.New(rand.NewPCG(1, 0))
	states, readings := make([]state, 500), make([]pendulum.Output, 500)
	for i := range states {
		angle, momentum := 5*random.Float64()-2.5, 4*random.Float64()-2
		states[i] = state{angle, momentum}
		pendulum.OutputFieldsOf(&readings[i]).Motion = state{momentum + noise*random.NormFloat64(), -math.Sin(angle) + noise*random.NormFloat64()}
	}
	w := pendulum.New(1)
	_, err := train.Fit(context.Background(), w, pendulum.Tensors, states, readings, train.Options{Optimizer: train.LBFGS, Epochs: 400})
	return w, err
}

func predict(w *pendulum.Weights, s state) pendulum.OutputFields {
	var y pendulum.Output
	w.Forward(&y, &s)
	return *pendulum.OutputFieldsOf(&y)
}

// learntEnergy counts from the pendulum at rest, since the motion leaves a constant open.
func learntEnergy(w *pendulum.Weights, s state) float64 {
	return predict(w, s).Energy - predict(w, state{}).Energy
}

// drift follows the learnt motion by the midpoint rule, and returns the largest relative change of the true energy.
func drift(w *pendulum.Weights, start state) (largest float64) {
	const steps, dt = 200_000, 0.005
	advance := func(s, motion state, by float64) state { return state{s[0] + by*motion[0], s[1] + by*motion[1]} }
	s := start
	for range steps {
		s = advance(s, predict(w, advance(s, predict(w, s).Motion, dt/2)).Motion, dt)
		largest = max(largest, math.Abs(trueEnergy(s)/trueEnergy(start)-1))
	}
	return largest
}
