package ir

import (
	"slices"
	"testing"

	"github.com/nngen-go/nngen/internal/frontend/formula"
)

func TestEachFunctionHasOneLowering(t *testing.T) {
	for _, name := range formula.Calls() {
		if lookUp(name) == nil {
			t.Errorf("%s has no definition, no row in functions and no primitive of its name", name)
		}
	}
	for name := range functions {
		if !slices.Contains(formula.Calls(), name) {
			t.Errorf("no formula can call %s", name)
		}
		if formula.Defined(name) != nil {
			t.Errorf("%s has a row in functions, which hides its definition", name)
		}
	}
}
