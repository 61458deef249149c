package randnet_test

import (
	"testing"

	"github.com/nngen-go/nngen/internal/desc"
	"github.com/nngen-go/nngen/internal/formula"
	"github.com/nngen-go/nngen/internal/randnet"
)

func TestTwoHundredSeedsCoverEverything(t *testing.T) {
	seen := map[any]bool{}
	for seed := range uint64(200) {
		d := randnet.New(seed)
		seen[d.Loss.Kind] = true
		for _, n := range d.Nodes {
			seen[n.Kind], seen[n.Activation], seen[n.Wavelet] = true, true, true
			if n.Kind == desc.Formula {
				for part := range n.Value.All() {
					seen[part.Name] = true
				}
			}
		}
	}
	requireAll(t, seen, desc.Kinds)
	requireAll(t, seen, desc.Activations)
	requireAll(t, seen, desc.Wavelets)
	requireAll(t, seen, desc.Losses)
	requireAll(t, seen, append(formula.Functions(), "+", "-", "*", "/"))
}

func requireAll[T any](t *testing.T, seen map[any]bool, wanted []T) {
	t.Helper()
	for _, w := range wanted {
		if !seen[w] {
			t.Errorf("no network has %v", w)
		}
	}
}
