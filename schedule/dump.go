package schedule

import (
	"fmt"
	"io"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/graph"
	"github.com/nngen-go/nngen/ir"
	"github.com/nngen-go/nngen/ir/cost"
	"github.com/nngen-go/nngen/schedule/internal/fuse"
)

// Dump prints the lowered network, and then each function after each pass.
func Dump(w io.Writer, d *desc.Description) error {
	var text strings.Builder
	model := ir.Lower(d)
	dumpGraph(&text, "lower", model.Y, model.Loss)
	costs := cost.Of(d)
	layout := layOut(d, costs)
	for _, p := range products(d, costs, false) {
		b := newBuilder(d, &layout, p.Mode)
		if p.build(b); p.Mode != "" {
			dumpGraph(&text, fmt.Sprintf("%s: differentiate, %s mode", p.Name, p.Mode), b.roots()...)
		}
		b.simplify()
		dumpGraph(&text, p.Name+": simplify", b.roots()...)
		fmt.Fprintf(&text, "== %s: fuse ==\n%v\n", p.Name, fuse.Schedule(b.Function, vectorMachine(d)))
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func dumpGraph(text *strings.Builder, pass string, roots ...*graph.Value) {
	fmt.Fprintf(text, "== %s ==\n", pass)
	var label graph.Label
	for _, v := range graph.Order(roots...) {
		if v.Label != label && v.Op.Class() != graph.Leaf {
			label = v.Label
			fmt.Fprintf(text, "# %v\n", label)
		}
		fmt.Fprintln(text, v)
	}
	fmt.Fprintln(text)
}
