package ir_test

import (
	"fmt"
	"log"

	"github.com/nngen-go/nngen/ir"
)

func ExampleParse() {
	model, err := ir.Parse("line.toml", []byte(`
		input = [{ name = "x", size = 2 }]
		node.y = { from = "x", units = 1, activation = "relu" }`))
	if err != nil {
		log.Fatal(err)
	}
	weights := map[string][]float64{"y.weight": {2, -1}, "y.bias": {0.5}}
	fmt.Println(model.Forward(weights, []float64{3, 4}))
	// Output: [2.5]
}
