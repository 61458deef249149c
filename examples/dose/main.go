// Dose fits the four parameters of a differential equation to a few blood samples from a simulated trial of single doses.
// It then predicts the levels under a dose every eight hours, which the trial did not try.
// These commands, run in this folder, made its package; the second prints the parameters with their standard errors:
//
//	go run . -table > trial.csv
//	go tool nngen train drug.toml
//	go generate
package main

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/nngen-go/nngen/examples/dose/drug"
)

//go:generate go tool nngen gen drug.toml

// patient is the real body, with the parameters that the fit must find.
type patient struct{ gut, blood float64 }

// take gives the level in the blood half an hour after a dose.
func (p *patient) take(dose float64) float64 {
	const uptake, volume, vmax, km = 1.2, 35, 1.5, 4
	const steps, dt = 5000, 1e-4
	p.gut += dose
	for range steps {
		p.blood += dt * (uptake*p.gut/volume - vmax*p.blood/(km+p.blood))
		p.gut -= dt * uptake * p.gut
	}
	return p.blood
}

// printTrial has each subject take one dose, and give eight samples within a day.
func printTrial() {
	const noise = 0.1
	random, sampled := rand.New(rand.NewPCG(1, 0)), []float64{0.5, 1, 2, 4, 6, 9, 12, 24}
	fmt.Println("subject,dose,level")
	for subject, dose := range []float64{100, 200, 400, 800} {
		var p patient
		for hour := 0.5; hour <= 24; hour, dose = hour+0.5, 0 {
			level, cell := p.take(dose), ""
			if slices.Contains(sampled, hour) {
				cell = fmt.Sprintf("%.2f", level+noise*random.NormFloat64())
			}
			fmt.Printf("%d,%g,%s\n", subject+1, dose, cell)
		}
	}
}

// treat gives 300 mg every eight hours for three days, and returns the prediction's largest error.
func treat(show func(hour, predicted, actual float64)) (worst float64) {
	var p patient
	var state drug.State
	for step := range 144 {
		var dose drug.Input
		if step%16 == 0 {
			dose[0] = 300
		}
		predicted, actual := drug.Step(&state, &dose)[0], p.take(dose[0])
		show(float64(step+1)/2, predicted, actual)
		worst = max(worst, math.Abs(predicted-actual))
	}
	return worst
}

func main() {
	table := flag.Bool("table", false, "print the trial as a table to fit")
	flag.Parse()
	if *table {
		printTrial()
		return
	}
	fmt.Println("hour  predicted  actual (mg/l, before each dose)")
	worst := treat(func(hour, predicted, actual float64) {
		if math.Mod(hour, 8) == 0 {
			fmt.Printf("%4.0f  %9.2f  %6.2f\n", hour, predicted, actual)
		}
	})
	fmt.Printf("it is never off by more than %.2f mg/l\n", worst)
}
