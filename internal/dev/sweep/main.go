// Sweep checks the choice of mode against the clock. It times both modes of both Jacobians on
// networks of many shapes, prints a table and draws predicted against measured ratio.
// It fails if the choice is the faster in under 95% of the cases with a clear prediction.
//
// Run it on an idle machine, from the root of the repository:
//
//	go run ./internal/dev/sweep -plot docs/modes.svg
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"regexp"

	"github.com/nngen-go/nngen/internal/driver/measure"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir/cost"
)

const (
	clearFactor = 2 // a prediction is clear from this ratio on, either way
	goal        = 0.95
)

// result is one Jacobian of one network.
type result struct {
	network string
	product desc.Product
	choice  cost.Choice
	time    measure.Time
}

func (r result) measured() float64 { return r.time.Forward / r.time.Reverse }

func (r result) clear() bool { return max(r.choice.Ratio(), 1/r.choice.Ratio()) >= clearFactor }

func (r result) hit() bool { return r.time.Faster() == r.choice.Mode }

// slowdown is the time of the chosen mode over that of the faster.
func (r result) slowdown() float64 {
	if r.hit() {
		return 1
	}
	return max(r.measured(), 1/r.measured())
}

func main() {
	log.SetFlags(0)
	plot := flag.String("plot", "", "draw the results in this SVG or PNG `file`")
	only := regexp.MustCompile("")
	flag.TextVar(only, "run", only, "time only the networks whose names match this `pattern`")
	flag.Parse()

	results, backend, err := sweep(context.Background(), os.Stdout, only)
	if err != nil {
		log.Fatal(err)
	}
	if *plot != "" {
		if err := draw(results, *plot); err != nil {
			log.Fatal(err)
		}
	}
	if !summarize(os.Stdout, results, backend) {
		os.Exit(1)
	}
}

// sweep prints each result as it comes, as a row of a Markdown table.
func sweep(ctx context.Context, w io.Writer, only *regexp.Regexp) (results []result, backend string, err error) {
	printHead(w)
	for _, f := range families {
		networks, err := f.networks()
		if err != nil {
			return nil, "", err
		}
		for _, d := range networks {
			if !only.MatchString(d.Path) {
				continue
			}
			timings, err := measure.Modes(ctx, d)
			if err != nil {
				return nil, "", err
			}
			backend = timings.Backend
			for product, choice := range cost.Of(d).All() {
				if t := timings.Times[product]; t.Faster() != "" {
					results = append(results, result{d.Path, product, choice, t})
					printRow(w, results[len(results)-1])
				}
			}
		}
	}
	return results, backend, nil
}

func printHead(w io.Writer) {
	fmt.Fprintln(w, "| Network | Derivative | Predicted | Measured | Forward (ns) | Reverse (ns) |\n|---|---|--:|--:|--:|--:|")
}

func printRow(w io.Writer, r result) {
	fmt.Fprintf(w, "| %s | %s | %.2f | %.2f | %.0f | %.0f |\n", r.network, r.product, r.choice.Ratio(), r.measured(), r.time.Forward, r.time.Reverse)
}

// summarize prints the score and the misses, and reports whether the goal is met.
func summarize(w io.Writer, results []result, backend string) bool {
	fmt.Fprintf(w, "\nRatios are forward over reverse. The back end is %s.\n", backend)
	var clearCases, closeCases []result
	for _, r := range results {
		if r.clear() {
			clearCases = append(clearCases, r)
		} else {
			closeCases = append(closeCases, r)
		}
	}
	share := score(w, "a factor of 2 or more", clearCases)
	score(w, "under a factor of 2", closeCases)
	return share >= goal
}

func score(w io.Writer, prediction string, results []result) (share float64) {
	var misses []result
	worst := 1.0
	for _, r := range results {
		if !r.hit() {
			misses, worst = append(misses, r), max(worst, r.slowdown())
		}
	}
	if len(results) == 0 {
		return 1
	}
	hits := len(results) - len(misses)
	share = float64(hits) / float64(len(results))
	fmt.Fprintf(w, "\nWhere the prediction is %s, the choice is the faster in %d of %d cases (%.1f%%).\n", prediction, hits, len(results), 100*share)
	if len(misses) > 0 {
		fmt.Fprintf(w, "At worst it takes %.2f times as long as the other mode. The misses:\n\n", worst)
		printHead(w)
	}
	for _, r := range misses {
		printRow(w, r)
	}
	return share
}
