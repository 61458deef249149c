package prune

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/driver/generate"
	"github.com/nngen-go/nngen/internal/driver/session"
	"github.com/nngen-go/nngen/internal/driver/worker"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// timerSource times both packages' Predict in turns, so that a busy moment does not favour one,
// and prints the best nanoseconds a call of each.
const timerSource = `package main

import (
	"encoding/json"
	"fmt"
	"log"
	"math"
	"os"
	"time"

	"` + worker.Module + `/after"
	"` + worker.Module + `/before"
)

var sink before.Output

func round(predict func(*before.Input) before.Output, xs []before.Input) float64 {
	for passes := 1; ; passes *= 2 {
		start := time.Now()
		for range passes {
			for i := range xs {
				sink = predict(&xs[i])
			}
		}
		if took := time.Since(start); took > 100*time.Microsecond { // short, so that a busy machine leaves some rounds whole
			return float64(took) / float64(passes*len(xs))
		}
	}
}

func main() {
	var xs []before.Input
	if err := json.NewDecoder(os.Stdin).Decode(&xs); err != nil {
		log.Fatal(err)
	}
	a, b := math.Inf(1), math.Inf(1)
	for start := time.Now(); time.Since(start) < 300*time.Millisecond; {
		a, b = min(a, round(before.Predict, xs)), min(b, round(after.Predict, xs))
	}
	fmt.Println(a, b)
}
`

// stepSource gives a package with state the Predict that it lacks.
const stepSource = `package %s

var timedState State

func Predict(x *Input) Output { return Step(&timedState, x) }
`

// Time compiles the network as it was and as it is, and returns the nanoseconds that each takes for Predict, or Step.
func (r *Result) Time(ctx context.Context) (before, after float64, err error) {
	files := map[string][]byte{"main.go": []byte(timerSource)}
	for name, net := range map[string]*network{"before": r.original, "after": {d: r.Description, weights: r.Weights}} {
		d := *net.d
		d.Package, d.Generate, d.Labels, d.Columns, d.Threshold, d.Forecast = "", []desc.Product{desc.GenForward}, nil, nil, nil, nil
		generated, err := generate.Files(&d, net.weights, name)
		if err != nil {
			return 0, 0, err
		}
		for file, source := range generated {
			files[name+"/"+file] = source
		}
		if d.HasState() {
			files[name+"/predict.go"] = fmt.Appendf(nil, stepSource, name)
		}
	}
	inputs, err := sampleInputs(r.data)
	if err != nil {
		return 0, 0, err
	}
	output, err := worker.Run(ctx, files, inputs)
	if err != nil {
		return 0, 0, fmt.Errorf("timing Predict: %w", err)
	}
	_, err = fmt.Sscan(string(output), &before, &after)
	return before, after, err
}

// sampleInputs gives the table's first rows as JSON, with zero for a missing value.
func sampleInputs(data *session.Data) ([]byte, error) {
	const enough = 16
	rows, err := data.Schema.Examples(data.Path)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var xs [][]float64
	for len(xs) < enough && rows.Next() {
		x := slices.Clone(rows.X)
		for i := range x {
			if math.IsNaN(x[i]) {
				x[i] = 0
			}
		}
		xs = append(xs, x)
	}
	if err := rows.Err(); err != nil {
		return nil, err
	}
	return json.Marshal(xs)
}
