// Iris learns to tell three species of iris apart, with nothing but the generated gradient,
// and prints its accuracy on rows that it has not seen.
//
// The table iris.csv is R. A. Fisher's (1936), from measurements by E. Anderson.
package main

import (
	_ "embed"
	"encoding/csv"
	"fmt"
	"log"
	"slices"
	"strconv"
	"strings"

	"github.com/nngen-go/nngen/examples/iris/iris"
)

//go:generate go tool nngen gen iris.toml

//go:embed iris.csv
var table string

func main() {
	training, held, err := readFlowers()
	if err != nil {
		log.Fatal(err)
	}
	w := learn(training, 1)
	fmt.Printf("accuracy on %d held-out rows: %.1f%%\n", len(held.xs), 100*accuracy(w, held))
	fmt.Println("back end:", iris.Backend())
}

// learn runs gradient descent with momentum on all rows at once.
func learn(training flowers, seed uint64) *iris.Weights {
	const epochs, rate, momentum = 1000, 0.03, 0.9
	w := iris.New(seed)
	var gradient, velocity iris.Weights
	for range epochs {
		w.GradientBatch(&gradient, training.xs, training.targets)
		for i := range w.Trainable() {
			velocity[i] = momentum*velocity[i] - rate*gradient[i]/float32(len(training.xs))
			w[i] += velocity[i]
		}
	}
	return w
}

func accuracy(w *iris.Weights, f flowers) float64 {
	right := 0
	for i := range f.xs {
		if w.Classify(&f.xs[i]) == f.species[i] {
			right++
		}
	}
	return float64(right) / float64(len(f.xs))
}

type flowers struct {
	xs      []iris.Input
	targets []iris.Output
	species []string
}

// readFlowers holds out every third row.
func readFlowers() (training, held flowers, err error) {
	records, err := csv.NewReader(strings.NewReader(table)).ReadAll()
	if err != nil {
		return training, held, err
	}
	for i, record := range records[1:] {
		var x iris.Input
		for k := range x {
			measure, err := strconv.ParseFloat(record[k], 32)
			if err != nil {
				return training, held, err
			}
			x[k] = float32(measure)
		}
		var target iris.Output
		species := record[iris.NumInputs]
		target[slices.Index(iris.Labels[:], species)] = 1

		part := &training
		if i%3 == 2 {
			part = &held
		}
		part.xs, part.targets, part.species = append(part.xs, x), append(part.targets, target), append(part.species, species)
	}
	return training, held, nil
}
