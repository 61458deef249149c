package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const memory = `weights = "net.safetensors"
window = 32
input = [{ name = "u", size = 1 }]
node.memory = { kind = "gru", from = "u", units = 16, stream = true }
node.y = { from = "memory", units = 1 }
train = { data = "t.csv", target = "y" }
`

// laggingSystem answers its input four steps late, and forgets a fifth of its state in each.
func laggingSystem(rows int, seed uint64, target func(step int, y float64) string) string {
	random, text := rand.New(rand.NewPCG(seed, 0)), []string{"u,y"}
	us, y := make([]float64, 4), 0.0
	for step := range rows {
		us, y = append(us, 2*random.Float64()-1), 0.8*y+math.Tanh(2*us[step])
		text = append(text, fmt.Sprint(us[len(us)-1], ",", target(step, y)))
	}
	return strings.Join(text, "\n")
}

func everyStep(_ int, y float64) string { return fmt.Sprint(y) }

func TestAStreamLearnsADelayAndAMemory(t *testing.T) {
	d := newDesk(t)
	d.write("net.toml", memory)
	d.write("t.csv", laggingSystem(5000, 1, everyStep))
	d.write("new.csv", laggingSystem(40_000, 2, everyStep)) // more than goes to the worker at a time
	d.holds(d.run("train net.toml"), "(4500 rows)", "(500 rows)")
	if got := d.figures("eval net.toml new.csv --importance"); !(got.R2 > 0.99) || !(got.Importance[0].RMSE > 1) {
		t.Errorf("got %+v", got)
	}

	d.write("short.csv", "u\n1\n-1\n0.5\n")
	d.write("gap.csv", "u\n1\n\n-1\n0.5\n")
	if got, want := d.predict("net.toml gap.csv"), d.predict("net.toml short.csv"); got[2][0] != "NaN" || !slices.Equal(got[4], want[3]) {
		t.Errorf("an empty row was taken for a step: %v, want %v", got, want)
	}
	if got := d.figures("crossval net.toml --folds 2 --epochs 100"); !(got.R2 > 0.9) {
		t.Errorf("cross-validation gives %+v", got)
	}
}

// Its raw input would saturate every gate, were the weights that read it not made to suit.
func TestAStreamLearnsInLargeUnits(t *testing.T) {
	d := newDesk(t)
	d.write("net.toml", memory)
	d.write("t.csv", regexp.MustCompile(`(\.\d+),`).ReplaceAllString(laggingSystem(2000, 1, everyStep), "${1}e4,"))
	d.holds(d.notes("train net.toml --epochs 1"), "standardize = true")
	d.edit("net.toml", "size = 1", "size = 1, standardize = true")
	d.run("train net.toml --epochs 150")
	if got := d.figures("eval net.toml t.csv"); !(got.R2 > 0.99) {
		t.Errorf("got %+v", got)
	}
}

// Were such rows skipped, the steps that are left would be those of another system.
func TestAStreamStepsThroughRowsWithoutATarget(t *testing.T) {
	d := newDesk(t)
	everyThird := func(spell func(float64) any) func(int, float64) string {
		return func(step int, y float64) string { return map[bool]string{true: fmt.Sprint(spell(y))}[step%3 == 0] }
	}
	d.write("net.toml", memory)
	d.write("t.csv", laggingSystem(3000, 1, everyThird(func(y float64) any { return y })))
	d.holds(d.notes("train net.toml --epochs 200"), "2000 rows without a target", "steps through")
	if got := d.figures("eval net.toml t.csv"); got.Rows != 1000 || !(got.R2 > 0.97) {
		t.Errorf("got %+v", got)
	}

	d.write("net.toml", strings.Replace(memory, "units = 1 }", `units = 2, activation = "softmax" }`, 1)+`loss.kind = "cross_entropy"`)
	d.write("t.csv", laggingSystem(3000, 1, everyThird(func(y float64) any { return y > 0 })))
	d.run("train net.toml --epochs 200")
	if got := d.figures("eval net.toml t.csv"); got.Rows != 1000 || !(got.Accuracy > 0.93) {
		t.Errorf("got %+v", got)
	}
}

func TestWhatAStreamCannotDoIsRefused(t *testing.T) {
	d := newDesk(t)
	d.write("net.toml", memory)
	d.write("t.csv", laggingSystem(50, 1, everyStep))
	d.refuses("train net.toml --optimizer lbfgs --split random", "net.toml:6:", "remove split")
	d.write("net.toml", memory+`loss = { kind = "formula", value = "sum(abs(output - target))" }`)
	d.refuses("train net.toml", "net.toml:2:", "32 rows", "only 18")
	d.write("t.csv", "u,y\n1,\n2,\n")
	d.refuses("train net.toml", "no row has a target")
}

// madeRows gives each row a label and some numbers.
func madeRows(rows, width int, seed uint64, row func(random *rand.Rand, x []float64) (target any)) string {
	random, text := rand.New(rand.NewPCG(seed, 0)), "y"
	for i := range width {
		text += fmt.Sprint(",c", i)
	}
	lines := []string{text}
	for range rows {
		x := make([]float64, width)
		target := row(random, x)
		lines = append(lines, fmt.Sprint(target, ",", strings.ReplaceAll(strings.Trim(fmt.Sprint(x), "[]"), " ", ",")))
	}
	return strings.Join(lines, "\n")
}

const classifies = `
loss.kind = "cross_entropy"
train = { data = "t.csv", target = "y" }
`

func TestAnImageClassifier(t *testing.T) {
	d := newDesk(t)
	stroke := func(random *rand.Rand, x []float64) any {
		for i := range x {
			x[i] = float64(random.IntN(100))
		}
		kind, at := random.IntN(3), 8*random.IntN(6)+random.IntN(6)
		for i := range 3 {
			x[at+i*[]int{1, 8, 9}[kind]] = 255
		}
		return []string{"flat", "upright", "slanted"}[kind]
	}
	d.write("t.csv", madeRows(600, 64, 1, stroke))
	d.write("new.csv", madeRows(300, 64, 2, stroke))
	d.write("net.toml", `input = [{ name = "image", shape = [1, 8, 8], standardize = true }]
node.strokes = { kind = "conv", from = "image", channels = 8, kernel = 3, activation = "relu" }
node.anywhere = { kind = "pool", from = "strokes", kernel = 6 }
node.y = { from = "anywhere", units = 3, activation = "softmax" }`+classifies)
	d.run("train net.toml --epochs 100")
	if got := d.figures("eval net.toml new.csv"); !(got.Accuracy > 0.98) {
		t.Errorf("got %+v", got)
	}
	if scales := slices.Compact(d.weights("net.toml", "net.safetensors")["image.scale"]); len(scales) != 1 {
		t.Errorf("the pixels of one channel have the scales %v", scales)
	}
}

// The label tells whether the token 1 comes before the token 2.
func TestSequencesOfIds(t *testing.T) {
	order := func(random *rand.Rand, x []float64) any {
		for i, token := range random.Perm(len(x)) {
			x[i] = float64(token)
		}
		return slices.Index(x, 1) < slices.Index(x, 2)
	}
	d := newDesk(t)
	d.write("t.csv", madeRows(500, 7, 1, order))
	d.write("new.csv", madeRows(300, 7, 2, order))
	d.write("net.toml", `input = [{ name = "tokens", size = 7 }]
node.words = { kind = "embedding", from = "tokens", count = 7, units = 8 }
node.seen = { kind = "attention", from = "words", heads = 2, causal = true }
node.read = { kind = "lstm", from = "seen", units = 8, last = true }
node.y = { from = "read", units = 2, activation = "softmax" }`+classifies)
	d.run("train net.toml --epochs 60")
	if got := d.figures("eval net.toml new.csv"); !(got.Accuracy > 0.97) {
		t.Errorf("got %+v", got)
	}
	d.write("bad.csv", "y,c0,c1,c2,c3,c4,c5,c6\ntrue,0,1,2,3,4,5,6\nfalse,0,1,7,3,4,5,6\n")
	d.refuses("predict net.toml bad.csv", "bad.csv:3:", `"c2" is 7`, "0 to 6")
	d.edit("bad.csv", ",7,", ",,")
	d.refuses("train net.toml --data bad.csv", "bad.csv:3:", `"c2" is missing`)
}

// A force is the slope of an energy, which is made even by one network that reads both x and −x.
func TestTrainingThroughADerivativeAndSharedWeights(t *testing.T) {
	d := newDesk(t)
	d.write("t.csv", madeRows(200, 1, 1, func(random *rand.Rand, x []float64) any {
		x[0] = 2 * random.Float64()
		return -math.Sin(x[0])
	}))
	d.write("net.toml", `input = [{ name = "x", size = 1 }]
node.mirror = { kind = "formula", value = "-x" }
node.left = { from = "x", units = 6, activation = "tanh" }
node.right = { like = "left", from = "mirror" }
node.force = { kind = "formula", value = "-grad(dot(k, left + right), x)", params = { k = { shape = [6] } } }
train = { data = "t.csv", target = "y" }`)
	d.run("train net.toml")
	d.write("new.csv", "c0\n-1\n")
	d.near("the force on the side that was never seen", d.predict("net.toml new.csv")[1][0], math.Sin(1), 0.02)
}
