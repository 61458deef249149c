package session

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/dev/randnet"
	"github.com/nngen-go/nngen/internal/driver/generate"
	"github.com/nngen-go/nngen/internal/driver/worker"
	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/fit"
	"github.com/nngen-go/nngen/internal/training/score"
)

var (
	networks  = flag.Uint64("networks", 8, "how many random networks to train")
	firstSeed = flag.Uint64("first", 0, "the seed of the first")
)

func must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

// trained is a description after training, with what its worker computed for each row of the table.
type trained struct {
	d      *desc.Description
	xs, ys [][]float64
}

// TestGeneratedPackagesComputeWhatWasTrained goes from train through the weights file to gen.
// The optional keys change the layout of the generated package, and some that of the worker.
func TestGeneratedPackagesComputeWhatWasTrained(t *testing.T) {
	wide := must(desc.Parse("wide.toml", []byte(`input = [{ name = "x", size = 4 }]
node.hidden = { from = "x", units = 32, activation = "tanh" }
node.y = { from = "hidden", units = 3 }`)))
	all := []trained{trainBriefly(t, wide, rand.New(rand.NewPCG(0, 0)))}
	for seed := *firstSeed; seed < *firstSeed+*networks; seed++ {
		options := randnet.Options{MaxNodes: 3, Precision: desc.Precisions[seed%2]}
		if d := options.New(seed); slices.ContainsFunc(d.Tensors(), func(t desc.Tensor) bool { return !t.Frozen }) {
			all = append(all, trainBriefly(t, d, rand.New(rand.NewPCG(seed, 0))))
		}
	}
	for i, got := range predictByPackages(t, all) {
		for row, want := range all[i].ys {
			if !slices.EqualFunc(got[row], want, func(a, b float64) bool { return math.Abs(a-b) <= 1e-4*max(1, math.Abs(b)) }) {
				t.Errorf("row %d: the package gives %v, and training gave %v, for\n%s", row, got[row], want, all[i].d.Source)
				break
			}
		}
	}
}

// trainBriefly gives d a random table and random optional keys, and leaves its weights in a file.
func trainBriefly(t *testing.T, d *desc.Description, random *rand.Rand) trained {
	dir, either := t.TempDir(), func() bool { return random.IntN(2) == 0 }
	d.Train = desc.Train{Data: "rows.csv", Epochs: new(3), Validation: new(0.0), Optimizer: string(fit.Adam)}
	if d.Loss.Kind == desc.SSE && !d.HasState() && either() {
		d.Train.Optimizer = string(fit.LM)
	}
	d.Generate = []desc.Product{desc.GenForward}
	if either() {
		d.Generate = append(d.Generate, desc.GenCodec)
	}
	d.Backends = []desc.Backend{}
	if either() {
		d.Backends = []desc.Backend{desc.AVX2, desc.NEON}
	}
	if either() {
		d.Weights = "named.safetensors"
	}
	if either() {
		for i := range d.NumInputs() {
			d.Columns = append(d.Columns, desc.Column{Name: fmt.Sprint("in", i)})
		}
	}
	var labels []string
	d.Train.Target = numbered("out", d.NumOutputs())
	if d.NumOutputs() > 1 && d.NumOutputs() < 20 && either() {
		labels, d.Train.Target = numbered("label", d.NumOutputs()), []string{"class"}
		if either() {
			d.Labels = labels
		}
	}
	result := trained{d: must(desc.Parse(filepath.Join(dir, d.Path), desc.Format(d, nil)))}
	d, result.xs = result.d, writeRandomTable(t, result.d, labels, random)

	s, err := Start(t.Context(), d, must(Load(t.Context(), d)), nil)
	if err != nil {
		t.Fatalf("%v\n%s", err, d.Source)
	}
	defer s.Close()
	outcome, err := s.Fit(t.Context(), Options(d.Train))
	if err == nil {
		_, err = s.Save(WeightsPath(d), outcome)
	}
	if err == nil {
		err = s.Each(s.Data.Train, func(r score.Row) { result.ys = append(result.ys, slices.Clone(r.Outputs)) })
	}
	if err != nil || len(result.ys) != len(result.xs) {
		t.Fatalf("%d outputs, %v\n%s", len(result.ys), err, d.Source)
	}
	return result
}

func numbered(stem string, n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprint(stem, i))
	}
	return names
}

func writeRandomTable(t *testing.T, d *desc.Description, labels []string, random *rand.Rand) (xs [][]float64) {
	draw := func(n int) (values []float64) {
		for range n {
			values = append(values, 0.45*random.Float64()) // also as an id
		}
		return values
	}
	lines := []string{strings.Join(append(numbered("in", d.NumInputs()), d.Train.Target...), " ")}
	for row := range 40 {
		var target any = draw(d.NumOutputs())
		if labels != nil {
			target = labels[row%len(labels)]
		}
		xs = append(xs, draw(d.NumInputs()))
		lines = append(lines, fmt.Sprint(xs[row], " ", target))
	}
	text := strings.NewReplacer(" ", ",", "[", "", "]", "").Replace(strings.Join(lines, "\n"))
	if err := os.WriteFile(d.Resolve(d.Train.Data), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return xs
}

// predictByPackages embeds each weights file in a package, and runs them all in one program.
func predictByPackages(t *testing.T, all []trained) (ys [][][]float64) {
	files, imports, calls := map[string][]byte{}, "", ""
	for i, n := range all {
		pkg, described := fmt.Sprint("net", i), *n.d
		described.Weights = filepath.Base(WeightsPath(n.d))
		for name, data := range must(generate.Files(&described, must(weightfile.Read(WeightsPath(n.d), n.d)), pkg)) {
			files[pkg+"/"+name] = data
		}
		predict := pkg + ".Predict"
		if n.d.HasState() {
			predict = "stepper(" + pkg + ".Step)"
		}
		imports += fmt.Sprintf("\t%q\n", worker.Module+"/"+pkg)
		calls += fmt.Sprintf("\t\trun(%s, %q),\n", predict, must(json.Marshal(n.xs)))
	}
	files["main.go"] = fmt.Appendf(nil, predictorSource, imports, calls)
	if err := json.Unmarshal(must(exec.Command(must(worker.Build(t.Context(), files))).Output()), &ys); err != nil {
		t.Fatal(err)
	}
	return ys
}

const predictorSource = `package main

import (
	"encoding/json"
	"os"

%s)

func stepper[S, X, Y any](step func(*S, *X) Y) func(*X) Y {
	state := new(S)
	return func(x *X) Y { return step(state, x) }
}

func run[X, Y any](predict func(*X) Y, rows string) (ys []Y) {
	var xs []X
	json.Unmarshal([]byte(rows), &xs)
	for i := range xs {
		ys = append(ys, predict(&xs[i]))
	}
	return ys
}

func main() {
	json.NewEncoder(os.Stdout).Encode([]any{
%s	})
}
`
