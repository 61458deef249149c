package schedule_test

import (
	"fmt"
	"log"

	"github.com/nngen-go/nngen/schedule"
)

// With few inputs and many outputs, the two Jacobians get different modes.
func ExampleParse() {
	plan, err := schedule.Parse("fan.toml", []byte(`
		generate = ["jacobian_x", "jacobian_w"]
		input = [{ name = "x", size = 2 }]
		node.a = { from = "x", units = 4, activation = "tanh" }
		node.b = { from = "a", units = 2, activation = "tanh" }
		node.y = { from = "b", units = 64 }`), nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range plan.Functions {
		fmt.Printf("%s costs %v forward and %v in reverse: %s\n", f.Name, f.Choice.Forward, f.Choice.Reverse, f.Mode)
	}
	// Output:
	// JacobianX costs 420 forward and 1792 in reverse: forward
	// JacobianW costs 2968 forward and 2176 in reverse: reverse
}
