package vector

import (
	"testing"

	"github.com/nngen-go/nngen/ir/graph"
)

func TestEachPrimitiveIsOneOperationOrHasARecipe(t *testing.T) {
	for op := range graph.Elementwise.Ops() {
		if _, isPlain := plain[op]; isPlain == (recipes[op] != nil) {
			t.Errorf("%v must be in either plain or recipes", op)
		}
	}
}
