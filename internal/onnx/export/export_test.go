package export_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/dev/oracle"
	"github.com/nngen-go/nngen/internal/dev/randnet"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/onnx"
	"github.com/nngen-go/nngen/internal/onnx/export"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/ir"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the first random network")
	numSeeds  = flag.Uint64("networks", 40, "how many random networks to export")
	record    = flag.String("record", "", "in place of importing each model, write it to this folder for testdata/compare.py")
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func parsed(format string, args ...any) *desc.Description {
	return must(desc.Parse("net.toml", fmt.Appendf(nil, format, args...)))
}

func encoded(t *testing.T, d *desc.Description, weights oracle.Arrays) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := must(export.Export(d, weights)).Write(&file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// batch is some rows at some sizes. Each row has the inputs and then the states, or the outputs and then the next states.
type batch struct {
	Sizes           map[string]int
	Shapes          [][]int // of the inputs and the states
	Inputs, Outputs [][]float64
}

// draw keeps clear of the kinks on which float32 could fall to the other side, as far as it can.
func draw(d *desc.Description, weights oracle.Arrays, random *rand.Rand, rows int) batch {
	b := batch{Sizes: map[string]int{}}
	for _, s := range d.Sizes {
		b.Sizes[s.Name] = s.Min + random.IntN(s.Max-s.Min+1)/s.Multiple*s.Multiple
	}
	fixed := must(d.At(b.Sizes))
	m, size := ir.Lower(fixed), fixed.NumInputs()
	for _, n := range fixed.Inputs {
		b.Shapes = append(b.Shapes, n.Shape.Ints())
	}
	for _, s := range m.States {
		b.Shapes, size = append(b.Shapes, s.Shape.Ints()), size+s.Shape.Size()
	}
	for tries := 0; len(b.Inputs) < rows; tries++ {
		x := make([]float64, size)
		for i := range x {
			x[i] = float64(2*random.Float32() - 1)
		}
		p := oracle.From(m, weights, x[fixed.NumInputs():], x[:fixed.NumInputs()], make([]float64, fixed.NumOutputs()))
		if p.Margin > 1e-4 || tries > 10 {
			b.Inputs, b.Outputs = append(b.Inputs, x), append(b.Outputs, slices.Concat(p.Value(p.Y), p.Value(p.State)))
		}
	}
	return b
}

// roundTrip exports d, imports that, and compares what both give.
func roundTrip(t *testing.T, d *desc.Description, weights oracle.Arrays, seed uint64) {
	t.Helper()
	for _, values := range weights {
		for i, v := range values {
			values[i] = onnxfile.Float16.Round(v) // which every type of float holds
		}
	}
	file, random := encoded(t, d, weights), rand.New(rand.NewPCG(seed, 5))
	if *record != "" {
		name := filepath.Join(*record, strings.ReplaceAll(t.Name(), "/", "-"))
		batches := must(json.Marshal([]batch{draw(d, weights, random, 1), draw(d, weights, random, 3)}))
		for ending, data := range map[string][]byte{".onnx": file, ".toml": d.Source, ".json": batches} {
			must(0, os.WriteFile(name+ending, data, 0o644))
		}
		return
	}
	b, model := draw(d, weights, random, 1), must(onnxfile.Decode(file, "."))
	options := onnx.Options{Generate: []string{"forward"}}
	for i, p := range model.Graph.Inputs {
		if size, ok := b.Sizes[p.Name]; ok {
			options.Sets = append(options.Sets, fmt.Sprint(p.Name, "=", size))
			continue
		}
		options.Shapes = append(options.Shapes, p.Name+"=1,"+strings.Trim(fmt.Sprint(b.Shapes[i]), "[]"))
	}
	imported, err := onnx.ImportModel(model, "net.onnx", "again.toml", options)
	if err != nil {
		t.Fatalf("%v\n%s", err, d.Source)
	}
	again := oracle.Arrays{}
	for _, tensor := range imported.Description.Tensors() {
		again[tensor.Name()] = slices.Collect(imported.Values(tensor))
	}
	got := ir.Lower(imported.Description).Forward(again, b.Inputs[0])
	if !slices.EqualFunc(got, b.Outputs[0], func(a, b float64) bool { return math.Abs(a-b) <= 1e-5*(1+math.Abs(b)) }) {
		t.Errorf("got %.6g\nwant %.6g\nat %v of\n%s\nas\n%s", got, b.Outputs[0], b.Sizes, d.Source, imported.Description.Source)
	}
}

func TestRandomNetworks(t *testing.T) {
	inFloat64 := randnet.Options{Precision: desc.Float64}.New
	for seed := *firstSeed; seed < *firstSeed+*numSeeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			d := []func(uint64) *desc.Description{randnet.New, inFloat64, randnet.New, randnet.Sized}[seed%4](seed)
			if err := export.Check(d); err != nil && slices.ContainsFunc([]string{"grad", "jacobian", "laplacian"}, d.Calls) {
				t.Skip(err)
			}
			roundTrip(t, d, randnet.Weights(d, seed), seed)
		})
	}
}

func TestStoredTensors(t *testing.T) {
	matrices := []string{"", ", block = 'tensor'", ", block = [1, 3]", ", block = [2, 2]", ", block = [99, 1]", ", dynamic = true"}
	types := []string{"'int8'", "'uint4', zero_point = true", "'int4'", "'uint8', zero_point = 'float'", "'uint8', zero_point = true"}
	count := 0
	for _, c := range []struct {
		node, tensor string
		blocks       []string
	}{
		{"from = 'x'\nunits = 5", "weight", matrices},
		{"from = 'x'\nunits = 5\nrowwise = true", "weight", matrices},
		{"kind = 'gru'\nfrom = 'x'\nunits = 4\nreset = 'before'", "weight_hh", matrices},
		{"kind = 'formula'\nvalue = 'matmul(x, transpose(w)) + sum(take(w, x))'\nparams.w.shape = [5, 7]", "w", matrices},
		{"kind = 'conv'\nfrom = 'x'\nchannels = 6\nkernel = 3\ngroups = 3", "weight", []string{"", ", block = [4, 1, 2]", ", dynamic = true"}},
		{"kind = 'formula'\nvalue = 'matmul(tile(x, 32), w)'\nparams.w.shape = [224, 5]", "w", []string{", block = [32, 1]"}},
		{"kind = 'layernorm'\nfrom = 'x'\nstored.weight = 'float16'", "bias", []string{"", ", block = [4]"}},
	} {
		for _, block := range c.blocks {
			count++
			t.Run(fmt.Sprint(count), func(t *testing.T) {
				d := parsed("[[input]]\nname = 'x'\nshape = [3, 7]\n[node.y]\n%s\nstored.%s = { type = %s%s }", c.node, c.tensor, types[count%len(types)], block)
				weights := randnet.Weights(d, 1)
				for i := range weights["y."+c.tensor+desc.ScaleSuffix] {
					weights["y."+c.tensor+desc.ScaleSuffix][i] /= 100
				}
				roundTrip(t, d, weights, 1)
			})
		}
	}
}

func TestFormulas(t *testing.T) {
	for name, formulas := range map[string][]string{
		"rollout":       {"u = us[0]", "slope = u - tanh(x)*x[::-1]", "y = scan(rk4(slope, x, 0.1), x, u=us)"},
		"fourier":       {"z = fft(us[..., None], axis=0)", "y = ifft(z * z) + ifft(us[..., None])"},
		"count":         {"next = cos(x) + sum(us)/9", "y = scan(next, x, 4) + next"},
		"constant":      {"c = [1, 2]", "y = scan(c/2, c, 3) + x + us"},
		"nested":        {"z = x/2", "inner = scan(sin(z) + x, z, 3)", "y = scan(inner[-1] + us[1], x, 2)"},
		"set outside":   {"z = 2*x", "y = scan(rk4(z*x, x, 0.2) + us[0], z, 3)"},
		"logits":        {"y = log(softmax(900*us, axis=0)[1]) + log(sigmoid(-900*abs(x)))"},
		"stray updates": {"z = scatter(us, 2*x, us[:2])", "y = where(isnan(z), 7, z)"},
		"stray ids":     {"y = where(isnan(take(us, 9*x)), 7, take(us, 9*x)) + sum(scatter_add(us, 9*x, us[:2]))"},
		"transforms":    {"z = fft(us[..., None], axis=0)", "y = ifft(z*x, axis=1) + fft(x[:, None]) + ifft(tile(us, 7, 1)[..., None], axis=0)[:3]"},
		"rounding":      {"y = quantize(us, 0.1, -4, 7) + dynamic_quantize(us, axis=0) + x"},
	} {
		t.Run(name, func(t *testing.T) {
			text := "input = [{ name = 'x', size = 2 }, { name = 'us', shape = [3, 2] }]\n"
			for _, line := range formulas {
				node, value, _ := strings.Cut(line, " = ")
				text += fmt.Sprintf("node.%s = { kind = 'formula', value = %q }\n", node, value)
			}
			roundTrip(t, parsed("%s", text), nil, 1)
		})
	}
}

func TestDerivativesAreRefusedByName(t *testing.T) {
	err := export.Check(parsed(`input = [{ name = "x", size = 2 }]
		node.force = { kind = "formula", value = "grad(sum(x*x), x) + laplacian(sum(x), x)" }
		node.y = { kind = "formula", value = "jacobian(force, x)" }`))
	for _, want := range []string{"net.toml:2: node force: ONNX has nothing for", "grad", "laplacian", "net.toml:3: node y", "jacobian"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error %v lacks %q", err, want)
		}
	}
}
