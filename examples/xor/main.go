// Xor learns exclusive or by the generalised delta rule: an update after each pattern, with momentum,
// until the error is small.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/nngen-go/nngen/examples/xor/xor"
	"github.com/nngen-go/nngen/runtime/train"
)

//go:generate go tool nngen gen xor.toml

var (
	patterns = []xor.Input{{0, 0}, {0, 1}, {1, 0}, {1, 1}}
	answers  = []xor.Output{{0}, {1}, {1}, {0}}
)

func main() {
	w, result, err := learn(1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s after %d epochs, with an error of %.4f\n", result.Stop, result.Epochs, result.Loss)
	for _, x := range patterns {
		var y xor.Output
		w.Forward(&y, &x)
		fmt.Printf("%v xor %v = %.2f\n", x[0], x[1], y[0])
	}
}

func learn(seed uint64) (*xor.Weights, train.Result, error) {
	w := xor.New(seed)
	result, err := train.Fit(context.Background(), w, xor.Tensors, patterns, answers, train.Options{
		Optimizer:    train.SGD,
		Batch:        1,
		LearningRate: 0.5,
		Momentum:     0.9,
		Goal:         0.001,
		Epochs:       10_000,
		Seed:         seed,
	})
	return w, result, err
}
