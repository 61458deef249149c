package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

const aLag = `weights = "net.safetensors"
outputs = ["y"]
window = 16
input = [{ name = "u", size = 1 }]
state = [{ name = "x", size = 1, next = "y" }]
node.y = { kind = "formula", value = "a*x + b*u", params = { a = 0.5, b = 0.5 } }
train = { data = "t.csv", target = "y", optimizer = "adam" }
`

// lagRuns gives the lines of runs that each begin at rest. Some are shorter than a window.
func lagRuns(runs, steps int, clues func(run, step int) string) (lines []string) {
	random := rand.New(rand.NewPCG(1, 1))
	for run := range runs {
		y, level := 0.0, 2*random.NormFloat64()
		for step := range steps - run%5*steps/6 {
			u := level + random.NormFloat64()
			y = 0.8*y + u
			lines = append(lines, fmt.Sprint(clues(run, step), ",", u, ",", y))
		}
	}
	return lines
}

func TestRunsAreFittedAndPredictedInTheirOrder(t *testing.T) {
	day := func(_, step int) string {
		return time.Date(2024, 1, 1+step, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	}
	newestFirst := lagRuns(1, 400, day)
	slices.Reverse(newestFirst)
	byDay := lagRuns(8, 60, func(run, step int) string { return fmt.Sprint(day(run, step), ",town ", run) })
	slices.Sort(byDay)
	d := newDesk(t)
	for header, c := range map[string]struct {
		lines []string
		note  string
	}{
		"t":        {lagRuns(30, 24, func(_, step int) string { return fmt.Sprint(step) }), `30 runs, each from the zero state where "t" starts again`},
		"trial":    {lagRuns(30, 24, func(run, _ int) string { return fmt.Sprint(run) }), `30 runs by "trial"`},
		"car":      {lagRuns(30, 24, func(run, _ int) string { return fmt.Sprint(run) }), `30 runs by "car"`},
		"day":      {newestFirst, `in the order of "day"`},
		"day,town": {byDay, `8 runs by "town"`},
	} {
		d.write("net.toml", strings.Replace(aLag, `"adam"`, `"adam"`+map[string]string{"car": `, group = "car"`}[header], 1))
		d.write("t.csv", header+",u,y\n"+strings.Join(c.lines, "\n"))
		d.holds(d.notes("train net.toml"), c.note)
		weights := d.weights("net.toml", "net.safetensors")
		d.near("a by "+header, fmt.Sprint(weights["y.a"][0]), 0.8, 0.005)
		d.near("b by "+header, fmt.Sprint(weights["y.b"][0]), 1, 0.02)
		for _, line := range []string{"eval net.toml t.csv --importance", "crossval net.toml --folds 2"} {
			if got := d.figures(line); !(got.R2 > 0.999) {
				t.Errorf("%s by %s gives %+v", line, header, got)
			}
		}
		d.edit("t.csv", c.lines[5], strings.Repeat(",", strings.Count(c.lines[5], ","))+"\n"+c.lines[5])
		for i, row := range d.predict("net.toml t.csv --keep y")[1:] {
			if want, err := strconv.ParseFloat(row[1], 64); i != 5 {
				d.near(fmt.Sprint("row ", i, " by ", header), row[0], want, 0.3)
			} else if err == nil || row[0] != "NaN" {
				t.Errorf("the empty row is %v", row)
			}
		}
	}
}

func TestAStreamGoesOnWithoutHoldingOutWhatItLearnt(t *testing.T) {
	d := newDesk(t)
	d.write("net.toml", aLag)
	rows := func(count int) string {
		return "year,u,y\n" + strings.Join(lagRuns(1, count, func(_, step int) string { return fmt.Sprint(2020 + step/100) }), "\n")
	}
	d.write("t.csv", rows(200))
	learnt, _ := d.split(afresh)
	d.run("train net.toml --epochs 1")
	d.write("t.csv", rows(220))
	d.holds(d.run("train net.toml --epochs 1 --start net.safetensors --validation 0.5"), "(180 rows)", "(40 rows)")
	d.holdsOut(22, learnt, goingOn)
}
