package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/dev/randnet"
	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/onnx/textmodel/texttest"
)

// In this network, touchy reads one value that is so large that 8 bits leave nothing of the others.
const touchyNetwork = `
weights = "net.safetensors"
input = [{ name = "x", size = 32 }]
[node]
calm = { from = "x", units = 32, activation = "tanh" }
spiked = { kind = "formula", value = "concat(calm, [1e4])" }
touchy = { from = "spiked", units = 32 }
y = { from = "touchy", units = 1 }
[train]
target = "y"
`

func TestQuantizingSparesWhatWouldLoseMost(t *testing.T) {
	d := newDesk(t)
	d.write("net.toml", touchyNetwork)
	d.refuses("quantize net.toml -o small.toml", "net.safetensors does not exist")
	net, err := desc.Load("net.toml")
	if err == nil {
		err = weightfile.Write("net.safetensors", net, randnet.Weights(net, 1))
	}
	if err != nil {
		t.Fatal(err)
	}
	var rows strings.Builder
	random := rand.New(rand.NewPCG(1, 2))
	for row := range 51 {
		for column := range 32 {
			if row == 0 {
				fmt.Fprint(&rows, "x", column, ",")
			} else {
				fmt.Fprint(&rows, random.NormFloat64(), ",")
			}
		}
		rows.WriteString(map[bool]string{true: "y\n", false: "1\n"}[row == 0])
	}
	d.write("t.csv", rows.String())
	d.write("narrow.csv", "a,b\n1,2\n")
	for flags, want := range map[string]string{
		"":                                   "with -o",
		"-o net.toml":                        "net.toml would be overwritten",
		"-o t.csv t.csv --force":             "t.csv would be overwritten",
		"-o small.toml narrow.csv":           "narrow.csv",
		"-o small.toml --floats clam":        `no node "clam"`,
		"-o small.toml --max-error 1":        "needs DATA",
		"-o small.toml t.csv --max-error -1": "0 or more",
	} {
		d.refuses("quantize net.toml "+flags, want)
	}

	d.holds(d.notes("quantize net.toml -o small.toml"), "not measured")
	d.holds(d.read("small.toml"), `stored.weight = { type = "int8", dynamic = true }`)
	d.holds(d.run("quantize net.toml -o small.toml --floats calm"), "in 8 bits: 1 tensor")
	d.holds(d.run("quantize net.toml -o small.toml t.csv --max-error 10"), "kept in floats", "touchy.weight", "on 50 rows", "in 8 bits: 1 tensor", "after:  RMSE")
	if small := d.weights("small.toml", "small.safetensors"); small["calm.weight_scale"] == nil || small["touchy.weight_scale"] != nil {
		t.Errorf("it wrote\n%s", d.read("small.toml"))
	}
	d.refuses("prune small.toml -o smaller.toml --data t.csv", "prune the network in floats")
	d.write("bare.toml", strings.Replace(d.read("small.toml"), "small.safetensors", "bare.safetensors", 1))
	d.refuses("train bare.toml --data t.csv", "calm.weight is stored as int8", "no weights file gives it values")
	d.write("small.toml", d.read("small.toml")+"# mine\n")
	d.refuses("quantize net.toml -o small.toml", "small.toml exists, and is not as quantize wrote it")
}

func TestQuantizingKeepsTheTokenizer(t *testing.T) {
	d := textDesk(t, texttest.Model("embed"), "")
	d.write("none.txt", "\n\n")
	d.refuses("quantize tiny.toml -o small.toml none.txt", "none.txt: there is no text in it")
	d.write("lines.txt", "red green\nblue\n")
	d.holds(d.run("quantize tiny.toml -o out/small.toml lines.txt"), "on 2 texts", "cosine with the floats: 1.0000")
	d.holds(d.read("out/small.toml"), "[text]", `tokenizer = "small.tokenizer.json"`)
	if d.read("out/small.tokenizer.json") != d.read("tiny.tokenizer.json") {
		t.Error("the tokenizer has changed")
	}
}
