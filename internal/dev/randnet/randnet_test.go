package randnet_test

import (
	"bytes"
	"math"
	"regexp"
	"slices"
	"testing"

	"github.com/nngen-go/nngen/internal/dev/randnet"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/ir"
)

func TestTheSeedsCoverEverything(t *testing.T) {
	seen, key := map[any]bool{}, regexp.MustCompile(`(?m)^\w+ =`)
	for seed := range uint64(900) {
		d := randnet.New(seed)
		seen[d.Loss.Kind] = true
		for _, p := range d.Generate {
			seen[p] = true
		}
		for _, written := range key.FindAll(d.Source, -1) {
			seen[string(written)] = true
		}
		for _, n := range d.Nodes {
			seen[n.Kind], seen[n.Activation], seen[n.Wavelet] = true, true, true
			if n.Kind == desc.Formula {
				for part := range n.Value.All() {
					seen[part.Name] = true
				}
			}
		}
	}
	// Finite differences cannot follow these, whose derivatives pass straight through their steps.
	seen["quantize"], seen["dynamic_quantize"] = true, true
	seen["fft"], seen["ifft"] = true, true // their stages begin at lengths that are too long for the oracle
	requireAll(t, seen, desc.Kinds)
	requireAll(t, seen, desc.Activations)
	requireAll(t, seen, desc.Wavelets)
	requireAll(t, seen, desc.Losses)
	requireAll(t, seen, desc.Products)
	requireAll(t, seen, append(formula.Functions(), "+", "-", "*", "/", "<", "<=", ">", ">=", "==", "!="))
	requireAll(t, seen, []string{
		"like =", "rowwise =", "next =", "window =", "stream =", "stride =", "padding =", "dilation =", "groups =", "transposed =",
		"ceil =", "batched =", "bidirectional =", "reverse =", "last =", "initial =", "reset =", "peephole =", "heads =", "causal =",
	})
}

func requireAll[T any](t *testing.T, seen map[any]bool, wanted []T) {
	t.Helper()
	for _, w := range wanted {
		if !seen[w] {
			t.Errorf("no network has %v", w)
		}
	}
}

func TestNetworksAreRepeatableAndTame(t *testing.T) {
	for seed := range uint64(300) {
		d := randnet.New(seed)
		if !bytes.Equal(d.Source, randnet.New(seed).Source) {
			t.Fatalf("seed %d gave two networks", seed)
		}
		x := make([]float64, d.NumInputs())
		for i := range x {
			x[i] = math.Sin(float64(seed) + 3*float64(i))
		}
		y := ir.Lower(d).Forward(randnet.Weights(d, seed), x)
		if len(y) != d.NumOutputs() || slices.ContainsFunc(y, func(v float64) bool { return !(math.Abs(v) < 100) }) {
			t.Fatalf("seed %d gives %v:\n%s", seed, y, d.Source)
		}
	}
}
