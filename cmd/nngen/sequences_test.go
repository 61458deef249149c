package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// A lag that starts at rest has a formula for its step response, whose Jacobian gives the errors and bands to expect.
func TestAFitWithStateHasTheErrorsOfItsClosedForm(t *testing.T) {
	const steps = 300 // more than a window, and than a tile of rows
	response := func(a, b, u float64, n int) (y, byA, byB float64) {
		sum := (1 - math.Pow(a, float64(n))) / (1 - a)
		return b * u * sum, b * u * (sum - float64(n)*math.Pow(a, float64(n-1))) / (1 - a), u * sum
	}
	type sample struct {
		u, y      float64
		step, row int
	}
	var samples []sample
	random, table := rand.New(rand.NewPCG(1, 1)), "trial,u,y\n"
	for row := range 2 * steps { // two runs take turns, and one row in seven has a target
		u, step, cell := []float64{1, -2}[row%2], row/2+1, ""
		if y, _, _ := response(0.99, 0.1, u, step); row%7 == 0 {
			y += random.NormFloat64() / 10
			samples, cell = append(samples, sample{u, y, step, row}), fmt.Sprint(y)
		}
		table += fmt.Sprint(row%2, ",", u, ",", cell, "\n")
	}
	d := newDesk(t)
	d.write("t.csv", table)
	d.write("net.toml", "precision = \"float64\"\n"+strings.Replace(aLag, `, optimizer = "adam"`, "", 1))
	printed, weights := d.run("train net.toml"), d.weights("net.toml", "net.safetensors")
	d.holds(printed, "lm ", "converged", fmt.Sprint("degrees of freedom ", len(samples)-2))

	design, misses := mat.NewDense(len(samples), 2, nil), make([]float64, len(samples))
	for i, s := range samples {
		y, byA, byB := response(weights["y.a"][0], weights["y.b"][0], s.u, s.step)
		design.SetRow(i, []float64{byA, byB})
		misses[i] = s.y - y
	}
	sum, confidence, _ := linearFit(design, misses)
	d.near("the least sum of squares", strings.TrimSuffix(d.after(printed, "residuals")[3], ","), sum, 1e-8*sum)
	var normal, inverse mat.Dense
	normal.Mul(design.T(), design)
	if err := inverse.Inverse(&normal); err != nil {
		t.Fatal(err)
	}
	for k, name := range []string{"y.a", "y.b"} {
		want := math.Sqrt(inverse.At(k, k) * sum / float64(len(samples)-2))
		d.near("the error of "+name, d.after(printed, name)[1], want, 1e-5*want)
	}
	rows := d.predict("net.toml t.csv --bands")
	for i, s := range samples {
		d.halfWidth(rows, 1+s.row, 1, confidence[i])
	}
}
