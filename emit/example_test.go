package emit_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/nngen-go/nngen/emit"
	"github.com/nngen-go/nngen/schedule"
)

func ExamplePackage() {
	plan, err := schedule.Parse("line.toml", []byte(`
		generate = ["forward"]
		input = [{ name = "x", size = 2 }]
		node.y = { from = "x", units = 1 }`), nil)
	if err != nil {
		log.Fatal(err)
	}
	files, err := emit.Package(plan, emit.Options{Package: "line"})
	if err != nil {
		log.Fatal(err)
	}
	for line := range strings.Lines(string(files["nn_model.go"])) {
		if strings.HasPrefix(line, "func ") {
			fmt.Println(strings.TrimSuffix(line, " {\n"))
		}
	}
	// Output:
	// func New(seed uint64) *Weights
	// func (w *Weights) Trainable() []float32
	// func (w *Weights) Forward(y *Output, x *Input)
	// func (w *Weights) ForwardBatch(ys []Output, xs []Input)
	// func Backend() string
}
