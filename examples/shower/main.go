// Shower predicts the temperature of a shower from its tap alone, one sample at a time, with a streaming GRU.
// The network has learnt the pipe's delay and its slow warming from a log. These commands, run in this folder,
// made its package:
//
//	go run . -table 5000 > log.csv
//	go tool nngen train water.toml
//	go generate
package main

import (
	"flag"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"

	"github.com/nngen-go/nngen/examples/shower/water"
)

//go:generate go tool nngen gen water.toml

// shower yields the tap, from 0 for cold to 1 for hot, and what a noisy thermometer at the head reads.
func shower(seed uint64, samples int) iter.Seq2[float64, float64] {
	return func(yield func(tap, celsius float64) bool) {
		const cold, hot, warming = 12.0, 55.0, 0.15
		random := rand.New(rand.NewPCG(seed, 0))
		tap, head, pipe := 0.0, cold, [6]float64{cold, cold, cold, cold, cold, cold}
		for t := range samples {
			if random.IntN(8) == 0 {
				tap = random.Float64()
			}
			slot := &pipe[t%len(pipe)]
			head += warming * (*slot - head)
			*slot = cold + (hot-cold)*tap*tap*(3-2*tap)
			if !yield(tap, head+0.1*random.NormFloat64()) {
				return
			}
		}
	}
}

// settling is how many samples the network takes to catch up with a shower whose past it has not seen.
const settling = 60

// follow runs the network beside a new shower, and returns the root of its mean squared error once it has settled.
func follow(samples int, show func(t int, tap, measured, predicted float64)) float64 {
	var state water.State // all that the network remembers
	t, squares := 0, 0.0
	for tap, celsius := range shower(2, settling+samples) {
		predicted := float64(water.Step(&state, &water.Input{float32(tap)})[0])
		if t++; t > settling {
			show(t-settling, tap, celsius, predicted)
			squares += (predicted - celsius) * (predicted - celsius)
		}
	}
	return math.Sqrt(squares / float64(samples))
}

func main() {
	rows := flag.Int("table", 0, "print so many samples as a table to train on")
	if flag.Parse(); *rows > 0 {
		fmt.Println("tap,celsius")
		for tap, celsius := range shower(1, *rows) {
			fmt.Printf("%.3f,%.2f\n", tap, celsius)
		}
		return
	}
	fmt.Println("  t   tap  measured  predicted")
	miss := follow(2000, func(t int, tap, measured, predicted float64) {
		if t < 60 && t%3 == 0 {
			fmt.Printf("%3d  %.2f  %8.1f  %9.1f\n", t, tap, measured, predicted)
		}
	})
	fmt.Printf("over 2000 new samples it misses by %.2f °C; the thermometer's own noise is 0.1\n", miss)
}
