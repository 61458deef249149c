// Kalman tracks a simulated pendulum from noisy readings of its angle, with an extended Kalman
// filter. The filter's model is a law of physics plus a learnt friction, and the derivative
// that the filter needs at each step is the generated JacobianX.
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/nngen-go/nngen/examples/kalman/pendulum"
	"github.com/nngen-go/nngen/runtime/train"
)

//go:generate go tool nngen gen pendulum.toml

// A state is an angle in radians and a speed in radians a second.
type state = pendulum.Input

const readingNoise = 0.1 // radians

func main() {
	w, err := learn()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("root mean square error   angle   speed")
	fmt.Printf("readings alone           %.3f\n", readingNoise)
	untrained, trained := track(pendulum.New(1)), track(w)
	fmt.Printf("filter, untrained model  %.3f   %.3f\n", untrained[0], untrained[1])
	fmt.Printf("filter, trained model    %.3f   %.3f\n", trained[0], trained[1])
}

// simulate is the real pendulum, which has air drag and a dry bearing. It advances s by 0.05 s.
func simulate(s state) state {
	const steps, dt = 500, 0.0001
	for range steps {
		s[1] -= dt * (9.81*math.Sin(s[0]) + 0.05*s[1]*math.Abs(s[1]) + 0.05*math.Tanh(2*s[1]))
		s[0] += dt * s[1]
	}
	return s
}

// learn fits the model to single steps of the real pendulum, from random states.
func learn() (*pendulum.Weights, error) {
	random := rand.New(rand.NewPCG(1, 0))
	before, after := make([]state, 200), make([]state, 200)
	for i := range before {
		before[i] = state{6*random.Float64() - 3, 12*random.Float64() - 6}
		after[i] = simulate(before[i])
	}
	w := pendulum.New(1)
	_, err := train.Fit(context.Background(), w, pendulum.Tensors, before, after, train.Options{Optimizer: train.LM, Epochs: 100})
	return w, err
}

// track filters 20 seconds of a swing, and returns the root mean square error after the first.
func track(w *pendulum.Weights) (rms state) {
	const steps, settling = 400, 20
	random := rand.New(rand.NewPCG(2, 0))
	truth, f := state{2.5, 0}, newFilter(w)
	for i := range steps {
		truth = simulate(truth)
		f.predict()
		f.correct(truth[0] + readingNoise*random.NormFloat64())
		if i >= settling {
			for k := range rms {
				rms[k] = math.Hypot(rms[k], (f.estimate[k]-truth[k])/math.Sqrt(steps-settling))
			}
		}
	}
	return rms
}
