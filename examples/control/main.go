// Control swings a pendulum up and holds it there, by model-predictive control. It learns the dynamics from recorded
// runs, and then plans anew at each step with a solver that takes the sparse Jacobian and Hessian.
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/nngen-go/nngen/examples/control/horizon"
	"github.com/nngen-go/nngen/runtime/train"
)

//go:generate go tool nngen gen horizon.toml

func main() {
	w, err := learn()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("the Jacobian has %d entries of %d, and the Hessian %d\n", horizon.JacobianXNonzeros, horizon.NumInputs*horizon.NumOutputs, horizon.HessianXNonzeros)
	fmt.Println("time   angle   speed  torque")
	for i, s := range control(w, stage{angle: math.Pi}, 40) {
		if i%4 == 0 {
			fmt.Printf("%4.1f %7.3f %7.3f %7.3f\n", float64(i)*stepTime, s.angle, s.speed, s.torque)
		}
	}
}

// stage is a row of a plan.
type stage struct{ angle, speed, torque float64 }

const (
	stageSize = 3
	stepTime  = 0.1
)

// next is the real pendulum, which the controller never sees the inside of.
func (s stage) next() stage {
	const parts = 100
	for range parts {
		s.speed += (4*math.Sin(s.angle) - 0.2*s.speed + s.torque) * stepTime / parts
		s.angle += s.speed * stepTime / parts
	}
	return s
}

// learn fits the dynamics to runs with random torques.
func learn() (*horizon.Weights, error) {
	random := rand.New(rand.NewPCG(1, 0))
	runs := make([]horizon.Input, 40)
	for i := range runs {
		s := stage{angle: 6*random.Float64() - 2, speed: 4*random.Float64() - 2}
		for at := 0; at < horizon.NumInputs; at += stageSize {
			s.torque = 12*random.Float64() - 6 - 3*(s.angle-1) // the pull keeps the run to the angles that matter
			copy(runs[i][at:], []float64{s.angle, s.speed, s.torque})
			s = s.next()
		}
	}
	w := horizon.New(1)
	_, err := train.Fit(context.Background(), w, horizon.Tensors, runs, make([]horizon.Output, len(runs)), train.Options{Optimizer: train.LBFGS, Epochs: 600})
	return w, err
}

// control applies the first torque of each plan to the real pendulum, and starts the next plan from the rest.
func control(w *horizon.Weights, s stage, steps int) (run []stage) {
	solver := newSolver(w)
	var plan horizon.Input
	for range steps {
		plan[0], plan[1] = s.angle, s.speed
		solver.solve(&plan)
		s.torque = plan[2]
		run, s = append(run, s), s.next()
		copy(plan[:], plan[stageSize:])
	}
	return run
}
