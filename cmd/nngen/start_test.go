package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// importInto writes the weights of net.toml as another program would: each is made from its number.
func (d desk) importInto(path string) map[string][]float64 {
	d.Helper()
	description, err := desc.Load("net.toml")
	if err != nil {
		d.Fatal(err)
	}
	weights := map[string][]float64{}
	for _, t := range description.Tensors() {
		for i := range t.Len() {
			weights[t.Name()] = append(weights[t.Name()], math.Round(64*math.Cos(float64(i)))/64)
		}
	}
	description.Train = desc.Train{}
	if err := weightfile.Write(path, description, weights); err != nil {
		d.Fatal(err)
	}
	return weights
}

func (d desk) keeps(file string, want map[string][]float64, names ...string) {
	d.Helper()
	got := d.weights("net.toml", file)
	for _, name := range names {
		if !slices.EqualFunc(got[name], want[name], func(a, b float64) bool { return math.Abs(a-b) < 1e-6 }) {
			d.Errorf("%s in %s is %v, want %v", name, file, got[name], want[name])
		}
	}
}

const noStep = " --optimizer sgd --learning-rate 1e-12 --epochs 1"

func TestImportedWeightsAreTheStartAndAreKept(t *testing.T) {
	d := newDesk(t)
	d.write("net.toml", smallNet)
	d.write("t.csv", madeTable("a,b,y", 100, saddle))
	imported := d.importInto("net.safetensors")
	original := d.read("net.safetensors")
	d.holds(d.notes("train net.toml --epochs 20"), "going on from", "kept in net.original.safetensors")
	d.run("train net.toml --epochs 1 --start net.safetensors")
	d.holds(d.run("crossval net.toml --folds 2 --epochs 1"), "100 rows")
	d.run("train net.toml" + noStep)
	d.keeps("net.safetensors", imported, "body.weight", "y.weight", "x.scale")

	d.edit("net.toml", "units = 6", "units = 7")
	d.refuses("train net.toml", "body.weight", `--start ""`)
	d.write("net.toml", smallNet)
	if d.run("train net.toml --start=" + noStep); d.weights("net.toml", "net.safetensors")["body.bias"][0] > 1e-6 {
		t.Error("an empty start draws no new weights")
	}
	if d.read("net.original.safetensors") != original {
		t.Error("the imported weights are lost")
	}
}

func TestFrozenWeightsStay(t *testing.T) {
	d := newDesk(t)
	frozen := strings.Replace(smallNet, "units = 6", "units = 6, frozen = true", 1)
	d.write("net.toml", smallNet)
	d.write("t.csv", madeTable("a,b,y", 100, saddle))
	d.write("other.csv", madeTable("b,a,y", 100, func(u, v float64) string { return saddle(2*u, v) }))
	d.run("train net.toml --epochs 20")
	trained := d.weights("net.toml", "net.safetensors")

	d.write("net.toml", frozen)
	for _, flags := range []string{"--data other.csv", "--start= --seed 2"} {
		d.holds(d.notes("train net.toml --epochs 5 "+flags), `keeping the frozen "body"`)
		d.keeps("net.safetensors", trained, "body.weight", "body.bias", "x.mean", "x.scale")
	}
	d.holds(d.notes("crossval net.toml --folds 2 --epochs 1"), "keeping the frozen", "only the rows")
	d.run("train net.toml --epochs 1 --data other.csv")
	d.holds(d.run("crossval net.toml --folds 2 --epochs 1 --data other.csv"), "100 rows")
	d.write("net.toml", strings.ReplaceAll(frozen, "body", "trunk"))
	d.refuses("train net.toml", "net.toml:3:", "no tensor trunk.weight")

	// Without any file it is a layer of random features, which has learnt from no row.
	d.write("net.toml", strings.Replace(frozen, "net.safetensors", "new.safetensors", 1))
	d.holds(d.notes("train net.toml --epochs 1"), "keeps random ones")
	d.holds(d.run("crossval net.toml --folds 2 --epochs 1"), "100 rows")
}

func TestAFrozenFormulaKeepsItsFitUnlessItsValuesAreEdited(t *testing.T) {
	d := newDesk(t)
	d.write("net.toml", `input = [{ name = "x", size = 1 }]
node.slope = { kind = "formula", value = "k*x", params = { k = 1 } }
node.y = { kind = "formula", value = "slope + c", params = { c = 0 } }
train = { data = "t.csv", target = "y", optimizer = "lm" }`)
	d.write("t.csv", "x,y\n1,5\n2,7\n3,9\n")
	d.run("train net.toml")
	d.edit("net.toml", "k = 1 }", "k = 1 }, frozen = true")
	for range 2 {
		d.run("train net.toml")
		d.keeps("net.safetensors", map[string][]float64{"slope.k": {2}, "y.c": {3}}, "slope.k", "y.c")
	}
	d.edit("net.toml", "k = 1", "k = 3")
	d.run("train net.toml")
	d.keeps("net.safetensors", map[string][]float64{"slope.k": {3}, "y.c": {1}}, "slope.k", "y.c")
}

func TestNewWeightsLackTheLinksThatTheOldOnesDid(t *testing.T) {
	d := newDesk(t)
	d.write("net.toml", strings.Replace(smallNet, "units = 6", "units = 6, sparse = true", 1))
	d.write("t.csv", madeTable("a,b,y", 50, saddle))
	weights := d.importInto("net.safetensors")
	weights["body.weight"][3] = 0
	description, _ := desc.Load("net.toml")
	if err := weightfile.Write("net.safetensors", description, weights); err != nil {
		t.Fatal(err)
	}
	d.run("train net.toml --epochs 3")
	if links := d.weights("net.toml", "net.safetensors")["body.weight"]; slices.Index(links, 0) != 3 {
		t.Errorf("the links are %v", links)
	}
}

// signalled gets a signal after a number of looks at it in training, and so at the same step on any machine.
type signalled struct {
	context.Context
	looks *int
	send  func()
}

func (c signalled) Err() error {
	if savesOnInterrupt.Load() {
		*c.looks--
		if *c.looks == 0 {
			c.send()
		}
	}
	return c.Context.Err()
}

func TestAnInterruptReplacesOnlyWorseWeights(t *testing.T) {
	d := newDesk(t)
	d.write("net.toml", smallNet)
	d.write("t.csv", madeTable("a,b,y", 100, saddle))
	for _, c := range []struct {
		before   string
		signal   syscall.Signal
		replaces bool
	}{
		{noStep, syscall.SIGINT, true}, {"", syscall.SIGINT, false}, {noStep, syscall.SIGTERM, false}, {noStep, syscall.SIGHUP, false},
	} {
		d.run("train net.toml" + c.before)
		old := d.read("net.safetensors")
		savesOnInterrupt.Store(false)
		ctx, cancel := context.WithCancelCause(t.Context())
		_, _, err := d.try(signalled{ctx, new(10), func() { cancel(interruption(c.signal)) }}, "train net.toml")
		aside := os.Remove("net.interrupted.safetensors") == nil
		got := fmt.Sprint(d.read("net.safetensors") != old, !aside, !errors.Is(err, interruption(c.signal)))
		if want := fmt.Sprint(c.replaces, c.replaces, c.replaces); got != want {
			t.Errorf("%+v: replaced, nothing set aside and no failure are %s; the error is %v", c, got, err)
		}
	}
}
