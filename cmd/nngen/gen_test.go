package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"
)

const neuron = `
input = [{ name = "x", size = 2 }]
node.y = { from = "x", units = 1 }
`

func TestGenFlags(t *testing.T) {
	d := newDesk(t)
	d.write("net.toml", neuron)
	const line = "gen net.toml -o out --package neuron --precision float64 --mode forward"
	d.refuses(line+" --check", "nn_model.go: missing")
	d.holds(d.run(line), "wrote package neuron to out")
	d.holds(d.read("out/nn_model.go"), "package neuron", "[NumInputs]float64", "--precision float64 --mode forward")
	d.run(line + " --check")
	d.refuses("gen net.toml -o out --check", "nn_model.go: stale")
	d.refuses("gen", "usage: nngen gen NET.toml")
}

func TestOtherFilesInADescriptionsPlace(t *testing.T) {
	d := newDesk(t)
	d.refuses("gen net.toml", "give the path of a description")
	d.refuses("gen .", "give the path of a description")
	d.refuses("gen iris.csv", "nngen init")
	d.refuses("explain model.onnx", "nngen import")
}

func TestEveryCommandHasExamples(t *testing.T) {
	for _, cmd := range newRootCommand().Commands() {
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("the help of %s has no example of it", cmd.Name())
		}
	}
}

func TestInterruptedGenWritesNothing(t *testing.T) {
	d := newDesk(t)
	d.write("net.toml", neuron)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, _, err := d.try(ctx, "gen net.toml")
	if _, statErr := os.Stat("net"); err == nil || !errors.Is(statErr, fs.ErrNotExist) {
		t.Errorf("gen gave the error %v, and its folder %v", err, statErr)
	}
}

func TestVersion(t *testing.T) {
	d := newDesk(t)
	d.holds(d.run("version"), "nngen version ", d.run("--version"))
}
