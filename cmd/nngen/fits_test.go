package main

import (
	"fmt"
	"strings"
	"testing"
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
			free, "--optimizer lm --ignore error",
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

func TestDoubtfulFitsSaySo(t *testing.T) {
	d := decayDesk(t, "a = 5, b = 0.3, c = 0")
	d.holds(d.notes("train decay.toml --ignore error --validation 0"), "may not be at a minimum", `"lm"`)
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
