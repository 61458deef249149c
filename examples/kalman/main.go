// Kalman tracks a simulated pendulum from noisy readings of its angle, with an extended Kalman
// filter. The filter's model is a law of physics plus a learnt friction, and the derivative
// that the filter needs at each step is the generated StepJacobian.
// These commands, run in this folder, fitted the model to such readings and made its package:
//
//	go run . -table > trials.csv
//	go tool nngen train pendulum.toml
//	go generate
package main

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/nngen-go/nngen/examples/kalman/pendulum"
)

//go:generate go tool nngen gen pendulum.toml

// A state is an angle in radians and a speed in radians a second.
type state = pendulum.StateValues

const readingNoise = 0.1 // radians

func main() {
	table := flag.Bool("table", false, "print some trials as a table to fit")
	flag.Parse()
	if *table {
		printTrials()
		return
	}
	fmt.Println("root mean square error   angle   speed")
	fmt.Printf("readings alone           %.3f\n", readingNoise)
	untrained, trained := track(pendulum.New(1)), track(pendulum.Trained())
	fmt.Printf("filter, untrained model  %.3f   %.3f\n", untrained[0], untrained[1])
	fmt.Printf("filter, trained model    %.3f   %.3f\n", trained[0], trained[1])
}

// simulate is the real pendulum, which has air drag and a dry bearing. It advances s by 0.05 s.
func simulate(s state, torque float64) state {
	const steps, dt = 500, 0.0001
	for range steps {
		s[1] += dt * (torque - 9.81*math.Sin(s[0]) - 0.05*s[1]*math.Abs(s[1]) - 0.05*math.Tanh(2*s[1]))
		s[0] += dt * s[1]
	}
	return s
}

// printTrials pushes the pendulum from rest, one way and then the other, and lets it swing.
func printTrials() {
	random := rand.New(rand.NewPCG(1, 0))
	fmt.Println("trial,torque,angle")
	for trial, push := range []float64{1, -2, 3, -4, 4} {
		var truth state
		for _, torque := range []float64{push, -push, 0, 0} {
			for range 20 {
				truth = simulate(truth, torque)
				fmt.Printf("%d,%g,%.2f\n", trial+1, torque, truth[0]+readingNoise*random.NormFloat64())
			}
		}
	}
}

// track filters 20 seconds of a swing, and returns the root mean square error after the first.
func track(w *pendulum.Weights) (rms state) {
	const steps, settling = 400, 20
	random := rand.New(rand.NewPCG(2, 0))
	truth, f := state{2.5, 0}, newFilter(w)
	for i := range steps {
		torque := math.Sin(float64(i) / 10)
		truth = simulate(truth, torque)
		f.predict(torque)
		f.correct(truth[0] + readingNoise*random.NormFloat64())
		if i >= settling {
			for k := range rms {
				rms[k] = math.Hypot(rms[k], (f.estimate[k]-truth[k])/math.Sqrt(steps-settling))
			}
		}
	}
	return rms
}
