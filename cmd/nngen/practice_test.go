package main

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

// figures is the JSON of eval and crossval.
type figures struct {
	Rows                              int
	Accuracy, Baseline, AUC, RMSE, R2 float64
	Folds                             []figures
	Classes                           []struct{ Precision, Recall float64 }
	Importance                        []struct {
		Column string
		RMSE   float64
	}
}

func (d desk) figures(line string) (f figures) {
	d.Helper()
	if err := json.Unmarshal([]byte(d.run(line+" --json")), &f); err != nil {
		d.Fatal(err)
	}
	return f
}

func (d desk) notes(line string) string {
	d.Helper()
	_, notes, err := d.try(d.Context(), line)
	if err != nil {
		d.Fatalf("nngen %s: %v", line, err)
	}
	return notes
}

func (d desk) edit(name, from, to string) {
	d.Helper()
	d.holds(d.read(name), from)
	d.write(name, strings.Replace(d.read(name), from, to, 1))
}

func TestADateAloneTellsRushHoursAndWeekends(t *testing.T) {
	d, random := newDesk(t), rand.New(rand.NewPCG(1, 1))
	weeks := func(from, to int) string {
		text := "when,riders\n"
		for hour := 168 * from; hour < 168*to; hour++ {
			at := time.Date(2024, 1, 1, hour, 0, 0, 0, time.UTC)
			peak := func(centre, width float64) float64 { return math.Exp(-math.Pow((float64(at.Hour())-centre)/width, 2)) }
			riders := 300*peak(8, 1) + 400*peak(17.5, 1.5)
			if at.Weekday() == time.Saturday || at.Weekday() == time.Sunday {
				riders = 250 * peak(14, 4)
			}
			text += fmt.Sprintf("%s,%.0f\n", at.Format("2006-01-02 15:04"), 50+riders+15*random.NormFloat64())
		}
		return text
	}
	d.write("t.csv", weeks(0, 6))
	d.write("next.csv", weeks(6, 7))
	d.holds(d.notes("init t.csv --target riders"), `"trend", "hour" and "weekday"`)
	d.run("train t.toml")
	if score := d.figures("eval t.toml next.csv"); score.R2 < 0.93 {
		t.Errorf("the next week gives %+v", score)
	}
	d.write("later.csv", weeks(200, 201))
	d.holds(d.notes("eval t.toml later.csv"), "168 dates beyond the horizon")
	if score := d.figures("eval t.toml later.csv"); score.R2 < 0.93 {
		t.Errorf("a week four years on gives %+v", score)
	}
}

const twoNamedInputs = `precision = "float64"
[[input]]
name = "hours"
size = 1
[[input]]
name = "parts"
size = 1
[node.cost]
kind = "formula"
value = "wage*hours + price*parts"
params = { wage = 1, price = 1 }
[train]
data = "t.csv"
target = "cost"
optimizer = "lm"
validation = 0
`

func TestColumnsGoByName(t *testing.T) {
	d := newDesk(t)
	d.write("t.toml", twoNamedInputs)
	d.write("t.csv", "parts,hours,cost,tax\n1,4,15,1\n2,1,16,1\n3,5,31,2\n,9,999,3\n4,2,32,2\n")
	d.holds(d.notes("train t.toml"), "skipped 1 row", "line 5")
	weights := d.weights("t.toml", "t.safetensors")
	d.near("the wage", fmt.Sprint(weights["cost.wage"][0]), 2, 1e-9)
	d.near("the price", fmt.Sprint(weights["cost.price"][0]), 7, 1e-9)

	d.write("new.csv", "job,hours,parts\n007,1,1\n\" 1.10\",1,\n,,\n")
	rows := d.predict("t.toml new.csv --keep JOB,hours")
	d.near("the cost", rows[1][0], 9, 1e-9)
	rows[1][0] = "9"
	if got, want := fmt.Sprintf("%q", rows), `[["cost" "job" "hours"] ["9" "007" "1"] ["NaN" " 1.10" "1"] ["NaN" "" ""]]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	d.refuses("predict t.toml new.csv --keep jobs", "new.csv:1:", `no column "jobs"`, `did you mean "job"`)

	d.holds(d.notes("predict t.toml t.csv --target tax"), `trained with the target "cost", not "tax"`)
	d.holds(d.run("predict t.toml t.csv --target tax"), "cost\n")
	d.write("t.toml", strings.NewReplacer(`"hours"`, `"parts"`, `"parts"`, `"hours"`).Replace(twoNamedInputs))
	d.refuses("predict t.toml new.csv", `trained with the inputs "hours" and "parts", in that order`)
}

func TestSwappedTargetsAndColumnsAreNoticed(t *testing.T) {
	d := newDesk(t)
	d.write("t.toml", "weights = 't.safetensors'\n[[input]]\nname = 'x'\nsize = 2\n[node.y]\nfrom = 'x'\nunits = 2\n"+
		"[train]\ndata = 't.csv'\ntarget = ['lift', 'drag']\noptimizer = 'lbfgs'\nvalidation = 0\n")
	d.write("t.csv", "a;b;lift;drag\n1;0;1;0\n0;1;0;2\n1,5;1;1,5;2\n2;3;2;6\n")
	d.write("swapped.csv", "b,a,lift,drag\n0,1,1,0\n1,0,0,2\n")
	d.run("train t.toml")
	d.run("train t.toml --start t.safetensors --data swapped.csv --epochs 1")
	d.write("new.csv", "b;a\n0;1\n")
	d.near("the lift", d.predict("t.toml new.csv")[1][0], 1, 1e-3)

	d.run("train t.toml")
	d.write("new.csv", "b;a\n0;1.000\n")
	d.near("the lift by the table's decimal comma", d.predict("t.toml new.csv")[1][0], 1000, 1)

	d.edit("t.toml", "'lift', 'drag'", "'drag', 'lift'")
	for _, line := range []string{"predict t.toml t.csv", "eval t.toml t.csv", "gen t.toml"} {
		d.refuses(line, `targets "lift" and "drag", in that order`)
	}
}

func TestScalingHoldsForAnyColumn(t *testing.T) {
	for name, c := range map[string]struct{ x, y, offset float64 }{
		"Unix times": {240, 1, 1.7e9}, "tiny": {1e-30, 1e-30, 0}, "huge": {1e200, 1e200, 0},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.write("t.csv", madeTable("x,share,y", 60, func(u, v float64) string {
				return fmt.Sprint(c.offset+c.x*u, ",", 0.3+v-v, ",", c.y*(1+u))
			}))
			d.run("init t.csv --target y --hidden 0")
			d.run("train t.toml")
			d.write("new.csv", fmt.Sprint("x,share\n", c.offset+c.x/2, ",0.301\n"))
			d.near("the prediction", d.predict("t.toml new.csv")[1][0], 1.5*c.y, 0.01*c.y)
			if score := d.figures("eval t.toml t.csv"); score.R2 < 0.999 {
				t.Errorf("got %+v", score)
			}
			if c.offset != 0 {
				d.edit("t.toml", "float64", "float32")
				d.holds(d.notes("train t.toml --epochs 1"), `"x" runs from`, `precision = "float64"`)
			}
		})
	}
}

// A network that sees nothing can only learn each label's share of the weight.
func TestClassWeightsAndAThreshold(t *testing.T) {
	d := newDesk(t)
	d.write("t.csv", "x,kind\n"+strings.Repeat("1,honest\n", 18)+strings.Repeat("1,fraud\n", 2))
	d.run("init t.csv --target kind --hidden 0")
	for flag, want := range map[string]float64{"": 0.1, "--class-weights balanced": 0.5, "--class-weights fraud=3": 0.25} {
		d.run("train t.toml --optimizer lbfgs " + flag)
		d.near("the chance of fraud under "+flag, d.predict("t.toml t.csv")[1][1], want, 1e-3)
	}
	d.refuses("train t.toml --class-weights frud=3", `did you mean "fraud"`)
	d.refuses("train t.toml --class-weights fraud=0", "above 0")

	d.run("train t.toml --optimizer lbfgs --report t.html")
	d.holds(d.read("t.html"), "ROC and calibration", "fraud, AUC 0.500")
	if got := d.figures("eval t.toml t.csv"); got.Accuracy != 0.9 || got.Baseline != 0.9 || got.AUC != 0.5 {
		t.Errorf("got %+v", got)
	}
	d.edit("t.toml", "labels =", "threshold = { fraud = 0.05 }\nlabels =")
	if got := d.figures("eval t.toml t.csv").Classes[0]; got.Precision != 0.1 || got.Recall != 1 {
		t.Errorf("got %+v", got)
	}
	if low, high := d.predict("t.toml t.csv")[1][0], d.predict("t.toml t.csv --threshold fraud=0.2")[1][0]; low != "fraud" || high != "honest" {
		t.Errorf("the thresholds 0.05 and 0.2 give %s and %s", low, high)
	}
}

func TestATargetOnALogScale(t *testing.T) {
	d := newDesk(t)
	text := "x,y,count\n"
	for x := range 12 { // y is off by a factor of 3 either way, so that its geometric mean is 10^x
		text += fmt.Sprintf("%d,%v,%v\n%[1]d,%[4]v,%[3]v\n", x, 3*math.Pow10(x), 1<<x-1, math.Pow10(x)/3)
	}
	d.write("t.csv", text)
	d.holds(d.notes("init t.csv --target y,count --log-target --hidden 0"), "log(1 + value)")
	d.run("train t.toml --optimizer lbfgs")
	row := d.predict("t.toml t.csv")[1+2*3]
	d.near("y", row[0], 1000, 2)
	d.near("the count", row[1], 7, 0.02)
	d.write("t.csv", text+"1,-4,1\n")
	d.refuses("init t.csv --target y --log-target", "t.csv:26:", "-4 has no logarithm")
}

const aConstant = `precision = "float64"
[[input]]
name = "x"
size = 1
[node.y]
kind = "formula"
value = "level + 0*x"
params = { level = 0 }
[train]
data = "t.csv"
target = "y"
optimizer = "lm"
validation = 0
`

// The fit is the mean of the rows that it has seen, which shows which those were.
func TestFoldsAndTimeOrder(t *testing.T) {
	d := newDesk(t)
	d.write("t.toml", aConstant)
	d.write("t.csv", "day,x,y\n2024-01-06,0,6\n2024-01-01,0,1\n2024-01-05,0,5\n2024-01-02,0,2\n2024-01-04,0,4\n2024-01-03,0,3\n")
	// Leaving one row out makes its error 6/5 of its distance from the mean.
	d.near("the RMSE", fmt.Sprint(d.figures("crossval t.toml --folds 6 --split random").RMSE), 1.2*math.Sqrt(35.0/12), 1e-6)
	// The days 3 and 4 are scored against the mean of 1 and 2, and 5 and 6 against that of 1 to 4.
	folds := d.figures("crossval t.toml --folds 2").Folds
	d.near("the first fold", fmt.Sprint(folds[0].RMSE), math.Sqrt(4.25), 1e-6)
	d.near("the second fold", fmt.Sprint(folds[1].RMSE), math.Sqrt(9.25), 1e-6)
	d.holds(d.run("crossval t.toml --folds 2"), "deviation", "all folds together")
	d.refuses("crossval t.toml --folds 7", "lower --folds")

	for flags, want := range map[string]float64{"": 2.5, "--time day": 2.5, "--time y": 2.5} {
		d.run("train t.toml --validation 0.33 " + flags)
		d.near("the level under "+flags, fmt.Sprint(d.weights("t.toml", "t.safetensors")["y.level"][0]), want, 0.05)
	}
	d.edit("t.csv", "2024-01-04", "2024-14-01")
	d.refuses("train t.toml --time day", "t.csv:6:", "not a date")

	d.write("t.csv", "x,y\n0,6\n0,1\n0,5\n0,2\n0,4\n0,3\n")
	d.run("train t.toml --validation 0.33 --split time")
	d.near("the level of the first rows", fmt.Sprint(d.weights("t.toml", "t.safetensors")["y.level"][0]), 3.5, 0.05)
}

// Shuffling x in y = w·x gives a squared error of 2·w²·var(x), and the variance of a uniform x is 1/12.
func TestImportance(t *testing.T) {
	d := newDesk(t)
	d.write("t.csv", madeTable("a,b,constant,y", 1000, plane))
	d.run("init t.csv --target y --hidden 0")
	d.run("train t.toml --optimizer lbfgs --report t.html")
	d.holds(d.read("t.html"), "Residuals of y")
	got := d.figures("eval t.toml t.csv --importance")
	var columns []string
	for i, want := range []float64{100 / math.Sqrt(6), 50 / math.Sqrt(6), 0} {
		columns = append(columns, got.Importance[i].Column)
		d.near("the importance of "+columns[i], fmt.Sprint(got.Importance[i].RMSE), want, 0.05*want+1e-9)
	}
	if !slices.Equal(columns, []string{"a", "b", "constant"}) {
		t.Errorf("got the columns %q", columns)
	}
	d.near("the baseline", fmt.Sprint(got.Baseline), math.Hypot(100, 50)/math.Sqrt(12), 1.5)
}
