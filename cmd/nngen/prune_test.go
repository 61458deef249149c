package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// present counts the weights of a file that are not zero.
func (d desk) present(name string) (count int) {
	for _, values := range d.weights(name+".toml", name+".safetensors") {
		count += len(slices.DeleteFunc(values, func(v float64) bool { return v == 0 }))
	}
	return count
}

func TestPruningAClassifier(t *testing.T) {
	d := newDesk(t)
	d.write("t.csv", madeTable("u,v,place", 600, func(u, v float64) string {
		return fmt.Sprint(u, ",", v, ",", map[bool]string{true: "in", false: "out"}[math.Hypot(u-0.5, v-0.5) < 0.35])
	}))
	d.run("init t.csv --target place --hidden 64")
	d.refuses("prune t.toml -o small.toml", "t.safetensors does not exist", "nngen train")
	d.run("train t.toml --epochs 100")
	old := d.read("t.toml") + d.read("t.safetensors")

	for flags, want := range map[string]string{
		"":                            "with -o",
		"-o t.toml":                   "t.toml would be overwritten",
		"-o t.net":                    "t.safetensors would be overwritten",
		"-o small.safetensors":        "names the description",
		"-o small.toml --sparsity 80": "such as 0.8",
		"-o small.toml --max-drop -1": "0 or more",
	} {
		d.refuses("prune t.toml "+flags, want)
	}
	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := d.try(interrupted, "prune t.toml -o small.toml"); err == nil {
		t.Error("an interrupted run succeeded")
	}
	if _, err := os.Stat("small.toml"); err == nil {
		t.Error("a failed run wrote a description")
	}

	printed := d.run("prune t.toml -o out/small.toml --sparsity 0.75")
	if !regexp.MustCompile(`(?s)before .* \d+ ns +accuracy.*after .* \d+ ns +accuracy.*removed`).MatchString(printed) {
		t.Errorf("it printed\n%s", printed)
	}
	const scaling = 4
	if before, after := d.present("t")-scaling, d.present("out/small")-scaling; after > before/4 {
		t.Errorf("%d of %d weights are left", after, before)
	}
	if before, after := d.eval("t.toml t.csv"), d.eval("out/small.toml t.csv"); after.Accuracy < max(0.95, before.Accuracy-0.02) {
		t.Errorf("the score went from %+v to %+v", before, after)
	}
	if len(d.read("out/small.safetensors")) > len(d.read("t.safetensors"))*3/4 || d.read("t.toml")+d.read("t.safetensors") != old {
		t.Error("the new weights file is not smaller, or the old files changed")
	}
	d.run("train out/small.toml --start out/small.safetensors --epochs 1")
}

// Without hidden units, only links can go: first those of inputs that do not matter, and no others.
func TestPruningLinks(t *testing.T) {
	d := newDesk(t)
	d.write("t.csv", madeTable("u,v,a,b,c,y", 400, func(u, v float64) string {
		noise := func(k float64) float64 { return math.Sin(k * 1e4 * (u + v)) }
		return fmt.Sprint(u, ",", v, ",", noise(1), ",", noise(2), ",", noise(3), ",", 3*u-2*v+0.1*noise(4))
	}))
	d.write("t.toml", `weights = "t.safetensors"
input = [{ name = "x", size = 5 }]
node.y = { from = "x", units = 1 }
train = { data = "t.csv", target = "y", optimizer = "lm" }`)
	d.run("train t.toml")
	d.run("prune t.toml -o small.toml --max-drop 5")
	d.holds(d.read("small.toml"), "sparse = true")
	if w := d.weights("small.toml", "small.safetensors")["y.weight"]; math.Abs(w[0]-3) > 0.1 || math.Abs(w[1]+2) > 0.1 || w[2] != 0 || w[3] != 0 || w[4] != 0 {
		t.Errorf("the links are %v", w)
	}
	d.refuses("prune small.toml -o smaller.toml", "every further cut costs more")
	if _, notes, err := d.try(t.Context(), "prune t.toml -o small.toml --validation 0"); err != nil ||
		!strings.Contains(notes, "stopped short of 80%") || !strings.Contains(notes, "training rows") {
		t.Errorf("got %q, %v", notes, err)
	}
	d.write("t.toml", strings.Replace(d.read("t.toml"), "units = 1", "units = 1, frozen = true", 1))
	d.refuses("prune t.toml -o smaller.toml", "nothing to prune")
}

// One row in nine is positive, and two of ten columns tell which. No network beats the accuracy of
// always answering no, so only the ranking of new rows shows whether pruning has learnt the noise.
func TestPruningANoisyTable(t *testing.T) {
	d := newDesk(t)
	random := rand.New(rand.NewPCG(1, 1))
	row := func(_, _ float64) string {
		var x [10]float64
		cells := ""
		for i := range x {
			x[i] = random.NormFloat64()
			cells += fmt.Sprintf("%.3f,", x[i])
		}
		return cells + fmt.Sprint(random.Float64() < 1/(1+math.Exp(2.6-x[0]+0.8*x[1])))
	}
	d.write("t.csv", madeTable("a,b,c,d,e,f,g,h,i,j,late", 1200, row))
	d.write("new.csv", madeTable("a,b,c,d,e,f,g,h,i,j,late", 3000, row))
	d.run("init t.csv --target late --hidden 64")
	d.run("train t.toml")
	d.run("prune t.toml -o small.toml")
	before, after := d.figures("eval t.toml new.csv"), d.figures("eval small.toml new.csv")
	if whole, left := d.present("t"), d.present("small"); left > whole/3 || !(after.AUC > before.AUC-0.02) {
		t.Errorf("%d weights had an AUC of %.3f, and %d have %.3f", whole, before.AUC, left, after.AUC)
	}
}

func TestPruningAStreamWithNamedWeights(t *testing.T) {
	d := newDesk(t)
	d.write("t.csv", madeTable("a,b,constant,y", 100, plane))
	d.write("t.toml", `input = [{ name = "x", size = 3, standardize = true }]
		node.memory = { kind = "rnn", from = "x", units = 4, stream = true }
		node.y = { from = "memory", units = 1, standardize = true }
		weight_names.head = "y"
		train = { data = "t.csv", target = "y", epochs = 2 }`)
	d.run("train t.toml")
	if printed := d.run("prune t.toml -o small.toml --sparsity 0.02"); !regexp.MustCompile(`(?s)Step.*after .* \d+ ns`).MatchString(printed) {
		t.Errorf("it printed\n%s", printed)
	}
	d.holds(d.read("small.safetensors"), `"head.weight"`)
}
