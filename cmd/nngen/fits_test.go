package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"
)

const decayTable = `t,counts,error
0,10.21,0.30
0.5,8.02,0.28
1,5.71,0.24
1.5,4.83,0.21
2,3.52,0.19
3,2.49,0.15
4,1.58,0.13
5,1.42,0.11
6,1.09,0.10
8,1.07,0.10
`

func decayDesk(t *testing.T, params string) desk {
	d := newDesk(t)
	d.write("decay.csv", decayTable)
	d.write("decay.toml", `precision = "float64"
weights = "decay.safetensors"
input = [{ name = "t", size = 1 }]
train = { data = "decay.csv", target = "counts" }
[node.counts]
kind = "formula"
value = "a * exp(-b*t) + c"
params = { `+params+` }
`)
	return d
}

// after gives the words that follow a name at the start of a line.
func (d desk) after(text, name string) []string {
	d.Helper()
	_, rest, found := strings.Cut(text, "\n"+name+" ")
	if !found {
		d.Fatalf("no line starts with %s in\n%s", name, text)
	}
	return strings.Fields(rest)
}

// The values are those of SciPy 1.18's curve_fit with its tolerances at 1e-15. The bands are made from its
// covariance and Student's t, at t = 2.5 and with an error bar of 0.2.
func TestFitsAgreeWithSciPy(t *testing.T) {
	const free = "a = 5, b = 0.3, c = 0"
	for name, c := range map[string]struct {
		params, flags                 string
		values, errors                []float64
		correlation, reducedChiSquare float64
		y, confidence, prediction     float64
	}{
		"plain": {
			free, "--ignore error",
			[]float64{9.3545429, 0.61888493, 0.93063937}, []float64{0.17544706, 0.02924977, 0.12167815},
			-0.0110918, 0, 2.92166475, 0.19168317, 0.46272408,
		},
		"error bars": {
			free, "--sigma error",
			[]float64{9.3618197, 0.6253808, 0.94678694}, []float64{0.22184022, 0.02822266, 0.07390606},
			0.4241373, 0.86822328, 2.90726371, 0.18662055, 0.47855223,
		},
		"on a bound": {
			"a = 5, b = { start = 0.3, min = 0, max = 0.5 }, c = 0", "--sigma error",
			[]float64{8.9262423, 0.5, 0.64798702}, []float64{0.42137029, 0.05150702, 0.19593782},
			0.3297965, 3.70496934, 3.20539826, 0.38378667, 0.98789570,
		},
		"fixed": {
			"a = 5, b = 0.3, c = { start = 0.25, fixed = true }", "--sigma error",
			[]float64{9.28688139, 0.45145262}, []float64{0.58082597, 0.03503514},
			0.6832667, 7.67225111, 3.25407963, 0.44342946, 1.35224446,
		},
	} {
		t.Run(name, func(t *testing.T) {
			const within = 1e-6
			d := decayDesk(t, c.params)
			printed := d.run("train decay.toml " + c.flags)
			d.holds(printed, "converged")
			for i, value := range c.values {
				name := fmt.Sprintf("counts.%c", 'a'+i)
				d.near(name, d.after(printed, name)[0], value, within)
				d.near("the error of "+name, d.after(printed, name)[1], c.errors[i], within)
			}
			d.near("the correlation", d.after(printed, "counts.a, counts.b")[0], c.correlation, within)
			if c.reducedChiSquare != 0 {
				d.near("reduced χ²", d.after(printed, "reduced χ²")[0], c.reducedChiSquare, within)
			}
			d.write("new.csv", "t,error\n2.5,0.2\n")
			rows := d.predict("decay.toml new.csv --bands")
			for i, want := range []float64{0, -c.confidence, c.confidence, -c.prediction, c.prediction} {
				d.near(rows[0][i], rows[1][i], c.y+want, within)
			}
		})
	}
}

// linearFit is the least squares of a design whose columns are well apart.
// It gives the sum of squares, and the half-widths of both bands at each row.
func linearFit(design *mat.Dense, y []float64) (sum float64, confidence, prediction []float64) {
	rows, columns := design.Dims()
	var qr mat.QR
	var q mat.Dense
	qr.Factorize(design)
	qr.QTo(&q)
	for k := columns; k < rows; k++ {
		sum += math.Pow(mat.Dot(q.ColView(k), mat.NewVecDense(rows, y)), 2)
	}
	freedom := float64(rows - columns)
	reach := distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(0.975) * math.Sqrt(sum/freedom)
	for i := range rows {
		leverage := mat.Norm(q.Slice(i, i+1, 0, columns), 2)
		confidence, prediction = append(confidence, reach*leverage), append(prediction, reach*math.Hypot(1, leverage))
	}
	return sum, confidence, prediction
}

// halfWidth checks the band whose lower edge is in a column, to four digits.
func (d desk) halfWidth(rows [][]string, row, column int, want float64) {
	d.Helper()
	low, err := strconv.ParseFloat(rows[row][column], 64)
	if err != nil {
		d.Fatal(err)
	}
	d.near(rows[0][column+1], rows[row][column+1], low+2*want, 2e-4*want)
}

func TestEachTargetOfUnixTimesHasItsOwnBands(t *testing.T) {
	const hours = 24
	d, table, design := newDesk(t), "t,level,flow\n", mat.NewDense(hours, 3, nil)
	var level, flow []float64
	for i := range hours {
		x := float64(i)/hours - 0.5
		design.SetRow(i, []float64{1, x, x * x})
		level, flow = append(level, 3-x*x+math.Sin(float64(i*i))/100), append(flow, 5e6+1e6*x+1e4*math.Cos(float64(i*i)))
		table += fmt.Sprintf("%d,%v,%v\n", 1_700_000_000+3600*i, level[i], flow[i])
	}
	d.write("day.csv", table)
	d.write("day.toml", `precision = "float64"
weights = "day.safetensors"
outputs = ["level", "flow"]
input = [{ name = "t", size = 1 }]
train = { data = "day.csv", target = ["level", "flow"] }
[node]
level = { kind = "formula", value = "a + b*t + c*t*t", params = { a = 0, b = 0, c = 0 } }
flow = { kind = "formula", value = "a + b*t + c*t*t", params = { a = 0, b = 0, c = 0 }, standardize = true }
`)
	printed, rows := d.run("train day.toml"), d.predict("day.toml day.csv --bands")
	d.holds(printed, "converged", "(standardised)")
	for k, y := range [][]float64{level, flow} {
		sum, confidence, prediction := linearFit(design, y)
		words := d.after(printed, fmt.Sprintf("residuals of %q", rows[0][k]))
		d.near("the sum of squares", strings.TrimSuffix(words[3], ","), sum, 1e-4*sum)
		for i := range hours {
			d.halfWidth(rows, 1+i, 2+4*k, confidence[i])
			d.halfWidth(rows, 1+i, 4+4*k, prediction[i])
		}
	}
}

func TestARootOnItsBoundHasBands(t *testing.T) {
	const times = 12
	d, table, design := decayDesk(t, "a = { start = 0.1, min = 0 }, b = 0.1"), "t,counts\n", mat.NewDense(times, 2, nil)
	var y []float64
	var ty, tt float64
	for i := range times {
		at := float64(1 + i)
		design.SetRow(i, []float64{math.Sqrt(at), at})
		y = append(y, at/3-math.Sqrt(at)/10+math.Sin(at*at)/50)
		table, ty, tt = table+fmt.Sprintf("%v,%v\n", at, y[i]), ty+at*y[i], tt+at*at
	}
	d.write("decay.csv", table)
	d.edit("decay.toml", "a * exp(-b*t) + c", "sqrt(a*t) + b*t")
	printed, rows := d.run("train decay.toml"), d.predict("decay.toml decay.csv --bands")
	d.holds(printed, "converged")
	d.holds(strings.Join(d.after(printed, "counts.a")[:2], " "), "0 none")
	d.near("b", d.after(printed, "counts.b")[0], ty/tt, 1e-9)
	unboundSum, confidence, _ := linearFit(design, y)
	sum := -ty * ty / tt
	for _, v := range y {
		sum += v * v
	}
	d.halfWidth(rows, 1, 1, confidence[0]*math.Sqrt(sum/unboundSum))
	d.near("the prediction", rows[times][0], times*ty/tt, 1e-9)
}

func TestDoubtfulFitsSaySo(t *testing.T) {
	d := decayDesk(t, "a = 5, b = 0.3, c = 0")
	d.holds(d.notes("train decay.toml --ignore error --optimizer adam"), "may not be at a minimum", `"lm"`)
	d.refuses("predict decay.toml decay.csv --bands", "do not tell their errors")
	d.holds(d.notes("train decay.toml --sigma error --epochs 2"), "no standard errors", "raise epochs")
	d.edit("decay.toml", "exp(-b*t) + c", "exp(c - b*t)")
	if notes := d.notes("train decay.toml --sigma error"); !strings.Contains(notes, `not determined by the data: "counts.a" and "counts.c";`) {
		t.Error(notes)
	}
}

func TestBadFitsAreRefused(t *testing.T) {
	d := decayDesk(t, "a = 5, b = 0.3, c = 0")
	d.refuses("train decay.toml --sigma eror", `no column "eror"`, `"error"`)
	d.refuses("train decay.toml --sigma counts", "neither a target nor an input")
	d.write("bad.csv", strings.NewReplacer("0.24", "0", "0.19", "-1", "0.15", "").Replace(decayTable))
	d.refuses("train decay.toml --sigma error --data bad.csv", "bad.csv:4:", "bad.csv:6:", "bad.csv:7:", "not a positive number")
	d.refuses("train decay.toml --sigma error --report decay.csv/report.html", "report.html")
	d.refuses("predict decay.toml decay.csv", "does not exist") // the report's place was checked before training
	d.refuses("predict decay.toml decay.csv --level 95", "such as 0.95")
	d.write("decay.toml", d.read("decay.toml")+"[loss]\nkind = \"huber\"\n")
	d.refuses("train decay.toml --sigma error", "decay.toml:4:", `use "sse"`)
	d.refuses("train decay.toml --ignore error --optimizer lm", "decay.toml:10:", `needs the loss "sse"`)
	d.edit("decay.toml", "b = 0.3", "b = { start = 0.7, min = 0, max = 0.5 }")
	d.refuses("train decay.toml", "decay.toml:8:", "above its max of 0.5")
}
