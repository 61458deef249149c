package main

import (
	"fmt"
	"math"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/driver/generate"
	"github.com/nngen-go/nngen/internal/driver/worker"
)

// With one value of x, a classifier can only learn each label's share.
func TestLabelsOnLogits(t *testing.T) {
	d := newDesk(t)
	files, calls := map[string][]byte{}, ""
	for name, c := range map[string]struct {
		units                int
		top, labels, predict string
		chance               float64 // of the last label
	}{
		"lone":    {1, `labels = ["a", "b"]`, "aabbb", "b", 0.6},
		"careful": {1, `labels = ["a", "b"]` + "\nthreshold = { a = 0.3 }", "aabbb", "a", 0.6},
		"below":   {3, `labels = ["a", "b", "c"]` + "\nthreshold = { c = 0.15 }", "aaabc", "c", 0.2},
		"above":   {3, `labels = ["a", "b", "c"]` + "\nthreshold = { a = 0.65 }", "aaabbbbbcc", "b", 0.2},
		"words":   {1, "", "aabbb", "b", 0.6},
	} {
		d.write(name+".csv", "x,kind\n0,"+strings.Join(strings.Split(c.labels, ""), "\n0,"))
		d.write(name+".toml", fmt.Sprintf(`weights = "%s.safetensors"
generate = "forward"
backends = []
%s
input = [{ name = "x", size = 1 }]
node.y = { from = "x", units = %d }
train = { data = "%[1]s.csv", target = "kind", optimizer = "lbfgs", validation = 0 }`, name, c.top, c.units))
		d.run("train " + name + ".toml")
		d.run("train " + name + ".toml --start " + name + ".safetensors")
		rows := d.predict(name + ".toml " + name + ".csv")
		d.holds(rows[0][c.units], "p_")
		d.near(name+"'s last chance", rows[1][c.units], c.chance, 1e-3)
		if rows[1][0] != c.predict {
			t.Errorf("%s predicts %v", name, rows[1])
		}
		if c.top == "" {
			continue
		}
		pkg, err := generate.Prepare(generate.Request{Path: name + ".toml"})
		if err != nil {
			t.Fatal(err)
		}
		for file, text := range pkg.Files {
			files[name+"/"+file] = text
		}
		files[name+".go"] = fmt.Appendf(nil, "package main\nimport %q\nfunc init() { print(%s.Classify(new(%[2]s.Input)) == %q) }", worker.Module+"/"+name, name, c.predict)
		calls += "true"
	}
	files["main.go"] = []byte("package main\nfunc main() {}")
	program, err := worker.Build(t.Context(), files)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := exec.CommandContext(t.Context(), program).CombinedOutput(); string(got) != calls {
		t.Errorf("the packages agree: %s, %v", got, err)
	}
	d.holds(d.run("explain below.toml"), "cross_entropy")
	logits := d.weights("below.toml", "below.safetensors")["y.bias"]
	d.near("the gap between two logits", fmt.Sprint(logits[0]-logits[1]), math.Log(3), 1e-2)

	// A sum of squares that is asked for stays, also once the description no longer asks.
	before := d.read("lone.toml")
	d.write("lone.toml", before+"\nloss.kind = 'sse'")
	d.run("train lone.toml")
	d.write("lone.toml", before)
	d.run("train lone.toml --start lone.safetensors")
	d.near("the lone output", fmt.Sprint(d.weights("lone.toml", "lone.safetensors")["y.bias"][0]), 0.6, 1e-3)
	d.near("its prediction", d.predict("lone.toml lone.csv")[1][1], 0.6, 1e-3)
}

func TestColumnsGoToTheInputsAndOutputsOfTheirNames(t *testing.T) {
	d := newDesk(t)
	d.write("net.toml", `precision = "float64"
weights = "net.safetensors"
outputs = ["rise", "other"]
input = [{ name = "T", size = 1 }, { name = "q", size = 1 }]
node.rise = { kind = "formula", value = "a*T", params = { a = 1 } }
node.other = { kind = "formula", value = "b*q", params = { b = 1 } }
train = { data = "t.csv", target = ["fall", "Rise"], optimizer = "lm" }`)
	d.write("t.csv", "load,temperature,fall,rise\n1,5,-3,10\n2,7,-6,14\n4,1,-12,2\n")
	d.holds(d.notes("train net.toml"), `T reads "temperature", q reads "load"`)
	d.run("train net.toml --start net.safetensors --target 3,4")
	d.keeps("net.safetensors", map[string][]float64{"rise.a": {2}, "other.b": {-3}}, "rise.a", "other.b")
	if rows := d.predict("net.toml t.csv"); !slices.Equal(rows[0], []string{"rise", "fall"}) || d.eval("net.toml t.csv").RMSE > 1e-6 {
		t.Errorf("got %v", rows)
	}
	d.run("gen net.toml")
}

func TestABoundedOutputReachesItsTargetsAndKeepsItsBound(t *testing.T) {
	d := newDesk(t)
	d.write("far.csv", "x\n-1e3\n")
	for _, c := range []struct {
		activation string
		of         func(x float64) float64
		far        float64
	}{
		{"softplus", func(x float64) float64 { return 50 * math.Exp(3*x-3) }, 0},
		{"softplus", func(x float64) float64 { return 1000 + 10*x }, 0},
		{"2 + exp(x)", func(x float64) float64 { return 2 + 50*math.Exp(3*x) }, 2},
		{"sigmoid", func(x float64) float64 { return 1 / (1 + math.Exp(3-6*x)) }, 0},
		{"sigmoid", func(x float64) float64 { return 100 / (1 + math.Exp(3-4*x)) }, 0},
		{"tanh", func(x float64) float64 { return 300 + 20*x }, 297.5},
	} {
		d.write("net.toml", fmt.Sprintf(`input = [{ name = "x", size = 1, standardize = true }]
node.y = { from = "x", units = 1, activation = %q, standardize = true }
train = { data = "t.csv", target = "y", optimizer = "lbfgs", validation = 0 }`, c.activation))
		d.write("t.csv", madeTable("x,y", 200, func(x, _ float64) string { return fmt.Sprint(x, ",", c.of(x)) }))
		d.run("train net.toml")
		if score := d.eval("net.toml t.csv"); !(score.R2 > 0.98) {
			t.Errorf("%s gives %+v", c.activation, score)
		}
		d.near("the bound of "+c.activation, d.predict("net.toml far.csv")[1][0], c.far, 0.5)
	}
}
